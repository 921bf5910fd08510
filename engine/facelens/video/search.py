"""Looking through frames for new faces: often and quickly, and now and then thoroughly."""

import itertools
import math
import time
from dataclasses import dataclass

import numpy as np

from facelens.video.reader import Frame
from facelens.vision.faces import Detection, Detector, resized
from facelens.vision.photos import Photo

SMALLEST_FACE = 20

# The long side at which a frame is searched: usually, for small faces, and for close-ups and turned faces.
_USUAL_SIDE = 640
_FINE_SIDE = 1024
_FINEST_SIDE = 1920
_COARSE_SIDE = 480
# Each of the two thorough passes meets any face that stays for a second.
_THOROUGH_SECONDS = 0.4


@dataclass(frozen=True)
class Pace:
    """`search` seconds of the source lie between searches, or more if they take over `search_share` of the time."""

    search: float
    search_share: float
    real_time: bool


LIVE = Pace(0.1, 1 / 3, real_time=True)
RECORDED = Pace(0.23, math.inf, real_time=False)


class Search:
    def __init__(self, detector: Detector, pace: Pace) -> None:
        self._detector = detector
        self._pace = pace
        self._thorough_passes = itertools.cycle((self._coarse, self._fine))
        self._usual_due = self._thorough_due = -math.inf

    def due(self, frame: Frame) -> bool:
        # Frames' times are rounded, and a search must not slip to the next frame over that.
        return frame.time >= self._usual_due - 0.01

    def run(self, frame: Frame) -> list[Detection]:
        """A face may be in the list twice."""
        began = time.thread_time()
        thorough = next(self._thorough_passes) if frame.time >= self._thorough_due - 0.01 else None
        found = [] if thorough == self._fine else self._upright(frame.pixels, _USUAL_SIDE)
        self._usual_due = frame.time + _wait(self._pace.search, began, self._pace.search_share)
        if thorough:
            began = time.thread_time()
            found = thorough(frame.pixels) + found
            self._thorough_due = frame.time + _wait(_THOROUGH_SECONDS, began, self._pace.search_share / 3)
        return [each for each in found if each.side >= SMALLEST_FACE]

    def _upright(self, pixels: np.ndarray, side: int) -> list[Detection]:
        scale = min(1.0, side / max(pixels.shape))
        return [each.moved(1 / scale) for each in self._detector.detect(resized(pixels, scale))]

    def _fine(self, pixels: np.ndarray) -> list[Detection]:
        return self._upright(pixels, min(max(_FINE_SIDE, 2 * max(pixels.shape) // 3), _FINEST_SIDE))

    def _coarse(self, pixels: np.ndarray) -> list[Detection]:
        scale = min(1.0, _COARSE_SIDE / max(pixels.shape))
        faces = self._detector.find(Photo.from_pixels(resized(pixels, scale)))
        return [face.in_photo.moved(1 / scale) for face in faces]


def _wait(usual: float, began: float, share: float) -> float:
    return max(usual, (time.thread_time() - began) / share)
