"""Finding poor faces that resemble a whole crowd of others, as strangers do who were all spoilt in one way.

It needs no knowledge of the damage. The faces nearest to a sound face are of its own person, or have little to do with
each other. Those nearest to a hazy face all resemble each other somewhat, and they are all poor or near to ruins.
"""

import numpy as np

from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.population import Population
from facelens.recognition.scoring import Scorer, clarity

_NEIGHBOURS = 20
_FEWEST_FACES = 6

# A face's own nearness to ruins is haze from so many spreads above the strangers' median, times the gain.
_RUIN_SPREADS = 2
_RUIN_GAIN = 2
# So is its neighbours' likeness to each other, as far as they are damaged.
_LIKENESS_SPREADS = 0.9
_LIKENESS_GAIN = 3
# Neighbours go from sound to damaged between these mean clarities, or these spreads of their nearness to ruins.
_DAMAGED_CLARITIES = (0.7, 0.82)
_DAMAGED_SPREADS = (1.2, 2.4)
_MOSTLY_DAMAGED = 0.7
# Between these mean clarities, whatever they share becomes their looks, as with children.
_SOUND_CLARITIES = (0.85, 0.93)


def haze(scorer: Scorer, faces: np.ndarray, wanted: slice = slice(None)) -> np.ndarray:
    """For the `wanted` ones of `faces`, how much higher than usual two strangers like it may score."""
    if not scorer.embedder.knows_people:
        return np.zeros(len(faces[wanted]))
    population = Population.of_model(scorer.impostors)
    clear = clarity(faces) == 1
    ruin = scorer.nearness_to_ruins(faces)
    if clear.sum() >= _FEWEST_FACES:
        # Some embedders put every face rather near the ruins.
        ruin -= max(np.median(ruin[clear]) - population.score(1), 0)
    own = np.where(clear, 0, _RUIN_GAIN * np.maximum(ruin - population.score(_RUIN_SPREADS), 0))[wanted]
    if len(faces) < _FEWEST_FACES or clear[wanted].all():
        return own

    scores = scorer(faces, faces)
    count = min(_NEIGHBOURS, len(faces))
    nearest = np.argpartition(-scores[wanted], count - 1, axis=1)[:, :count]
    first, second = np.triu_indices(count, 1)
    low, high = np.quantile(scores[nearest[:, first], nearest[:, second]], [0.25, 0.75], axis=1)
    shown = clarity(faces)[nearest].mean(axis=1)
    poor = np.interp(shown, _DAMAGED_CLARITIES, (1, 0))
    ruined = np.interp(ruin[nearest].mean(axis=1), [population.score(each) for each in _DAMAGED_SPREADS], (0, 1))
    damage = np.maximum(poor, ruined) * np.interp(shown, _SOUND_CLARITIES, (1, 0))
    crowd = damage * _LIKENESS_GAIN * (low - population.score(_LIKENESS_SPREADS))
    # Neighbours who match are one person. If they are damaged, most of their pairs must match to show that.
    threshold = scorer.impostors.threshold(1, DEFAULT_RISK)
    one_person = np.where(damage > _MOSTLY_DAMAGED, low >= threshold, high >= threshold)
    return np.where(one_person, own, np.maximum(crowd, own))
