"""Searching enrolled faces that are one vector each."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from facelens.compute.device import CPU, Device, to_numpy
from facelens.features.embedding import ScoreScale
from facelens.recognition.calibration import HeldOut

# Calibration scores at most this many comparisons, which takes some tens of milliseconds.
_HELD_OUT_COMPARISONS = 4_000_000
_FEWEST_HELD_OUT = 100
# In tail lengths: what a person's k-th face pays per e-fold of k, and what a face unlike its person's others pays.
_CROWDING = 1.0
_STRAY = 8.0


class Templates:
    """A person scores as their mean face or their nearest single face, whichever is higher.

    Every face is one more chance for a stranger. Later faces therefore pay a small handicap in place of a higher
    threshold, so adding a photo never lowers what the earlier ones score. A face that is unlike the rest of its person
    pays a large one, or is left out if it clearly shows someone else, so a misfiled photo gives no wrong names.
    """

    def __init__(
        self,
        vectors: np.ndarray,
        labels: np.ndarray,
        similarity: Callable[[Any, Any], Any],
        scale: ScoreScale,
        device: Device = CPU,
    ) -> None:
        order = np.argsort(labels, kind="stable")
        self._similarity = similarity
        self._device = device
        self._labels = labels[order]
        self._vectors = vectors = vectors[order]
        counts = np.bincount(self._labels)
        self._starts = np.cumsum(counts) - counts
        self._ranks = np.arange(len(labels)) - self._starts[self._labels]

        stray = self._strays(counts, scale)
        means = self._means(~stray)
        handicap = scale.tail * (_CROWDING * np.log1p(self._ranks) + _STRAY * stray)
        self._trusted = ~stray
        if stray.any():
            rivals = similarity(vectors[stray], means)
            rivals[np.arange(len(rivals)), self._labels[stray]] = -np.inf
            misfiled = rivals.max(axis=1) > scale.stranger_threshold + scale.tail * np.log(len(counts))
            handicap[np.flatnonzero(stray)[misfiled]] = np.inf
        self._handicap = handicap.astype(np.float32)
        self._templates = np.concatenate([means, vectors]) if counts.max() > 1 else vectors

    def score(self, probes: np.ndarray) -> np.ndarray:
        """(probes, people)."""
        scores = self._device.attempt(
            "Gallery search",
            lambda: to_numpy(self._similarity(self._device.xp.asarray(probes), self._on_gpu)),
            lambda: self._similarity(probes, self._templates),
        )
        people = len(self._starts)
        if scores.shape[1] == people:
            return scores
        nearest = np.maximum.reduceat(scores[:, people:] - self._handicap, self._starts, axis=1)
        return np.maximum(scores[:, :people], nearest)

    def held_out(self) -> HeldOut:
        """Enrolled faces against everyone else, taken from each person in turn so that no one weighs more."""
        count = max(_FEWEST_HELD_OUT, _HELD_OUT_COMPARISONS // len(self._templates))
        shuffle = np.random.default_rng(0).random(len(self._ranks))
        chosen = np.argsort(self._ranks + shuffle)
        chosen = chosen[self._trusted[chosen]][:count]
        scores = self.score(self._vectors[chosen])
        scores[np.arange(len(chosen)), self._labels[chosen]] = np.nan
        return HeldOut(scores, self._labels[chosen])

    @cached_property
    def _on_gpu(self) -> Any:
        return self._device.xp.asarray(self._templates)

    def _means(self, kept: np.ndarray) -> np.ndarray:
        return _as_long_as(np.add.reduceat(self._vectors * kept[:, None], self._starts), self._vectors[self._starts])

    def _strays(self, counts: np.ndarray, scale: ScoreScale) -> np.ndarray:
        """Faces that match no other face of their person, where most of that person's faces do."""
        stray = np.zeros(len(self._labels), bool)
        for start, count in zip(self._starts[counts > 2], counts[counts > 2], strict=True):
            own = self._vectors[start : start + count]
            others = own[:: -(-count // 200)]
            # The best match is the face itself, unless the sample left it out.
            second = np.partition(self._similarity(own, others), -2, axis=1)[:, -2]
            alone = second < scale.stranger_threshold + scale.tail * np.log(len(others) / 2)
            stray[start : start + count] = alone & (2 * alone.sum() < count)
        return stray


def _as_long_as(vectors: np.ndarray, models: np.ndarray) -> np.ndarray:
    """A plain mean is short, which would bring it nearer to everybody."""
    lengths = np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors * (np.linalg.norm(models, axis=1, keepdims=True) / lengths)
