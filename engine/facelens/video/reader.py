"""Decoding a source's frames in order, upright and in RGB."""

import itertools
import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

import cv2
import numpy as np

from facelens.errors import PhotoError, SourceError
from facelens.video.cameras import Camera, camera_error, open_camera
from facelens.video.gaps import Gaps, Span
from facelens.video.sources import Source, Stream, VideoFile, missing_file

# OpenCV would print a stream's address, password included. `facelens.environment` silences FFmpeg.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

OPEN_SECONDS = 10.0
READ_SECONDS = 4.0
MAX_FRAME_PIXELS = 8192 * 4320

# A damaged stretch of a file fails a read for each of its frames.
_DAMAGED_FRAMES, _DAMAGED_SECONDS = 200, 3600
_numbers = itertools.count()


@dataclass(frozen=True, eq=False)
class Frame:
    """`time` is in seconds of the source, `captured` is by `time.monotonic`, and later frames have higher numbers.

    A seek or a stall starts a new `take`, whose frames have nothing to do with the earlier ones.
    """

    pixels: np.ndarray
    time: float
    captured: float = field(default_factory=monotonic)
    number: int = field(default_factory=lambda: next(_numbers))
    take: int = 0

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]


class Reader:
    """An open source, for one thread at a time. A `recording` has an end, and its frames carry their own times."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._video = video = _open(source)
        rate = video.get(cv2.CAP_PROP_FPS)
        self._period = 1 / rate if 0.01 < rate < 1000 else 1 / 25
        self.duration: float = max(video.get(cv2.CAP_PROP_FRAME_COUNT), 0) * self._period
        self.recording = isinstance(source, VideoFile) or (isinstance(source, Stream) and self.duration > 0)
        self._time = -self._period
        self._gaps = Gaps(self.duration, self._period)
        wide, high = video.get(cv2.CAP_PROP_SAR_NUM), video.get(cv2.CAP_PROP_SAR_DEN)
        stretch = wide / high if self.recording and 0 < wide < 4 * high and high < 4 * wide else 1.0
        self._stretch = (1.0, stretch) if video.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90 else (stretch, 1.0)
        if video.get(cv2.CAP_PROP_FRAME_WIDTH) * video.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_FRAME_PIXELS:
            self.close()
            raise SourceError(f"{source.title} has frames larger than the limit of 8K.")

    def read(self, skipping: float = 0) -> Frame | None:
        """The next frame, or the one `skipping` seconds on. None at the end, or when a live source is lost."""
        asked = monotonic()
        for _ in range(round(skipping / self._period) - 1):
            self._time += self._period * self._video.grab()
        tries = max(_DAMAGED_FRAMES, round(min(self.duration - self._time, _DAMAGED_SECONDS) / self._period))
        if not any(self._video.grab() for _ in range(tries if isinstance(self.source, VideoFile) else 1)):
            return None
        captured = monotonic()
        # After a timeout the decoder hands out what it still holds, as if it were new.
        if not self.recording and captured - asked >= READ_SECONDS and self._time >= 0:
            return None
        _, pixels = self._video.retrieve()
        if pixels is None:
            return None
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=pixels)
        if self._stretch != (1, 1):
            pixels = cv2.resize(pixels, None, fx=self._stretch[0], fy=self._stretch[1])
        stamp = self._video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        self._time = stamp if stamp > self._time or (skipping and stamp) else self._time + self._period
        if self.recording and not skipping:
            self._gaps.see(self._time)
        return Frame(pixels, max(self._time, 0), captured)

    def gaps(self, ended: bool) -> list[Span]:
        """The parts of a recording that gave no picture, given whether `read` has come to its end."""
        return self._gaps.found(ended, self.source.path if isinstance(self.source, VideoFile) else None)

    def frames(self) -> Iterator[Frame]:
        return iter(self.read, None)

    def seek(self, seconds: float) -> None:
        self._video.set(cv2.CAP_PROP_POS_MSEC, 1000 * max(min(seconds, self.duration - 2 * self._period), 0))
        self._time = -self._period
        self._gaps.skip()

    def close(self) -> None:
        self._video.release()


def frame_at(path: Path, seconds: float) -> np.ndarray:
    try:
        with closing(Reader(VideoFile(path))) as reader:
            if seconds:
                reader.seek(seconds)
            if (frame := reader.read()) is None:
                raise no_picture(VideoFile(path))
            return frame.pixels
    except SourceError as error:
        raise PhotoError(str(error)) from error


def no_picture(source: Source) -> SourceError:
    """For a source that opens, but has no first frame."""
    if isinstance(source, Camera):
        return camera_error(source)
    return SourceError(f"{source.title} holds no video that FaceLens can read.")


def _open(source: Source) -> cv2.VideoCapture:
    if isinstance(source, Camera):
        return open_camera(source)
    return _open_stream(source) if isinstance(source, Stream) else _open_file(source.path)


def _open_stream(stream: Stream) -> cv2.VideoCapture:
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: round(1000 * OPEN_SECONDS),
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: round(1000 * READ_SECONDS),
        # Each further decoding thread holds back one more frame.
        cv2.CAP_PROP_N_THREADS: 2,
    }
    video = cv2.VideoCapture(stream.address, cv2.CAP_FFMPEG, list(itertools.chain(*options.items())))
    if not video.isOpened():
        raise SourceError(
            f"{stream.title} gives no video. Check that the camera is on, and the address, user name and password."
        )
    return video


def _open_file(path: Path) -> cv2.VideoCapture:
    if not os.path.isfile(path):  # noqa: PTH113 (never raises, as for a name that is too long)
        raise SourceError(f"{path} is not a video file.") if os.path.lexists(path) else missing_file(path)
    if not os.access(path, os.R_OK):
        raise SourceError(f"You are not allowed to read {path}.")
    # Absolute, so that FFmpeg takes no name for a protocol, and as bytes, since a name need not be valid Unicode.
    video = cv2.VideoCapture(os.fsencode(path.absolute()), cv2.CAP_FFMPEG)
    # FFmpeg would play a text file as scrolling letters.
    if not video.isOpened() or video.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi"):
        raise no_picture(VideoFile(path))
    return video
