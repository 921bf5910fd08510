"""What matching two faces gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from facelens.features.keypoints.crop import KeypointCrop
from facelens.methods.base import Features
from facelens.methods.keypoints.points import PointMatches, upright_crop


class Outcome(IntEnum):
    """What became of a keypoint and its nearest in the other face."""

    UNMATCHED = 0
    """That one is nearer still to another keypoint."""
    AMBIGUOUS = 1
    """It failed the ratio test."""
    WEAK = 2
    """The two are no more alike than two people's often are."""
    MISPLACED = 3
    """It failed the geometric check."""
    ACCEPTED = 4


@dataclass(frozen=True)
class Matches:
    """All (faces, keypoints of the probe), on NumPy or CuPy.

    `partner` numbers the other face's keypoint, and `distance` is the method's own. The sum of `evidence` is 1 at
    most, and makes the score.
    """

    partner: Any
    distance: Any
    outcome: Any
    evidence: Any


def evidence_score(evidence: np.ndarray) -> np.ndarray:
    """From 0 to 1. The root shortens the tail of impostor scores, which makes extrapolating it safe."""
    return np.sqrt(evidence.sum(axis=-1))


@dataclass(frozen=True)
class Pairing:
    """One face's matches with one other: of their keypoints, and of their face points if the method has any."""

    keypoints: Matches
    points: PointMatches | None = None

    @property
    def score(self) -> float:
        return float(evidence_score(self.keypoints.evidence[0]) + (self.points.score[0] if self.points else 0))

    def accepted_lines(self, crops: Sequence[KeypointCrop], features: Sequence[Features]) -> np.ndarray:
        """(lines, 4): x and y of both ends, in pixels of the two photos."""
        accepted = self.keypoints.outcome[0] == Outcome.ACCEPTED
        ends = features[0]["frames"][accepted], features[1]["frames"][self.keypoints.partner[0, accepted]]
        lines = np.hstack([crop.to_photo(frames[:, :2]) for crop, frames in zip(crops, ends, strict=True)])
        if self.points is None:
            return lines
        places = [upright_crop(crop.face).to_photo(own) for crop, own in zip(crops, self.points.ends, strict=True)]
        return np.vstack([lines, np.hstack(places)[self.points.accepted[0]]])
