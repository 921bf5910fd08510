"""The Haar (db1) wavelet transform of pictures. Arrays are (..., rows, columns), so a batch goes in one call."""

from typing import NamedTuple

import numpy as np


class Bands(NamedTuple):
    """One level of the transform, each band half the size of its input and in its units of brightness."""

    low: np.ndarray
    horizontal: np.ndarray
    vertical: np.ndarray
    diagonal: np.ndarray


def wavelet_bands(images: np.ndarray, levels: int) -> list[Bands]:
    """The bands of each level, finest first. Each level splits the low band of the one before."""
    import pywt

    found = []
    low = np.asarray(images, np.float32)
    for _ in range(levels):
        # Halved, because the orthonormal transform doubles a flat picture's brightness.
        low, details = pywt.dwt2(low / 2, "db1")
        found.append(Bands(low, *details))
    return found


def low_band(images: np.ndarray, levels: int) -> np.ndarray:
    """The LL band after `levels` levels, as float32. With none, the pictures themselves."""
    return wavelet_bands(images, levels)[-1].low if levels else np.asarray(images, np.float32)
