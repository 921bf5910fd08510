"""What a trained method learns, and how it reports while learning."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from facelens.methods.base import CLEAR, Features
from facelens.progress import Insight, Step

ERROR = "error"
ACCURACY = "accuracy"
VALIDATION_ERROR = "validation error"
VALIDATION_ACCURACY = "validation accuracy"

TRAINING = "Training"
"""The task, as the device knows it."""
RAN_AWAY = "Training ran away: its error is no longer a number. Lower the learning rate."


class Reading(NamedTuple):
    """`votes` (faces, people) is the classifier's say, from 0 to 1. `vectors` (faces, values) have unit length."""

    votes: np.ndarray
    vectors: np.ndarray


class Classifier(ABC):
    @abstractmethod
    def read(self, faces: Sequence[Features]) -> Reading:
        """Called from several threads at once."""

    @abstractmethod
    def arrays(self) -> dict[str, np.ndarray]:
        """Everything that `TrainedMethod.revive` needs."""

    def condition(self, probe: Features) -> str:
        """One of the keys of `TrainedMethod.augmentations`."""
        return CLEAR

    def occlusion(self, faces: Sequence[Features]) -> np.ndarray | None:
        """As `Model.occlusion`."""
        return None

    def insights(self) -> list[Insight]:
        return []


TrainingLoop = Generator[Step, None, Classifier]
"""Training in progress. It yields several times a second, so that it can be cancelled, and returns what it learnt.

A step with `values` is a point on the curves, of which every training loop of one method yields the same sequence.
"""


def curve_point(*sets: tuple[np.ndarray, np.ndarray]) -> dict[str, float]:
    """The mean squared error and the accuracy of (votes, labels): for training, and then for validation if given."""
    values = {}
    curves = (ERROR, ACCURACY), (VALIDATION_ERROR, VALIDATION_ACCURACY)
    for (votes, labels), (error, accuracy) in zip(sets, curves, strict=False):
        values[error] = float(((votes - (labels[:, None] == np.arange(votes.shape[1]))) ** 2).mean())
        values[accuracy] = float((votes.argmax(axis=1) == labels).mean())
    return values


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each vector along the last axis at unit length."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def stacked(faces: Sequence[Features], key: str) -> np.ndarray:
    return np.array([face[key] for face in faces])


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}.{key}": array for key, array in arrays.items()}


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """What `prefixed` was given."""
    return {key[len(prefix) + 1 :]: array for key, array in arrays.items() if key.startswith(f"{prefix}.")}
