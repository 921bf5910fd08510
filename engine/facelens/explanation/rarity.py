"""Where a score falls among strangers' scores and among a person's own."""

import math
from dataclasses import dataclass, field

import numpy as np

from facelens.recognition.calibration import HeldOut
from facelens.recognition.impostors import ImpostorModel

# Fewer of the library's own impostor scores make too ragged a picture.
_FEWEST_SCORES = 200
_OFTEN = 0.2
PRIOR_TRIALS = 1_000
"""About how many strangers the impostor figures that ship with a method or an embedder were tried on."""


@dataclass(frozen=True)
class Rarity:
    """`chance` is how often a stranger reaches `score`, counted as the risk is. At `threshold` the two are equal.

    `strangers` are scores of different people: the library's if `measured`, and otherwise typical of the embedder.
    The chance is a fitted curve's, and the words claim no longer odds than one in the `trials` behind that curve.
    """

    score: float
    threshold: float
    risk: float
    chance: float | None = None
    strangers: np.ndarray = field(default_factory=lambda: np.empty(0))
    measured: bool = False
    own: np.ndarray = field(default_factory=lambda: np.empty(0))
    trials: int = PRIOR_TRIALS

    @classmethod
    def of(
        cls,
        score: float,
        threshold: float,
        risk: float,
        impostors: ImpostorModel | None,
        typical: ImpostorModel | None = None,
        held_out: HeldOut | None = None,
        own: np.ndarray | None = None,
        trials: int = PRIOR_TRIALS,
    ) -> "Rarity":
        strangers = np.empty(0) if held_out is None else held_out.scores[np.isfinite(held_out.scores)]
        typical = typical or impostors
        modelled = typical.typical_scores() if typical else np.empty(0)
        measured = len(strangers) >= _FEWEST_SCORES or not len(modelled)
        chance = None
        if impostors and math.isfinite(threshold):
            chance = math.exp(min(math.log(risk) - impostors.margin(score, threshold), 0))
        own = np.empty(0) if own is None else own
        return cls(score, threshold, risk, chance, strangers if measured else modelled, measured, own, trials)

    @property
    def words(self) -> str:
        if self.chance is None:
            return ""
        if self.chance >= _OFTEN:
            if len(self.strangers) and self.score > np.quantile(self.strangers, 0.95):
                return "Most strangers are less alike, but among many people or in one family, some are as alike."
            return "Different people are often this alike."
        allowed = f", and you allow once in {_times(self.risk)}" if self.score < self.threshold else ""
        if self.chance > 1 / self.trials:
            return f"A stranger or a relative is this alike about once in {_times(self.chance)} times{allowed}."
        few = f" The method has met only {self.trials} photos of strangers, so it can give no longer odds."
        return f"A stranger is this alike less than once in {self.trials:,} times{allowed}." + few * (
            self.trials < PRIOR_TRIALS
        )


def _times(chance: float) -> str:
    """To two figures, rounded down, so that a near miss never reads as enough."""
    times = 1 / chance + 1e-6
    step = 10 ** max(math.floor(math.log10(times)) - 1, 0)
    return f"{int(times // step * step):,}"
