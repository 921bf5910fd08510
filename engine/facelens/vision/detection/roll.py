"""Which way up a face is.

YuNet sees most turned faces, but draws them upright, with upright landmarks. Trying it at twelve turns would cost a
third of an embedding for every face; this small network answers in a hundredth of one.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from facelens.compute.runtime import Network
from facelens.vision.faces import Face
from facelens_resources import resource

SIDE = 32
FILL = 0.66
"""The share of the network's picture that the face takes."""
DIRECTIONS = np.arange(0, 360, 15)


def centred_crop(face: Face, side: int, fill: float, angle: float) -> tuple[np.ndarray, np.ndarray]:
    """A square picture with the face in the middle, turned back by `angle`, and the matrix that made it."""
    found = face.detection
    matrix = cv2.getRotationMatrix2D(found.centre, angle, side * fill / found.side)
    matrix[:, 2] += side / 2 - found.centre
    return cv2.warpAffine(face.image, matrix, (side, side)), matrix


def estimate_roll(faces: Sequence[Face]) -> list[float]:
    """How far each face is turned clockwise, in degrees from -180 to 180."""
    large = (cv2.cvtColor(centred_crop(face, 2 * SIDE, FILL, 0)[0], cv2.COLOR_RGB2GRAY) for face in faces)
    batch = np.array([cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for grey in large], np.float32)
    (logits,) = _network()(batch[:, None])
    # Squared likelihoods, so that a second guess does not pull the first aside.
    weights = np.exp(2 * (logits - logits.max(axis=1, keepdims=True)))
    return np.angle(weights @ np.exp(1j * np.radians(DIRECTIONS)), deg=True).tolist()


@cache
def _network() -> Network:
    return Network(resource("compass.onnx").read_bytes())
