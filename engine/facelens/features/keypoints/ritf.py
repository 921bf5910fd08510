"""The rotation-invariant texture feature of the SR-CNN paper (eqs. 10 to 13), on NumPy or CuPy."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from facelens.compute.device import array_module

GRID = 8
_POOL = 5


@dataclass(frozen=True)
class RitfOptions:
    """Lengths are in pixels, but for `beta`, the width of the Gaussian weight, which is in steps of the grid.

    A code is a label: 00010001 is no more of anything than 00001111. With `pooled`, each code counts as its number of
    set bits, summed over the radii and a small neighbourhood. Without it, the codes are read as they are.
    """

    radii: tuple[float, ...]
    spacing: float
    beta: float = 2.0
    pooled: bool = True


def binary_patterns(images: Any, radius: float, points: int = 8) -> Any:
    """Eq. 11 at every pixel of `images` (..., rows, columns): bit i is set where sample i is at least as bright.

    Samples are whole pixels, since interpolating between them would not commute with a change of brightness.
    """
    xp = array_module(images)
    reach = math.ceil(radius)
    rows, columns = images.shape[-2:]
    padded = xp.pad(images, [(0, 0)] * (images.ndim - 2) + [(reach, reach)] * 2, mode="edge")
    patterns = xp.zeros(images.shape, np.uint8 if points <= 8 else np.uint16)
    for bit in reversed(range(points)):
        angle = 2 * math.pi * bit / points
        top = reach + round(radius * math.sin(angle))
        left = reach + round(radius * math.cos(angle))
        patterns += patterns
        patterns += (padded[..., top : top + rows, left : left + columns] >= images).view(np.uint8)
    return patterns


@cache
def smallest_rotations(points: int = 8) -> np.ndarray:
    """Eq. 10 as a table: for each pattern of `points` bits, the least of its cyclic shifts. 8 bits give 36 codes."""
    patterns = np.arange(2**points)
    shifts = np.arange(points)[:, None]
    turned = (patterns >> shifts | patterns << (points - shifts)) & (2**points - 1)
    return turned.min(axis=0).astype(np.uint8 if points <= 8 else np.uint16)


def code_map(images: Any, radius: float, points: int = 8) -> Any:
    """The RITF code of every pixel of `images` (..., rows, columns), for up to 16 `points`."""
    return array_module(images).asarray(smallest_rotations(points)).take(binary_patterns(images, radius, points))


def texture_map(images: Any, options: RitfOptions) -> Any:
    """What the descriptor reads at every pixel of `images` (..., rows, columns), as uint16."""
    if not options.pooled:
        return sum(code_map(images, radius).astype(np.uint16) for radius in options.radii)
    set_bits = array_module(images).asarray(np.bitwise_count(np.arange(256)).astype(np.uint16))
    # A cyclic shift keeps the number of set bits, so eq. 10 can be skipped.
    return _pool(sum(set_bits.take(binary_patterns(images, radius)) for radius in options.radii))


def _pool(values: Any) -> Any:
    """Two box sums along each axis: nearly a Gaussian of sigma 2, and exact in whole numbers."""
    pooled = array_module(values).pad(values, [(0, 0)] * (values.ndim - 2) + [(_POOL - 1, _POOL - 1)] * 2, mode="edge")
    for _ in range(4):
        length = pooled.shape[-1] - _POOL + 1
        first, *others = (pooled[..., start : start + length] for start in range(_POOL))
        pooled = sum(others, first).swapaxes(-1, -2)
    return pooled


def grid_steps() -> np.ndarray:
    """The 64 places of the grid, row by row, as x + iy in steps from its centre. x runs along the direction."""
    steps = np.arange(GRID) - (GRID - 1) / 2
    return (steps + 1j * steps[:, None]).ravel().astype(np.complex64)


def grid_weights(beta: float) -> np.ndarray:
    """Eq. 12 for each place of the grid."""
    return np.exp(-(np.abs(grid_steps()) ** 2) / (2 * beta) ** 2) / np.float32(2 * math.pi * beta**2)


def ritf_descriptors(images: Any, frames: Any, owners: Any, options: RitfOptions) -> Any:
    """Eq. 13, normalised: (n, 64) for keypoint `frames` (n, 4), each in the picture of `images` that `owners` gives."""
    xp = array_module(images)
    rows, columns = images.shape[1:]
    places = xp.asarray(grid_steps() * options.spacing) * xp.exp(1j * frames[:, 3:])
    x = xp.rint(places.real + frames[:, :1]).clip(0, columns - 1).astype(np.int32)
    y = xp.rint(places.imag + frames[:, 1:2]).clip(0, rows - 1).astype(np.int32)
    codes = texture_map(images, options).take(y * columns + x + owners[:, None] * (rows * columns))
    weighted = codes * xp.asarray(grid_weights(options.beta))
    return weighted / xp.maximum(xp.sqrt((weighted * weighted).sum(axis=1, keepdims=True)), 1e-12)
