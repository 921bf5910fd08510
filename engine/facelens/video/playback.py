"""A file's frames, as fast as they are asked for: for watching and for scanning. `Capture` gives them in real time."""

import math
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from facelens.video.aspect import Stretch
from facelens.video.capture import State
from facelens.video.frames import Frame, Span
from facelens.video.reader import open_reader
from facelens.video.sources import VideoFile, no_picture

_READ_AHEAD_BYTES = 48 * 2**20


class Playback:
    """Gives the first `seconds` of the file: every frame, or one about `every` so many seconds.

    `time` is that of the last frame given, and `size` that of the first.
    """

    def __init__(
        self, source: VideoFile, stretch: Stretch | None = None, seconds: float = math.inf, every: float = 0
    ) -> None:
        self.source = source
        self.stretch = stretch
        self.recording = True
        self.gaps: list[Span] = []
        self.state = State.CONNECTING
        self.duration = 0.0
        self.time = -math.inf
        self.size = (0, 0)
        self._seconds = seconds
        self._every = every

    def frames(self) -> Generator[Frame, None, None]:
        with (
            closing(open_reader(self.source)) as reader,
            closing(reader.frames(every=self._every)) as decoded,
            closing(_read_ahead(decoded)) as frames,
        ):
            self.duration = reader.duration
            self.state = State.PLAYING
            for frame in frames:
                if frame.time > self._seconds:
                    break
                self.size = self.size if self.time >= 0 else frame.size
                self.time = frame.time
                yield replace(frame, pixels=self.stretch(frame.pixels)) if self.stretch else frame
        self.gaps = [gap for gap in reader.gaps if gap[0] < self._seconds]
        if self.time < 0:
            raise no_picture(self.source)
        self.state = State.ENDED


def _read_ahead(frames: Iterator[Frame]) -> Generator[Frame, None, None]:
    """They are decoded on another core while the earlier ones are looked at."""
    if (first := next(frames, None)) is None:
        return
    pool = ThreadPoolExecutor(1, thread_name_prefix="facelens-decode")
    try:
        ahead = [pool.submit(next, frames, None) for _ in range(min(1 + _READ_AHEAD_BYTES // first.pixels.nbytes, 32))]
        yield first
        while frame := ahead.pop(0).result():
            ahead.append(pool.submit(next, frames, None))
            yield frame
    finally:
        pool.shutdown(cancel_futures=True)
