"""The built-in embedder, which needs no weights: SIFT's orientation histograms and RITF's codes on a fixed grid.

All faces share the rough direction of their edges, so plain histograms make strangers look alike. Each is kept as a
few of its Fourier coefficients instead, which stresses the exact direction: the slope of a brow, the line of a jaw.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np

from facelens.compute.catalogue import impostor_figures
from facelens.compute.device import array_module
from facelens.features.embedding import Embedder
from facelens.features.keypoints.ritf import code_map
from facelens.vision.alignment import ARCFACE_POINTS, align
from facelens.vision.faces import Face

_SIDE = 72
_POINTS = (ARCFACE_POINTS - 0.5) * 0.72 + (0.5, 0.47)
# The crop is described with this many pixels trimmed from its edges, since a face's size is known only roughly.
_TRIMS = (0, 7, 13)
_CELLS = 12
# Forehead, eyes, nose and mouth, chin. Each counts the same, and may slide sideways on its own as the head turns.
_BANDS = 4
_SLIDE = 0.5
# Odd harmonics tell dark-to-light from light-to-dark, which even ones cannot.
_HARMONICS = {1: 0.3, 5: 1.0, 7: 1.0, 9: 1.0, 11: 1.0}
# RITF codes that count for and against two measures: a peak or a pit, and an edge that bends out or in.
_TEXTURES = (((0, 1, 3), (63, 127, 255)), ((7,), (31,)))
_TEXTURE_RADIUS = 5
_TEXTURE_WEIGHT = 0.3
# A mirror negates the cosine of each odd harmonic, and leaves its sine and the textures alone.
_MIRROR_SIGNS = np.repeat(np.array([-1, 1], np.float32), [len(_HARMONICS), len(_HARMONICS) + len(_TEXTURES)])
_PROBES_AT_ONCE = 64


class DenseEmbedder(Embedder):
    identity = "dense-2"
    title = "Built-in features"
    knows_people = False
    impostors = impostor_figures("built-in")

    def crop(self, face: Face) -> np.ndarray:
        crop = align(face, _POINTS, 2 * _SIDE, cv2.BORDER_REPLICATE)
        # The photo's edge, continued outwards, makes streaks that would pass for the straightest lines of the face.
        inside = align(replace(face, image=np.ones(face.image.shape[:2], np.float32)), _POINTS, 2 * _SIDE)
        share = cv2.blur(inside, (5, 5))
        return cv2.blendLinear(crop, cv2.blur(cv2.blur(crop, (31, 31)), (31, 31)), share, 1 - share)

    def embed_crops(self, crops: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([_describe(crop) for crop in crops], np.float32, ndmin=2)

    def similarity(self, probes: Any, gallery: Any) -> Any:
        """The cosine with each band at its best slide, and the probe mirrored if that is better. It is symmetric."""
        xp = array_module(probes)
        scores = xp.empty((len(probes), len(gallery)), np.float32)
        width = gallery.shape[1] // _BANDS
        slides = xp.asarray(_slides())
        signs = xp.asarray(_MIRROR_SIGNS)[:, None, None]
        for start in range(0, len(probes), _PROBES_AT_ONCE):
            grids = probes[start : start + _PROBES_AT_ONCE].reshape(-1, _BANDS, len(signs), _CELLS // _BANDS, _CELLS)
            both = xp.stack([grids, grids[..., ::-1] * signs])
            views = (both.reshape(-1, _CELLS) @ slides).reshape(-1, _BANDS, width)
            total = sum(
                (views[:, band] @ gallery[:, band * width : (band + 1) * width].T)
                .reshape(len(slides), 2, len(grids), len(gallery))
                .max(axis=0)
                for band in range(_BANDS)
            )
            scores[start : start + _PROBES_AT_ONCE] = xp.max(total, axis=0)
        return scores


def _describe(crop: np.ndarray) -> np.ndarray:
    """(bands, channels, rows, columns), flattened, of unit length. A blank crop gives zeros, which match nothing."""
    grey = cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY).astype(np.float32)
    grid = np.sum([_grid(grey[trim : len(grey) - trim, trim : len(grey) - trim]) for trim in _TRIMS], axis=0)
    bands = grid.reshape(len(grid), _BANDS, -1).swapaxes(0, 1).reshape(_BANDS, -1)
    return (bands / np.maximum(np.linalg.norm(bands, axis=1, keepdims=True), 1e-3)).ravel() / _BANDS**0.5


def _grid(view: np.ndarray) -> np.ndarray:
    grey = cv2.GaussianBlur(cv2.resize(view, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), (0, 0), 1.0)
    # Rounding errors in a flat area would otherwise pass for edges and texture.
    grey = np.rint(grey * 16) / 16
    return np.concatenate([_centred(_directions(grey)), _TEXTURE_WEIGHT * _centred(_textures(grey))])


def _directions(grey: np.ndarray) -> np.ndarray:
    """The cosine, then the sine, coefficients of each cell's histogram of gradient directions."""
    down, across = np.gradient(grey)
    gradient = across + 1j * down
    strength = np.abs(gradient)
    direction = gradient / (strength + 1e-6)
    cells = _pooled(np.array([strength * direction**order for order in _HARMONICS]))
    # Both steps keep a few hard edges, such as a shadow's, from outweighing the rest.
    contrast = _pooled(strength)
    cells /= np.sqrt(contrast + 0.3 * contrast.mean() + 1e-6)
    cells *= (np.abs(cells) + 1e-6) ** -0.4 * np.array(list(_HARMONICS.values()), np.float32)[:, None, None]
    return np.concatenate([cells.real, cells.imag])


def _textures(grey: np.ndarray) -> np.ndarray:
    votes = np.zeros((len(_TEXTURES), 256), np.float32)
    for row, (for_it, against) in zip(votes, _TEXTURES, strict=True):
        row[list(for_it)] = 1
        row[list(against)] = -1
    return _pooled(votes[:, code_map(grey, _TEXTURE_RADIUS)])


def _centred(channels: np.ndarray) -> np.ndarray:
    centred = channels - channels.mean(axis=(1, 2), keepdims=True)
    length = np.linalg.norm(centred)
    return centred / length if length > 1e-2 else np.zeros_like(centred)


def _pooled(channels: np.ndarray) -> np.ndarray:
    """(..., side, side) to (..., cells, cells), by overlapping Gaussian windows."""
    return _windows() @ channels @ _windows().T


@cache
def _windows() -> np.ndarray:
    offsets = (np.arange(_SIDE) + 0.5) * _CELLS / _SIDE - (np.arange(_CELLS) + 0.5)[:, None]
    weights = np.exp(-2 * offsets**2)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@cache
def _slides() -> np.ndarray:
    """(3, cells, cells): a row of cells left in place, and moved each way. Being orthogonal, they keep its length."""
    cells = np.arange(_CELLS)
    left, _, right = np.linalg.svd(np.sinc(cells[:, None] - cells + _SLIDE))
    return np.array([np.eye(_CELLS), left @ right, (left @ right).T], np.float32)
