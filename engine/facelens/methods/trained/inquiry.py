"""What a trained method is asked to show its evidence for, and the forms that the methods share."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from facelens.methods.base import Features
from facelens.progress import Insight
from facelens.vision.faces import Face

_VOTES_SHOWN = 4


@dataclass(frozen=True)
class Inquiry:
    """Is `face` the `person` of that number among the model's `names`? For a plain pair, is it the `other` face's?"""

    face: Face
    features: Features
    names: Sequence[str] = ()
    person: int | None = None
    other: Features | None = None

    def votes(self, title: str, votes: np.ndarray, note: str = "", voters: int | None = None) -> list[Insight]:
        """The highest `votes` (people,) and the person's own, as counts if the `voters` are given. None for a pair."""
        if self.person is None:
            return []
        shown = np.argsort(-votes, kind="stable")[:_VOTES_SHOWN].tolist()
        if self.person not in shown:
            shown[-1] = self.person
        shares = {self.names[person]: float(votes[person]) for person in shown}
        readings = {name: f"{share * voters:.0f}" for name, share in shares.items()} if voters else {}
        return [Insight(title, shares=shares, readings=readings, marked=self.names[self.person], note=note)]


def stretched(values: np.ndarray) -> np.ndarray:
    """As a grey picture, from black at its lowest value to white at its highest."""
    return cv2.normalize(np.ascontiguousarray(values, np.float32), None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
