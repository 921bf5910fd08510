"""Opening a source: a camera with OpenCV, and a file or a stream with FFmpeg."""

from contextlib import closing
from pathlib import Path

import numpy as np

from facelens.errors import PhotoError, SourceError
from facelens.video.cameras import Camera, CameraReader
from facelens.video.frames import Reader
from facelens.video.sources import Source, VideoFile, no_picture


def open_reader(source: Source) -> Reader:
    if isinstance(source, Camera):
        return CameraReader(source)
    from facelens.video.decoder import Decoder  # PyAV is slow to import.

    return Decoder(source)


def frame_at(path: Path, seconds: float) -> np.ndarray:
    try:
        with closing(open_reader(VideoFile(path))) as reader, closing(reader.frames(seconds)) as frames:
            if (frame := next(frames, None)) is None:
                raise no_picture(VideoFile(path))
            return frame.pixels
    except SourceError as error:
        raise PhotoError(str(error)) from error
