"""SIFT and RITF at fixed points of the aligned face.

Keypoints fall on different spots in each everyday photo of a person, whereas these points always mean the same spots.
"""

import math
from functools import cache
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from facelens.features.keypoints.ritf import binary_patterns
from facelens.vision.alignment import Crop, crop_face
from facelens.vision.faces import Face

SIDE = 128
"""Of the upright loose crop, in whose pixels every length here is."""

# The side of a cell at each of SIFT's two scales.
_SIFT_CELLS = (4, 8)
_DIRECTIONS = 8
_RITF_CELL = 6
_RITF_RADII = (2, 5)
# By a code's number of set bits: a peak, an edge that bends out, an edge that bends in, and a pit.
_RITF_BIN_OF_COUNT = (0, 0, 0, 1, 1, 2, 3, 3, 3)
_RITF_BINS = 4
_FACE_CENTRE = (64, 72)
_FACE_REACH = (31, 38)
_LATTICE_POINTS = 68
_LARGEST_SHIFT = 4


class Descriptors(NamedTuple):
    """Each is (..., values): 4 × 4 cells of histograms, for two scales of SIFT and two radii of RITF."""

    sift: np.ndarray
    ritf: np.ndarray


def _lattice() -> np.ndarray:
    """A Fibonacci lattice covers the face as evenly as a grid, and no two of its match lines lie on each other."""
    numbers = np.arange(_LATTICE_POINTS)
    square = np.column_stack([(numbers * (5**0.5 - 1) / 2 + 0.5) % 1, (numbers + 0.5) / _LATTICE_POINTS]) * 2 - 1
    on_face = (np.abs(square) ** 2.6).sum(axis=1) <= 1
    return np.rint(square[on_face] * _FACE_REACH + _FACE_CENTRE).astype(int)


def _shifts() -> np.ndarray:
    steps = range(-_LARGEST_SHIFT, _LARGEST_SHIFT + 1, 2)
    square = sorted(product(steps, steps), key=lambda shift: math.hypot(*shift))
    return np.array([shift for shift in square if math.hypot(*shift) < _LARGEST_SHIFT + 1])


POINTS = _lattice()
"""(points, 2): x and y, from the forehead down."""
SHIFTS = _shifts()
"""(shifts, 2): where a point's counterpart is sought, nearest first."""


def upright_grey(face: Face) -> np.ndarray:
    return cv2.cvtColor(crop_face(face, Crop.LOOSE, (SIDE, SIDE)), cv2.COLOR_RGB2GRAY)


def describe_points(grey: np.ndarray, points: np.ndarray) -> Descriptors:
    """At `points` (..., 2) of `upright_grey`'s picture."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), 0.8)
    directions = _direction_maps(smooth)
    sift = [_histograms(directions, points, cell) for cell in _SIFT_CELLS]
    codes = [_code_bins().take(binary_patterns(smooth, radius), axis=0) for radius in _RITF_RADII]
    ritf = [_histograms(maps, points, _RITF_CELL) for maps in codes]
    return Descriptors(np.concatenate(sift, axis=-1), np.concatenate(ritf, axis=-1))


def as_keypoints(grey: np.ndarray, points: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """For showing: the scale, SIFT (n, 128) and RITF (n, 64) of the larger windows, laid out as a keypoint's are."""
    sift, ritf = (np.split(values, 2, axis=1)[1] for values in describe_points(grey, points))
    # A cell's four bins become 2 × 2 places of the grid.
    grid = ritf.reshape(-1, 4, 4, 2, 2).swapaxes(2, 3).reshape(ritf.shape)
    return _SIFT_CELLS[1] / 3, sift, grid


def _direction_maps(smooth: np.ndarray) -> np.ndarray:
    """(rows, columns, directions). Each gradient is shared between its two nearest directions, anticlockwise."""
    strength, angle = cv2.cartToPolar(cv2.Sobel(smooth, -1, 1, 0, ksize=1), -cv2.Sobel(smooth, -1, 0, 1, ksize=1))
    apart = np.abs(angle[..., None] * np.float32(_DIRECTIONS / (2 * np.pi)) - np.arange(_DIRECTIONS, dtype=np.float32))
    return np.maximum(1 - np.minimum(apart, _DIRECTIONS - apart), 0) * strength[..., None]


@cache
def _code_bins() -> np.ndarray:
    """(256, bins), one-hot. A cyclic shift keeps the number of set bits, so the bins ignore rotation as RITF does."""
    return np.eye(_RITF_BINS, dtype=np.float32)[np.take(_RITF_BIN_OF_COUNT, np.bitwise_count(np.arange(256)))]


def _histograms(maps: np.ndarray, points: np.ndarray, cell: int) -> np.ndarray:
    """4 × 4 overlapping cells round each point, as roots of their shares, whose dot product is Hellinger's kernel."""
    pooled = cv2.GaussianBlur(maps, (0, 0), 0.42 * cell).reshape(SIDE * SIDE, -1)
    steps = np.arange(-3, 4, 2) * cell // 2
    centres = points[..., 1] * SIDE + points[..., 0]
    values = pooled.take(centres[..., None] + (steps[:, None] * SIDE + steps).ravel(), axis=0)
    values = values.reshape(*centres.shape, 16 * maps.shape[2])
    values /= values.sum(axis=-1, keepdims=True) + 1e-3
    return np.sqrt(values, out=values)
