"""What an evaluation returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.evaluation.dataset import Alteration, Dataset
from facelens.methods.base import Method
from facelens.progress import Progress, counted, silent
from facelens.vision.faces import Face

KEPT_MISTAKES = 48
KEPT_SCORES = 50_000


@dataclass(frozen=True)
class Mistake:
    """Two items of the dataset that were confused or not matched. `other` is None where the probe has no face."""

    probe: int
    other: int | None
    words: str
    score: float = float("nan")


@dataclass(frozen=True)
class Naming:
    """Of the enrolled people's probes, the shares named `rightly` and `wrongly`; and the share of `strangers` named."""

    rightly: float
    wrongly: float
    strangers: float | None


@dataclass(frozen=True, eq=False)
class Result:
    """One method under one alteration. Shares are fractions, and means over the splits or folds."""

    method: Method
    alteration: Alteration | None
    covered: float
    accuracy: float
    """Of telling one person from two, with the threshold chosen on other pairs."""
    runs: tuple[float, ...]
    """Rank-1 of each split, or the accuracy of each fold of pairs."""
    tpr_at_fpr: dict[float, float]
    roc: np.ndarray
    """The true positive rate at each of `metrics.ROC_FPRS`."""
    genuine: np.ndarray
    impostor: np.ndarray
    mistakes: list[Mistake]
    undetected: int
    seconds_per_face: float
    """To describe and score a face that has been found."""
    fit_seconds: float = 0.0
    cmc: np.ndarray | None = None
    naming: Naming | None = None
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each (true name, first candidate) came up."""
    classifier_runs: tuple[float, ...] = ()
    """For a trained method, each split's rank-1 by the classifier's vote alone, without likeness."""
    threshold: float = float("inf")
    """The score that gives a name, or that parts the pairs."""

    @property
    def classifier_rank1(self) -> float | None:
        return float(np.mean(self.classifier_runs)) if self.classifier_runs else None

    @property
    def rank1(self) -> float | None:
        return None if self.cmc is None else float(self.cmc[0])

    @property
    def headline(self) -> float:
        """Rank-1 for splits, accuracy for pairs."""
        return self.accuracy if self.rank1 is None else self.rank1

    @property
    def label(self) -> str:
        return method_label(self.method) + (f", {self.alteration.name}" if self.alteration else "")

    def summary(self) -> dict[str, Any]:
        """The figures and what produced them, ready for JSON."""
        line: dict[str, Any] = {"method": self.method.name}
        if self.naming:
            line |= {"rank1": self.rank1, "classifier_rank1": self.classifier_rank1}
            line |= {"verification_accuracy": self.accuracy, "named": self.naming.rightly}
            line |= {"misnamed": self.naming.wrongly, "strangers_named": self.naming.strangers}
        else:
            line["accuracy"] = self.accuracy
        return line | {
            "tpr_at_fpr": {str(fpr): tpr for fpr, tpr in self.tpr_at_fpr.items()},
            "runs": list(self.runs),
            "undetected": self.undetected,
            "seconds_per_face": self.seconds_per_face,
            "fit_seconds": self.fit_seconds,
            "occlusion": self.alteration.name if self.alteration else None,
            "covered": self.covered,
            "preset": self.method.preset or "default",
            "settings": self.method.settings,
            "seed": self.method.seed,
        }


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    protocol: str
    results: list[Result]
    notes: list[str]

    @property
    def swept(self) -> str | None:
        """The one setting in which the results of a method differ, if there is one."""
        values: dict[tuple[str, str], set[object]] = {}
        for result in self.results:
            for key, value in result.method.settings.items():
                values.setdefault((result.method.name, key), set()).add(value)
        varied = {key for (_, key), seen in values.items() if len(seen) > 1}
        return varied.pop() if len(varied) == 1 else None


def method_label(method: Method) -> str:
    """The method's title, with whatever was not left at its default."""
    usual = method.resolve(method.preset, {})
    changes = [f"{key}={value}" for key, value in method.settings.items() if value != usual[key]]
    details = [method.preset, *changes] if method.preset and method.preset != "default" else changes
    return f"{method.title} ({', '.join(details)})" if details else method.title


@dataclass(frozen=True)
class WrongCase:
    """A mistake with its faces: the probe, or its whole photo if no face was found, then the other one."""

    mistake: Mistake
    faces: tuple[Face, ...]


def wrong_cases(dataset: Dataset, result: Result, progress: Progress = silent) -> list[WrongCase]:
    """The photos are read again, so a file that has gone meanwhile leaves its case without that face."""

    def load(mistake: Mistake) -> WrongCase:
        probe = dataset.face(mistake.probe, alteration=result.alteration) or dataset.face(mistake.probe, frame=True)
        other = None if mistake.other is None else dataset.face(mistake.other) or dataset.face(mistake.other, True)
        return WrongCase(mistake, tuple(filter(None, (probe, other))))

    return list(counted(parallel_map(load, result.mistakes), "Finding the wrong cases", len(result.mistakes), progress))
