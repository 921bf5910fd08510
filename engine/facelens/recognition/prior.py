"""Sharing the user's risk out among the candidates for a face.

Alone, a face must beat the worst stranger: a close relative of anybody in the library. Context shows that a face has
few candidates, and that a relative would not match it well. Each candidate then gets a larger share of the same risk.
The sum of the shares does not depend on who the candidates are, so a wrong date only spends it on the wrong people.
That sum is the risk for an event, and a fixed multiple of it for childhood, as `context` explains.
"""

from typing import Any

import numpy as np

from facelens.recognition.impostors import ImpostorModel
from facelens.recognition.population import Population

# A rival is heeded unless one of so many strangers would score as high this often.
_RIVAL_CHANCE = 0.3
# The candidate must make a false match so many times rarer than any such rival does.
_LEAD_FACTOR = 3
# A crowd is alike from so many spreads above the strangers' median. What is usual counts as so many of its scores.
_USUAL_SPREADS = 0.3
_PRIOR_SCORES = 2


def needed_score(impostors: ImpostorModel, risk: float, candidates: Any, clarity: Any) -> Any:
    """For one of so many `candidates` with equal shares, where the two faces have this `clarity` together.

    The less they show, the less a relative is more likely to match than anybody else.
    """
    chances = np.maximum(candidates, impostors.relatives**clarity)
    return impostors.score_at(risk) + impostors.scale * np.log(chances)


def is_beaten(impostors: ImpostorModel, scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Whether a rival is as good as each face's candidate. `rivals` (faces, rivals) is -inf for those who are none.

    Among many rivals one will score high by chance, so each counts for less.
    """
    count = np.maximum(np.isfinite(rivals).sum(axis=1), 1)
    best = rivals.max(axis=1, initial=-np.inf)
    significant = best >= needed_score(impostors, _RIVAL_CHANCE, count, 0)
    return significant & (best + impostors.step(_LEAD_FACTOR) > scores)


def crowd_likeness(impostors: ImpostorModel, others: np.ndarray) -> np.ndarray:
    """How much more than usual each face resembles the `others` (faces, others) around it, which are -inf for none.

    At a family's or a children's party, or in bad light, everybody resembles everybody. This goes by the median
    without the face's best match, which may be its own person.
    """
    counts = np.isfinite(others).sum(axis=1) - 1
    likeness = np.zeros(len(others))
    rows = np.flatnonzero(counts > 0)
    counts = counts[rows]
    falling = -np.sort(-others[rows], axis=1)
    middle = np.take_along_axis(falling, np.column_stack([(counts + 1) // 2, counts // 2 + 1]), axis=1).mean(axis=1)
    excess = np.maximum(middle - Population.of_model(impostors).score(_USUAL_SPREADS), 0)
    likeness[rows] = excess * counts / (counts + _PRIOR_SCORES)
    return likeness
