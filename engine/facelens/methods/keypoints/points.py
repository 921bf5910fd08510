"""Matching the fixed points of two faces: each finds its counterpart nearby, and is graded against strangers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelens.features.keypoints.crop import KeypointCrop
from facelens.features.keypoints.face_points import POINTS, SHIFTS, SIDE, describe_points, upright_grey
from facelens.features.keypoints.whitening import point_model
from facelens.methods.base import Features
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face

ACCEPTED_CHANCE = 0.05
"""A point is accepted when two different people agree as well there no more often than this."""
MOST_POINT_SCORE = 0.25
"""Strangers in one studio can agree at every point. So the points alone never reach a name, which takes keypoints."""

_BYTE = 127


@dataclass(frozen=True)
class PointMatches:
    """All (faces, points). `shift` is the row of `SHIFTS` at which the probe's point agrees best with the other's.

    `agreement` is a cosine, and `excess` is what it has over two different people's, whose deviation is `spread`
    (points,). The excess is 0 where a face hides the point, so that it is not `compared`.
    """

    shift: np.ndarray
    agreement: np.ndarray
    excess: np.ndarray
    spread: np.ndarray
    compared: np.ndarray

    @property
    def score(self) -> np.ndarray:
        """(faces,): the mean excess, levelling off at `MOST_POINT_SCORE`."""
        return MOST_POINT_SCORE * np.tanh(self.excess.mean(axis=1) / MOST_POINT_SCORE)

    @property
    def chance(self) -> np.ndarray:
        """How often two different people agree as well at each point."""
        return np.vectorize(math.erfc)(self.excess / self.spread / math.sqrt(2)) / 2

    @property
    def accepted(self) -> np.ndarray:
        return self.chance <= ACCEPTED_CHANCE

    @property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Both ends (points, 2) of the matches with the first other face, in pixels of each face's `upright_crop`."""
        return POINTS + SHIFTS[self.shift[0]], POINTS


def point_features(face: Face) -> Features:
    """The whitened `points`, and the `grey` crop in which the counterparts of another face's points are sought."""
    grey = upright_grey(face)
    descriptors = describe_points(grey, POINTS[:, None])
    # A flat patch has no gradients to describe.
    shown = upright_crop(face).shows_face(POINTS) & (np.linalg.norm(descriptors.sift[:, 0], axis=1) > 1)
    points = point_model().whitened(descriptors, shown)[:, 0]
    return {"grey": grey, "points": np.rint(points * _BYTE).astype(np.int8)}


def mean_points(faces: Sequence[Features]) -> np.ndarray:
    """(points, components): what one person's faces have in common, in the form of a single face's points."""
    total = np.sum([face["points"] for face in faces], axis=0, dtype=np.float32)
    groups = np.split(total, [point_model().sift.axes.shape[2]], axis=1)
    return np.hstack([group / np.maximum(np.linalg.norm(group, axis=1, keepdims=True), 1) for group in groups])


def match_points(probe: Features, others: np.ndarray, alpha: float) -> PointMatches:
    """`others` (faces, points, components) are what `mean_points` gives. `alpha` weighs SIFT against RITF."""
    model = point_model()
    shown = np.count_nonzero(probe["points"], axis=1) > 0
    nearby = model.whitened(describe_points(probe["grey"], POINTS[:, None] + SHIFTS), shown)
    agreements = ((nearby * model.weights(alpha)) @ others.transpose(1, 2, 0)).T
    agreement = agreements.max(axis=1)
    compared = shown & (np.count_nonzero(others, axis=2) > 0)
    usual, spread = model.strangers(alpha)
    return PointMatches(agreements.argmax(axis=1), agreement, (agreement - usual) * compared, spread, compared)


def upright_crop(face: Face) -> KeypointCrop:
    return KeypointCrop(face, Crop.LOOSE, (SIDE, SIDE))
