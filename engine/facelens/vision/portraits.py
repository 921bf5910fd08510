"""Pictures of a face to show beside a name."""

import math

import cv2
import numpy as np

from facelens.vision.alignment import similarity_transform
from facelens.vision.faces import Detection, Face

# In sides of the face. Sliding a portrait further could put a neighbour in its middle.
_UNNOTICED = 0.08
_MOST_SLIDE = 0.15
_FACE_CENTRE = np.array([0.5, 0.53])
_EYES = np.array([[0.37, 0.44], [0.63, 0.44]])


def portrait(face: Face, side: int) -> np.ndarray:
    """The head, upright, as (side, side, RGB). Where the photo leaves no room, it is framed closer, then off centre."""
    for reach in (1.55, 1.4, 1.25, 1.1):
        frame = _frame_round(face.detection, reach)
        if np.abs(beyond := _beyond_photo(face, frame)).max() < _UNNOTICED:
            break
    else:
        frame[:, 2] -= (beyond.max(axis=0) + beyond.min(axis=0)).clip(-_MOST_SLIDE, _MOST_SLIDE) * face.detection.side
    return framed(face.image, frame, side)


def portrait_by_the_eyes(face: Face, side: int) -> np.ndarray:
    """With the eyes in the same two places whatever the face, so that one such picture can fade into another."""
    return framed(face.image, similarity_transform(_EYES, face.detection.landmarks[:2]), side)


def framed(image: np.ndarray, frame: np.ndarray, side: int) -> np.ndarray:
    """The part of `image` that the (2, 3) `frame` carries the unit square to, as (side, side, RGB)."""
    # Warping does not average, so the picture is cut at the photo's own scale and then shrunk.
    large = max(side, round(math.hypot(*frame[:, 0])))
    matrix = frame / (large, large, 1)
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    picture = cv2.warpAffine(image, matrix, (large, large), None, flags, cv2.BORDER_REPLICATE)
    return hazy_beyond_photo(cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA), image, frame)


def hazy_beyond_photo(picture: np.ndarray, image: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """`picture` was cut from `image` by `frame`, with the edge continued. A haze there is quieter than streaks."""
    if not _overshoot(image, frame).any():
        return picture
    down, across = ((np.arange(length, dtype=np.float32) + 0.5) / length for length in picture.shape[:2])
    x, y = (row[0] * across + row[1] * down[:, None] + row[2] for row in frame.astype(np.float32))
    beyond = np.maximum(np.maximum(-x, x - image.shape[1]), np.maximum(-y, y - image.shape[0]))
    haziness = np.clip(beyond / np.float32(0.03 * math.hypot(*frame[:, 0])), 0, 1)
    haze = cv2.GaussianBlur(cv2.resize(picture, (24, 24), interpolation=cv2.INTER_AREA), (0, 0), 1.2)
    return cv2.blendLinear(cv2.resize(haze, picture.shape[1::-1]), picture, haziness, 1 - haziness)


def _frame_round(detection: Detection, reach: float) -> np.ndarray:
    """A square of `reach` sides of the face. It goes by the box, since a side-on face's landmarks lie at one edge."""
    cos = math.cos(math.radians(detection.angle))
    sin = math.sin(math.radians(detection.angle))
    turn = reach * detection.side * np.array([[cos, -sin], [sin, cos]])
    return np.column_stack([turn, detection.centre - turn @ _FACE_CENTRE])


def _beyond_photo(face: Face, frame: np.ndarray) -> np.ndarray:
    """`_overshoot`, in sides of the face."""
    return _overshoot(face.image, frame) / face.detection.side


def _overshoot(image: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """(4, 2): how far outside `image` the `frame` puts each corner of the unit square."""
    corners = np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]) @ frame.T
    return corners - corners.clip(0, image.shape[1::-1])
