"""What must be set before OpenCV is imported, because it reads it only once."""

import os
import sys

# FFmpeg would print a stream's address, password included, and a stream that hangs while opening would hold a lock
# that every other source waits for.
_FFMPEG = {"OPENCV_FFMPEG_LOGLEVEL": "-8", "OPENCV_LOG_LEVEL": "SILENT", "OPENCV_FFMPEG_IS_THREAD_SAFE": "1"}


def configure_opencv() -> None:
    # With them, Media Foundation takes 20 seconds or more to open some cameras.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
    os.environ.update(_FFMPEG)
    if sys.platform == "win32":
        import ctypes

        # OpenCV's FFmpeg DLL uses the old C runtime, which has its own copy of the environment.
        for name, value in _FFMPEG.items():
            ctypes.cdll.msvcrt._putenv(f"{name}={value}".encode())
