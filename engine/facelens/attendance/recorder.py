"""Writing sightings to the library while they go on, so that a crash loses a few seconds at most."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from facelens.attendance.glimpses import Glimpses
from facelens.attendance.recording_time import as_stored, recording_of
from facelens.attendance.sightings import keep_sighting
from facelens.errors import LibraryError
from facelens.library.database import Library
from facelens.library.recordings import Recording, keep_recording
from facelens.library.sightings import SightingRecord, delete_expired_thumbnails
from facelens.video.best_frames import thumbnail
from facelens.video.cameras import Camera
from facelens.video.clock import clock
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, VideoFile

# A sighting is written more often while it is short, so that its length in the log keeps up.
_FIRST_UPDATE_SECONDS, _UPDATE_SECONDS = 1.0, 10.0
# The log has no use for every stranger who glances at the camera.
_SHORTEST_STRANGER = 1.0


@dataclass
class _Entry:
    sighting: Sighting
    zero: datetime
    """When a live source's clock stood at 0."""
    row: int | None = None
    written: float = 0.0
    due: bool = True
    ended: bool = False


class Recorder:
    """`note` never waits for the disk, and `flush` may run on another thread.

    The sightings of a `recording` are dated from its start, and others by the clock.
    """

    def __init__(self, library: Library, source: Source, glimpses: Glimpses | None = None) -> None:
        self.enabled = True
        self.error: LibraryError | None = None
        self.source = source
        self.recording: Recording | None = None
        self._library, self._glimpses = library, glimpses or Glimpses()
        self._entries: dict[int, _Entry] = {}
        self._unwritten: dict[int, tuple[_Entry, SightingRecord]] = {}
        self._lock = threading.Lock()

    @property
    def unwritten(self) -> list[Sighting]:
        """What the library has refused so far."""
        return [entry.sighting for entry, _ in self._unwritten.values()]

    @property
    def shortfall(self) -> str:
        """What the library has not taken, in words. Empty if it has taken every sighting."""
        if not self.error or not (lost := self.unwritten):
            return ""
        span = f"from {clock(min(each.start for each in lost))} to {clock(max(each.end for each in lost) + 0.5)}"
        reason = str(self.error).removesuffix(" Nothing was lost.")
        return f"The sightings in {self.source.title} {span} were not kept. {reason}"

    def date_recording(self, duration: float) -> None:
        if not self.recording and not isinstance(self.source, Camera):
            recording = recording_of(self.source, duration)
            with self._library.read() as db:
                self.recording = as_stored(db, recording)

    def note(self, now: float, ongoing: Iterable[Sighting], ended: Iterable[Sighting]) -> None:
        """`now` is in seconds of the source."""
        kept = [(each, False) for each in ongoing if each.name]
        kept += [
            (each, True) for each in ended if each.name or each.maybe or each.end - each.start >= _SHORTEST_STRANGER
        ]
        zero = datetime.now() - timedelta(seconds=now)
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
        self._unwritten |= {serial: (entry, self._record(entry)) for serial, entry in due.items()}
        if not self._unwritten:
            return False
        try:
            rows = self._write()
        except LibraryError as error:
            self.error = error
            return False
        for (entry, record), row in zip(self._unwritten.values(), rows, strict=True):
            entry.row = row
            if row and record.thumbnail and not record.name and not isinstance(self.source, VideoFile):
                self._glimpses.put(replace(record, id=row), record.thumbnail)
        self._unwritten, self.error = {}, None
        return True

    def _write(self) -> list[int | None]:
        with self._library.write() as db:
            # The user may have changed its time meanwhile.
            dated, rows = self.recording and as_stored(db, self.recording), []
            recording, zero = (keep_recording(db, dated), dated.started) if dated else (None, None)
            for entry, record in self._unwritten.values():
                shift = (zero or entry.zero) - entry.zero
                record = replace(record, started=record.started + shift, ended=record.ended + shift)
                rows.append(keep_sighting(db, entry.row, record, recording))
            delete_expired_thumbnails(db)
        return rows

    def _record(self, entry: _Entry) -> SightingRecord:
        sighting, best = entry.sighting, entry.sighting.best
        started, ended = (entry.zero + timedelta(seconds=at) for at in (sighting.start, sighting.end))
        # A file is often named after someone, which erasing them could not reach here.
        place = f"Video at {clock(sighting.start)}" if isinstance(self.source, VideoFile) else self.source.title
        picture = thumbnail(best.face, bool(sighting.name)) if best else None
        trail = (best.spot, *sighting.trail) if best else ()
        return SightingRecord(
            sighting.name, started, ended, sighting.score, place, picture, sighting.maybe, trail, person=sighting.person
        )
