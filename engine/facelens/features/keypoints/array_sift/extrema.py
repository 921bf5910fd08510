"""Extrema of the differences of Gaussians, placed between pixels and rid of weak ones and edges (eqs. 3 to 7)."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from facelens.compute.device import array_module, fused
from facelens.features.keypoints.array_sift.pyramid import BORDER, Volume

_STEPS = 5


@dataclass(frozen=True)
class Extrema:
    """One entry for each extremum. `cells` (5, n) are its octave, level, picture, row and column.

    `offsets` (3, n) lead from there to the true level, row and column, and `contrast` is a share of white.
    """

    cells: Any
    offsets: Any
    contrast: Any

    def __getitem__(self, chosen: Any) -> "Extrema":
        return Extrema(self.cells[:, chosen], self.offsets[:, chosen], self.contrast[chosen])


def candidates(differences: Any, octave: int, floor: float) -> Any:
    """The cells (5, n) of one octave that none of their 26 neighbours exceeds, and that lie `floor` from zero."""
    xp = array_module(differences)
    around = differences[..., BORDER - 1 : 1 - BORDER, BORDER - 1 : 1 - BORDER]
    centre = around[1:-1, :, 1:-1, 1:-1]
    highest = lowest = around
    for axis in (0, 2, 3):
        highest, lowest = _bounds(*_neighbours(highest, axis), *_neighbours(lowest, axis))
    level, owner, y, x = xp.nonzero(_is_extreme(centre, highest, lowest, np.float32(floor)))
    return xp.stack([xp.full_like(level, octave), level + 1, owner, y + BORDER, x + BORDER])


def _neighbours(values: Any, axis: int) -> list[Any]:
    return [values[(slice(None),) * axis + (slice(start, start - 2 or None),)] for start in range(3)]


@fused
def _bounds(a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> tuple[Any, Any]:
    """The highest of the first three, and the lowest of the others."""
    xp = array_module(a)
    return xp.maximum(xp.maximum(a, b), c), xp.minimum(xp.minimum(d, e), f)


@fused
def _is_extreme(centre: Any, highest: Any, lowest: Any, floor: Any) -> Any:
    return ((centre >= highest) & (centre > floor)) | ((centre <= lowest) & (centre < -floor))


def localise(differences: Volume, cells: Any, layers: int, contrast: float, edge: float) -> Extrema:
    """Fit a quadratic around each cell, and step to the neighbour that holds its extremum until it stays."""
    xp = array_module(cells)
    for _ in range(_STEPS):
        value, slope, curvature = _derivatives(differences, cells)
        offsets = _solve(curvature, -slope)
        settled = (xp.abs(offsets) < 0.5).all(axis=0)
        # Lost cells are dropped only at the end, since every change of length makes the host wait for the GPU.
        step = xp.rint(offsets.clip(-1e4, 1e4)).astype(np.int64)
        octave = cells[0]
        level = cells[1] + step[0]
        owner = cells[2]
        y = cells[3] + step[1]
        x = cells[4] + step[2]
        inside = (level >= 1) & (level <= layers) & (xp.minimum(x, y) >= BORDER)
        inside &= (y < differences.rows[octave] - BORDER) & (x < differences.columns[octave] - BORDER)
        cells = xp.where(inside, xp.stack([octave, level, owner, y, x]), cells)

    strength = xp.abs(value + (slope * offsets).sum(axis=0) / 2)
    yy = curvature[1]
    xx = curvature[2]
    yx = curvature[5]
    corner = (yy + xx) ** 2 * edge < (edge + 1) ** 2 * (yy * xx - yx * yx)
    found = Extrema(cells, offsets, strength)[xp.flatnonzero(settled & corner & (strength * layers >= contrast))]
    # Two candidates may have walked to one cell.
    return found[xp.unique(differences.index(*found.cells), return_index=True)[1]]


def _derivatives(differences: Volume, cells: Any) -> tuple[Any, Any, Any]:
    """The value (n), the slope (3, n) along level, row and column, and the curvature (6, n): ll, yy, xx, ly, lx, yx."""
    xp = array_module(cells)
    octave, level, owner, y, x = cells
    near = xp.arange(-1, 2)[:, None]
    cube = differences.values.take(
        differences.index(octave, level + near[:, None, None], owner, y + near[:, None], x + near)
    )
    terms = xp.asarray(_stencils()) @ cube.reshape(27, len(x))
    return terms[0], terms[1:4], terms[4:]


@cache
def _stencils() -> np.ndarray:
    """(10, 27): the weights that give `_derivatives` from a cube of grey levels."""
    by_order = np.array([[0, 1, 0], [-0.5, 0, 0.5], [1, -2, 1]])
    orders = ("000", "100", "010", "001", "200", "020", "002", "110", "101", "011")
    cubes = [np.einsum("i,j,k->ijk", *(by_order[int(digit)] for digit in order)) for order in orders]
    return (np.reshape(cubes, (10, 27)) / 255).astype(np.float32)


def _solve(matrices: Any, right: Any) -> Any:
    """Symmetric 3 × 3 systems by cofactors. A singular one gives zero, where a library's solver would raise."""
    xp = array_module(right)
    a, b, c, ab, ac, bc = matrices
    first = xp.stack([b * c - bc * bc, ac * bc - ab * c, ab * bc - ac * b])
    second = xp.stack([first[1], a * c - ac * ac, ab * ac - a * bc])
    third = xp.stack([first[2], second[2], a * b - ab * ab])
    determinant = a * first[0] + ab * first[1] + ac * first[2]
    divisor = xp.where(xp.abs(determinant) > 1e-30, determinant, np.float32(np.inf))
    return (first * right[0] + second * right[1] + third * right[2]) / divisor
