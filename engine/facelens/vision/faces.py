"""A face's place in a picture, and the face itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from facelens.vision.photos import Photo

Box = tuple[float, float, float, float]

# A face is kept with this much of its surroundings, and at no more than this many pixels, which is all any method uses.
CROP_MARGIN = 2.1
CROP_FACE_SIDE = 150


@dataclass(frozen=True, eq=False)
class Detection:
    """`box` (x, y, width, height) is turned clockwise about its centre by `angle` degrees.

    `landmarks` (5, 2) are x and y of the eyes, the nose and the mouth's corners, the viewer's left first.
    """

    box: Box
    landmarks: np.ndarray
    confidence: float = 1.0
    angle: float = 0.0

    @property
    def centre(self) -> np.ndarray:
        x, y, width, height = self.box
        return np.array([x + width / 2, y + height / 2])

    @property
    def middle(self) -> complex:
        """The centre as x + iy, which is far quicker to reckon with than an array of two."""
        x, y, width, height = self.box
        return complex(x + width / 2, y + height / 2)

    @property
    def side(self) -> float:
        return max(self.box[2:])

    @property
    def corners(self) -> np.ndarray:
        """(4, 2), clockwise from the top left of the face."""
        cos = math.cos(math.radians(self.angle))
        sin = math.sin(math.radians(self.angle))
        half = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * self.box[2:] / 2
        return half @ np.array([[cos, sin], [-sin, cos]]) + self.centre

    def bounds(self, size: tuple[int, int]) -> list[int]:
        """The upright [x, y, width, height] round the face's oval, within a picture of `size`."""
        x, y, width, height = self.box
        cos = math.cos(math.radians(self.angle))
        sin = math.sin(math.radians(self.angle))
        across = math.hypot(width * cos, height * sin)
        down = math.hypot(width * sin, height * cos)
        left, right = (round(min(max(x + (width + reach) / 2, 0), size[0])) for reach in (-across, across))
        top, bottom = (round(min(max(y + (height + reach) / 2, 0), size[1])) for reach in (-down, down))
        return [left, top, right - left, bottom - top]

    def moved(self, scale: float = 1.0, offset: Sequence[float] = (0.0, 0.0)) -> "Detection":
        """Scaled about the picture's origin, then shifted."""
        x, y, width, height = self.box
        box = (x * scale + offset[0], y * scale + offset[1], width * scale, height * scale)
        return Detection(box, self.landmarks * scale + offset, self.confidence, self.angle)

    def mapped(self, matrix: np.ndarray) -> "Detection":
        """Carried by a (2, 3) matrix that turns, scales and shifts."""
        (cos, _, across), (sin, _, down) = matrix.tolist()
        turn = complex(cos, sin)
        angle = (self.angle + math.degrees(math.atan2(sin, cos)) + 180) % 360 - 180
        middle = self.middle * turn + complex(across, down)
        width = self.box[2] * abs(turn)
        height = self.box[3] * abs(turn)
        box = (middle.real - width / 2, middle.imag - height / 2, width, height)
        return Detection(box, self.landmarks @ matrix[:, :2].T + matrix[:, 2], self.confidence, angle)


@dataclass(frozen=True, eq=False)
class Reading:
    """What the face network makes of one aligned face. `detection.network.Readings` explains each part."""

    face: float
    occlusion: np.ndarray
    bias: np.ndarray
    quality: float


@dataclass(frozen=True, eq=False)
class Face:
    """A wide crop around a face, which is what the library keeps and what every method cuts its own crop from.

    `detection` is in pixels of `image` (RGB). Those times `zoom`, plus `origin`, are pixels of the photo.
    """

    image: np.ndarray
    detection: Detection
    zoom: float = 1.0
    origin: tuple[float, float] = (0.0, 0.0)
    reading: Reading | None = None

    @cached_property
    def in_photo(self) -> Detection:
        return self.detection.moved(self.zoom, self.origin)

    @property
    def occlusion(self) -> np.ndarray | None:
        """(7, 7): how likely each region of the aligned face is to be covered."""
        return self.reading.occlusion if self.reading else None

    @property
    def covered(self) -> float:
        """The share of the face that is covered, from 0 to 1."""
        return 0.0 if self.occlusion is None else int(np.count_nonzero(self.occlusion > 0.5)) / self.occlusion.size

    def covered_as(self, occlusion: np.ndarray | None) -> "Face":
        """With another map in place of the face network's."""
        if self.reading is None or occlusion is None:
            return self
        return replace(self, reading=replace(self.reading, occlusion=occlusion))

    def scaled(self, factor: float) -> "Face":
        """As it would stand in a copy of its photo that is so many times as large."""
        return replace(self, zoom=self.zoom * factor, origin=(self.origin[0] * factor, self.origin[1] * factor))

    def located_at(self, detection: Detection) -> "Face":
        return replace(self, detection=detection, reading=None)


def cut_face(photo: Photo, detection: Detection) -> Face:
    """The wide crop around `detection`, which is in pixels of the photo as a viewer shows it."""
    local = detection.moved(photo.scale)
    rows, columns = photo.pixels.shape[:2]
    x = local.middle.real
    y = local.middle.imag
    reach = local.side * CROP_MARGIN / 2
    left = min(max(0, round(x - reach)), columns - 1)
    top = min(max(0, round(y - reach)), rows - 1)
    image = photo.pixels[top : max(top + 1, round(y + reach)), left : max(left + 1, round(x + reach))]
    shrink = min(1.0, CROP_FACE_SIDE / local.side)
    image = resized(image, shrink) if shrink < 1 else image.copy()
    inside = local.moved(shrink, (-left * shrink, -top * shrink))
    return Face(image, inside, 1 / (shrink * photo.scale), (left / photo.scale, top / photo.scale))


def resized(pixels: np.ndarray, scale: float) -> np.ndarray:
    """Scaled without aliasing. Exact halvings take OpenCV's fast path, and the rest is too small to alias."""
    if min(pixels.shape[:2]) * scale < 2:
        return np.zeros((2, 2, *pixels.shape[2:]), pixels.dtype)
    while scale <= 0.5:
        even = pixels[: pixels.shape[0] & ~1, : pixels.shape[1] & ~1]
        pixels = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        scale = scale * 2
    return pixels if scale == 1 else cv2.resize(pixels, None, fx=scale, fy=scale)


def whole_frame(photo: Photo) -> Face:
    """The picture taken as a face with no detection, as the papers do with their data sets."""
    rows, columns = photo.pixels.shape[:2]
    return Face(photo.pixels, detection_from_box((0, 0, columns, rows)), 1 / photo.scale)


def detection_from_box(box: Box, confidence: float = 1.0) -> Detection:
    """Landmarks where they usually lie in a box drawn round a face."""
    usual = np.array([[0.28, 0.40], [0.72, 0.40], [0.50, 0.59], [0.32, 0.74], [0.68, 0.74]])
    return Detection(box, usual * box[2:] + box[:2], confidence)


def scaled_box(box: Box, factor: float) -> Box:
    x, y, width, height = box
    return x * factor, y * factor, width * factor, height * factor


def overlap(first: Box, second: Box) -> float:
    """Intersection over union."""
    width = min(first[0] + first[2], second[0] + second[2]) - max(first[0], second[0])
    height = min(first[1] + first[3], second[1] + second[3]) - max(first[1], second[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (first[2] * first[3] + second[2] * second[3] - shared) if shared else 0.0
