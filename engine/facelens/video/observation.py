"""A face as the embedder sees it in one frame."""

import itertools
from dataclasses import dataclass, field

import numpy as np

from facelens.features.occlusion import is_covered
from facelens.methods.base import Features, Method
from facelens.recognition.calibration import DEFAULT_RISK, prior_threshold
from facelens.vision.faces import Face
from facelens.vision.quality import pose

_GOOD_SIDE = 40
_GOOD_POSE = 0.3

_numbers = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Observation:
    """A `good` one is frontal, clear and not tiny. Later ones have higher numbers."""

    face: Face
    features: Features
    good: bool
    covered: bool
    number: int = field(default_factory=lambda: next(_numbers))

    @property
    def vector(self) -> np.ndarray:
        return self.features["vector"]


class Observer:
    """Tells whether two frames show one face by the default `method`, whichever method gives the names."""

    def __init__(self, method: Method) -> None:
        self.method, self.models = method, method.models

    def observe(self, face: Face) -> Observation:
        face = self.models.estimate_occlusion(face)
        covered = is_covered(face)
        good = not covered and face.in_photo.side >= _GOOD_SIDE and np.abs(pose(face.detection)).max() <= _GOOD_POSE
        return Observation(face, self.method.describe([face])[0], bool(good), covered)

    def normalised_score(self, first: np.ndarray, second: np.ndarray) -> float:
        """One stranger in a hundred at most reaches 0, and each further 1 makes that e times rarer."""
        embedder = self.models.embedder
        score = float(embedder.similarity(first[None], second[None])[0, 0])
        return (score - prior_threshold(embedder.scale, 1, DEFAULT_RISK)) / embedder.scale.tail
