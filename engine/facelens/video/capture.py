"""A thread that reads a source at its own pace and keeps only the newest frame."""

import atexit
import threading
import time
import weakref
from collections import deque
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from enum import StrEnum
from queue import Empty, SimpleQueue

import numpy as np

from facelens.errors import SourceError
from facelens.video import reader as reading
from facelens.video.aspect import Stretch
from facelens.video.cameras import Camera, ask_for_camera
from facelens.video.gaps import Span
from facelens.video.newest import Newest
from facelens.video.reader import Frame, Reader, no_picture
from facelens.video.sources import Source

_STALL_SECONDS = 1.5
_RETRY_SECONDS = 0.5
_RELEASE_SECONDS = 0.25

_captures: weakref.WeakSet["Capture"] = weakref.WeakSet()


class State(StrEnum):
    CONNECTING = "connecting"
    PLAYING = "playing"
    PAUSED = "paused"
    ENDED = "ended"
    RECONNECTING = "reconnecting"
    FAILED = "failed"
    STOPPED = "stopped"


class Capture:
    """Nothing is opened before `start`, and no call waits for the source.

    A source that never gave a frame fails with `error`. One that did is opened again for as long as it takes.
    """

    def __init__(self, source: Source, stretch: Stretch | None = None) -> None:
        self.source, self.stretch = source, stretch
        self.gaps: list[Span] = []
        """The parts of a recording that gave no picture."""
        self._outages: deque[Span] = deque(maxlen=5)
        self.frames: Newest[Frame] = Newest()
        self.error: Exception | None = None
        self.recording = False
        self.duration = 0.0
        self.paused = False
        self._ended = False
        self._take = 0
        self._raw = np.empty(0)
        self._began: float | None = None
        self._seeks: SimpleQueue[float | None] = SimpleQueue()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="facelens-capture", daemon=True)

    @property
    def state(self) -> State:
        frame = self.frames.value
        if self.error or self._stopped.is_set():
            return State.FAILED if self.error else State.STOPPED
        if frame is None:
            return State.CONNECTING
        if self.recording:
            return State.ENDED if self._ended else State.PAUSED if self.paused else State.PLAYING
        # The age of the frame, since a read that has stalled says nothing, or even reports success.
        return State.RECONNECTING if time.monotonic() - frame.captured > _STALL_SECONDS else State.PLAYING

    @property
    def outages(self) -> list[tuple[datetime, datetime]]:
        """The latest times during which a live source sent nothing, the present one included."""
        spans, frame, now = list(self._outages.copy()), self.frames.value, time.monotonic()
        spans += [(frame.captured, now)] if frame and self.state is State.RECONNECTING else []
        zero = datetime.now() - timedelta(seconds=now)
        return [(zero + timedelta(seconds=start), zero + timedelta(seconds=end)) for start, end in spans]

    def start(self) -> None:
        """For a camera, call it on the main thread."""
        if isinstance(self.source, Camera):
            ask_for_camera(self.source)
        _captures.add(self)
        self._thread.start()

    def stop(self) -> None:
        """The thread releases the source as soon as its read returns."""
        self._stopped.set()
        self._seeks.put(None)

    def pause(self, paused: bool) -> None:
        """Playing a recording that has ended starts it again."""
        self.paused = paused
        self._seeks.put(0.0 if self._ended and not paused else None)

    def seek(self, seconds: float) -> None:
        self._seeks.put(seconds)

    def _run(self) -> None:
        try:
            with closing(Reader(self.source)) as reader:
                self.recording, self.duration = reader.recording, reader.duration
                (self._play if reader.recording else self._relay)(reader)
            if self.frames.value is None and not self._stopped.is_set():
                raise no_picture(self.source)
            while not self._stopped.wait(_RETRY_SECONDS):
                with suppress(SourceError), closing(Reader(self.source)) as reader:
                    self._relay(reader)
        except Exception as error:
            self.error = error

    def _relay(self, reader: Reader) -> None:
        """Pass on live frames until the source is lost."""
        fresh = time.monotonic()
        while not self._stopped.is_set() and (frame := reader.read()):
            if self._repeats(frame):
                if frame.captured - fresh > reading.READ_SECONDS:
                    return
                self._stopped.wait(0.01)
                continue
            fresh, last = frame.captured, self.frames.value
            if last is not None and fresh - last.captured > _STALL_SECONDS:
                self._take += 1
                self._outages.append((last.captured, fresh))
            self._began = self._began or fresh
            self._raw = frame.pixels
            self._give(replace(frame, time=fresh - self._began))

    def _repeats(self, frame: Frame) -> bool:
        """Some drivers repeat the last frame of an unplugged camera. A sensor's noise never does; a stream's may."""
        return isinstance(self.source, Camera) and np.array_equal(frame.pixels[::8], self._raw[::8])

    def _play(self, reader: Reader) -> None:
        """Pass on a recording's frames as they fall due."""
        zero = None
        while not self._stopped.is_set():
            resting = self.frames.value is not None and (self.paused or self._ended)
            place = self._wanted_place(resting)
            if place is not None:
                reader.seek(place)
                self._take += 1
            if resting or place is not None:
                zero = None
            if resting and place is None:
                continue
            frame = reader.read()
            self.gaps = reader.gaps(ended=frame is None)
            self._ended = frame is None
            if frame is None:
                if self.frames.value is None:
                    return
                continue
            now = time.monotonic()
            # A computer that cannot keep up plays slower, and does not rush afterwards.
            zero = now - frame.time if zero is None else max(zero, now - frame.time - 0.1)
            self._stopped.wait(min(zero + frame.time - now, 1))
            self._give(replace(frame, captured=time.monotonic()))

    def _give(self, frame: Frame) -> None:
        pixels = self.stretch(frame.pixels) if self.stretch else frame.pixels
        self.frames.put(replace(frame, pixels=pixels, take=self._take))

    def _wanted_place(self, wait: bool) -> float | None:
        """The last of the seeks that were asked for."""
        places = [self._seeks.get()] if wait else []
        with suppress(Empty):
            while True:
                places.append(self._seeks.get_nowait())
        return next((place for place in reversed(places) if place is not None), None)


@atexit.register
def _let_go() -> None:
    """Python aborts if a read returns while it shuts down, so one that is about to gets a moment. A stalled one not."""
    captures = [capture for capture in _captures if capture._thread.is_alive()]
    deadline = time.monotonic() + _RELEASE_SECONDS
    for capture in captures:
        capture.stop()
    for capture in captures:
        capture._thread.join(max(deadline - time.monotonic(), 0))
