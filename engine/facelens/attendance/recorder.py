"""Writing to the library what a source shows while it goes on, so that a crash loses a few seconds at most."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from sqlite3 import Connection

from facelens.attendance.coverage import LiveCoverage, RecordedCoverage, keep_recorded_spans
from facelens.attendance.glimpses import Glimpses
from facelens.attendance.recording_time import as_stored, recording_of
from facelens.attendance.sightings import keep_sighting, replace_sightings
from facelens.attendance.wall_portraits import settle_portraits
from facelens.errors import LibraryError
from facelens.library.database import Library
from facelens.library.door_spans import add_span
from facelens.library.instants import later
from facelens.library.recordings import Recording, keep_recording
from facelens.library.sightings import SightingRecord, has_sightings
from facelens.library.thumbnails import delete_expired_thumbnails
from facelens.video.best_frames import thumbnail
from facelens.video.cameras import Camera
from facelens.video.capture import Capture, State
from facelens.video.clock import clock
from facelens.video.frames import Span
from facelens.video.playback import Playback
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, VideoFile

# A sighting is written more often while it is short, so that its length in the log keeps up.
_FIRST_UPDATE_SECONDS = 1.0
_UPDATE_SECONDS = 10.0
_SPAN_UPDATE_SECONDS = 20.0
# The log has no use for every stranger who glances at the camera.
_SHORTEST_STRANGER = 1.0


@dataclass(eq=False)
class _Entry:
    sighting: Sighting
    zero: float
    """When a live source's clock stood at 0, in seconds since 1970."""
    row: int | None = None
    written: float = 0.0
    due: bool = True
    ended: bool = False
    picture: bytes | None = None


