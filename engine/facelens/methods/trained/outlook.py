"""What to expect of a trained model on new photos of its own people."""

from dataclasses import dataclass

import numpy as np

from facelens.methods.recognizer import Recognizer
from facelens.methods.trained.method import TrainedModel


@dataclass(frozen=True)
class Outlook:
    """Of so many `faces` that the folds had not seen, the shares that were `named` rightly and were ranked `first`."""

    faces: int
    named: float
    first: float

    @classmethod
    def of(cls, recognizer: Recognizer) -> "Outlook | None":
        """None without rehearsals, or with only one photo of each person."""
        assert isinstance(recognizer.model, TrainedModel)
        validation = recognizer.model.validated()
        if validation is None or not len(validation.labels):
            return None
        first = np.nanargmax(validation.scores, axis=1) == validation.labels
        enough = np.nanmax(validation.scores, axis=1) >= recognizer.thresholds().people[validation.labels]
        return cls(len(first), float((first & enough).mean()), float(first.mean()))

    @property
    def words(self) -> str:
        named = f"about {self.named:.0%}" if self.named else "none"
        return f"It would name {named} of your people's new photos. Its best guess is right for {self.first:.0%}."
