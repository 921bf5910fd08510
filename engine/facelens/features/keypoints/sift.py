"""SIFT keypoints and descriptors for a batch of pictures: by OpenCV on the CPU, and by array code on a GPU."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from types import ModuleType
from typing import Any

import cv2
import numpy as np

from facelens.compute.device import CPU, Device, to_numpy
from facelens.compute.parallel import CORES, parallel_map
from facelens.errors import DeviceError
from facelens.features.keypoints.array_sift.extraction import SiftOptions, extract
from facelens.features.keypoints.matching import pack

__all__ = ["LOWE", "Keypoints", "SiftOptions", "agreement", "find_keypoints", "textured_pictures"]

LOWE = SiftOptions()

Describer = Callable[[Any, Any, Any], Any]
"""From pictures, frames (n, 4) and the number of each frame's picture to (n, values), all on one device."""

_TASK = "SIFT"
# A GPU batch costs some hundreds of kernel launches whatever its size, so OpenCV is quicker for a few pictures.
_FEWEST_FOR_GPU = 8
_FACE_PIXELS = 128 * 128
# On the CPU, a few pictures at a time stay in the cache.
_CPU_BATCH = 8


@dataclass(frozen=True, eq=False)
class Keypoints:
    """`frames` (n, 4) are x, y, scale and direction, and `descriptors` (n, 128) have unit length. Both are float32.

    The first pixel's centre is (0, 0). The scale is the Gaussian's sigma in pixels, which is half of OpenCV's size.
    The direction is in radians from the x axis towards the y axis, so clockwise on the screen.
    """

    frames: np.ndarray
    descriptors: np.ndarray
    extra: np.ndarray | None = None


def find_keypoints(
    images: np.ndarray,
    options: SiftOptions = LOWE,
    device: Device = CPU,
    masks: np.ndarray | None = None,
    extra: Describer | None = None,
    packed: bool = False,
) -> list[Keypoints]:
    """The keypoints of each of `images` (pictures, rows, columns; uint8), strongest first, as NumPy arrays.

    They lie only where `masks`, of the same shape, are not zero. `extra` describes them in a second way while the
    pictures are still on the device, where both kinds of descriptor are also `packed` if that is asked for.
    """

    def with_arrays(xp: ModuleType, part: slice) -> list[Keypoints]:
        return _with_arrays(xp, images[part], options, None if masks is None else masks[part], extra, packed)

    def on_gpu() -> list[Keypoints]:
        _check(device.xp)
        size = max(1, device.batch * _FACE_PIXELS // images[0].size)
        return device.in_batches(_TASK, lambda part: with_arrays(device.xp, part), len(images), size)

    def on_one_core(part: slice) -> list[Keypoints]:
        if not options.clip:
            return with_arrays(np, part)
        numbers = range(len(images))[part]
        found = [_with_opencv(images[n], options, None if masks is None else masks[n]) for n in numbers]
        found = _with_extra(images[part], found, extra) if extra else found
        return list(map(_packed, found)) if packed else found

    def on_cpu() -> list[Keypoints]:
        step = max(1, min(_CPU_BATCH, len(images) // CORES))
        parts = [slice(start, start + step) for start in range(0, len(images), step)]
        return [each for part in parallel_map(on_one_core, parts) for each in part]

    return device.attempt(_TASK, on_gpu, on_cpu) if len(images) >= _FEWEST_FOR_GPU else on_cpu()


def agreement(first: Keypoints, second: Keypoints) -> tuple[float, np.ndarray]:
    """The share of keypoints that both found, and for each of those the cosine between its two descriptors.

    Two keypoints are one if they lie within 0.1 pixels, in place and in scale, and within 1° in direction.
    """
    if not len(first.frames) or not len(second.frames):
        return float(len(first.frames) == len(second.frames)), np.empty(0)
    gaps = np.abs(first.frames[:, None] - second.frames)
    same = (gaps[..., :3].max(axis=2) < 0.1) & (np.cos(gaps[..., 3]) > np.cos(np.radians(1)))
    shared = same.any(axis=1)
    cosines = np.einsum("ij,ij->i", first.descriptors[shared], second.descriptors[same.argmax(axis=1)[shared]])
    return float(shared.sum() / max(same.shape)), cosines


def textured_pictures(count: int, side: int) -> np.ndarray:
    """(count, side, side) of seeded, smooth noise, in which SIFT finds keypoints at several scales."""
    random = np.random.default_rng(0)
    pictures = np.full((count, side, side), 128, np.float32)
    for picture in pictures:
        for cells in (side // 16, side // 8, side // 4):
            picture += cv2.resize(random.normal(0, 20, (cells, cells)), (side, side), interpolation=cv2.INTER_CUBIC)
    return pictures.clip(0, 255).astype(np.uint8)


@cache
def _check(xp: ModuleType) -> None:
    """Features outlive the run that made them, so the GPU's are trusted only once they have matched OpenCV's."""
    pictures = textured_pictures(2, 64)
    for picture, found in zip(pictures, _with_arrays(xp, pictures, LOWE), strict=True):
        shared, cosines = agreement(found, _with_opencv(picture, LOWE, None))
        if shared < 0.9 or not np.median(cosines) > 0.99:
            raise DeviceError("the GPU's keypoints differ from the CPU's in a self-check")


def _with_arrays(
    xp: ModuleType,
    images: np.ndarray,
    options: SiftOptions,
    masks: np.ndarray | None = None,
    extra: Describer | None = None,
    packed: bool = False,
) -> list[Keypoints]:
    pictures = xp.asarray(images)
    found = extract(pictures, options, None if masks is None else xp.asarray(masks))
    whole = Keypoints(found.frames, found.descriptors, extra(pictures, found.frames, found.owners) if extra else None)
    whole = _packed(whole) if packed else whole
    columns = [column for column in (whole.frames, whole.descriptors, whole.extra) if column is not None]
    ends = np.searchsorted(to_numpy(found.owners), np.arange(1, len(images)))
    return [Keypoints(*each) for each in zip(*(np.split(to_numpy(column), ends) for column in columns), strict=True)]


def _packed(found: Keypoints) -> Keypoints:
    return Keypoints(found.frames, pack(found.descriptors), None if found.extra is None else pack(found.extra))


def _with_extra(images: np.ndarray, found: list[Keypoints], extra: Describer) -> list[Keypoints]:
    counts = [len(each.frames) for each in found]
    values = extra(images, np.concatenate([each.frames for each in found]), np.repeat(np.arange(len(found)), counts))
    return [replace(each, extra=own) for each, own in zip(found, np.split(values, np.cumsum(counts)[:-1]), strict=True)]


def _with_opencv(image: np.ndarray, options: SiftOptions, mask: np.ndarray | None) -> Keypoints:
    # OpenCV would apply the limit before the mask.
    limit = options.limit if mask is None else 0
    # Without the precise upscale every keypoint lies a quarter of a pixel off, whichever way the picture is turned.
    sift = cv2.SIFT_create(
        limit, options.layers, options.contrast, options.edge, options.sigma, enable_precise_upscale=True
    )
    found, descriptors = sift.detectAndCompute(image, mask)
    if not found:
        return Keypoints(np.empty((0, 4), np.float32), np.empty((0, 128), np.float32))
    rows = np.array([(*point.pt, point.size, point.angle, point.response) for point in found], np.float32)
    order = np.argsort(-rows[:, 4], kind="stable")[: options.limit or None]
    descriptors = descriptors[order]
    descriptors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", descriptors, descriptors)), 1)[:, None]
    return Keypoints(rows[order, :4] * np.array([1, 1, 0.5, np.pi / 180], np.float32), descriptors)
