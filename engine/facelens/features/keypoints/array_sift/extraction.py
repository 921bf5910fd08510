"""From pictures to described keypoints, without leaving the device."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from facelens.compute.device import array_module
from facelens.features.keypoints.array_sift.extrema import candidates, localise
from facelens.features.keypoints.array_sift.histograms import descriptors, orientations
from facelens.features.keypoints.array_sift.pyramid import Volume, gaussian_octaves, gradients


@dataclass(frozen=True)
class SiftOptions:
    """Lowe's parameters under OpenCV's conventions. Only the `limit` strongest keypoints are kept, or all with 0.

    Without `clip`, a descriptor's large values are left as they are, which OpenCV cannot do.
    """

    contrast: float = 0.04
    edge: float = 10.0
    sigma: float = 1.6
    layers: int = 3
    limit: int = 0
    clip: bool = True


@dataclass(frozen=True)
class Extracted:
    """The keypoints of a whole batch, by picture and then strongest first. `owners` (n) number their pictures.

    `frames` (n, 4) and `descriptors` (n, 128) are as in `sift.Keypoints`, but lie on the device.
    """

    owners: Any
    frames: Any
    descriptors: Any


def extract(images: Any, options: SiftOptions, masks: Any = None) -> Extracted:
    """SIFT on `images` (pictures, rows, columns; uint8), only where `masks` of the same shape are not zero."""
    xp = array_module(images)
    nothing = Extracted(xp.zeros(0, np.int64), xp.zeros((0, 4), np.float32), xp.zeros((0, 128), np.float32))
    space = _scale_space(images, options) if images.size else None
    if space is None:
        return nothing
    cells, differences, strength, direction = space
    found = localise(differences, cells, options.layers, options.contrast, options.edge)
    del space, differences

    # Level, row and column, and the size of a pixel of the octave in pixels of the picture.
    places = xp.stack([found.cells[1], found.cells[3], found.cells[4]]).astype(np.float32) + found.offsets
    zooms = xp.exp2((found.cells[0] - 1).astype(np.float32))
    if masks is not None:
        y, x = (places[1:] * zooms + 0.5).astype(np.int64)
        wanted = xp.flatnonzero(masks[found.cells[2], y, x])
        found = found[wanted]
        places = places[:, wanted]
        zooms = zooms[wanted]
    if not len(zooms):
        return nothing
    sigmas = options.sigma * xp.exp2(places[0] / options.layers)
    widest = options.sigma * 2 ** (1 + 0.5 / options.layers)
    parents, turns = orientations(strength, direction, found.cells, sigmas, widest)
    if not len(parents):
        return nothing

    order = _strongest(found.cells[2][parents], found.contrast[parents], options.limit)
    parents = parents[order]
    turns = turns[order]
    cells = found.cells[:, parents]
    places = places[:, parents]
    sigmas = sigmas[parents]
    zooms = zooms[parents]
    frames = xp.stack([places[2] * zooms, places[1] * zooms, sigmas * zooms, -turns % 1 * (2 * math.pi)], axis=1)
    return Extracted(cells[2], frames, descriptors(strength, direction, cells, sigmas, turns, options.clip))


def _scale_space(images: Any, options: SiftOptions) -> tuple[Any, Volume, Volume, Volume] | None:
    """Candidate cells, if there are any, the differences of Gaussians, and the gradients' strength and direction."""
    cells = []
    differences = []
    slopes = []
    for octave, levels in enumerate(gaussian_octaves(images, options.sigma, options.layers)):
        differences.append(levels[1:] - levels[:-1])
        cells.append(candidates(differences[-1], octave, 255 * 0.5 * options.contrast / options.layers))
        slopes.append(gradients(levels[1:-2]))
    if not any(each.size for each in cells):
        return None
    strength, direction = (Volume.of(list(part)) for part in zip(*slopes, strict=True))
    return array_module(images).concatenate(cells, axis=1), Volume.of(differences), strength, direction


def _strongest(owners: Any, contrast: Any, limit: int) -> Any:
    """The order by picture and then by falling contrast, with at most `limit` of each picture."""
    xp = array_module(owners)
    order = xp.lexsort(xp.stack([-contrast.astype(np.float64), owners.astype(np.float64)]))
    if not limit:
        return order
    owners = owners[order]
    return order[xp.flatnonzero(xp.arange(len(order)) - xp.searchsorted(owners, owners) < limit)]
