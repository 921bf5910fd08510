"""The scene round a face: whether it has changed, and how far the camera has moved."""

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
_MOST_CORNERS = 80
_FEWEST_CORNERS = 10
_AGREEING_PIXELS = 0.4


class Backdrop:
    """A small grey copy of one frame, which later ones are compared with."""

    def __init__(self, frame: Frame) -> None:
        self._grey = _small(frame)

    def changed(self, frame: Frame) -> bool:
        return bool((cv2.absdiff(_small(frame), self._grey) > _CHANGED_LEVELS).mean() > _CHANGED_SHARE)

    def shift(self, frame: Frame, face: Detection) -> np.ndarray | None:
        """How far the scene has moved at the face, in pixels of the frame. None if its parts do not agree.

        A scene without corners tells nothing, and counts as unmoved.
        """
        scale = self._grey.shape[1] / frame.size[0]
        x, y = face.centre * scale
        reach = _BODY_REACH * face.side * scale
        clear = np.full_like(self._grey, 255)
        clear[max(round(y - reach), 0) :, max(round(x - reach), 0) : max(round(x + reach), 0)] = 0
        corners = cv2.goodFeaturesToTrack(self._grey, _MOST_CORNERS, 0.02, 12, mask=clear)
        if corners is None or len(corners) < _FEWEST_CORNERS:
            return np.zeros(2)
        moved, _, _ = cv2.calcOpticalFlowPyrLK(self._unlit, _unlit(_small(frame)), corners, None)
        motion, agreeing = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=_AGREEING_PIXELS)
        if motion is None or agreeing.sum() < max(_FEWEST_CORNERS, len(corners) / 3):
            return None
        return (motion @ (x, y, 1) - (x, y)) / scale

    @cached_property
    def _unlit(self) -> np.ndarray:
        return _unlit(self._grey)


def _small(frame: Frame) -> np.ndarray:
    return cv2.cvtColor(resized(frame.pixels, min(_SIDE / max(frame.size), 1)), cv2.COLOR_RGB2GRAY)


def _unlit(grey: np.ndarray) -> np.ndarray:
    """Each pixel against its surroundings, since the flow would take a change of light for movement."""
    return cv2.divide(grey, cv2.blur(grey, (15, 15)), scale=128)
