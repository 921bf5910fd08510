"""How well a frame shows a face."""

import cv2
import numpy as np

from facelens.vision.alignment import ARCFACE_POINTS, Crop, crop_face
from facelens.vision.faces import Detection, Face


def pose(detection: Detection) -> np.ndarray:
    """Turn (to the picture's right) and lift of the head, from how far the nose is off its usual place.

    Both are in distances from the eyes to the mouth, so a tilt changes neither. A turn of 0.25 is about 25°.
    """
    return _nose(detection.landmarks) - _nose(ARCFACE_POINTS)


def sharpness(face: Face) -> float:
    """Fine detail against contrast. It compares shots of one face, and means little between faces."""
    grey = cv2.cvtColor(crop_face(face, Crop.ALIGNED, (96, 96)), cv2.COLOR_RGB2GRAY)[24:88, 20:76].astype(np.float32)
    # The blur keeps a dark frame's noise from counting as detail.
    return float(cv2.Laplacian(cv2.GaussianBlur(grey, (3, 3), 0), -1).std() / (grey.std() + 4))


def _nose(landmarks: np.ndarray) -> np.ndarray:
    points = landmarks @ (1, 1j)
    eyes = points[:2].mean()
    mouth = points[3:].mean()
    place = (points[2] - eyes) / (mouth - eyes or 1)
    return -np.array([place.imag, place.real])
