"""A picture of a face to show beside a name."""

import cv2
import numpy as np

from facelens.vision.alignment import ARCFACE_POINTS, similarity_transform
from facelens.vision.faces import CROP_FACE_SIDE, Face

# In sides of the face. Sliding a portrait further could put a neighbour in its middle.
_UNNOTICED, _MOST_SLIDE = 0.08, 0.15


def portrait(face: Face, side: int) -> np.ndarray:
    """The head, upright, as (side, side, RGB). Where the photo leaves no room, it is framed closer, then off centre."""
    for closeness in (0.75, 0.85, 0.95, 1.05):
        frame = similarity_transform((ARCFACE_POINTS - 0.5) * closeness + 0.5, face.detection.landmarks)
        if np.abs(beyond := _beyond_photo(face, frame)).max() < _UNNOTICED:
            break
    else:
        frame[:, 2] -= (beyond.max(axis=0) + beyond.min(axis=0)).clip(-_MOST_SLIDE, _MOST_SLIDE) * face.detection.side
    # Continuing the photo's edge any further would draw streaks.
    border = cv2.BORDER_REPLICATE if np.abs(_beyond_photo(face, frame)).max() < 2 * _UNNOTICED else cv2.BORDER_CONSTANT
    large, flags = max(side, CROP_FACE_SIDE), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    picture = cv2.warpAffine(face.image, frame / (large, large, 1), (large, large), None, flags, border)
    return cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)


def _beyond_photo(face: Face, frame: np.ndarray) -> np.ndarray:
    """(4, 2): how far outside the photo `frame` puts each corner of the unit square, in sides of the face."""
    corners = np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1], [1, 1, 1]]) @ frame.T
    return (corners - corners.clip(0, face.image.shape[1::-1])) / face.detection.side
