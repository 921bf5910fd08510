"""The crop in which keypoints are sought, and the part of it that shows the face."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facelens.features.occlusion import covered_points
from facelens.vision.alignment import LOOSE_POINTS, Crop, crop_face, crop_matrix, similarity_transform, to_photo
from facelens.vision.faces import Face

HEAD = (0.32, 0.46)
"""Half the head's width and height, as fractions of the loose crop."""
_CORE = (0.23, 0.32)
_CORE_CENTRE = (0.5, 0.55)


@dataclass(frozen=True, eq=False)
class KeypointCrop:
    """`face` cut out at `size` (width, height) and then, unless it is a whole frame, turned clockwise by `turn`°."""

    face: Face
    crop: Crop
    size: tuple[int, int]
    turn: float = 0.0
    head: tuple[float, float] = HEAD

    @cached_property
    def _turned(self) -> Face:
        """Alignment undoes the landmarks' tilt, so tilting them one way turns the crop the other."""
        if not self.turn:
            return self.face
        upright = crop_matrix(self.face, self.crop, self.size)
        centre = transformed(cv2.invertAffineTransform(upright), np.array(self.size) / 2)
        landmarks = transformed(cv2.getRotationMatrix2D(centre, self.turn, 1), self.face.detection.landmarks)
        return replace(self.face, detection=replace(self.face.detection, landmarks=landmarks))

    @cached_property
    def matrix(self) -> np.ndarray:
        """(2, 3), from pixels of `face.image` to those of the crop."""
        return crop_matrix(self._turned, self.crop, self.size)

    @cached_property
    def _from_loose(self) -> np.ndarray:
        """From fractions of the upright loose crop to pixels of this one."""
        return similarity_transform(LOOSE_POINTS, transformed(self.matrix, self.face.detection.landmarks))

    def picture(self, zoom: int = 1) -> np.ndarray:
        """RGB, `zoom` times the crop's size."""
        return crop_face(self._turned, self.crop, (self.size[0] * zoom, self.size[1] * zoom))

    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.picture(), cv2.COLOR_RGB2GRAY)

    def to_photo(self, points: np.ndarray) -> np.ndarray:
        return to_photo(self.face, self.matrix, points)

    def from_photo(self, points: np.ndarray) -> np.ndarray:
        return transformed(self.matrix, (points - self.face.origin) / self.face.zoom)

    def mask(self) -> np.ndarray:
        """(rows, columns), non-zero on the head."""
        mask = np.full(self.size[::-1], self.crop is Crop.FRAME, np.uint8)
        if self.crop is not Crop.FRAME:
            axes = 2 * np.array(self.head) * math.hypot(*self._from_loose[:, 0])
            cv2.ellipse(mask, (transformed(self._from_loose, np.array([0.5, 0.5])), axes, self.turn), 1, cv2.FILLED)
        return mask

    def central(self, points: np.ndarray) -> np.ndarray:
        """Which of `points` (n, 2) are surely on the face itself, whatever the head's shape and pose."""
        loose = transformed(cv2.invertAffineTransform(self._from_loose), points)
        return (np.linalg.norm((loose - _CORE_CENTRE) / _CORE, axis=1) < 1) | (self.crop is Crop.FRAME)

    def shows_face(self, points: np.ndarray) -> np.ndarray:
        """Which of `points` (n, 2) lie within the photo and under no cover."""
        source = transformed(cv2.invertAffineTransform(self.matrix), points)
        inside = ((source >= 0) & (source < self.face.image.shape[1::-1])).all(axis=1)
        return inside & ~covered_points(self.face, source)


def transformed(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`points` (..., 2) carried by a (2, 3) matrix."""
    return points @ matrix[:, :2].T + matrix[:, 2]
