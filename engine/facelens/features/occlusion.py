"""The occlusion map: which of a face's 7 × 7 regions are covered.

The map's square runs from the forehead to the chin and is cut into 8 × 8 cells. A region is a window of 2 × 2 cells,
so neighbours overlap by half, and it counts as covered when more than half of it is.
"""

import cv2
import numpy as np

from facelens.vision.alignment import ARCFACE_POINTS, similarity_transform, to_photo
from facelens.vision.faces import Face

REGIONS = 7
CELLS = REGIONS + 1
MAP_CORNER = (8, 16)
MAP_SIDE = 96
"""The map's square within the 112 px aligned crop."""
MAP_POINTS = (ARCFACE_POINTS * 112 - MAP_CORNER) / MAP_SIDE
"""Where the five landmarks lie, as fractions of the map's square."""

# Sunglasses hide five regions or more. Fewer is a fingertip or a microphone, which hardly disturbs recognition.
_FEWEST_COVERED = 4


def map_matrix(face: Face, side: float) -> np.ndarray:
    """The (2, 3) matrix from pixels of `face.image` to the map's square, `side` pixels wide."""
    return similarity_transform(face.detection.landmarks, MAP_POINTS * side)


def map_crop(face: Face, side: int) -> np.ndarray:
    """The map's square as (side, side, RGB)."""
    return cv2.warpAffine(face.image, map_matrix(face, side), (side, side), borderMode=cv2.BORDER_REPLICATE)


def is_covered(face: Face) -> bool:
    """Whether enough is hidden to tell the user, and to compare the face differently."""
    return face.covered * REGIONS**2 > _FEWEST_COVERED - 0.5


def region_shares(opacity: np.ndarray) -> np.ndarray:
    """(7, 7): the covered share of each region, from an occluder's opacity (0 to 1) over the map's square."""
    cells = cv2.resize(opacity, (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    return (cells[:-1, :-1] + cells[1:, :-1] + cells[:-1, 1:] + cells[1:, 1:]) / 4


def covered_points(face: Face, points: np.ndarray) -> np.ndarray:
    """Which of `points` (n, 2), in pixels of `face.image`, lie under cover. None does on a clear face."""
    if face.occlusion is None or not is_covered(face):
        return np.zeros(len(points), bool)
    matrix = map_matrix(face, CELLS)
    # Cover that reaches the map's edge, such as a scarf, goes on beyond it.
    nearest = np.rint(points @ matrix[:, :2].T + matrix[:, 2] - 1).clip(0, REGIONS - 1).astype(int)
    return face.occlusion[nearest[:, 1], nearest[:, 0]] > 0.5


def region_grid(face: Face) -> np.ndarray:
    """(8, 8, 2): x and y in the photo of the corners of 7 × 7 tiles, each on the middle of its region."""
    lines = np.arange(CELLS) + 0.5
    corners = np.stack(np.meshgrid(lines, lines), axis=-1)
    return to_photo(face, map_matrix(face, CELLS), corners.reshape(-1, 2)).reshape(corners.shape)
