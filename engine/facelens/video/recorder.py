"""Writing sightings to the library while they go on, so that a crash loses a few seconds at most."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from facelens.errors import LibraryError
from facelens.library.database import Library
from facelens.library.sightings import SightingRecord, delete_expired_thumbnails, put_sighting
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, VideoFile
from facelens.vision.photos import encode_jpeg
from facelens.vision.portraits import portrait

THUMBNAIL_SIDE = 96

# A sighting is written more often while it is short, so that its length in the log keeps up.
_FIRST_UPDATE_SECONDS, _UPDATE_SECONDS = 1.0, 10.0
# The log has no use for every stranger who glances at the camera.
_SHORTEST_STRANGER = 1.0


@dataclass
class _Entry:
    sighting: Sighting
    zero: datetime
    """When the source's clock stood at 0."""
    row: int | None = None
    written: float = 0.0
    due: bool = True
    ended: bool = False


class Recorder:
    """`note` never waits for the disk, and `flush` may run on another thread.

    A file's sightings are dated from `recorded`, the time of its first frame, or else by when they were watched.
    """

    def __init__(self, library: Library, source: Source) -> None:
        self.enabled = True
        self.error: LibraryError | None = None
        self._library = library
        self._source = source
        self.recorded: datetime | None = None
        self._entries: dict[int, _Entry] = {}
        self._unwritten: dict[int, tuple[int | None, SightingRecord]] = {}
        self._lock = threading.Lock()

    def note(self, now: float, ongoing: Iterable[Sighting], ended: Iterable[Sighting]) -> None:
        """`now` is in seconds of the source."""
        kept = [(each, False) for each in ongoing if each.name]
        kept += [(each, True) for each in ended if each.name or each.end - each.start >= _SHORTEST_STRANGER]
        zero = self.recorded or datetime.now() - timedelta(seconds=now)
        with self._lock:
            for sighting, over in kept:
                if not self.enabled:
                    self._entries.pop(sighting.serial, None)
                    continue
                entry = self._entries.setdefault(sighting.serial, _Entry(sighting, zero))
                pause = min(max((sighting.end - sighting.start) / 5, _FIRST_UPDATE_SECONDS), _UPDATE_SECONDS)
                stale = time.monotonic() - entry.written > pause and sighting != entry.sighting
                entry.due = entry.due or over or stale
                entry.sighting, entry.ended = sighting, over

    def flush(self) -> bool:
        """Whether anything was written. What the library refuses waits for the next call, and `error` says why."""
        with self._lock:
            due = {serial: entry for serial, entry in self._entries.items() if entry.due}
            self._entries = {serial: entry for serial, entry in self._entries.items() if not entry.ended}
            for entry in due.values():
                entry.due, entry.written = False, time.monotonic()
        self._unwritten |= {serial: (entry.row, self._record(entry)) for serial, entry in due.items()}
        if not self._unwritten:
            return False
        try:
            with self._library.write() as db:
                rows = {serial: put_sighting(db, row, record) for serial, (row, record) in self._unwritten.items()}
                delete_expired_thumbnails(db)
        except LibraryError as error:
            self.error = error
            return False
        with self._lock:
            for serial in rows.keys() & self._entries.keys():
                self._entries[serial].row = rows[serial]
        self._unwritten, self.error = {}, None
        return True

    def _record(self, entry: _Entry) -> SightingRecord:
        sighting = entry.sighting
        started, ended = (entry.zero + timedelta(seconds=at) for at in (sighting.start, sighting.end))
        place = self._source.title
        if isinstance(self._source, VideoFile):
            # A file is often named after someone, which erasing them could not reach here.
            place = f"Video at {clock(sighting.start)}"
            ended = ended if self.recorded else min(ended, datetime.now())
        thumbnail = encode_jpeg(portrait(sighting.face, THUMBNAIL_SIDE), 85) if sighting.face else None
        return SightingRecord(sighting.name, min(started, ended), ended, sighting.score, place, thumbnail)


def clock(seconds: float) -> str:
    """As a player shows it: 0:07, or 1:02:03."""
    minutes, whole = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{whole:02}" if minutes >= 60 else f"{minutes}:{whole:02}"
