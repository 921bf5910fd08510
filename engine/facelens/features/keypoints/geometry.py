"""The geometric check: which matches agree on one turn, scale and shift between two faces. On NumPy or CuPy."""

import math
from typing import Any

import numpy as np

from facelens.compute.device import array_module

FEWEST_MATCHES = 3

# A keypoint has a direction, so a single match proposes a whole motion. The most distinctive ones are tried.
_PROPOSALS = 12
# How far a keypoint's direction may stray from the turn.
_LEAST_COSINE = math.cos(math.radians(35))
# A direction is good to about 14°, so a proposal misses by this share of the distance from its own keypoint.
_DRIFT = 0.25
# In square pixels: a fit to matches that lie closer together than this leans on their directions and on equal scale.
_STEADYING = 200.0
# Both faces were cut out at one size, so little scale is left between them.
_LARGEST_SCALE = 1.3
_LARGEST_KEYPOINT_SCALE = 1.6


def consistent(first: Any, second: Any, candidates: Any, ratios: Any, tolerance: float) -> Any:
    """Which `candidates` (b, n) lie within `tolerance` pixels of where the best-supported motion puts them.

    `first` and `second` (b, n, 4) are the frames at the two ends of each match, and low `ratios` mark distinctive
    ones. Nothing is drawn at random, and the turn may be any angle.
    """
    xp = array_module(second)
    start = first[..., 0] + 1j * first[..., 1]
    end = second[..., 0] + 1j * second[..., 1]
    angles = second[..., 3] - first[..., 3]
    turns = xp.cos(angles) + 1j * xp.sin(angles)
    faces = xp.arange(len(end))
    smaller = xp.minimum(first[..., 2], second[..., 2])
    larger = xp.maximum(first[..., 2], second[..., 2])
    candidates = candidates & (larger < _LARGEST_KEYPOINT_SCALE * smaller)

    tried = faces[:, None], xp.argsort(ratios + ~candidates, axis=1)[:, :_PROPOSALS]
    proposed = turns[tried][..., None]
    reach = start[:, None] - start[tried][..., None]
    missed = xp.abs(end[:, None] - end[tried][..., None] - reach * proposed)
    agree = (missed < tolerance + _DRIFT * xp.abs(reach)) & ((turns[:, None] * proposed.conj()).real > _LEAST_COSINE)
    agree &= candidates[:, None] & candidates[tried][..., None]
    kept = agree[faces, agree.sum(axis=2).argmax(axis=1)]

    for _ in range(2):
        weights = kept.astype(np.float32)
        count = xp.maximum(weights.sum(axis=1, keepdims=True), 1)
        before, after = (each - (each * weights).sum(axis=1, keepdims=True) / count for each in (start, end))
        motion = ((after * before.conj() + _STEADYING * turns / count) * weights).sum(axis=1, keepdims=True)
        length = xp.maximum(xp.abs(motion), 1e-6)
        scale = length / ((xp.abs(before) ** 2 * weights).sum(axis=1, keepdims=True) + _STEADYING)
        turn = motion / length
        near = xp.abs(before * turn * scale.clip(1 / _LARGEST_SCALE, _LARGEST_SCALE) - after) < tolerance
        kept = candidates & near & ((turns * turn.conj()).real > _LEAST_COSINE)
    return kept & (kept.sum(axis=1, keepdims=True) >= FEWEST_MATCHES)