class Recorder:
    """Keeps the sightings, and the spans in which the source was watched. `note` never waits for the disk.

    The sightings of a `recording` are dated from its start, and others by the clock. `flush` may run on another thread.
    """

    def __init__(self, library: Library, source: Source, glimpses: Glimpses | None = None) -> None:
        self.enabled = True
        self.error: LibraryError | None = None
        self.source = source
        self.recording: Recording | None = None
        self._library = library
        self._glimpses = glimpses or Glimpses()
        self._feed: Capture | Playback | None = None
        self._is_naming: Callable[[], bool] = lambda: True
        self._entries: dict[int, _Entry] = {}
        self._unwritten: dict[int, _Entry] = {}
        self._lock = threading.Lock()
        self._live = LiveCoverage(source.title)
        self._recorded = RecordedCoverage()
        self._now = 0.0
        self._live_written = -math.inf
        self._settled: list[Span] = []
        self._watched_before: bool | None = None
        self._replacements: dict[int, _Entry] = {}

    @property
    def unwritten(self) -> list[Sighting]:
        """What the library has refused so far."""
        return [entry.sighting for entry in self._unwritten.values()]

    @property
    def shortfall(self) -> str:
        """What the library has not taken, in words. Empty if it has taken every sighting."""
        if not self.error or not (lost := self.unwritten):
            return ""
        span = f"from {clock(min(each.start for each in lost))} to {clock(max(each.end for each in lost) + 0.5)}"
        reason = str(self.error).removesuffix(" Nothing was lost.")
        return f"The sightings in {self.source.title} {span} were not kept. {reason}"

    def follow(self, feed: Capture | Playback, is_naming: Callable[[], bool]) -> None:
        """The feed knows which parts of a recording are damaged. A door is not watched while nobody can be named."""
        self._is_naming = is_naming
        self._feed = feed
        self._recorded = RecordedCoverage(seeks=isinstance(feed, Capture))

    def date_recording(self, duration: float) -> None:
        if not self.recording and not isinstance(self.source, Camera):
            recording = recording_of(self.source, duration)
            with self._library.read() as db:
                self.recording = as_stored(db, recording)

    def note(self, now: float, ongoing: Iterable[Sighting], ended: Iterable[Sighting]) -> None:
        """`now` is in seconds of the source."""
        self._note_coverage(now)
        kept = [(each, False) for each in ongoing if each.name]
        kept += [
            (each, True) for each in ended if each.name or each.maybe or each.end - each.start >= _SHORTEST_STRANGER
        ]
        zero = time.time() - now
        with self._lock:
            for sighting, over in kept:
                if not self.enabled:
                    self._entries.pop(sighting.serial, None)
                    continue
                entry = self._entries.setdefault(sighting.serial, _Entry(sighting, zero))
                pause = min(max((sighting.end - sighting.start) / 5, _FIRST_UPDATE_SECONDS), _UPDATE_SECONDS)
                stale = time.monotonic() - entry.written > pause and sighting != entry.sighting
                entry.due = entry.due or over or stale
                entry.sighting = sighting
                entry.ended = over

    def flush(self) -> bool:
        """Whether a sighting was written. What the library refuses waits for the next call, and `error` says why."""
        return self._store(at_end=isinstance(self._feed, Capture) and self._feed.state is State.ENDED)

    def close(self) -> bool:
        """The last flush."""
        self._live_written = -math.inf
        return self._store(at_end=True)

    def _note_coverage(self, now: float) -> None:
        """The same time comes again when no new frame has."""
        if not self.enabled:
            self._live.pause()
        elif self.recording and self._is_naming():
            self._recorded.note_frame(now)
        elif now != self._now and self._is_naming():
            self._live.note_frame()
        self._now = now

    def _store(self, at_end: bool) -> bool:
        with self._lock:
            due = {serial: entry for serial, entry in self._entries.items() if entry.due}
            self._entries = {serial: entry for serial, entry in self._entries.items() if not entry.ended}
            for entry in due.values():
                entry.due = False
                entry.written = time.monotonic()
        for entry in due.values():
            best = entry.sighting.best
            entry.picture = thumbnail(best.face, bool(entry.sighting.name)) if best else None
        self._unwritten |= due
        recorded = self._recorded.spans.copy() if at_end else []
        settling = bool(recorded) and (recorded != self._settled or bool(self._unwritten))
        live = self._live.spans() if time.monotonic() - self._live_written > _SPAN_UPDATE_SECONDS else []
        if not (self._unwritten or settling or live):
            return False
        self._live_written = time.monotonic() if live else self._live_written
        try:
            with self._library.write() as db:
                written = self._write(db, recorded)
                for span in live:
                    add_span(db, span)
                delete_expired_thumbnails(db)
        except LibraryError as error:
            self.error = error
            return False
        self._live.forget(live)
        self._settled = recorded
        for entry, row, record in written:
            entry.row = row
            if row and record.thumbnail and not record.name and not isinstance(self.source, VideoFile):
                self._glimpses.put(replace(record, id=row), record.thumbnail)
        self._unwritten = {}
        self.error = None
        return bool(written) or settling

    def _write(self, db: Connection, recorded: list[Span]) -> list[tuple[_Entry, int | None, SightingRecord]]:
        """Once the `recorded` spans are known, their sightings replace those of an earlier watch."""
        # The user may have changed its time meanwhile.
        dated = self.recording and as_stored(db, self.recording)
        recording = keep_recording(db, dated) if dated else None
        if recording and self._watched_before is None:
            self._watched_before = has_sightings(db, recording)
        written = []
        for entry in self._unwritten.values():
            record = self._record(entry, dated)
            written.append((entry, keep_sighting(db, entry.row, record, recording), record))
        if self._watched_before:
            self._replacements |= self._unwritten
        if dated and recording and recorded:
            keep_recorded_spans(db, recording, dated.instant, recorded, list(self._feed.gaps) if self._feed else [])
            if self._watched_before:
                rows = {entry: row for entry, row, _ in written}
                sightings = [(rows.get(e, e.row), self._record(e, dated)) for e in self._replacements.values()]
                replace_sightings(db, recording, dated.instant, recorded, sightings)
            settle_portraits(db, recording)
        return written

    def _record(self, entry: _Entry, dated: Recording | None) -> SightingRecord:
        sighting = entry.sighting
        zero = dated.instant if dated else datetime.fromtimestamp(entry.zero)
        return SightingRecord(
            sighting.name,
            later(zero, sighting.start),
            later(zero, sighting.end),
            sighting.score,
            # A file is often named after someone, which erasing them could not reach here.
            f"Video at {clock(sighting.start)}" if isinstance(self.source, VideoFile) else self.source.title,
            entry.picture,
            sighting.maybe,
            (sighting.best.spot, *sighting.trail) if sighting.best else (),
            person=sighting.person,
            picture=sighting.picture,
            counts=sighting.counts,
        )
