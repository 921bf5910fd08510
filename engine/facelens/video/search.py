"""Looking through frames for new faces: often and quickly, and now and then thoroughly."""

import itertools
import math
import time
from dataclasses import dataclass

from facelens.video.frames import Frame
from facelens.vision.detection.search import TURNED_SIDE, USUAL_SIDE, Detector, by_confidence
from facelens.vision.faces import Detection
from facelens.vision.photos import Photo

SMALLEST_FACE = 20

# The long side at which a frame is searched usually, and at most for small faces.
_QUICK_SIDE = 640
_FINEST_SIDE = 1920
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
        self._thorough_passes = itertools.cycle((self._unusual, self._fine))
        self._turns = itertools.cycle(detector.turns)
        self._usual_due = self._thorough_due = -math.inf

    def due(self, frame: Frame) -> bool:
        # Frames' times are rounded, and a search must not slip to the next frame over that.
        return frame.time >= self._usual_due - 0.01

    def run(self, frame: Frame) -> list[Detection]:
        """Proposals, among which a face may be twice."""
        began = time.thread_time()
        thorough = next(self._thorough_passes) if frame.time >= self._thorough_due - 0.01 else None
        photo = Photo.from_pixels(frame.pixels)
        found = [] if thorough == self._fine else self._detector.propose(photo, _QUICK_SIDE)
        self._usual_due = frame.time + _wait(self._pace.search, began, self._pace.search_share)
        if thorough:
            began = time.thread_time()
            found += thorough(photo)
            self._thorough_due = frame.time + _wait(_THOROUGH_SECONDS, began, self._pace.search_share / 3)
        return by_confidence(each for each in found if each.side >= SMALLEST_FACE)

    def _fine(self, photo: Photo) -> list[Detection]:
        return self._detector.propose(photo, min(max(USUAL_SIDE, 2 * max(photo.size) // 3), _FINEST_SIDE))

    def _unusual(self, photo: Photo) -> list[Detection]:
        return self._detector.propose_close_ups(photo) + self._detector.propose(photo, TURNED_SIDE, next(self._turns))


def _wait(usual: float, began: float, share: float) -> float:
    return max(usual, (time.thread_time() - began) / share)
