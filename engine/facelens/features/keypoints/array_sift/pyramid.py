"""The Gaussian pyramid of a batch of pictures, its differences and its gradients (eqs. 23 and 24 of SR-CNN)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from facelens.compute.device import array_module, fused

BORDER = 5
"""No keypoint lies within this many pixels of an octave's edge."""

# The blur that a camera is assumed to leave, in pixels of the doubled picture.
_CAMERA_SIGMA = 1.0


def gaussian_octaves(images: Any, sigma: float, layers: int) -> Iterator[Any]:
    """For `images` (pictures, rows, columns), each octave as (layers + 3, pictures, rows, columns), in grey levels.

    The first octave has twice the pictures' size, and each further one half the size of the one before.
    """
    xp = array_module(images)
    level = _blurred(images.astype(np.float32), math.sqrt(max(sigma**2 - _CAMERA_SIGMA**2, 0.01)), doubled=True)
    while min(level.shape[1:]) > 2 * BORDER:
        levels = [level]
        for layer in range(layers + 2):
            levels.append(_blurred(levels[-1], sigma * 2 ** (layer / layers) * math.sqrt(4 ** (1 / layers) - 1)))
        yield xp.stack(levels)
        rows, columns = level.shape[1:]
        level = levels[layers][:, : rows - 1 : 2, : columns - 1 : 2]


def _blurred(images: Any, sigma: float, doubled: bool = False) -> Any:
    """Rows, then columns. As products of matrices, the whole batch takes two calls, of what a GPU does best."""
    xp = array_module(images)
    pictures, rows, columns = images.shape
    down, across = (xp.asarray(_blur_matrix(size, sigma, doubled)) for size in (rows, columns))
    return down @ (images.reshape(-1, columns) @ across.T).reshape(pictures, rows, len(across))


@lru_cache(maxsize=64)
def _blur_matrix(size: int, sigma: float, doubled: bool) -> np.ndarray:
    """What blurs a line of `size` pixels with OpenCV's kernel and mirrored edge, after doubling it if `doubled`."""
    length = size * (1 + doubled)
    reach = (round(8 * sigma + 1) | 1) // 2
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    sources = np.lib.stride_tricks.sliding_window_view(np.pad(np.arange(length), reach, mode="reflect"), len(kernel))
    # A pixel of the doubled line is the mean of two of the original's, which at even places are one and the same.
    halves = (sources // 2, np.minimum((sources + 1) // 2, size - 1)) if doubled else (sources,)
    matrix = np.zeros((length, size), np.float32)
    for half in halves:
        np.add.at(matrix, (np.arange(length)[:, None], half), kernel / kernel.sum() / len(halves))
    return matrix


def gradients(levels: Any) -> tuple[Any, Any]:
    """The strength, and the direction in turns anticlockwise on the screen, at each pixel. The edge has no strength."""
    xp = array_module(levels)
    strength = xp.zeros(levels.shape, np.float32)
    direction = xp.zeros(levels.shape, np.float32)
    strength[..., 1:-1, 1:-1], direction[..., 1:-1, 1:-1] = _polar(
        levels[..., 1:-1, :-2], levels[..., 1:-1, 2:], levels[..., :-2, 1:-1], levels[..., 2:, 1:-1]
    )
    return strength, direction


@fused
def _polar(left: Any, right: Any, above: Any, below: Any) -> tuple[Any, Any]:
    xp = array_module(left)
    across = right - left
    up = above - below
    return xp.sqrt(across * across + up * up), xp.arctan2(up, across) * np.float32(0.5 / math.pi)


@dataclass(frozen=True)
class Volume:
    """Octaves (levels, pictures, rows, columns) laid end to end, so that one gather serves the keypoints of them all.

    `starts`, `rows` and `columns` have one entry for each octave.
    """

    values: Any
    starts: Any
    rows: Any
    columns: Any
    pictures: int

    @classmethod
    def of(cls, octaves: list[Any]) -> "Volume":
        xp = array_module(octaves[0])
        starts = np.cumsum([0] + [octave.size for octave in octaves[:-1]])
        table = xp.asarray(np.array([starts, *np.array([octave.shape[2:] for octave in octaves]).T]))
        values = xp.concatenate([octave.ravel() for octave in octaves])
        return cls(values, table[0], table[1], table[2], octaves[0].shape[1])

    def index(self, octave: Any, level: Any, owner: Any, y: Any, x: Any) -> Any:
        """Where pixels lie in `values`. The arguments broadcast, and places beyond the edge are moved onto it."""
        xp = array_module(self.values)
        rows = self.rows[octave]
        columns = self.columns[octave]
        first = self.starts[octave] + (level * self.pictures + owner) * rows * columns
        return first + xp.minimum(xp.maximum(y, 0), rows - 1) * columns + xp.minimum(xp.maximum(x, 0), columns - 1)
