"""From any method's scores to a name or "unknown", at the user's risk of naming a stranger.

A stranger is compared with every enrolled person, so each comparison may take only its share of the risk. The score
that is so rarely reached is read off the tail of impostor scores: the model's known tail, or the library's own if that
runs higher.
"""

import math
from dataclasses import dataclass

import numpy as np

from facelens.features.embedding import ScoreScale

DEFAULT_RISK = 0.01

# Without a prior, less than this says too little about strangers.
_FEWEST_PEOPLE = 5
_FEWEST_SCORES = 20
# The prior's tail counts for as much as this many pairs of people in the library's.
_PRIOR_WEIGHT = 6
# Two people who score above the threshold against each other raise their own by at most this many tail lengths.
_LOOK_ALIKE_CAP = 4.0
# The likeness that one person is presumed to share with strangers, and how many more people halve that presumption.
_PRESUMED_SHARE, _PRESUMPTION_HALVES = 0.16, 3
# The highest scores gain less from a shared likeness than the typical ones, on which it is seen.
_SEEN_WEIGHT = 0.8
_SAMPLED_FACES = 200
# Two people who are this share of the way from the threshold to a perfect score are one person entered twice.
_SAME_PERSON_SHARE = 0.35
# Where the shared likeness is allowed for, a tail fitted to fewer scores would only add noise.
_FEWEST_TAIL_SCORES = 40


@dataclass(frozen=True)
class HeldOut:
    """How faces score against people who they are not, as strangers' faces would.

    `scores` is (faces, people), NaN where not measured and against the face's own person, whom `labels` gives.
    """

    scores: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True)
class Thresholds:
    """The score that names each person (infinite where no name can be given), and the `tail` of impostor scores."""

    people: np.ndarray
    tail: float


def calibrate(people: int, prior: ScoreScale | None, held_out: HeldOut | None, risk: float) -> Thresholds:
    threshold, tail = (prior_threshold(prior, people, risk), prior.tail) if prior else (math.inf, 1.0)
    typical = prior.typical_stranger if prior else None
    if prior and typical is not None:
        least = prior_threshold(prior, 1, risk)
        threshold = max(threshold, least + _shared_likeness(people, typical, least, held_out) * (1 - least))
    if held_out is None or not np.isfinite(held_out.scores).any():
        return Thresholds(np.full(people, threshold), tail)

    faces, rivals = np.nonzero(np.isfinite(held_out.scores))
    scores = held_out.scores[faces, rivals].astype(np.float64)
    owners = held_out.labels[faces]
    pairs = np.minimum(owners, rivals) * people + np.maximum(owners, rivals)
    enough = people >= _FEWEST_PEOPLE and len(scores) >= _FEWEST_SCORES
    # Among very few people, high scores all round are more likely one person twice than a telling sample.
    telling = enough or (prior and len(scores) > 1 and np.median(scores) < threshold)
    if telling and (typical is None or len(scores) >= _FEWEST_TAIL_SCORES):
        # The tail is aimed below the risk, and the more so the fewer people it is estimated from.
        unseen = prior.unseen_people / 4 if prior else 0
        rate = risk / (people + unseen) / (1.5 + 30 / (30 + people))
        measured, measured_tail = _library_tail(scores, pairs, rate, threshold, prior)
        if prior is None or measured > threshold:
            threshold, tail = measured, max(measured_tail, prior.tail if prior else 0)

    thresholds = np.full(people, threshold)
    high = scores > threshold
    raised = np.minimum(scores[high] + tail, threshold + _LOOK_ALIKE_CAP * tail)
    np.maximum.at(thresholds, rivals[high], raised)
    np.maximum.at(thresholds, owners[high], raised)
    return Thresholds(thresholds, tail)


def prior_threshold(prior: ScoreScale, people: int, risk: float) -> float:
    chances = (people + prior.unseen_people) * DEFAULT_RISK / risk
    return max(prior.stranger_threshold + prior.tail * math.log(chances), prior.pair_threshold)


def _shared_likeness(people: int, typical: float, threshold: float, held_out: HeldOut | None) -> float:
    """The share of the way to a perfect score that these people, and so probably their strangers, have in common."""
    scores = held_out.scores[:_SAMPLED_FACES] if held_out else np.empty(0)
    scores = scores[scores < threshold + _SAME_PERSON_SHARE * (1 - threshold)]
    seen = max(float(np.median(scores)) - typical, 0) / (1 - typical) if len(scores) else 0
    return _PRESUMED_SHARE * _PRESUMPTION_HALVES / (_PRESUMPTION_HALVES + people - 1) + _SEEN_WEIGHT * seen


def _library_tail(
    scores: np.ndarray, pairs: np.ndarray, rate: float, start: float, prior: ScoreScale | None
) -> tuple[float, float]:
    """The score reached at `rate` by pairs of people who are not look-alikes, and the length of the tail.

    Look-alikes are the pairs above the threshold, which depends on the answer. So climb from `start` until it settles.
    """
    if prior is None or (scores > start).mean() > 0.5:
        # The bulk of the scores is a start that a few look-alikes cannot move.
        middle, upper = np.quantile(scores, [0.5, 0.84])
        start = middle + (upper - middle) * (math.sqrt(-2 * math.log(rate)) + 1)
    threshold, tail = start, 0.0
    for _ in range(6):
        ordinary = ~np.isin(pairs, pairs[scores > start])
        if ordinary.sum() < max(2, len(scores) / 2):
            ordinary[:] = True
        threshold, tail = _extrapolate(scores[ordinary], pairs[ordinary], rate, prior)
        if threshold <= start:
            break
        start = threshold
    return threshold, tail


def _extrapolate(scores: np.ndarray, pairs: np.ndarray, rate: float, prior: ScoreScale | None) -> tuple[float, float]:
    """Fit an exponential to the highest scores. Real tails fall faster, which errs on the safe side."""
    count = min(max(10, round(1.5 * math.sqrt(len(scores)))), len(scores) // 2)
    highest = np.argpartition(scores, -count - 1)[-count - 1 :]
    foot = float(scores[highest[0]])
    tail = max(float(scores[highest[1:]].mean()) - foot, 1e-6)
    if prior:
        evidence = len(np.unique(pairs[highest[1:]]))
        tail = (evidence * tail + _PRIOR_WEIGHT * prior.tail) / (evidence + _PRIOR_WEIGHT)
    return foot + tail * max(math.log(count / len(scores) / rate), 1.0), tail
