"""The impostor model: how often two different people reach a score."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

DEFAULT_RISK = 0.01

# The bulk of a sample is judged by this quantile, which pairs of one person among it cannot raise.
_BULK = 0.2
# The model's own bulk counts for as much as this many scores of a sample.
_PRIOR_SCORES = 1.5
# The model's own scale counts for as much as this many pairs of people in a sample's tail.
_PRIOR_PAIRS = 6
_MOST_IN_TAIL = 200
# For a method without figures of its own. A few people seldom include the look-alikes that strangers do.
_UNKNOWN_RELATIVES = 50


def fisher(scores: Any) -> Any:
    """Fisher's transformation, after which the scores of different people lie on a bell curve."""
    return np.arctanh(np.clip(scores, -0.99, 0.99))


@dataclass(frozen=True)
class ImpostorModel:
    """Two unrelated people reach `score` at the false-match rate `rate`, and each further `scale` is e times rarer.

    Strangers are often relatives of someone enrolled, or their like. One such stranger is as many chances of a false
    match as `relatives` unrelated people. `bulk` is the score that a fifth of unrelated pairs stay under, if known.
    No threshold for the default risk lies under the `floor`.
    """

    rate: float
    score: float
    scale: float
    relatives: float = 1
    bulk: float | None = None
    floor: float = -math.inf

    def score_at(self, rate: float) -> float:
        return self.score + self.step(self.rate / rate)

    def step(self, times: float) -> float:
        """How much more score makes a false match so many `times` rarer."""
        return self.scale * math.log(times)

    def margin(self, score: Any, threshold: Any) -> Any:
        """The logarithm of how many times rarer a false match is at `score` than at `threshold`."""
        return (score - threshold) / self.scale

    def threshold(self, people: float, risk: float) -> float:
        """The score that a stranger reaches against any of so many people with the probability `risk`."""
        return max(self.score_at(risk / max(people, self.relatives)), self.floor + self.step(DEFAULT_RISK / risk))

    def typical_scores(self, count: int = 1000) -> np.ndarray:
        """Scores of unrelated people, to draw: the bell curve through `bulk` and `score`. None without a bulk."""
        if self.bulk is None:
            return np.empty(0)
        deviations = NormalDist().inv_cdf
        spread = (self.score - self.bulk) / (deviations(1 - self.rate) - deviations(_BULK))
        return self.bulk + spread * np.array([deviations((n + 0.5) / count) - deviations(_BULK) for n in range(count)])

    def among(self, scores: np.ndarray, pairs: int | None = None) -> "ImpostorModel":
        """Raised, if a sample from so many `pairs` of different people shows that they are alike."""
        if self.bulk is None or not len(scores):
            return self
        bulk = float(np.quantile(scores, _BULK))
        # High scores all round are one person, and no sample of different people.
        if not self.bulk < bulk < self.threshold(1, DEFAULT_RISK):
            return self
        pairs = pairs or len(scores)
        excess = (bulk - self.bulk) * pairs / (pairs + _PRIOR_SCORES)
        # High scores gain less than the bulk does, since they have less room under 1.
        threshold = self.score_at(DEFAULT_RISK / self.relatives)
        gain = math.tanh(fisher(threshold) + fisher(self.bulk + excess) - fisher(self.bulk)) - threshold
        return replace(self, score=self.score + max(gain, 0), bulk=self.bulk + excess)

    @classmethod
    def fitted(cls, scores: np.ndarray, pairs: np.ndarray, prior: "ImpostorModel | None") -> "ImpostorModel":
        """An exponential through the highest scores, each of which is of the pair of people that `pairs` numbers.

        Real tails fall faster, which errs on the safe side.
        """
        count = min(max(10, round(1.5 * math.sqrt(len(scores)))), len(scores) // 2, _MOST_IN_TAIL)
        highest = np.argpartition(scores, -count - 1)[-count - 1 :]
        foot = float(scores[highest[0]])
        evidence = len(np.unique(pairs[highest[1:]]))
        scale = max(float(scores[highest[1:]].mean()) - foot, 1e-6)
        if prior:
            scale = (evidence * scale + _PRIOR_PAIRS * prior.scale) / (evidence + _PRIOR_PAIRS)
            return cls(count / len(scores), foot, scale)
        # One standard error more, since nothing else speaks for it.
        return cls(count / len(scores), foot, scale * (1 + evidence**-0.5), _UNKNOWN_RELATIVES)
