"""The small network that reads each candidate face. `facelens_resources/face_network.txt` says what it learnt from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facelens.compute.runtime import Network
from facelens_resources import resource

WEIGHTS = "face_network.onnx"
VERSION = 2
"""Raise it with new weights, so that what the library keeps of the network's answers is computed again."""

SIDE = 64
"""It takes the aligned crop at this size."""
ROLLS = np.arange(0, 360, 15)
KINDS = 8


@dataclass(frozen=True)
class Readings:
    """For each picture. Places are in its pixels, and hold once the face is within about 25° of upright."""

    face: np.ndarray
    """The log-odds of a human face."""
    roll: np.ndarray
    """Clockwise, in degrees from -180 to 180."""
    landmarks: np.ndarray
    box: np.ndarray
    """Its middle, width and height."""
    occlusion: np.ndarray
    """(7, 7): how likely each region is to be covered."""
    bias: np.ndarray
    """(3, 1 + KINDS): the population bias of the plain embedding and of each masked one."""
    quality: np.ndarray
    """About 1 for a sharp frontal face, and a half for one that shows next to nothing."""


def network_picture(image: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """What `matrix` carries to a square of `SIDE`. Warping does not average, so it is cut larger and halved."""
    return cv2.resize(cv2.warpAffine(image, 2 * matrix, (2 * SIDE,) * 2), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def read(pictures: Sequence[np.ndarray]) -> Readings:
    return Readings(*_network()(np.array(pictures)))


@cache
def _network() -> Network:
    # So small a network is done on the CPU before a GPU has received its input.
    return Network(resource(WEIGHTS).read_bytes())
