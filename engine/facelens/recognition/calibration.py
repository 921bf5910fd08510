"""From any method's impostor scores to the score that names each person, at the user's risk of naming a stranger.

The threshold is that of the method's own impostor model, or of the one that the library shows, whichever is higher.
"""

import math
from dataclasses import dataclass

import numpy as np

from facelens.recognition.impostors import ImpostorModel

# Fewer people or scores say too little about a tail.
_FEWEST_PEOPLE = 5
_FEWEST_SCORES = 20
# Two people who pass the threshold against each other make a false match at most this many times rarer for themselves.
_LOOK_ALIKE_CAP = 50


@dataclass(frozen=True)
class HeldOut:
    """How faces score against people who they are not, as strangers' faces would.

    `scores` is (faces, people), NaN where not measured and against the face's own person, whom `labels` gives.
    """

    scores: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Thresholds:
    """The score that names each person, and the model that set it. Without one, they are infinite."""

    people: np.ndarray
    impostors: ImpostorModel | None = None


def calibrate(people: int, prior: ImpostorModel | None, held_out: HeldOut | None, risk: float) -> Thresholds:
    held_out = held_out or HeldOut(np.empty((0, people)), np.empty(0, int))
    faces, rivals = np.nonzero(np.isfinite(held_out.scores))
    scores = held_out.scores[faces, rivals].astype(np.float64)
    owners = held_out.labels[faces]
    pairs = np.minimum(owners, rivals) * people + np.maximum(owners, rivals)

    models = [prior.among(scores[:: len(scores) // 20_000 + 1], people * (people - 1) // 2)] if prior else []
    if people >= _FEWEST_PEOPLE and len(scores) >= _FEWEST_SCORES:
        models.append(_without_look_alikes(scores, pairs, people, risk, prior))
    if not models:
        return Thresholds(np.full(people, math.inf))
    impostors = max(models, key=lambda model: model.threshold(people, risk))
    threshold = impostors.threshold(people, risk)

    thresholds = np.full(people, threshold)
    high = scores > threshold
    raised = np.minimum(scores[high] + impostors.step(math.e), threshold + impostors.step(_LOOK_ALIKE_CAP))
    np.maximum.at(thresholds, rivals[high], raised)
    np.maximum.at(thresholds, owners[high], raised)
    return Thresholds(thresholds, impostors)


def _without_look_alikes(
    scores: np.ndarray, pairs: np.ndarray, people: int, risk: float, prior: ImpostorModel | None
) -> ImpostorModel:
    """Look-alikes are the pairs above the threshold, which depends on the answer. So climb until it settles."""
    start = prior.threshold(people, risk) if prior else -math.inf
    if (scores > start).mean() > 0.5:
        # The bulk of the scores is a start that a few look-alikes cannot move.
        middle, upper = np.quantile(scores, [0.5, 0.84])
        start = middle + (upper - middle) * (math.sqrt(-2 * math.log(risk / people)) + 1)
    for _ in range(6):
        ordinary = ~np.isin(pairs, pairs[scores > start])
        if ordinary.sum() < max(2, len(scores) / 2):
            ordinary[:] = True
        model = ImpostorModel.fitted(scores[ordinary], pairs[ordinary], prior)
        if model.threshold(people, risk) <= start:
            break
        start = model.threshold(people, risk)
    return model
