"""Two faces and their matches under any keypoint method, settings and turn."""

import threading
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from facelens.features.keypoints.crop import KeypointCrop, transformed
from facelens.methods.base import Comparison, Features
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.registry import method_class, method_names
from facelens.vision.faces import Face

PICTURE_ZOOM = 3
CORRECT_WITHIN = 0.05
"""A correct match ends this near to where the two alignments put it, as a share of the crop's side."""

# Enough for every angle of every method's curve.
_KEPT_SIDES = 128


def keypoint_methods() -> list[type[KeypointMethod]]:
    return [method for method in map(method_class, method_names()) if issubclass(method, KeypointMethod)]


@dataclass(frozen=True, eq=False)
class Side:
    """One face of a pair, as a method described it."""

    crop: KeypointCrop
    features: Features

    @property
    def frames(self) -> np.ndarray:
        return self.features["frames"]

    @cached_property
    def picture(self) -> np.ndarray:
        """The crop in colour, `PICTURE_ZOOM` times its size."""
        return self.crop.picture(PICTURE_ZOOM)


@dataclass(frozen=True, eq=False)
class PairMatches:
    """For each keypoint of the first face: its `partner` in the second, their `distance` and the `outcome`."""

    method: KeypointMethod
    sides: tuple[Side, Side]
    partner: np.ndarray
    distance: np.ndarray
    outcome: np.ndarray
    comparison: Comparison

    def having(self, *outcomes: Outcome) -> np.ndarray:
        """The keypoints of the first face whose matches came to one of `outcomes`."""
        return np.flatnonzero(np.isin(self.outcome, outcomes))

    def ends(self, matches: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        """The frames of `matches` in the two crops."""
        return self.sides[0].frames[matches], self.sides[1].frames[self.partner[matches]]

    def correct(self, matches: np.ndarray, within: float = CORRECT_WITHIN) -> np.ndarray:
        """Which of `matches` join the same spot of the two aligned faces, whatever the turn."""
        crop, (start, end) = self.sides[1].crop, self.ends(matches)
        expected = transformed(cv2.getRotationMatrix2D(np.array(crop.size) / 2, -crop.turn, 1), start[:, :2])
        return np.linalg.norm(expected - end[:, :2], axis=1) < within * max(crop.size)


class FacePair:
    """Keeps what it has described, so that a change of α, ratio or check only matches again. Threads may share one."""

    def __init__(self, first: Face, second: Face) -> None:
        self.faces = first, second
        self._sides: dict[tuple[str, int, float], Side] = {}
        self._lock = threading.Lock()

    def match(self, method: KeypointMethod, turn: float = 0.0) -> PairMatches:
        """With the second face turned clockwise by `turn` degrees after alignment."""
        sides = self._side(method, 0, 0.0), self._side(method, 1, turn)
        features = [side.features for side in sides]
        found = method.match_faces(features[0], features[1:])
        comparison = method.judge([side.crop for side in sides], features, found)
        return PairMatches(method, sides, found.partner[0], found.distance[0], found.outcome[0], comparison)

    def _side(self, method: KeypointMethod, index: int, turn: float) -> Side:
        key = method.feature_key, index, turn
        with self._lock:
            side = self._sides.pop(key, None)
        if side is None:
            crop = method.cut(self.faces[index], turn)
            side = Side(crop, *method.describe_crops([crop]))
        with self._lock:
            self._sides[key] = side
            if len(self._sides) > _KEPT_SIDES:
                del self._sides[next(iter(self._sides))]
        return side
