"""From one face's scores to a name or "unknown"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facelens.recognition.calibration import Thresholds

CANDIDATES = 5


@dataclass(frozen=True)
class Candidate:
    """`margin` is how far `score` lies above the `threshold`, in tail lengths: each makes a stranger e times rarer."""

    name: str
    score: float
    margin: float
    threshold: float = math.inf

    @property
    def strength(self) -> str:
        """The match in a layperson's words."""
        if math.isinf(self.margin):
            return "Too little data to judge"
        for least, words in ((6, "Very strong match"), (2.5, "Strong match"), (0, "Good match"), (-3, "Some likeness")):
            if self.margin >= least:
                return words
        return "Little likeness"


@dataclass(frozen=True)
class Verdict:
    """`name` is None for "unknown". Candidates are best first."""

    name: str | None = None
    candidates: tuple[Candidate, ...] = ()

    @property
    def score(self) -> float:
        return self.candidates[0].score if self.candidates else 0.0


def one_face_per_name(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Among faces seen together, the best keeps a name and the others show it as a candidate."""
    taken: set[str | None] = set()
    settled = list(verdicts)
    for index in sorted(range(len(settled)), key=lambda i: -settled[i].score):
        if settled[index].name in taken:
            settled[index] = replace(settled[index], name=None)
        taken.add(settled[index].name)
    return settled


def decide(names: Sequence[str], scores: np.ndarray, thresholds: Thresholds) -> Verdict:
    best = np.argpartition(-scores, min(CANDIDATES, len(scores)) - 1)[:CANDIDATES]
    best = best[np.argsort(-scores[best], kind="stable")]
    candidates = tuple(
        Candidate(names[person], score, (score - needed) / thresholds.tail, needed)
        for person, score, needed in zip(best, scores[best].tolist(), thresholds.people[best].tolist(), strict=True)
    )
    return Verdict(candidates[0].name if candidates[0].margin >= 0 else None, candidates)
