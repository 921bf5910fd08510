"""A face as the embedder sees it in one frame."""

import itertools
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from facelens.features.occlusion import is_covered
from facelens.methods.base import Features
from facelens.methods.embedding import Embedding
from facelens.recognition.scoring import LEAST_QUALITY
from facelens.video.frames import Frame
from facelens.vision.faces import Face
from facelens.vision.quality import pose
from facelens.vision.spots import Spot

_USUAL_RATE = 1e-4
_GOOD_SIDE = 40
_GOOD_POSE = 0.3
_SHARP_SIDE = 96
_CLEAR_WORTH = 1.6

_numbers = itertools.count(1)


@dataclass(frozen=True, eq=False)
class Observation:
    """A `good` one is frontal, clear and not tiny. Later ones have higher numbers."""

    face: Face
    features: Features
    template: np.ndarray
    good: bool
    spot: Spot
    number: int = field(default_factory=lambda: next(_numbers))

    @cached_property
    def worth(self) -> float:
        return worth_of(self.face)

    @property
    def clear(self) -> bool:
        """Good, and large and sharp enough that a low score means another person."""
        return is_clear(self.worth)


def spot_of(face: Face, frame: Frame) -> Spot:
    spot = (frame.time, *(face.in_photo.centre / frame.size).tolist(), face.in_photo.side / frame.size[1])
    return Spot(*(round(each, 3) for each in spot))


def is_good(face: Face) -> bool:
    """Frontal, uncovered, and neither blurred nor tiny."""
    assert face.reading is not None
    frontal = np.abs(pose(face.detection)).max() <= _GOOD_POSE
    visible = not is_covered(face) and face.reading.quality >= LEAST_QUALITY
    return bool(frontal and visible and face.in_photo.side >= _GOOD_SIDE)


def worth_of(face: Face) -> float:
    """Higher for a frame by which the face is better recognised."""
    assert face.reading is not None
    return face.reading.quality * min(face.in_photo.side / _SHARP_SIDE, 1) + is_good(face)


def is_clear(worth: float) -> bool:
    return worth >= _CLEAR_WORTH


class Observer:
    """Tells whether two frames show one face by the default `method`, whichever method gives the names."""

    def __init__(self, method: Embedding) -> None:
        self.method = method
        self.models = method.models
        self.scorer = method.scorer

    def observe(self, face: Face, frame: Frame) -> Observation:
        return self.observe_at(face, spot_of(face, frame))

    def observe_at(self, face: Face, spot: Spot) -> Observation:
        (features,) = self.method.describe([face])
        template = self.scorer.templates([features])[0]
        return Observation(face, features, template, is_good(face), spot)

    def margin(self, first: np.ndarray, second: np.ndarray) -> float:
        """Of two templates, or of the best pair from two sets of them.

        One pair of strangers in ten thousand reaches 0, and each further 1 is e times rarer.
        """
        impostors = self.scorer.impostors
        score = float(self.scorer(np.atleast_2d(first), np.atleast_2d(second)).max())
        return impostors.margin(score, impostors.score_at(_USUAL_RATE))
