"""From one face's scores to a name or "unknown"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facelens.recognition.calibration import Thresholds

CANDIDATES = 5
MAYBE_MARGIN = -3.0
"""From here to the threshold, a stranger scores as high up to twenty times as often as the risk allows."""


@dataclass(frozen=True)
class Candidate:
    """`margin` is the logarithm of how many times rarer a stranger is at `score` than at the `threshold`.

    `person` is their number in the library. Someone whom a model learnt from a folder has none.
    """

    name: str
    score: float
    margin: float
    threshold: float = math.inf
    person: int | None = None

    @property
    def strength(self) -> str:
        """The match in a layperson's words."""
        if math.isinf(self.margin):
            return "Too little data to judge"
        for least, words in (
            (6, "Very strong match"),
            (2.5, "Strong match"),
            (0, "Good match"),
            (MAYBE_MARGIN, "Some likeness"),
        ):
            if self.margin >= least:
                return words
        return "Little likeness"


@dataclass(frozen=True)
class Verdict:
    """`name` is None for "unknown". Candidates are best first, and the best is `taken` by a better face beside it."""

    name: str | None = None
    candidates: tuple[Candidate, ...] = ()
    taken: bool = False

    @property
    def maybe(self) -> str | None:
        """Who it may be, to put to the user. It is no name, and is never logged or exported as one."""
        best = self.candidates[0] if self.candidates else None
        return best.name if best and MAYBE_MARGIN <= best.margin < 0 and not self.taken else None

    @property
    def person(self) -> int | None:
        """The library's number for the person whom `name` or `maybe` gives."""
        return self.candidates[0].person if self.name or self.maybe else None

    @property
    def score(self) -> float:
        return self.candidates[0].score if self.candidates else 0.0


def one_face_per_name(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Among faces seen together, the best keeps a name and the others show it as a candidate."""
    taken: set[str | None] = set()
    settled = list(verdicts)
    for index in sorted(range(len(settled)), key=lambda i: (settled[i].name is None, -settled[i].score)):
        if name := settled[index].name or settled[index].maybe:
            if name in taken:
                settled[index] = replace(settled[index], name=None, taken=True)
            taken.add(name)
    return settled


def candidate(
    names: Sequence[str], scores: np.ndarray, thresholds: Thresholds, label: int, people: Sequence[int | None] = ()
) -> Candidate:
    score = float(scores[label])
    needed = float(thresholds.people[label])
    margin = thresholds.impostors.margin(score, needed) if thresholds.impostors else -math.inf
    return Candidate(names[label], score, margin, needed, people[label] if people else None)


def decide(
    names: Sequence[str], scores: np.ndarray, thresholds: Thresholds, people: Sequence[int | None] = ()
) -> Verdict:
    """`people` are the library's numbers for the `names`, if it has any."""
    best = np.argpartition(-scores, min(CANDIDATES, len(scores)) - 1)[:CANDIDATES]
    best = best[np.argsort(-scores[best], kind="stable")]
    candidates = tuple(candidate(names, scores, thresholds, label, people) for label in best.tolist())
    return Verdict(candidates[0].name if candidates[0].margin >= 0 else None, candidates)
