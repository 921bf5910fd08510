"""How well one flat surface explains two views of a face."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facelens.vision.alignment import similarity_transform
from facelens.vision.faces import Detection

SMALLEST_SIDE = 56
"""In pixels. A smaller face has too little detail to show its depth."""

LOST_CORRELATION = 0.5
"""Under it, the plane that was found is no guide for the next fit."""

# In pixels of the view, where the face is `_FACE` tall.
_FACE = 80
_VIEW = 104
_MIDDLE = (_VIEW / 2, _VIEW / 2)
_WINDOW = (13, 13)
_MOST_POINTS = 48
_FEWEST_POINTS = 16
_OVAL = cv2.ellipse(np.zeros((_VIEW, _VIEW), np.uint8), (52, 52), (32, 38), 0, 0, 360, 255, -1)


@dataclass(frozen=True)
class Fit:
    """`stretch` is how much more the plane has shrunk one way than the other, which only tilting it does.

    `residual` is how far the face's points lie off the plane, in sides of the face. `correlation` is that of the fine
    pattern once the plane is laid flat.
    """

    stretch: float
    residual: float
    correlation: float


class Surface:
    """The first view of a face, which later ones are fitted to with a homography."""

    def __init__(self, pixels: np.ndarray, detection: Detection) -> None:
        to_view = cv2.getRotationMatrix2D(detection.centre, detection.angle, _FACE / detection.side)
        to_view[:, 2] += _MIDDLE - detection.centre
        self._to_frame = _square(cv2.invertAffineTransform(to_view))
        self._landmarks = detection.landmarks
        self._pattern = _pattern(pixels, self._to_frame)
        self._points = cv2.goodFeaturesToTrack(self._pattern, _MOST_POINTS, 0.05, 6, mask=_OVAL, blockSize=7)

    def fit(self, pixels: np.ndarray, detection: Detection) -> Fit | None:
        """None if the points were not found again. It starts from the last fit, moved as the landmarks have moved."""
        if self._points is None or len(self._points) < _FEWEST_POINTS:
            return None
        to_frame = _square(similarity_transform(self._landmarks, detection.landmarks)) @ self._to_frame
        # The first round finds the plane, and the second measures against it.
        for levels in (2, 0):
            pattern = _pattern(pixels, to_frame)
            found, _, _ = cv2.calcOpticalFlowPyrLK(
                self._pattern, pattern, self._points, None, winSize=_WINDOW, maxLevel=levels
            )
            step, _ = cv2.findHomography(self._points, found, cv2.LMEDS if levels else cv2.RANSAC, 2.0)
            if step is None:
                return None
            to_frame = to_frame @ step
        misses = np.linalg.norm(cv2.perspectiveTransform(self._points, step) - found, axis=2)
        first, now = (each[_OVAL > 0][None] for each in (self._pattern, pattern))
        correlation = float(cv2.matchTemplate(first, now, cv2.TM_CCOEFF_NORMED)[0, 0])
        if correlation >= LOST_CORRELATION:
            self._to_frame = to_frame
            self._landmarks = detection.landmarks
        return Fit(_stretch(to_frame), float(np.quantile(misses, 0.75)) / _FACE, correlation)


def _pattern(pixels: np.ndarray, to_frame: np.ndarray) -> np.ndarray:
    """The view without its shading and with even contrast, so that glare changes little."""
    # Warping does not average, so the view is cut at twice its size and halved.
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    doubled = to_frame @ np.diag([0.5, 0.5, 1])
    large = cv2.warpPerspective(pixels, doubled, (2 * _VIEW, 2 * _VIEW), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    grey = cv2.pyrDown(cv2.cvtColor(large, cv2.COLOR_RGB2GRAY)).astype(np.float32)
    detail = grey - cv2.blur(grey, (9, 9))
    contrast = cv2.blur(np.abs(detail), (21, 21)) + 1
    return np.clip(128 + 32 * detail / contrast, 0, 255).astype(np.uint8)


def _stretch(to_frame: np.ndarray) -> float:
    """At the middle of the view."""
    middle = to_frame @ (*_MIDDLE, 1)
    jacobian = to_frame[:2, :2] - np.outer(middle[:2] / middle[2], to_frame[2, :2])
    longer, shorter = np.linalg.svd(jacobian, compute_uv=False)
    return math.log(longer / max(shorter, 1e-9))


def _square(affine: np.ndarray) -> np.ndarray:
    return np.vstack([affine, (0, 0, 1)])
