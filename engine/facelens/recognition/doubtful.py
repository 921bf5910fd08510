"""Which faces may be a person's, where a miss costs more than a false alarm.

A profile or a poor face scores too low for any threshold, and yet it is nearer to its own person than to most others.
"""

import numpy as np

from facelens.recognition.scoring import Scorer, clarity

_MOST_CONSIDERED = 2000
_NEIGHBOURS = 2
_COHORT = 500
# A cohort of this many faces is believed by half.
_EVEN_COHORT = 10
# False-match rates: what a face without clarity must reach against the person, a clear one, and a neighbour.
_POOR_RATE = 0.5
CLEAR_RATE = 1e-4
_NEIGHBOUR_RATE = 1e-3
# A contender may be so many times likelier.
_ODDS = 10


def may_be_theirs(scorer: Scorer, faces: np.ndarray, own: np.ndarray, contenders: np.ndarray) -> np.ndarray:
    """The rows of `faces`, likeliest first. `own` is the person's mean face, and `contenders` are other people's."""
    considered = np.argsort(-scorer(faces, own[None])[:, 0], kind="stable")[:_MOST_CONSIDERED]
    people = np.vstack([own, contenders])
    scores = scorer(_with_neighbours(scorer, faces[considered]), people)
    shown = clarity(faces[considered])
    least = np.interp(shown, (0, 1), [scorer.impostors.score_at(rate) for rate in (_POOR_RATE, CLEAR_RATE)])
    # Some people score high against every poor face. Taking that off is known as Z-normalisation.
    if len(cohort := faces[clarity(faces) < 0.5][:_COHORT]):
        usual = scorer(cohort, people).mean(axis=0)
        scores -= np.outer(1 - shown, usual - usual.mean()) * len(cohort) / (len(cohort) + _EVEN_COHORT)
    chosen = (scores[:, 0] >= least) & (scores[:, 0] >= scores.max(axis=1) - scorer.impostors.step(_ODDS))
    return considered[chosen][np.argsort(-scores[chosen, 0], kind="stable")]


def _with_neighbours(scorer: Scorer, faces: np.ndarray) -> np.ndarray:
    """Each face averaged with the nearest that match it, which takes out noise. This is known as query expansion."""
    scores = scorer(faces, faces)
    np.fill_diagonal(scores, -np.inf)
    nearest = np.argsort(-scores, axis=1)[:, :_NEIGHBOURS]
    matching = np.take_along_axis(scores, nearest, axis=1) >= scorer.impostors.score_at(_NEIGHBOUR_RATE)
    return scorer.centres(faces + (faces[nearest] * matching[..., None]).sum(axis=1))
