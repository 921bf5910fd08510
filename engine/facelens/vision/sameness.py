"""Whether two pictures come from one exposure, as a photo and its smaller copy or its crop do."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from facelens.vision.faces import Box, Face
from facelens.vision.photos import Photo
from facelens.vision.redaction import HEAD_RADIUS

_CELLS = 32
_MOST_SAMPLES_PER_CELL = 24
_UNKNOWN = 0
# In grey levels, between the cells of a photo and of its copy: the most in any one, and the usual.
_LARGEST_DIFFERENCE = 12
_USUAL_DIFFERENCE = 2.0
_COLOURFULNESS_FACTOR = 1.5
# A picture with less contrast than this could be any blank page or black frame.
_LEAST_CONTRAST = 4

_PATCH_SIDE = 40
_PATCH_MARGIN = 8

# The least `detail_correlation` of a face with itself in an edit, in a copy whose signature agrees too, and in another
# photo of one print. Two shots of a person who holds still can reach any of them, so none is ever the only evidence.
SAME_EDIT = 0.975
SAME_COPY = 0.96
SAME_PRINT = 0.94
QUARTER_TOLERANCE = 2


@dataclass(frozen=True)
class Signature:
    """A photo in 32 x 32 grey `cells`, and how colourful it is. Cells that are 0 have been blanked.

    The `checksum` is equal only for the very same pixels.
    """

    cells: bytes
    colourfulness: int
    checksum: int

    @classmethod
    def of(cls, photo: Photo) -> "Signature":
        samples = min(math.ceil(max(photo.pixels.shape[:2]) / _CELLS), _MOST_SAMPLES_PER_CELL) * _CELLS
        # By way of a whole multiple, for which OpenCV averages quickly.
        square = cv2.resize(photo.pixels, (samples, samples), interpolation=cv2.INTER_LINEAR)
        small = cv2.resize(square, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
        grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY).clip(_UNKNOWN + 1)
        return cls(grey.tobytes(), round(np.ptp(small, axis=2).mean()), zlib.crc32(square[::4].tobytes()))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Signature":
        return cls(data[:-5], data[-5], int.from_bytes(data[-4:]))

    def __bytes__(self) -> bytes:
        return self.cells + bytes([self.colourfulness]) + self.checksum.to_bytes(4)

    @property
    def quarters(self) -> list[float]:
        """The brightness of each quarter, by which a library looks copies up."""
        return self._grid.reshape(2, _CELLS // 2, 2, _CELLS // 2).mean(axis=(1, 3)).ravel().tolist()

    @property
    def whole(self) -> bool:
        return _UNKNOWN not in self.cells

    def matches(self, other: "Signature") -> bool:
        known = (self._grid != _UNKNOWN) & (other._grid != _UNKNOWN)
        if not known.any() or self._grid[known].std() < _LEAST_CONTRAST:
            return False
        differences = np.abs(self._grid - other._grid)[known]
        duller, brighter = sorted((self.colourfulness, other.colourfulness))
        return (
            differences.max() <= _LARGEST_DIFFERENCE
            and differences.mean() <= _USUAL_DIFFERENCE
            and brighter <= _COLOURFULNESS_FACTOR * (duller + 1)
        )

    def difference(self, other: "Signature") -> float:
        return float(np.abs(self._grid - other._grid).mean())

    def without(self, heads: Sequence[Box], size: tuple[int, int]) -> "Signature":
        """With the cells of those heads blanked, since a close-up is recognisable even so small."""
        grid = self._grid.astype(np.uint8)
        for x, y, width, height in heads:
            centre = np.array([x + width / 2, y + height / 2])
            radius = HEAD_RADIUS * max(width, height)
            left, top = np.floor((centre - radius) / size * _CELLS).clip(0).astype(int)
            right, bottom = np.ceil((centre + radius) / size * _CELLS).clip(0).astype(int)
            grid[top:bottom, left:right] = _UNKNOWN
        return replace(self, cells=grid.tobytes())

    @property
    def _grid(self) -> np.ndarray:
        return np.frombuffer(self.cells, np.uint8).reshape(_CELLS, _CELLS).astype(np.int16)


def detail_correlation(first: Face, second: Face) -> float:
    """Of the faces' fine detail, once one has been stretched onto the other as well as it can be."""
    side = round(min(first.detection.side, second.detection.side, _PATCH_SIDE))
    shift = np.array([[1, 0, _PATCH_MARGIN], [0, 1, _PATCH_MARGIN]], np.float32)
    inner = _patch(first, side)[_PATCH_MARGIN:-_PATCH_MARGIN, _PATCH_MARGIN:-_PATCH_MARGIN]
    outer = _patch(second, side)
    try:
        _, warp = cv2.findTransformECC(
            inner, outer, shift, cv2.MOTION_AFFINE, (cv2.TERM_CRITERIA_COUNT, 20, 0), None, 3
        )
    except cv2.error:  # They have nothing in common.
        return 0.0
    fitted = cv2.warpAffine(outer, warp, (side, side), flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP)
    details = [cv2.GaussianBlur(each, (0, 0), 0.8) - cv2.GaussianBlur(each, (0, 0), 2) for each in (inner, fitted)]
    return float(cv2.matchTemplate(*details, cv2.TM_CCOEFF_NORMED)[0, 0])


def _patch(face: Face, side: int) -> np.ndarray:
    """Upright and grey, with the face `side` pixels high and a margin round it."""
    found = face.detection
    scale = side / found.side
    grey = cv2.cvtColor(face.image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    # As much blur as the smaller size itself brings, or the fine detail would alias.
    grey = cv2.GaussianBlur(grey, (0, 0), 0.5 * math.sqrt(max(scale**-2 - 1, 0.01)))
    whole = side + 2 * _PATCH_MARGIN
    matrix = cv2.getRotationMatrix2D(found.centre.tolist(), found.angle, scale)
    matrix[:, 2] += whole / 2 - found.centre
    return cv2.warpAffine(grey, matrix, (whole, whole), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
