"""Two faces and their matches under any keypoint method, settings and turn."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facelens.features.keypoints.crop import KeypointCrop, transformed
from facelens.features.keypoints.face_points import as_keypoints
from facelens.features.keypoints.matching import pack
from facelens.methods.base import Comparison, Features
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.keypoints.points import PointMatches, upright_crop
from facelens.methods.registry import method_class, method_names
from facelens.vision.faces import Face
from facelens.vision.portraits import hazy_beyond_photo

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
        frame = cv2.invertAffineTransform(self.crop.matrix) * (*self.crop.size, 1)
        return hazy_beyond_photo(self.crop.picture(PICTURE_ZOOM), self.crop.face.image, frame)


@dataclass(frozen=True, eq=False)
class PairMatches:
    """For each keypoint of the first face: its `partner` in the second, their `distance` and the `outcome`.

    A method's face points follow its keypoints. Only they have a `chance`, which is how often two different people
    agree as well there.
    """

    method: KeypointMethod
    sides: tuple[Side, Side]
    partner: np.ndarray
    distance: np.ndarray
    outcome: np.ndarray
    chance: np.ndarray
    comparison: Comparison

    @property
    def points(self) -> np.ndarray:
        """The matches that are of face points."""
        return np.flatnonzero(np.isfinite(self.chance))

    def keypoints(self, *outcomes: Outcome) -> np.ndarray:
        """As `having`, without the face points."""
        return np.setdiff1d(self.having(*outcomes), self.points)

    def having(self, *outcomes: Outcome) -> np.ndarray:
        """The keypoints of the first face whose matches came to one of `outcomes`."""
        return np.flatnonzero(np.isin(self.outcome, outcomes))

    def ends(self, matches: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        """The frames of `matches` in the two crops."""
        return self.sides[0].frames[matches], self.sides[1].frames[self.partner[matches]]

    def correct(self, matches: np.ndarray, within: float = CORRECT_WITHIN) -> np.ndarray:
        """Which of `matches` join the same spot of the two aligned faces, whatever the turn."""
        crop = self.sides[1].crop
        start, end = self.ends(matches)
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
        pairing = method.match_pair(*features)
        comparison = method.judge([side.crop for side in sides], features, pairing)
        found = pairing.keypoints
        no_chance = np.full(len(found.partner[0]), np.nan)
        matches = PairMatches(
            method, sides, found.partner[0], found.distance[0], found.outcome[0], no_chance, comparison
        )
        return _with_points(matches, pairing.points) if pairing.points else matches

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


def _with_points(matches: PairMatches, points: PointMatches) -> PairMatches:
    compared = points.compared[0]
    first, second = (
        _side_with_points(side, ends[compared]) for side, ends in zip(matches.sides, points.ends, strict=True)
    )
    outcome = np.where(points.accepted[0], Outcome.ACCEPTED, Outcome.WEAK)
    return replace(
        matches,
        sides=(first, second),
        partner=np.append(matches.partner, np.arange(len(matches.sides[1].frames), len(second.frames))),
        distance=np.append(matches.distance, 1 - points.agreement[0, compared]),
        outcome=np.append(matches.outcome, outcome[compared]),
        chance=np.append(matches.chance, points.chance[0, compared]),
    )


def _side_with_points(side: Side, points: np.ndarray) -> Side:
    """`points` (n, 2) are in pixels of the upright crop."""
    scale, sift, ritf = as_keypoints(side.features["grey"], points)
    places = side.crop.from_photo(upright_crop(side.crop.face).to_photo(points))
    frames = np.column_stack([places, np.tile([scale, np.radians(side.crop.turn)], (len(points), 1))])
    more = {"frames": frames, "sift": pack(sift), "ritf": pack(ritf)}
    return Side(side.crop, {key: np.vstack([side.features[key], values]) for key, values in more.items()})
