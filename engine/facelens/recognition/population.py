"""What a library's own scores say about its embedder: the impostor model that takes over from the manifest's.

After Fisher's transformation, the scores of different people have the same shape with every embedder that was tried.
Only their median and spread differ, and a few dozen people show both.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from facelens.recognition.impostors import DEFAULT_RISK, ImpostorModel, fisher

# How many spreads above the median the scores lie that these shares of the pairs reach.
_BULK_SPREADS = -0.8
_SPREADS_AT_RATE = {1e-2: 2.37, 1e-3: 3.23, 1e-4: 3.97, 1e-5: 4.65}
# Higher scores are of one person under two names, and count as if they were this high.
_MOST_SPREADS = 4

# A relative scores as a stranger does at this many spreads, combined with this share of the way up to a perfect score.
_RELATIVE_SPREADS = 2.55
_FAMILY_LIKENESS = 0.37
# A description that puts strangers next to a perfect score would overflow.
_MOST_LOG_RELATIVES = 100

# The library has two thirds of the say with so many pairs of people.
_PAIRS_FOR_MEDIAN = 60
_PAIRS_FOR_SPREAD = 200
# However few people there are, they are not alike by more spreads than this. Beyond it, the manifest is wrong.
_MOST_ALIKE_SPREADS = 2

# A stranger is as like this many enrolled people as the people in one photo are like each other.
_COMPANIONS = 8


@dataclass(frozen=True)
class Population:
    """The scores of different people after Fisher's transformation. The spread is that of their upper half."""

    median: float
    spread: float

    @classmethod
    def of_scores(cls, scores: np.ndarray) -> "Population":
        values = fisher(scores)
        low, median = np.quantile(values, [0.2, 0.5]).tolist()
        excess = np.minimum(values[values >= median] - median, _MOST_SPREADS * (low - median) / _BULK_SPREADS)
        return cls(median, math.sqrt(np.mean(excess**2)))

    @classmethod
    def of_model(cls, model: ImpostorModel) -> "Population":
        bulk, tail = fisher(np.array([model.bulk, model.score_at(1e-4)])).tolist()
        spread = max((tail - bulk) / (_SPREADS_AT_RATE[1e-4] - _BULK_SPREADS), 1e-3)
        return cls(bulk - _BULK_SPREADS * spread, spread)

    def score(self, spreads: float) -> float:
        return math.tanh(self.median + spreads * self.spread)

    def score_at(self, rate: float) -> float:
        rates, spreads = zip(*_SPREADS_AT_RATE.items(), strict=True)
        return self.score(float(np.interp(-math.log(rate), -np.log(rates), spreads)))

    @property
    def relatives_score(self) -> float:
        """What a stranger with relatives in the library reaches at the default risk."""
        usual = self.score(0)
        return usual + math.hypot(_RELATIVE_SPREADS * (self.score(1) - usual), _FAMILY_LIKENESS * (1 - usual))

    def towards(self, other: "Population", pairs: float) -> "Population":
        """Moved as far as a sample of so many pairs of people is evidence for the `other`."""
        median = self.median + (other.median - self.median) * _say(pairs, _PAIRS_FOR_MEDIAN)
        spread = self.spread + (other.spread - self.spread) * _say(pairs, _PAIRS_FOR_SPREAD)
        return Population(max(median, other.median - _MOST_ALIKE_SPREADS * spread), spread)


def library_model(manifest: ImpostorModel, scores: np.ndarray, people: int, companions: np.ndarray) -> ImpostorModel:
    """From `scores` between faces of so many different people, and between `companions` in one photo.

    Companions are often relatives, so their scores are an alternative to the allowance for relatives and no addition.
    """
    described = population = Population.of_model(manifest)
    pairs = people * (people - 1) / 2
    skew = 0.0
    if _of_different_people(scores, people, manifest):
        shown = Population.of_scores(scores)
        population = described.towards(shown, pairs)
        skew = (float(np.quantile(scores, 0.2)) - shown.score(_BULK_SPREADS)) * _say(pairs, _PAIRS_FOR_SPREAD)
    scale = (population.score_at(1e-5) - population.score_at(1e-3)) / math.log(100)
    # Rounded, so that one more named face seldom changes the model, and what was worked out with it can be kept.
    scale = max(round(scale, 3), 1e-3)
    model = ImpostorModel(1e-4, round(population.score_at(1e-4), 3), scale, bulk=population.score(_BULK_SPREADS) + skew)

    # What the manifest says of relatives counts for as long as its other figures do.
    stated = manifest.threshold(1, DEFAULT_RISK) - described.relatives_score
    for_relatives = population.relatives_score + stated * (1 - _say(pairs, _PAIRS_FOR_MEDIAN))
    rarity = model.margin(for_relatives, model.score_at(DEFAULT_RISK))
    model = replace(model, relatives=max(math.exp(min(rarity, _MOST_LOG_RELATIVES)), 1))
    if _of_different_people(companions, 2, model):
        together = population.towards(Population.of_scores(companions), len(companions))
        model = replace(model, floor=together.score_at(DEFAULT_RISK / _COMPANIONS))
    return model


def _of_different_people(scores: np.ndarray, people: int, known: ImpostorModel) -> bool:
    """High scores all round are one person under two or three names, or in a mirror. With more, the model errs."""
    return len(scores) > 0 and (people > 3 or bool(np.quantile(scores, 0.2) < known.threshold(1, DEFAULT_RISK)))


def _say(pairs: float, needed: float) -> float:
    return 1 - math.exp(-pairs / needed)
