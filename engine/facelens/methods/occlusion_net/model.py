"""The trained model, with scores on a scale that can be calibrated."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from facelens.methods.base import Features, HeldOut
from facelens.methods.trained.fold_scores import usual_threshold
from facelens.methods.trained.method import TrainedModel

_NEAREST = 0.01
# Among few people, folds may meet no cosine as close as a stranger's, so the threshold has a floor.
_MANY_PEOPLE = 20
_LEAST_THRESHOLD = 0.75


class StretchedModel(TrainedModel):
    """Scores how many times nearer than an unrelated face a probe is to perfect: 0 for none, 1 for a hundredfold.

    Known faces crowd just under the best possible cosine, so a threshold extrapolated on cosines lies beyond them all.
    """

    def score(self, probes: Sequence[Features]) -> np.ndarray:
        return self._stretched(super().score(probes))

    def held_out(self, condition: str) -> HeldOut | None:
        measured = super().held_out(condition)
        if measured is None:
            return None
        stretched = replace(measured, scores=self._stretched(measured.scores))
        if self.people >= _MANY_PEOPLE:
            return stretched
        shortfall = max(0.0, _LEAST_THRESHOLD - usual_threshold(stretched))
        return replace(stretched, scores=stretched.scores + shortfall)

    def _stretched(self, scores: np.ndarray) -> np.ndarray:
        perfect = self.cosine_weight * float(np.linalg.norm(self.centres[0])) + 1 - self.cosine_weight
        return np.log(np.maximum(perfect - scores, 0) + _NEAREST) / np.log(_NEAREST)
