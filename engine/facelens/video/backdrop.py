"""The scene round a face: whether it has changed, and how far the camera has moved."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from facelens.video.frames import Frame
from facelens.vision.faces import Detection, resized

_SIDE = 640
# The scene has changed once this share of it differs by so many levels.
_CHANGED_SHARE = 0.005
_CHANGED_LEVELS = 20
# In sides of the face: how far the head and the shoulders reach from its middle.
_BODY_REACH = 1.3
# In 128ths of the brightness round it.
_LEAST_CONTRAST = 12
_MOST_CORNERS = 60
_FEWEST_CORNERS = 10
_AGREEING_PIXELS = 0.4


class Backdrop:
    """A small grey copy of one frame, which later ones are compared with. People do not belong to it."""

    def __init__(self, frame: Frame, faces: Sequence[Detection]) -> None:
        self._grey = _small(frame)
        self._scale = self._grey.shape[1] / frame.size[0]
        self._faces = faces
        self._latest: tuple[int, np.ndarray | None] | None = None

    def changed(self, frame: Frame) -> bool:
        return bool((cv2.absdiff(_small(frame), self._grey) > _CHANGED_LEVELS).mean() > _CHANGED_SHARE)

    def shift(self, frame: Frame, point: np.ndarray) -> np.ndarray | None:
        """How far the scene has moved at the point, in pixels of the frame. None if its parts do not agree.

        A scene without corners tells nothing, and counts as unmoved.
        """
        if self._corners is None or len(self._corners) < _FEWEST_CORNERS:
            return np.zeros(2)
        if self._latest is None or self._latest[0] != frame.number:
            self._latest = (frame.number, self._motion(frame, self._corners))
        if (motion := self._latest[1]) is None:
            return None
        return motion[:, :2] @ point + motion[:, 2] / self._scale - point

    def _motion(self, frame: Frame, corners: np.ndarray) -> np.ndarray | None:
        moved, _, _ = cv2.calcOpticalFlowPyrLK(self._unlit, _unlit(_small(frame)), corners, None, maxLevel=2)
        motion, agreeing = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=_AGREEING_PIXELS)
        return motion if motion is not None and agreeing.sum() >= max(_FEWEST_CORNERS, len(corners) / 3) else None

    @cached_property
    def _corners(self) -> np.ndarray | None:
        clear = np.full_like(self._grey, 255)
        for face in self._faces:
            x, y = face.centre * self._scale
            reach = _BODY_REACH * face.side * self._scale
            clear[max(round(y - reach), 0) :, max(round(x - reach), 0) : max(round(x + reach), 0)] = 0
        # A corner's strength is measured against the strongest, which on a plain wall is only noise.
        clear[cv2.absdiff(self._unlit, 128) < _LEAST_CONTRAST] = 0
        return cv2.goodFeaturesToTrack(self._grey, _MOST_CORNERS, 0.02, 12, mask=clear)

    @cached_property
    def _unlit(self) -> np.ndarray:
        return _unlit(self._grey)


def _small(frame: Frame) -> np.ndarray:
    return cv2.cvtColor(resized(frame.pixels, min(_SIDE / max(frame.size), 1)), cv2.COLOR_RGB2GRAY)


def _unlit(grey: np.ndarray) -> np.ndarray:
    """Each pixel against its surroundings, since the flow would take a change of light for movement."""
    return cv2.divide(grey, cv2.blur(grey, (15, 15)), scale=128)
