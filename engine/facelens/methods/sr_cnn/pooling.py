"""Any number of keypoints as arrays of one size, which the paper leaves open."""

from collections.abc import Mapping

import numpy as np

from facelens.methods.trained.classifier import unit

SIZE = (84, 112)
_GRID = (3, 4)
_HARMONICS = (1, 2)


def pooled(keypoints: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """`sift` and `ritf` as (cells, values), int8, for keypoints of a picture of `SIZE`.

    A cell sums the descriptors near it. They are turned to their keypoint's direction, which tells faces apart too, so
    the cell also keeps the sums weighted by the cosine and sine of that direction and of its double.
    """
    x, y, _, direction = keypoints["frames"].T
    across, down = (
        np.exp(-2 * (at[:, None] / side * cells - np.arange(cells) - 0.5) ** 2)
        for at, side, cells in zip((x, y), SIZE, _GRID, strict=True)
    )
    waves = [np.ones_like(x), *(wave(order * direction) for order in _HARMONICS for wave in (np.cos, np.sin))]
    weights = np.einsum("ny,nx,wn->yxwn", down, across, np.array(waves))
    groups = {}
    for group, descriptors in (("sift", np.sqrt(keypoints["sift"])), ("ritf", keypoints["ritf"])):
        sums = weights @ unit(descriptors - descriptors.mean(axis=1, keepdims=True))
        # The root keeps a crowd of keypoints from outweighing a single one.
        values = np.sign(sums) * np.sqrt(np.abs(sums))
        values *= 127 / max(np.abs(values).max(), 1e-6)
        groups[group] = np.rint(values).astype(np.int8).reshape(np.prod(_GRID), -1)
    return groups
