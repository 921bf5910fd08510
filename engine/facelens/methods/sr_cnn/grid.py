"""SIFT's and RITF's histograms on a fixed grid over the aligned face.

Keypoints fall on different spots in each photo of a person, whereas the grid's cells always mean the same spots.
"""

from functools import cache

import cv2
import numpy as np

from facelens.features.keypoints.ritf import code_map

SIZE = (72, 84)
_SIFT_CELLS = (18, 21)
_RITF_CELLS = (12, 14)
_SMOOTHING = 0.8
_DIRECTIONS = 8
_RADII = (2, 5)
# The codes with one run of brighter samples. All others share one more bin.
_UNIFORM = [2**count - 1 for count in range(9)]
_BINS = np.full(256, len(_UNIFORM))
_BINS[_UNIFORM] = range(len(_UNIFORM))


def grid_histograms(grey: np.ndarray) -> dict[str, np.ndarray]:
    """`sift` and `ritf` as (rows of cells, values), int8, for a picture of `SIZE` and its mirror image together."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), _SMOOTHING)
    directions = _cells(_direction_maps(smooth), _SIFT_CELLS)
    codes = np.array([_BINS[code_map(smooth, radius)] for radius in _RADII])
    textures = _cells(np.concatenate(codes[:, None] == np.arange(len(_UNIFORM) + 1)[:, None, None]), _RITF_CELLS)
    mirrored = directions[(_DIRECTIONS // 2 - np.arange(_DIRECTIONS)) % _DIRECTIONS]
    return {"sift": _folded(directions, mirrored), "ritf": _folded(textures, textures)}


def grid_pictures(grey: np.ndarray) -> dict[str, np.ndarray]:
    """For showing: what the histograms count, at every pixel."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), _SMOOTHING)
    directions = _direction_maps(smooth)
    # Opposite directions lie along one edge.
    edges = directions[: _DIRECTIONS // 2] + directions[_DIRECTIONS // 2 :]
    pictures = {
        f"SIFT {degrees}°": edge for degrees, edge in zip(range(0, 180, 360 // _DIRECTIONS), edges, strict=True)
    }
    return pictures | {f"RITF {radius} px": np.bitwise_count(code_map(smooth, radius)) for radius in _RADII}


def _direction_maps(smooth: np.ndarray) -> np.ndarray:
    strength, angle = cv2.cartToPolar(cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1))
    strength /= cv2.GaussianBlur(strength, (0, 0), 4) + 1
    bins = np.arange(_DIRECTIONS, dtype=np.float32)[:, None, None]
    apart = np.abs(angle * np.float32(_DIRECTIONS / (2 * np.pi)) - bins)
    return np.maximum(1 - np.minimum(apart, _DIRECTIONS - apart), 0) * strength


def _cells(maps: np.ndarray, cells: tuple[int, int]) -> np.ndarray:
    """The root makes the dot product of two histograms Hellinger's kernel."""
    return np.sqrt(_windows(SIZE[1], cells[1]) @ maps.astype(np.float32) @ _windows(SIZE[0], cells[0]).T)


def _folded(cells: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    half = (cells + mirrored[..., ::-1])[..., : cells.shape[2] // 2].swapaxes(0, 1)
    return np.rint(half * (127 / max(half.max(), 1e-6))).astype(np.int8).reshape(len(half), -1)


@cache
def _windows(pixels: int, cells: int) -> np.ndarray:
    offsets = (np.arange(pixels) + 0.5) * cells / pixels - (np.arange(cells) + 0.5)[:, None]
    weights = np.maximum(1 - np.abs(offsets), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
