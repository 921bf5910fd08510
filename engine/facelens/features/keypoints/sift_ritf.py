"""SIFT keypoints with both of their descriptors."""

import math
from functools import partial

import numpy as np

from facelens.compute.device import CPU, Device
from facelens.features.keypoints.ritf import RitfOptions, ritf_descriptors
from facelens.features.keypoints.sift import SiftOptions, find_keypoints

# Skin is smooth, so Lowe's settings leave a face few keypoints.
FACE_SIFT = SiftOptions(contrast=0.005, sigma=1.0)
FACE_RITF = RitfOptions(radii=(9, 15), spacing=6)


def literal_ritf(size: tuple[int, int]) -> RitfOptions:
    """The paper as written, for pictures of `size`: raw codes at a fifth of the diagonal, read on 8 × 8 pixels."""
    return RitfOptions(radii=(math.hypot(*size) / 5,), spacing=1, pooled=False)


def sift_ritf(
    images: np.ndarray,
    device: Device = CPU,
    sift: SiftOptions = FACE_SIFT,
    ritf: RitfOptions = FACE_RITF,
    masks: np.ndarray | None = None,
    packed: bool = False,
) -> list[dict[str, np.ndarray]]:
    """For each of `images` (pictures, rows, columns; uint8): `frames` (n, 4), `sift` (n, 128) and `ritf` (n, 64)."""
    found = find_keypoints(images, sift, device, masks, partial(ritf_descriptors, options=ritf), packed)
    return [{"frames": each.frames, "sift": each.descriptors, "ritf": np.asarray(each.extra)} for each in found]
