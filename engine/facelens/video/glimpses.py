"""Where and when a head was seen, and its colours: enough to guess that two views are of one, without the embedder."""

import math
from dataclasses import dataclass

import numpy as np

from facelens.vision.alignment import Crop, crop_face
from facelens.vision.faces import Detection, Face

# In sides of a face: how far one is from where it was at once, and how much further with each second.
_REACH = 0.75
_SPEED = 3.0
_SIZE_RATIO = 1.6
_COLOUR_STOPS = 0.6
_COLOUR_GRID = (4, 4)
_BLACK_LEVEL = 10.0


@dataclass(frozen=True, eq=False)
class Glimpse:
    """`colours` are logarithms, for each part of the head with its hair."""

    time: float
    place: Detection
    colours: np.ndarray

    @classmethod
    def of(cls, face: Face, time: float) -> "Glimpse":
        return cls(time, face.in_photo, np.log2(crop_face(face, Crop.LOOSE, _COLOUR_GRID) + _BLACK_LEVEL))

    def colour_difference(self, other: "Glimpse") -> float:
        """In doublings of brightness."""
        return float(np.abs(self.colours - other.colours).mean())

    def reaches(self, other: "Glimpse") -> bool:
        """Whether one head can have gone from here to there."""
        seconds = abs(self.time - other.time)
        smaller, larger = sorted((self.place.side, other.place.side))
        near = math.dist(self.place.centre, other.place.centre) <= (_REACH + _SPEED * seconds) * larger
        return near and larger <= _SIZE_RATIO * smaller and self.colour_difference(other) <= _COLOUR_STOPS
