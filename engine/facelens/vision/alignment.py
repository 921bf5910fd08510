"""Cutting a face out upright, at a method's size."""

from enum import StrEnum
from itertools import starmap

import cv2
import numpy as np

from facelens.vision.faces import Face

# Where the five landmarks go, as fractions of the crop's side.
ARCFACE_POINTS = (
    np.array([[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]) / 112
)
DLIB_POINTS = np.array([[44.8, 43.6], [103.3, 43.6], [74.3, 74.8], [49.6, 100.7], [99.2, 100.7]]) / 150
LOOSE_POINTS = (ARCFACE_POINTS - 0.5) * 0.75 + 0.5


class Crop(StrEnum):
    ALIGNED = "aligned"
    """Forehead to chin."""
    LOOSE = "loose"
    """The whole head."""
    FRAME = "frame"
    """The picture as it is."""


def similarity_transform(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The (2, 3) turn, scale and shift that carries `source` points onto `target` with the least squared error."""
    # On five points, Python's complex numbers are several times as fast as arrays.
    before = list(starmap(complex, source.tolist()))
    after = list(starmap(complex, target.tolist()))
    middle = sum(before) / len(before)
    moment = 0j
    spread = 0.0
    for one, other in zip(before, after, strict=True):
        moment += (one - middle).conjugate() * other
        spread += abs(one - middle) ** 2
    turn = moment / (spread or 1)
    return as_matrix(turn, sum(after) / len(after) - turn * middle)


def as_matrix(turn: complex, shift: complex) -> np.ndarray:
    """The (2, 3) matrix that multiplies a point x + iy by `turn`, and adds `shift`."""
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def align(face: Face, points: np.ndarray, side: int, border: int = cv2.BORDER_CONSTANT) -> np.ndarray:
    """(side, side, RGB), with the landmarks on `points`. Embedders are trained with black beyond the photo's edge."""
    matrix = similarity_transform(face.detection.landmarks, points * side)
    return cv2.warpAffine(face.image, matrix, (side, side), borderMode=border)


def crop_matrix(face: Face, crop: Crop, size: tuple[int, int]) -> np.ndarray:
    """The (2, 3) matrix from pixels of `face.image` to those of `crop_face`."""
    if crop is Crop.FRAME:
        rows, columns = face.image.shape[:2]
        return np.array([[size[0] / columns, 0, 0], [0, size[1] / rows, 0]])
    points = ARCFACE_POINTS if crop is Crop.ALIGNED else LOOSE_POINTS
    return similarity_transform(face.detection.landmarks, (points - 0.5) * max(size) + np.array(size) / 2)


def crop_face(face: Face, crop: Crop, size: tuple[int, int]) -> np.ndarray:
    """RGB of `size` (width, height). The photo's edge is continued, so that it makes no features of its own."""
    if crop is Crop.FRAME:
        return cv2.resize(face.image, size, interpolation=cv2.INTER_AREA)
    matrix = crop_matrix(face, crop, size)
    # Warping does not average, so a small crop is cut larger and then shrunk.
    factor = max(1, round(1 / max(np.hypot(*matrix[:, 0]), 0.125)))
    large = cv2.warpAffine(
        face.image, matrix * factor, (size[0] * factor, size[1] * factor), borderMode=cv2.BORDER_REPLICATE
    )
    return large if factor == 1 else cv2.resize(large, size, interpolation=cv2.INTER_AREA)


def to_photo(face: Face, matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(n, 2) points of the crop that `matrix` made, as pixels of the photo."""
    back = cv2.invertAffineTransform(matrix)
    return (points @ back[:, :2].T + back[:, 2]) * face.zoom + face.origin
