"""What matching two faces gives."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any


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
