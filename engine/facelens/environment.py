"""What must be set before OpenCV is imported, because it reads it only once."""

import os


def configure_opencv() -> None:
    # With them, Media Foundation takes 20 seconds or more to open some cameras.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
    os.environ["OPENCV_LOG_LEVEL"] = "SILENT"
