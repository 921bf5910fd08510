"""What the folds say about strangers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from facelens.methods.base import HeldOut
from facelens.recognition.calibration import calibrate
from facelens.recognition.impostors import DEFAULT_RISK

# The share of the room between the threshold and the lowest tenth of known faces that goes to safety.
_SAFETY = 0.4
_LOWEST = 0.1


@dataclass(frozen=True)
class Trial:
    """One fold in one condition: the scores of its `strangers`, and the `known` ones of its validation faces."""

    strangers: HeldOut
    known: np.ndarray


@dataclass(frozen=True)
class FoldScores:
    """One fold's trial in each condition, and the cosine that one pair of two people in 100 reaches."""

    trials: Mapping[str, Trial]
    pair_threshold: float
    validation: HeldOut
    """The clear validation faces against the fold's people, their own among them."""


def usual_threshold(strangers: HeldOut) -> float:
    """What these scores set for someone with no look-alike, at the default risk."""
    return float(np.median(calibrate(strangers.scores.shape[1], None, strangers, DEFAULT_RISK).people))


def joined(parts: Sequence[HeldOut]) -> HeldOut:
    return HeldOut(np.concatenate([each.scores for each in parts]), np.concatenate([each.labels for each in parts]))


def pooled(trials: Sequence[Trial]) -> HeldOut:
    """The strangers' scores of all trials, raised where known faces leave room.

    A few people are a small sample of all strangers. Where known faces score far above them, a higher threshold costs
    almost no names and guards against the stranger who is more alike than any of those.
    """
    strangers = joined([trial.strangers for trial in trials])
    known = np.concatenate([trial.known for trial in trials])
    threshold = usual_threshold(strangers)
    room = max(0.0, float(np.quantile(known, _LOWEST)) - threshold) if len(known) else 0.0
    return HeldOut(strangers.scores + _SAFETY * room, strangers.labels)
