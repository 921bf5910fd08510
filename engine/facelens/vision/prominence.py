"""Which face a photo is of."""

import math
from collections.abc import Sequence

import numpy as np

from facelens.vision.faces import Detection, Face

# How many times the area of every other face a dominant one has; less if it also stands apart in the middle.
_MUCH_LARGER = 2.0
_LARGER = 1.25
_MUCH_MORE_PROMINENT = 4.0


def prominence(found: Detection, photo_size: tuple[int, int]) -> float:
    """Large and central faces score high: the area, fading with distance from the middle of the photo."""
    off_centre = float(np.hypot(*(found.centre / photo_size - 0.5)))
    return found.box[2] * found.box[3] * math.exp(-((off_centre / 0.25) ** 2))


def by_prominence(faces: Sequence[Face], photo_size: tuple[int, int]) -> list[Face]:
    """The most prominent first."""
    return sorted(faces, key=lambda face: -prominence(face.in_photo, photo_size))


def main_face(faces: Sequence[Face], photo_size: tuple[int, int]) -> Face:
    return max(faces, key=lambda face: prominence(face.in_photo, photo_size))


def dominant_face(faces: Sequence[Detection], size: tuple[int, int]) -> int | None:
    """The face that the photo is plainly of. The middle one of three alike is not."""
    best = max(range(len(faces)), key=lambda index: prominence(faces[index], size))
    others = [face for index, face in enumerate(faces) if index != best]
    area_ratio = _area(faces[best], size) / max(_area(face, size) for face in others)
    stands_apart = prominence(faces[best], size) >= _MUCH_MORE_PROMINENT * max(prominence(f, size) for f in others)
    return best if area_ratio >= (_LARGER if stands_apart else _MUCH_LARGER) else None


def _area(face: Detection, size: tuple[int, int]) -> float:
    """Visible pixels, which count for half where the photo's edge cuts the face: nobody frames their subject so."""
    x, y, width, height = face.bounds(size)
    cut = min(x, y) <= 1 or x + width >= size[0] - 1 or y + height >= size[1] - 1
    return max(width * height, 1) / (2 if cut else 1)
