"""Whether some faces suit a method, judged from their names alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelens.errors import FaceLensError
from facelens.methods.base import Method
from facelens.methods.trained.method import TrainedMethod


@dataclass(frozen=True)
class Advice:
    """An `objection` says why they cannot be used, and a `caution` what to expect if they are."""

    people: int
    faces: int
    objection: str | None
    caution: str | None

    def require_suitable(self) -> None:
        if self.objection:
            raise FaceLensError(self.objection)


def advice_on(method: Method, names: Sequence[str]) -> Advice:
    people, labels = np.unique(np.array(names, str), return_inverse=True)
    caution = method.caution(labels) if isinstance(method, TrainedMethod) else None
    return Advice(len(people), len(labels), method.objection(labels), caution)
