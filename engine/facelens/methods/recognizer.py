"""A fitted model with its people's names and its thresholds: what answers "who is this?"."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from facelens.methods.base import CLEAR, Features, Method, Model, Samples
from facelens.progress import Progress, silent
from facelens.recognition.calibration import Thresholds, calibrate
from facelens.recognition.decision import Verdict, decide
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.vision.faces import Face


class Recognizer:
    """Threads may share one. `people` are the library's numbers for the `names`, where it has any."""

    def __init__(
        self,
        method: Method,
        model: Model | None,
        names: Sequence[str],
        risk: float = DEFAULT_RISK,
        people: Sequence[int | None] = (),
    ) -> None:
        self.method = method
        self.model = model
        self.names = tuple(names)
        self.people = tuple(people)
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
        people: Sequence[int] = (),
        fit: Callable[[Samples], Model] | None = None,
        **more: Any,
    ) -> "Recognizer":
        """Fit `method` to faces, given each one's features, name and person, and any `more` of what `Samples` hold.

        A caller who has part of the work at hand gives its own way to `fit`.
        """
        numbers: dict[str, int] = {}
        labels = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
        fit = fit or partial(method.fit, progress=progress)
        model = fit(Samples(features, labels, **more)) if numbers else None
        return cls(method, model, list(numbers), risk, list(dict.fromkeys(people)))

    def thresholds(self, condition: str = CLEAR, risk: float | None = None) -> Thresholds:
        assert self.model is not None
        key = (condition, risk or self.risk)
        with self._lock:
            if key not in self._thresholds:
                prior = self.model.prior(condition)
                held_out = self.model.held_out(condition)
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
        return decide(self.names, scores, self.thresholds(self.model.condition(probe), risk), self.people)

    def with_own_occlusion(self, faces: Sequence[Face], probes: Sequence[Features]) -> list[Face]:
        """`faces` with the occlusion maps that the model went by."""
        maps = self.model.occlusion(probes) if self.model and len(probes) else None
        return list(faces) if maps is None else [face.covered_as(own) for face, own in zip(faces, maps, strict=True)]

    def identify(self, probes: Sequence[Features]) -> list[Verdict]:
        """A verdict for each probe, on its own."""
        return [self.judge(probe, row) for probe, row in zip(probes, self.scores(probes), strict=True)]
