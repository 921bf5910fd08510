"""Histograms of gradient directions: one around each extremum for its orientation, and sixteen for its descriptor."""

import math
from functools import cache
from typing import Any

import numpy as np

from facelens.compute.device import array_module
from facelens.features.keypoints.array_sift.pyramid import Volume

_ORIENTATION_BINS = 36
_ORIENTATION_SIGMA = 1.5
_PEAK = 0.8

_CELLS = 4
_CELL_SIGMAS = 3
_BINS = 8
_SAMPLES_PER_CELL = 4
_CLIP = 0.2


def orientations(strength: Volume, direction: Volume, cells: Any, sigmas: Any, widest: float) -> tuple[Any, Any]:
    """For each strong peak of each histogram: which of `cells` it belongs to, and its angle in turns, anticlockwise.

    `sigmas` are in pixels of each cell's octave, and none is above `widest`.
    """
    xp = array_module(cells)
    count = len(sigmas)
    reach = round(3 * _ORIENTATION_SIGMA * widest)
    steps = xp.arange(-reach, reach + 1)
    widths = (_ORIENTATION_SIGMA * sigmas)[:, None]
    distances = xp.abs(steps).astype(np.float32)
    window = xp.exp(-0.5 * (distances / widths) ** 2) * (distances <= xp.rint(3 * widths))
    octave, level, owner, y, x = cells[:, :, None, None]
    at = strength.index(octave, level - 1, owner, y + steps[:, None], x + steps)
    weights = strength.values.take(at) * window[:, :, None] * window[:, None]
    bins = xp.rint(direction.values.take(at) * _ORIENTATION_BINS).astype(np.int32) % _ORIENTATION_BINS
    bins += (xp.arange(count, dtype=np.int32) * _ORIENTATION_BINS)[:, None, None]
    raw = xp.bincount(bins.ravel(), weights.ravel(), count * _ORIENTATION_BINS).reshape(count, _ORIENTATION_BINS)

    heights = raw.astype(np.float32) @ xp.asarray(_smoothing())
    before = xp.roll(heights, 1, axis=1)
    after = xp.roll(heights, -1, axis=1)
    peaks = (heights > before) & (heights > after) & (heights >= _PEAK * heights.max(axis=1, keepdims=True))
    parents, peak = xp.nonzero(peaks)
    left = before[parents, peak]
    top = heights[parents, peak]
    right = after[parents, peak]
    return parents, (peak.astype(np.float32) + (left - right) / (2 * (left - top + (right - top)))) / _ORIENTATION_BINS


@cache
def _smoothing() -> np.ndarray:
    circle = np.eye(_ORIENTATION_BINS, dtype=np.float32)
    return np.sum([np.roll(circle, shift - 2, 0) * weight / 16 for shift, weight in enumerate((1, 4, 6, 4, 1))], axis=0)


def descriptors(strength: Volume, direction: Volume, cells: Any, sigmas: Any, turns: Any, clip: bool) -> Any:
    """(n, 128) of unit length, in OpenCV's order.

    OpenCV visits every pixel of a window whose size varies. Here a fixed grid, turned and scaled with the keypoint, is
    read instead. The picture is smooth at that spacing, and all keypoints then share one matrix of weights.
    """
    xp = array_module(cells)
    along, across, weights = map(xp.asarray, _sample_grid())
    angles = (turns * (2 * math.pi))[:, None]
    spacing = (sigmas * _CELL_SIGMAS)[:, None]
    cos = xp.cos(angles) * spacing
    sin = xp.sin(angles) * spacing
    octave, level, owner, y, x = cells[:, :, None]
    right = xp.rint(along * cos + across * sin).astype(np.int32)
    down = xp.rint(across * cos - along * sin).astype(np.int32)
    at = strength.index(octave, level - 1, owner, y + down, x + right)

    place = (direction.values.take(at) - turns[:, None]) * _BINS
    lower = xp.floor(place)
    magnitude = strength.values.take(at)
    upper_share = magnitude * (place - lower)
    # Each sample goes to the two bins nearest its direction. No two writes meet, so a GPU needs no atomic addition.
    votes = xp.zeros(at.size * _BINS, np.float32)
    first = xp.arange(len(at))[:, None] * (_BINS * at.shape[1]) + xp.arange(at.shape[1])
    bins = lower.astype(np.int32)
    votes[first + bins % _BINS * at.shape[1]] = magnitude - upper_share
    votes[first + (bins + 1) % _BINS * at.shape[1]] = upper_share
    pooled = (votes.reshape(-1, at.shape[1]) @ weights).reshape(len(at), _BINS, _CELLS**2)
    unit = _unit(pooled.swapaxes(1, 2).reshape(len(at), _BINS * _CELLS**2))
    return _unit(xp.minimum(unit, _CLIP)) if clip else unit


@cache
def _sample_grid() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's place along and across the keypoint's direction, in cells, and its weight in each of the cells."""
    count = (_CELLS + 1) * _SAMPLES_PER_CELL
    places = (np.arange(count) - (count - 1) / 2) / _SAMPLES_PER_CELL
    tents = np.maximum(1 - np.abs(places[:, None] - (np.arange(_CELLS) - (_CELLS - 1) / 2)), 0)
    shares = tents * np.exp(-2 * (places[:, None] / _CELLS) ** 2)
    along = np.tile(places, count)
    across = np.repeat(places, count)
    return along.astype(np.float32), across.astype(np.float32), np.kron(shares, shares).astype(np.float32)


def _unit(rows: Any) -> Any:
    xp = array_module(rows)
    return rows / xp.maximum(xp.sqrt((rows * rows).sum(axis=1, keepdims=True)), 1e-12)
