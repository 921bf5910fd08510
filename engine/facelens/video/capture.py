"""A thread that reads a source at its own pace and keeps only the newest frame."""

import atexit
import threading
import time
import weakref
from collections import deque
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from itertools import pairwise
from queue import Empty, SimpleQueue

from facelens.errors import SourceError
from facelens.video.aspect import Stretch
from facelens.video.cameras import Camera, ask_for_camera
from facelens.video.certificates import UntrustedCertificate
from facelens.video.door_labels import keep_label
from facelens.video.frames import Frame, Reader, Span
from facelens.video.freezing import FreezeCheck
from facelens.video.newest import Newest
from facelens.video.reader import open_reader
from facelens.video.sources import Source, no_picture

FROZEN_SECONDS = 4.0
"""A source that repeats one picture for so long is opened again."""

_STALL_SECONDS = 1.5
_RETRY_SECONDS = 0.5
_RELEASE_SECONDS = 0.25
_PUNCTUAL_SECONDS = 0.002
_LISTED_OUTAGES = 5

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
        self.source = source
        self.stretch = stretch
        self.gaps: list[Span] = []
        """The parts of a recording that gave no picture."""
        self._watched: deque[Span] = deque(maxlen=_LISTED_OUTAGES + 1)
        self.frames: Newest[Frame] = Newest()
        self.error: Exception | None = None
        self.recording = False
        self.duration = 0.0
        self.paused = False
        self._ended = False
        self._take = 0
        self._began: float | None = None
        self._freezing = FreezeCheck()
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
        """The latest times during which a live source sent nothing new, the present one included."""
        spans = list(self._watched.copy())
        spans += [(time.time(), time.time())] if self.state is State.RECONNECTING else []
        return [(datetime.fromtimestamp(a[1]), datetime.fromtimestamp(b[0])) for a, b in pairwise(spans)]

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
            with closing(open_reader(self.source)) as reader:
                self.recording = reader.recording
                self.duration = reader.duration
                self.gaps = reader.gaps
                (self._play if reader.recording else self._relay)(reader)
            if self.frames.value is None and not self._stopped.is_set():
                raise no_picture(self.source)
            while not self._stopped.wait(_RETRY_SECONDS):
                self._reconnect()
        except Exception as error:
            self.error = error

    def _reconnect(self) -> None:
        try:
            with closing(open_reader(self.source)) as reader:
                self._relay(reader)
        except UntrustedCertificate:
            raise  # Only the user can put it right.
        except SourceError:
            pass

    def _relay(self, reader: Reader) -> None:
        """Pass on live frames until the source is lost."""
        fresh = time.monotonic()
        with closing(reader.frames()) as frames:
            for frame in frames:
                if self._stopped.is_set():
                    return
                if not self._freezing.repeats(frame):
                    fresh = frame.captured
                    self._began = self._began or fresh
                    self._note_picture()
                    self._give(replace(frame, time=fresh - self._began))
                elif frame.captured - fresh > FROZEN_SECONDS:
                    return
                elif isinstance(self.source, Camera):
                    # A driver may repeat as fast as it is asked.
                    self._stopped.wait(0.01)

    def _note_picture(self) -> None:
        # By the wall clock, which goes on while the computer sleeps.
        now = time.time()
        if self._watched and abs(now - self._watched[-1][1]) <= _STALL_SECONDS:
            self._watched[-1] = (self._watched[-1][0], now)
        else:
            self._take += bool(self._watched)
            keep_label(self.source)
            self._watched.append((now, now))

    def _play(self, reader: Reader) -> None:
        """Pass on a recording's frames as they fall due."""
        frames = reader.frames()
        coming = zero = None
        try:
            while not self._stopped.is_set():
                resting = self.frames.value is not None and (self.paused or self._ended)
                wait = zero + coming.time - time.monotonic() if coming and zero is not None else 0
                place = self._wanted_place(None if resting else max(wait, 0))
                if place is not None:
                    frames.close()
                    frames = reader.frames(place)
                    coming = zero = None
                    self._take += 1
                elif resting:
                    zero = None
                    continue
                coming = coming or next(frames, None)
                self._ended = coming is None
                if coming is None:
                    if self.frames.value is None:
                        return
                    continue
                now = time.monotonic()
                # A computer that cannot keep up plays slower, and does not rush afterwards.
                zero = now - coming.time if zero is None else max(zero, now - coming.time - 0.1)
                if zero + coming.time <= now + _PUNCTUAL_SECONDS:
                    self._give(replace(coming, captured=now))
                    coming = None
        finally:
            frames.close()

    def _give(self, frame: Frame) -> None:
        pixels = self.stretch(frame.pixels) if self.stretch else frame.pixels
        self.frames.put(replace(frame, pixels=pixels, take=self._take))

    def _wanted_place(self, seconds: float | None) -> float | None:
        """The last of the seeks that were asked for. It waits so long for any request, or for ever."""
        places = []
        with suppress(Empty):
            places.append(self._seeks.get(timeout=seconds))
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
