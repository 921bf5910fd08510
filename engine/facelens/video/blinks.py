"""Seeing a blink in a face that is otherwise at rest."""

import cv2
import numpy as np

from facelens.video.following import CORE, in_view, surroundings
from facelens.vision.faces import Detection

# Both eyes change by so many times the pattern's own contrast, and so many times more than the rest of the face.
_OF_CONTRAST = 0.2
_OVER_ELSEWHERE = 1.7
# The usual view is a mean of about so many, which has lost their noise and still follows the light.
_MEMORY = 6
# In pixels of the view: half the height and half the width of what a blink may change.
_EYE = (5, 6)
_HEAD = (slice(10, 46), slice(12, 44))


class BlinkCheck:
    def __init__(self, pixels: np.ndarray, detection: Detection) -> None:
        self._usual = _view(pixels, detection)
        self._views = 1
        limit = max(_EYE)
        self._eyes = np.clip(in_view(detection)[:2].round().astype(int), limit, len(self._usual) - 1 - limit)

    def blinked(self, pixels: np.ndarray, detection: Detection) -> bool:
        view = _view(pixels, detection)
        change = cv2.blur(np.abs(view - self._usual), (5, 3))
        self._views += 1
        self._usual += (view - self._usual) / min(self._views, _MEMORY)
        at_both_eyes = min(change[y - 1 : y + 2, x - 1 : x + 2].max() for x, y in self._eyes)
        for x, y in self._eyes:
            change[y - _EYE[0] : y + _EYE[0] + 1, x - _EYE[1] : x + _EYE[1] + 1] = 0
        return at_both_eyes > max(_OF_CONTRAST, _OVER_ELSEWHERE * change[_HEAD].max())


def _view(pixels: np.ndarray, detection: Detection) -> np.ndarray:
    """With a contrast of 1."""
    view = surroundings(pixels, detection)
    return view / (view[CORE].std() or 1)
