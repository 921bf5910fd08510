"""OpenCV's Haar cascades, and placing a face by their votes.

One hit of a cascade is coarse and often false. A real face draws hits at many neighbouring places, sizes and tilts,
from two cascades and in the mirror too. Their number tells a face from clutter, and their mean is steady.
"""

from collections import defaultdict
from pathlib import Path
from queue import Empty, SimpleQueue

import cv2
import numpy as np

from facelens.vision.alignment import ARCFACE_POINTS, similarity_transform
from facelens.vision.faces import Detection, resized

# Where the landmarks and the box (x, y, width, height) lie in a hit, as fractions of its side.
_POINTS = (ARCFACE_POINTS - 0.5) * 1.04 + (0.5, 0.435)
_BOX = np.array([0.12, 0.01, 0.76, 0.98])

# A face is polled at this many pixels, in the middle of a larger square.
_FACE_SIDE = 36
_POLL_SIDE = 58
_TILTS = (0, -11, 11, -22, 22)
# The votes that an ordinary frontal face draws.
_FULL_VOTES = 150

# A cascade keeps the picture that it works on, so each running call needs its own.
_idle: defaultdict[str, SimpleQueue[cv2.CascadeClassifier]] = defaultdict(SimpleQueue)


def hits(
    grey: np.ndarray, step: float, smallest: int, largest: int = 0, neighbours: int = 0, cascade: str = "alt2"
) -> np.ndarray:
    """(n, 3): x and y of the centre, and the side, of each window that looks like an upright face."""
    try:
        classifier = _idle[cascade].get_nowait()
    except Empty:
        classifier = _load(cascade)
    boxes = classifier.detectMultiScale(grey, step, neighbours, minSize=(smallest,) * 2, maxSize=(largest,) * 2)
    _idle[cascade].put(classifier)
    # OpenCV's threads report in any order.
    boxes = np.array(sorted(np.reshape(boxes, (-1, 4)).tolist()), float).reshape(-1, 4)
    return np.column_stack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2]])


def detection_at(x: float, y: float, side: float, confidence: float = 1.0) -> Detection:
    """The upright face that a hit stands for."""
    corner = np.array([x, y]) - side / 2
    left, top = (_BOX[:2] * side + corner).tolist()
    return Detection((left, top, float(_BOX[2] * side), float(_BOX[3] * side)), _POINTS * side + corner, confidence)


def poll(grey: np.ndarray, guess: Detection, floor: float) -> Detection | None:
    """The mean of the votes near `guess`, whose share is its confidence. None if that is under `floor`."""
    middle = _POLL_SIDE / 2
    upright = similarity_transform(guess.landmarks, detection_at(middle, middle, _FACE_SIDE).landmarks)
    patch, to_patch = _surroundings(grey, upright)
    votes: list[np.ndarray] = []
    for tilt in _TILTS:
        turn = cv2.getRotationMatrix2D((middle, middle), tilt, 1)
        view = cv2.warpAffine(patch, turn @ to_patch, (_POLL_SIDE,) * 2, borderMode=cv2.BORDER_REPLICATE)
        plain = hits(view, 1.07, 27, 52)
        mirrored = hits(cv2.flip(view, 1), 1.07, 27, 52, cascade="default") * (-1, 1, 1) + (_POLL_SIDE, 0, 0)
        found = np.concatenate([plain, mirrored])
        found = found[np.hypot(*(found[:, :2] - middle).T) < 0.25 * _FACE_SIDE]
        centres = (found[:, :2] - middle) @ turn[:, :2] + middle
        votes.append(np.column_stack([centres, found[:, 2], np.full(len(found), tilt)]))
        if tilt == 0 and len(found) < floor * _FULL_VOTES / 12:
            return None
    every = np.concatenate(votes)
    if len(every) < floor * _FULL_VOTES:
        return None
    x, y, side, tilt = every.mean(axis=0).tolist()
    placed = detection_at(x, y, side, min(1.0, len(every) / _FULL_VOTES))
    return placed.mapped(cv2.getRotationMatrix2D((x, y), -tilt, 1)).mapped(cv2.invertAffineTransform(upright))


def _surroundings(grey: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The part of `grey` that `matrix` shows, shrunk so that warping does not alias, and `matrix` (3, 3) for it."""
    scale = float(np.hypot(*matrix[:, 0]))
    centre = cv2.invertAffineTransform(matrix) @ (_POLL_SIDE / 2, _POLL_SIDE / 2, 1)
    reach = 0.75 * _POLL_SIDE / scale
    left, top = np.clip(centre - reach, 0, np.array(grey.shape[::-1]) - 1).astype(int)
    right, bottom = np.maximum(centre + reach, (left + 1, top + 1)).astype(int)
    shrink = min(1.0, 1.3 * scale)
    back = np.array([[1 / shrink, 0, left + 0.5 / shrink - 0.5], [0, 1 / shrink, top + 0.5 / shrink - 0.5], [0, 0, 1]])
    return resized(grey[top:bottom, left:right], shrink), np.vstack([matrix @ back, (0, 0, 1)])


def _load(name: str) -> cv2.CascadeClassifier:
    # Through memory, since OpenCV cannot open paths with accents on Windows.
    text = Path(cv2.data.haarcascades, f"haarcascade_frontalface_{name}.xml").read_text(encoding="utf-8")
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    classifier = cv2.CascadeClassifier()
    classifier.read(storage.getFirstTopLevelNode())
    return classifier
