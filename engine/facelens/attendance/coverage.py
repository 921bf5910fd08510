"""Which stretches of a source were looked at, noted frame by frame and kept as a door's spans."""

import math
import threading
import time
from collections.abc import Sequence
from datetime import datetime
from sqlite3 import Connection

from facelens.library.door_spans import DoorSpan, add_span
from facelens.library.instants import later
from facelens.video.frames import Span

_SHORTEST_OUTAGE_SECONDS = 5.0
# In a recording that plays, a longer step between two frames is a seek.
_SHORTEST_SEEK_SECONDS = 1.0


class LiveCoverage:
    """By the wall clock, which goes on while the computer sleeps. Threads may share it."""

    def __init__(self, door: str) -> None:
        self._door = door
        self._current: Span | None = None
        self._unwritten: list[DoorSpan] = []
        self._lock = threading.Lock()

    def note_frame(self) -> None:
        now = time.time()
        with self._lock:
            if self._current and 0 <= now - self._current[1] <= _SHORTEST_OUTAGE_SECONDS:
                self._current = (self._current[0], now)
            else:
                self._unwritten += self._open_spans(now)
                self._current = (now, now)

    def pause(self) -> None:
        """The user keeps nothing for a while, which is no outage."""
        with self._lock:
            self._unwritten += self._open_spans(time.time())
            self._current = None

    def spans(self) -> list[DoorSpan]:
        """Those that are not yet stored whole, the present span or outage included."""
        with self._lock:
            return self._unwritten + self._open_spans(time.time())

    def forget(self, stored: Sequence[DoorSpan]) -> None:
        with self._lock:
            self._unwritten = [span for span in self._unwritten if span not in stored]

    def _open_spans(self, now: float) -> list[DoorSpan]:
        if not self._current:
            return []
        start, end = map(datetime.fromtimestamp, self._current)
        spans = [DoorSpan(self._door, start, end)]
        if now - self._current[1] > _SHORTEST_OUTAGE_SECONDS:
            spans.append(DoorSpan(self._door, end, datetime.fromtimestamp(now), outage=True))
        return spans


class RecordedCoverage:
    """In seconds of a recording. One that is read through never `seeks`, however rare its frames are."""

    def __init__(self, seeks: bool = True) -> None:
        self.spans: list[Span] = []
        self._longest_step = _SHORTEST_SEEK_SECONDS if seeks else math.inf

    def note_frame(self, seconds: float) -> None:
        if self.spans and 0 <= seconds - self.spans[-1][1] <= self._longest_step:
            self.spans[-1] = (self.spans[-1][0], seconds)
        else:
            self.spans.append((seconds, seconds))


def keep_recorded_spans(
    db: Connection, recording: int, began: datetime, spans: Sequence[Span], gaps: Sequence[Span]
) -> None:
    """The `gaps` are its damaged parts, which are outages."""
    for gap_start, gap_end in gaps:
        halves = (half for start, end in spans for half in ((start, min(end, gap_start)), (max(start, gap_end), end)))
        spans = [(start, end) for start, end in halves if start <= end]
    # A file that is cut off may not say how much is missing.
    outages = [(start, end) for start, end in gaps if math.isfinite(end)]
    for outage, own in ((False, spans), (True, outages)):
        for start, end in own:
            add_span(db, DoorSpan(None, later(began, start), later(began, end), outage), recording)
