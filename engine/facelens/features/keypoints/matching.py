"""Matching one face's keypoints against a batch of faces, on NumPy or CuPy.

Shapes name the probe's keypoints n, the faces of the batch b, and the most keypoints that one of those has m.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facelens.compute.device import CPU, Device, array_module

FAR = 1e6
"""The distance to a keypoint that is not there."""

# One spot often gives keypoints at several scales and directions. Within this many pixels, they are no rivals.
_SAME_SPOT = 5.0


@dataclass(frozen=True)
class KeypointBatch:
    """The keypoints of several faces, padded to one length.

    `frames` are (b, m, 4), `present` (b, m) tells keypoints from padding, and `sift` is (b, m, 128). `ritf_roots`
    (b, m, 64) are the square roots of the RITF values.
    """

    frames: Any
    present: Any
    sift: Any
    ritf_roots: Any = None

    @classmethod
    def of(cls, faces: Sequence[Mapping[str, np.ndarray]], device: Device = CPU) -> "KeypointBatch":
        """From faces whose descriptors went through `pack`."""
        xp = device.xp
        counts = np.array([len(face["frames"]) for face in faces])
        present = np.arange(max(counts.max(), 2)) < counts[:, None]
        places = xp.asarray(np.flatnonzero(present))

        def padded(key: str) -> Any:
            rows = xp.asarray(np.concatenate([face[key] for face in faces]))
            block = xp.zeros((present.size, rows.shape[1]), rows.dtype)
            block[places] = rows
            return block.reshape(*present.shape, rows.shape[1])

        roots = _roots(padded("ritf")) if "ritf" in faces[0] else None
        return cls(padded("frames"), xp.asarray(present), unpack(padded("sift")), roots)


def pack(descriptors: Any) -> Any:
    """Values from 0 to 1 as one byte each. Most are small, so the steps are even in the square root."""
    xp = array_module(descriptors)
    return xp.rint(xp.sqrt(descriptors) * 255).astype(np.uint8)


def unpack(packed: Any) -> Any:
    roots = _roots(packed)
    roots *= roots
    return roots


def _roots(packed: Any) -> Any:
    return packed * np.float32(1 / 255)


def euclidean(first: Any, second: Any) -> Any:
    """Eq. 20 of the SR-CNN paper, along the last axis."""
    difference = first - second
    return array_module(first).sqrt((difference * difference).sum(axis=-1))


def chi_square(first: Any, second: Any) -> Any:
    """Eq. 21, along the last axis."""
    difference = first - second
    return (difference * difference / (first + second + np.float32(1e-12))).sum(axis=-1) / 2


def squared_distances(probe: Any, others: Any) -> Any:
    """(b, n, m) between rows of `probe` (n, values) and of `others` (b, m, values)."""
    xp = array_module(probe)
    squares = (-2 * probe) @ others.swapaxes(1, 2)
    squares += xp.einsum("ij,ij->i", probe, probe)[:, None]
    squares += xp.einsum("bij,bij->bi", others, others)[:, None]
    return xp.abs(squares, out=squares)


def standardised(rows: Any) -> Any:
    """Each row less its mean and at unit length, so that the dot product of two is their Pearson correlation."""
    xp = array_module(rows)
    centred = rows - rows.mean(axis=-1, keepdims=True)
    return centred / xp.maximum(xp.sqrt((centred * centred).sum(axis=-1, keepdims=True)), 1e-6)


@dataclass(frozen=True)
class Neighbours:
    """For each face and each keypoint of the probe, all (b, n): the nearest keypoint of that face and its distance.

    Where the two are each other's nearest, `mutual` is set and `ratio` is their distance over that to the nearest
    keypoint at another spot.
    """

    partner: Any
    distance: Any
    ratio: Any
    mutual: Any


def nearest_neighbours(
    probe: KeypointBatch, others: KeypointBatch, sift_weight: float, ritf_weight: float
) -> Neighbours:
    """By the weighted sum of SIFT's Euclidean distance and RITF's χ². `probe` is a batch of one.

    χ² between all pairs would take far longer than a matrix product. The squared distance between square roots
    is one, and equals χ² to second order, so it picks the two nearest and only those are measured exactly.
    """
    xp = array_module(probe.sift)
    distances = squared_distances(probe.sift[0], others.sift)
    xp.sqrt(distances, out=distances)
    distances *= sift_weight
    if ritf_weight:
        gain = np.float32(ritf_weight**0.5)
        textures = squared_distances(probe.ritf_roots[0] * gain, others.ritf_roots * gain)
        distances += textures
    distances += (~others.present * np.float32(FAR))[:, None]
    distances[:, ~probe.present[0]] = FAR

    partner = distances.argmin(axis=2)
    distance = distances.min(axis=2)
    mutual = (distance <= distances.min(axis=1)[xp.arange(len(partner))[:, None], partner]) & (distance < FAR)

    # Only mutual neighbours can become matches, so the rest need no rival.
    faces, rows = xp.nonzero(mutual)
    nearest = partner[faces, rows]
    places = others.frames[..., 0] + 1j * others.frames[..., 1]
    rivals = distances[faces, rows]
    rivals[xp.abs(places[faces] - places[faces, nearest][:, None]) < _SAME_SPOT] = FAR
    first = distance[faces, rows]
    second = rivals.min(axis=1)
    if ritf_weight:
        own = probe.ritf_roots[0][rows] ** 2
        for chosen, rough in ((nearest, first), (rivals.argmin(axis=1), second)):
            exact = chi_square(own, others.ritf_roots[faces, chosen] ** 2)
            rough += ritf_weight * exact - textures[faces, rows, chosen]
    distance[faces, rows] = first = xp.maximum(first, 0)
    ratio = xp.ones_like(distance)
    # With no rival, nothing says that the nearest stands out.
    ratio[faces, rows] = xp.where(second < FAR / 2, xp.minimum(first / xp.maximum(second, 1e-6), 1), 1)
    return Neighbours(partner, distance, ratio, mutual)
