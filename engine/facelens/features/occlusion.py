"""The occlusion map: which of a face's 7 × 7 regions are covered.

The map's square runs from the forehead to the chin and is cut into 8 × 8 cells. A region is a window of 2 × 2 cells,
so neighbours overlap by half, and it counts as covered when more than half of it is.
"""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from facelens.compute.runtime import Network
from facelens.vision.alignment import ARCFACE_POINTS, similarity_transform, to_photo
from facelens.vision.faces import Face
from facelens_resources import resource

REGIONS = 7
CELLS = REGIONS + 1
MAP_CORNER, MAP_SIDE = (8, 16), 96
"""The map's square within the 112 px aligned crop."""
MAP_POINTS = (ARCFACE_POINTS * 112 - MAP_CORNER) / MAP_SIDE
"""Where the five landmarks lie, as fractions of the map's square."""
MAP_INPUT_SIDE = 64
MAP_WEIGHTS = "occlusion_map.onnx"
MAP_VERSION = 1
"""Raise it with new weights, so that features which depend on the map are computed again."""

# Sunglasses hide five regions or more. Fewer is a fingertip or a microphone, which hardly disturbs recognition.
_FEWEST_COVERED = 4
_CORRECTIONS = 2


def map_matrix(face: Face, side: float) -> np.ndarray:
    """The (2, 3) matrix from pixels of `face.image` to the map's square, `side` pixels wide."""
    return similarity_transform(face.detection.landmarks, MAP_POINTS * side)


def map_crop(face: Face, side: int) -> np.ndarray:
    """The map's square as (side, side, RGB)."""
    return _cut(face, map_matrix(face, side), side)


def _cut(face: Face, matrix: np.ndarray, side: int) -> np.ndarray:
    return cv2.warpAffine(face.image, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE)


def with_occlusion(face: Face) -> Face:
    """The face with its occlusion map. A detector misplaces hidden landmarks, so a covered face's are corrected."""
    corrections = 0
    while True:
        matrix = map_matrix(face, MAP_INPUT_SIDE)
        planes = _cut(face, matrix, MAP_INPUT_SIDE).transpose(2, 0, 1).astype(np.float32, order="C")
        logits, landmarks = _decision_units()(planes[None])
        occlusion = (1 + np.tanh(logits[0] / 2)) / 2
        _clear_beyond_profile(occlusion, face.detection.landmarks @ matrix[0, :2] + matrix[0, 2])
        face = replace(face, occlusion=occlusion)
        if corrections == _CORRECTIONS or not is_covered(face):
            return face
        back = cv2.invertAffineTransform(matrix)
        face = face.located_at(replace(face.detection, landmarks=landmarks[0] @ back[:, :2].T + back[:, 2]))
        corrections += 1


def _clear_beyond_profile(occlusion: np.ndarray, across: np.ndarray) -> None:
    """When the nose sticks out past both eyes, the regions on that side show only background."""
    left_eye, right_eye, nose = (across[:3] * (CELLS / MAP_INPUT_SIDE)).tolist()
    if nose > right_eye:
        occlusion[:, np.arange(1, CELLS) > right_eye] = 0
    if nose < left_eye:
        occlusion[:, np.arange(1, CELLS) < left_eye] = 0


@cache
def _decision_units() -> Network:
    # So small a network is done on the CPU before a GPU has received its input.
    return Network(resource(MAP_WEIGHTS).read_bytes())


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
