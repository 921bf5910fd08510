"""A fitted model with its people's names and its thresholds: what answers "who is this?"."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from facelens.methods.base import CLEAR, Features, Method, Model, Samples
from facelens.methods.calibration import DEFAULT_RISK, Thresholds, calibrate
from facelens.progress import Progress, silent

CANDIDATES = 5


@dataclass(frozen=True)
class Candidate:
    """`lead` is how far `score` lies above the `threshold`, in tail lengths: each makes a stranger e times rarer."""

    name: str
    score: float
    lead: float
    threshold: float = math.inf

    @property
    def strength(self) -> str:
        """The match in a layperson's words."""
        if math.isinf(self.lead):
            return "Too little data to judge"
        for least, words in ((6, "Very strong match"), (2.5, "Strong match"), (0, "Good match"), (-3, "Some likeness")):
            if self.lead >= least:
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


class Recognizer:
    """Threads may share one."""

    def __init__(self, method: Method, model: Model | None, names: Sequence[str], risk: float = DEFAULT_RISK) -> None:
        self.method = method
        self.model = model
        self.names = tuple(names)
        self.risk = risk
        self._thresholds: dict[tuple[str, float], Thresholds] = {}
        self._lock = threading.Lock()

    @classmethod
    def fit(
        cls,
        method: Method,
        features: Sequence[Features],
        names: Sequence[str],
        risk: float = DEFAULT_RISK,
        progress: Progress = silent,
    ) -> "Recognizer":
        """Fit `method` to faces, given each one's features and name."""
        numbers: dict[str, int] = {}
        labels = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
        return cls(method, method.fit(Samples(features, labels), progress) if numbers else None, list(numbers), risk)

    def thresholds(self, condition: str = CLEAR, risk: float | None = None) -> Thresholds:
        assert self.model is not None
        key = (condition, risk or self.risk)
        with self._lock:
            if key not in self._thresholds:
                prior, held_out = self.model.prior(condition), self.model.held_out(condition)
                self._thresholds[key] = calibrate(len(self.names), prior, held_out, key[1])
            return self._thresholds[key]

    def scores(self, probes: Sequence[Features]) -> np.ndarray:
        """(probes, people), in the order of `names`."""
        if self.model is None or not len(probes):
            return np.empty((len(probes), len(self.names)))
        return self.model.score(probes)

    def judge(self, probe: Features, scores: np.ndarray, risk: float | None = None) -> Verdict:
        """The verdict on one row of `scores`."""
        if self.model is None:
            return Verdict()
        thresholds = self.thresholds(self.model.condition(probe), risk)
        best = np.argpartition(-scores, min(CANDIDATES, len(scores)) - 1)[:CANDIDATES]
        best = best[np.argsort(-scores[best], kind="stable")]
        candidates = tuple(
            Candidate(self.names[person], score, (score - needed) / thresholds.tail, needed)
            for person, score, needed in zip(best, scores[best].tolist(), thresholds.people[best].tolist(), strict=True)
        )
        return Verdict(candidates[0].name if candidates[0].lead >= 0 else None, candidates)

    def identify(self, probes: Sequence[Features]) -> list[Verdict]:
        """A verdict for each probe, on its own."""
        return [self.judge(probe, row) for probe, row in zip(probes, self.scores(probes), strict=True)]


def one_face_per_name(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """Among faces seen together, the best keeps a name and the others show it as a candidate."""
    taken: set[str | None] = set()
    settled = list(verdicts)
    for index in sorted(range(len(settled)), key=lambda i: -settled[i].score):
        if settled[index].name in taken:
            settled[index] = replace(settled[index], name=None)
        taken.add(settled[index].name)
    return settled
