"""The trained model, with scores on a scale that can be calibrated."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facelens.methods.base import Features, HeldOut
from facelens.methods.trained.method import TrainedModel
from facelens.recognition.impostors import ImpostorModel

_NEAREST = 0.01
# Among few people, the folds may meet nobody as alike as a stranger can be.
_STRANGERS = ImpostorModel(0.01, 0.69, 0.02, relatives=20)


class StretchedModel(TrainedModel):
    """Scores how many times nearer than an unrelated face a probe is to perfect: 0 for none, 1 for a hundredfold.

    Known faces crowd just under the best possible cosine, so a threshold extrapolated on cosines lies beyond them all.
    """

    def score(self, probes: Sequence[Features]) -> np.ndarray:
        return self._stretched(super().score(probes))

    def held_out(self, condition: str) -> HeldOut | None:
        measured = super().held_out(condition)
        return measured and replace(measured, scores=self._stretched(measured.scores))

    def validated(self) -> HeldOut | None:
        return self.validation and replace(self.validation, scores=self._stretched(self.validation.scores))

    def prior(self, condition: str) -> ImpostorModel | None:
        return _STRANGERS if condition in self.strangers else None

    def _stretched(self, scores: np.ndarray) -> np.ndarray:
        perfect = self.cosine_weight * float(np.linalg.norm(self.centres[0])) + 1 - self.cosine_weight
        return np.log(np.maximum(perfect - scores, 0) + _NEAREST) / np.log(_NEAREST)
