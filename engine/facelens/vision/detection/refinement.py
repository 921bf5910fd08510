"""The face network's reading of each candidate: is it a face, which way up, and where are its landmarks?"""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from facelens.vision.alignment import ARCFACE_POINTS, as_matrix, similarity_transform
from facelens.vision.detection.network import SIDE, Readings, network_picture, read
from facelens.vision.faces import Detection, Face, Reading

_POINTS = ARCFACE_POINTS * SIDE
# Landmarks, as complex numbers, times these give the turn that fits them best.
_AXES = ((_POINTS - _POINTS.mean(axis=0)) @ (1, 1j)).conj()
# Where the middle of a face's box lies in the aligned crop, and the share of the crop's side that the box takes.
_MIDDLE = complex(0.5, 0.58) * SIDE
_FILL = 0.95
# Degrees. Beyond it the face is turned upright first, and within it the landmarks can be trusted.
_MOST_TILT = 20
# In pixels of the network's picture: landmarks that move less have settled.
_SETTLED = 1.5
_MOST_PASSES = 4
# Log-odds under which no better crop makes it a face.
_HOPELESS = -5.0


def refine(faces: Sequence[Face]) -> list[Face]:
    """Each face with its reading, its true angle and its landmarks. Of the first guess, only the box is used.

    The crop follows the landmarks until they settle, which usually takes two passes.
    """
    places = [face.detection for face in faces]
    last_read: dict[int, tuple[Readings, int]] = {}
    matrices = {index: _box_matrix(face.detection) for index, face in enumerate(faces)}
    for _ in range(_MOST_PASSES):
        if not matrices:
            break
        found = read([network_picture(faces[index].image, matrix) for index, matrix in matrices.items()])
        unsettled = {}
        for row, (index, matrix) in enumerate(matrices.items()):
            seen = _detection(found, row, faces[index].detection.confidence)
            if turned := abs(found.roll[row]) > _MOST_TILT:
                upright = places[index].mapped(matrix)
                seen = upright.mapped(
                    cv2.getRotationMatrix2D(upright.centre, upright.angle - float(found.roll[row]), 1)
                )
            place = places[index] = seen.mapped(cv2.invertAffineTransform(matrix))
            last_read[index] = found, row
            if found.face[row] <= _HOPELESS:
                continue
            following = _box_matrix(place) if turned else similarity_transform(place.landmarks, _POINTS)
            change = following - matrix
            if np.abs(place.landmarks @ change[:, :2].T + change[:, 2]).max() > _SETTLED:
                unsettled[index] = following
        matrices = unsettled
    return [
        Face(face.image, places[index], face.zoom, face.origin, _reading(*last_read[index]))
        for index, face in enumerate(faces)
    ]


def with_reading(face: Face) -> Face:
    """The face with the network's reading of it, where its landmarks are."""
    matrix = similarity_transform(face.detection.landmarks, _POINTS)
    return replace(face, reading=_reading(read([network_picture(face.image, matrix)]), 0))


def _box_matrix(found: Detection) -> np.ndarray:
    turn = cmath.rect(SIDE * _FILL / max(found.side, 1), -math.radians(found.angle))
    return as_matrix(turn, _MIDDLE - turn * found.middle)


def _detection(found: Readings, row: int, confidence: float) -> Detection:
    x, y, width, height = found.box[row].tolist()
    points = found.landmarks[row].astype(float)
    angle = math.degrees(cmath.phase(_AXES @ points.view(complex)[:, 0]))
    return Detection((x - width / 2, y - height / 2, max(width, 1), max(height, 1)), points, confidence, angle)


def _reading(found: Readings, row: int) -> Reading:
    return Reading(float(found.face[row]), found.occlusion[row], found.bias[row], float(found.quality[row]))
