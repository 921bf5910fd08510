"""Every frame of a file, as fast as they are asked for. `Capture` is its counterpart in real time."""

import math
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from facelens.video.aspect import Stretch
from facelens.video.capture import State
from facelens.video.gaps import Span
from facelens.video.reader import Frame, Reader, no_picture
from facelens.video.search import RECORDED
from facelens.video.sources import VideoFile
from facelens.video.tracks import FIRST_OBSERVATIONS

_READ_AHEAD_BYTES = 48 * 2**20


class Playback:
    """Gives the first `seconds` of the file. `time` is that of the last frame given."""

    def __init__(self, source: VideoFile, stretch: Stretch, seconds: float = math.inf) -> None:
        self.source, self.stretch = source, stretch
        self.recording = True
        self.gaps: list[Span] = []
        self.state = State.CONNECTING
        self.duration, self.time = 0.0, -math.inf
        self._seconds = seconds

    def frames(self) -> Generator[Frame, None, None]:
        ended = False
        with closing(Reader(self.source)) as reader, closing(_read_ahead(reader)) as frames:
            self.duration, self.state = reader.duration, State.PLAYING
            for frame in frames:
                if frame.time > self._seconds:
                    break
                frame = replace(frame, pixels=self.stretch(frame.pixels))
                # In a slide show or a time-lapse, a face may have but one frame to be named in.
                yield from [frame] * (
                    FIRST_OBSERVATIONS if 2 * RECORDED.search < frame.time - self.time < math.inf else 1
                )
                self.time = frame.time
            else:
                ended = True
        self.gaps = [gap for gap in reader.gaps(ended) if gap[0] < self._seconds]
        if self.time < 0:
            raise no_picture(self.source)
        self.state = State.ENDED


def _read_ahead(reader: Reader) -> Generator[Frame, None, None]:
    """Every frame, decoded on another core while the earlier ones are looked at."""
    if (first := reader.read()) is None:
        return
    with ThreadPoolExecutor(1, thread_name_prefix="facelens-decode") as pool:
        ahead = [pool.submit(reader.read) for _ in range(min(1 + _READ_AHEAD_BYTES // first.pixels.nbytes, 32))]
        yield first
        while frame := ahead.pop(0).result():
            ahead.append(pool.submit(reader.read))
            yield frame
