"""The built-in detector, which needs no download: Haar cascades propose faces and then vote on each."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from facelens.vision.detection.cascades import detection_at, hits, poll
from facelens.vision.faces import Detection, Face, cut_face, resized
from facelens.vision.photos import Photo

# Shares of the votes: under the first nothing is a face, and from the second on it is surely the right way up.
_FACE = 0.16
_SURE = 0.45
# The long side, in pixels, at which a photo is searched upright, and turned.
_UPRIGHT_SIDE = 1280
_TURNED_SIDE = 400
_SMALLEST_FACE = 24
# The short side at which faces that fill the frame are searched for, with a border added.
_CLOSE_UP_SIDE = 56
_REFINED_SIDE = 56


class HaarDetector:
    """Finds frontal faces. It sees no eyes or mouth: its landmarks are where they usually lie in the face it placed."""

    identity = "haar/1"
    title = "Built-in detector"

    def detect(self, pixels: np.ndarray) -> list[Detection]:
        grey = _grey(pixels)
        return _confirmed(grey, _search(grey, 1, 0, 0, 1.2, 28) + _close_ups(grey, 0), _FACE)

    def find(self, photo: Photo) -> list[Face]:
        grey = _grey(photo.pixels)
        found = _confirmed(grey, _proposals(grey, 0, _UPRIGHT_SIDE) + _close_ups(grey, 0), _FACE)
        if not any(each.confidence >= _SURE for each in found):
            turned = [each for turn in (90, 180, 270) for each in _proposals(grey, turn, _TURNED_SIDE)]
            turned += [each for turn in (-30, 30, 90, 180, 270) for each in _close_ups(grey, turn)]
            found = _distinct(found + _confirmed(grey, turned, 2 * _FACE))
        return [cut_face(photo, each.moved(1 / photo.scale)) for each in found]

    def refine(self, face: Face) -> Face:
        grey, given = _grey(face.image), face.detection
        found = _confirmed(grey, [given], _FACE / 2)
        if not found or not _agree(found[0], given):
            # A box drawn by hand may be too wide, too tight or too far off centre for a poll to reach the face.
            around = _search(grey, _REFINED_SIDE / max(given.side, 1), given.angle, _REFINED_SIDE // 4, 1.1, 20)
            near = [each for each in around if math.dist(each.centre, given.centre) < given.side / 2]
            found = _distinct(found + _confirmed(grey, near, _FACE / 2))
        return face.located_at(found[0]) if found else face


def _grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def _proposals(grey: np.ndarray, turn: float, long_side: int) -> list[Detection]:
    return _search(grey, min(1.0, long_side / max(grey.shape)), turn, 0, 1.15, _SMALLEST_FACE)


def _close_ups(grey: np.ndarray, turn: float) -> list[Detection]:
    scale = min(_CLOSE_UP_SIDE / min(grey.shape), 3 * _CLOSE_UP_SIDE / max(grey.shape))
    return _search(grey, scale, turn, _CLOSE_UP_SIDE // 4, 1.08, _CLOSE_UP_SIDE // 2)


def _search(grey: np.ndarray, scale: float, turn: float, border: int, step: float, smallest: int) -> list[Detection]:
    """Likely faces that are turned clockwise by about `turn` degrees, in pixels of `grey`."""
    small = resized(grey, scale)
    size = np.array(small.shape[::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), turn, 1)
    canvas = np.rint(np.abs(matrix[:, :2]) @ size).astype(int) + 2 * border
    matrix[:, 2] += (canvas - size) / 2
    view = cv2.warpAffine(small, matrix, canvas.tolist(), borderMode=cv2.BORDER_REPLICATE)
    back = cv2.invertAffineTransform(matrix) / scale
    return [detection_at(*hit).mapped(back) for hit in hits(view, step, smallest, neighbours=1).tolist()]


def _confirmed(grey: np.ndarray, guesses: Iterable[Detection], floor: float) -> list[Detection]:
    found: list[Detection] = []
    for guess in guesses:
        if not any(_agree(guess, each, 0.15) for each in found) and (placed := poll(grey, guess, floor)):
            # Votes lean towards the guess, so a face that lay far from it is polled again.
            found.append(placed if _agree(placed, guess) else poll(grey, placed, floor) or placed)
    return _distinct(found)


def _agree(first: Detection, second: Detection, within: float = 0.05) -> bool:
    return bool(np.abs(first.landmarks - second.landmarks).max() < within * first.side)


def _distinct(found: Iterable[Detection]) -> list[Detection]:
    """The most confident of each face, best first. A face within another is a pattern of its features."""
    kept: list[Detection] = []
    for each in sorted(found, key=lambda each: -each.confidence):
        if all(math.dist(each.centre, other.centre) > 0.45 * max(each.side, other.side) for other in kept):
            kept.append(each)
    return kept
