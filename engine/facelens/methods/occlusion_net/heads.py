"""The picture of a head that the method keeps of each face, and the views of it that its channels take."""

import cv2
import numpy as np

from facelens.features.occlusion import map_crop
from facelens.vision.alignment import LOOSE_POINTS, Crop, crop_face
from facelens.vision.faces import Detection, Face

COVERED = "covered"
"""The condition of a covered probe, and the feature that says so."""
Pictures = tuple[np.ndarray, np.ndarray]
"""What the region channel and the residual channel see of one face."""
HEAD_SIDE = 128
_PLACE = Detection((24, 16, 80, 96), LOOSE_POINTS * HEAD_SIDE)


def head_of(face: Face) -> np.ndarray:
    return crop_face(face, Crop.LOOSE, (HEAD_SIDE, HEAD_SIDE))


def as_face(head: np.ndarray) -> Face:
    return Face(head, _PLACE)


def view(face: Face, side: int, whole_head: bool) -> np.ndarray:
    """The whole head, or the occlusion map's square, `side` pixels wide."""
    if whole_head:
        return crop_face(face, Crop.LOOSE, (side, side))
    return cv2.resize(map_crop(face, HEAD_SIDE), (side, side), interpolation=cv2.INTER_AREA)
