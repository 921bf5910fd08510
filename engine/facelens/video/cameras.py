"""Finding, opening and reading the cameras of this computer."""

import os
import sys
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2

from facelens.errors import SourceError
from facelens.video.frames import Frame, Span

# OpenCV would print a warning for each camera that is busy.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)

_ADVICE = {
    "darwin": "Allow FaceLens under System Settings > Privacy & Security > Camera, close other programs that use it,",
    "win32": "Close other programs that use it, allow desktop apps under Settings > Privacy & security > Camera,",
}
_LINUX_DEVICES = Path("/sys/class/video4linux")
# USB 2 carries 720p at 30 frames a second only when it is compressed.
_FORMAT = {
    cv2.CAP_PROP_FOURCC: cv2.VideoWriter.fourcc(*"MJPG"),
    cv2.CAP_PROP_FRAME_WIDTH: 1280,
    cv2.CAP_PROP_FRAME_HEIGHT: 720,
    cv2.CAP_PROP_FPS: 30,
}


@dataclass(frozen=True)
class Camera:
    """It is the `rank`-th of so many `namesakes`. `identity` tells it from them, where the system does.

    `label` is the name under which the user has saved it.
    """

    index: int
    name: str = ""
    backend: int = cv2.CAP_ANY
    identity: str = ""
    rank: int = 1
    namesakes: int = 1
    label: str = ""

    @property
    def title(self) -> str:
        name = self.name or f"Camera {self.index}"
        return self.label or (f"{name} ({self.rank})" if self.namesakes > 1 else name)


class CameraReader:
    """A `Reader`. Its frames have no times of their own."""

    def __init__(self, camera: Camera) -> None:
        self.recording = False
        self.duration = 0.0
        self.gaps: list[Span] = []
        self._video = open_camera(camera)

    def frames(self, start: float = 0, every: float = 0) -> Generator[Frame, None, None]:
        while self._video.grab() and (pixels := self._video.retrieve()[1]) is not None:
            yield Frame(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB, dst=pixels), 0)

    def close(self) -> None:
        self._video.release()


def list_cameras() -> list[Camera]:
    """The cameras by name, without switching any on."""
    devices = cv2.videoio_registry.enumerateDevices()
    # Windows reports a camera under each of its interfaces that has it, and virtual ones only under DirectShow.
    backends = {device.cam_name: device.backend for device in reversed(devices)}
    own = [device for device in devices if device.backend == backends[device.cam_name]]
    names = [device.cam_name for device in own]
    return [
        Camera(d.cam_idx, name, d.backend, _identity(d.cam_idx), names[: at + 1].count(name), names.count(name))
        for at, (d, name) in enumerate(zip(own, names, strict=True))
    ]


@cache
def ask_for_camera(camera: Camera) -> None:
    """Call it on the main thread: macOS shows its question there only. The answer counts from the next opening."""
    if sys.platform == "darwin":
        cv2.VideoCapture(camera.index, camera.backend).release()
        os.environ["OPENCV_AVFOUNDATION_SKIP_AUTH"] = "1"


def open_camera(camera: Camera) -> cv2.VideoCapture:
    camera = _as_plugged_in(camera)
    # Media Foundation starts the camera anew for each `set`, so it is told everything at once.
    at_once = camera.backend == cv2.CAP_MSMF
    wanted = [each for pair in _FORMAT.items() if pair[0] != cv2.CAP_PROP_FOURCC for each in pair] if at_once else []
    video = cv2.VideoCapture(camera.index, camera.backend, wanted)
    if not video.isOpened():
        raise camera_error(camera)
    for setting in () if at_once else _FORMAT.items():
        video.set(*setting)
    return video


def camera_error(camera: Camera) -> SourceError:
    device = f"/dev/video{camera.index}"
    if sys.platform == "linux" and os.access(device, os.F_OK) and not os.access(device, os.R_OK | os.W_OK):
        return SourceError(
            f"You are not allowed to use {camera.title}. Run “sudo usermod -aG video $USER”, then log in again."
        )
    if all(each.index != camera.index for each in list_cameras()):
        return _missing(camera)
    advice = _ADVICE.get(sys.platform, "Close other programs that use it, such as a video call,")
    return SourceError(f"{camera.title} is busy or blocked. {advice} and try again.")


def _as_plugged_in(camera: Camera) -> Camera:
    """The same device, which may have another index by now. It is never another one of its name."""
    if not camera.name:
        return camera
    namesakes = [each for each in list_cameras() if each.name == camera.name]
    # Without an identity, only the order of the full set tells them apart.
    same = [
        each
        for each in namesakes
        if (
            each.identity == camera.identity
            if camera.identity
            else (each.rank, each.namesakes) == (camera.rank, camera.namesakes)
        )
    ]
    if not same:
        raise _missing(camera)
    return replace(next((each for each in same if each.index == camera.index), same[0]), label=camera.title)


def _identity(index: int) -> str:
    """On Linux, the port that it is plugged into. Many webcams of one model share their serial number."""
    with suppress(OSError):
        return (_LINUX_DEVICES / f"video{index}" / "device").resolve(strict=True).name
    return ""


def _missing(camera: Camera) -> SourceError:
    where = "into the same port" if camera.identity else "in"
    return SourceError(f"{camera.title} was not found. Plug it {where} or switch it on, and try again.")
