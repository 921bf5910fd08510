"""Finding poor faces that resemble a whole crowd of others, as strangers do who were all spoilt in one way.

It needs no knowledge of the damage. The faces nearest to a sound face are of its own person, or have little to do with
each other. Those nearest to a hazy face all resemble each other somewhat, and they all resemble ruined faces.
"""

import numpy as np

from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.population import Population
from facelens.recognition.scoring import Scorer, clarity

_NEIGHBOURS = 20
_FEWEST_FACES = 6

# Each sign of haze counts from so many spreads above the strangers' median, and is multiplied by its gain.
_LIKENESS_SPREADS, _LIKENESS_GAIN = 0.9, 1.5
_CROWD_RUIN_SPREADS, _CROWD_RUIN_GAIN = 1.2, 4
_OWN_RUIN_SPREADS, _OWN_RUIN_GAIN = 2, 2

# Between these mean clarities of the neighbours, what they share goes from being damage to being their looks.
_CLARITIES = (0.85, 0.93)
_CREDIBLE_CLARITY = 0.75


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
    own = np.where(clear, 0, _OWN_RUIN_GAIN * np.maximum(ruin - population.score(_OWN_RUIN_SPREADS), 0))[wanted]
    if len(faces) < _FEWEST_FACES or clear[wanted].all():
        return own

    scores = scorer(faces, faces)
    count = min(_NEIGHBOURS, len(faces))
    nearest = np.argpartition(-scores[wanted], count - 1, axis=1)[:, :count]
    first, second = np.triu_indices(count, 1)
    low, high = np.quantile(scores[nearest[:, first], nearest[:, second]], [0.25, 0.75], axis=1)
    crowd = np.minimum(
        _LIKENESS_GAIN * (low - population.score(_LIKENESS_SPREADS)),
        _CROWD_RUIN_GAIN * (ruin[nearest].mean(axis=1) - population.score(_CROWD_RUIN_SPREADS)),
    )
    shown = clarity(faces)[nearest].mean(axis=1)
    crowd *= np.interp(shown, _CLARITIES, (1, 0))
    # That some of the neighbours match shows one person only if they are clear enough to be believed.
    one_person = np.where(shown >= _CREDIBLE_CLARITY, high, low) >= scorer.impostors.threshold(1, DEFAULT_RISK)
    return np.where(one_person, own, np.maximum(crowd, own))
