"""Each person's templates, and how a face scores against them."""

from functools import cached_property
from typing import Any

import numpy as np

from facelens.compute.device import CPU, Device, to_numpy
from facelens.recognition.calibration import HeldOut
from facelens.recognition.label_audit import check_labels
from facelens.recognition.scoring import Scorer

# Calibration scores at most this many comparisons, which takes some tens of milliseconds.
_HELD_OUT_COMPARISONS = 2_000_000
_FEWEST_HELD_OUT = 60
# A face that is unlike its person's others must make a false match so many times rarer.
_STRAY = 3000
# A mean of many faces has lost their noise, so look-alikes reach a score against it so many times more often.
_MEAN_FACE = 7
# A handicap that no score makes up for.
_NAMES_NOBODY = 1.0


class Templates:
    """A person scores as their mean face or their nearest single face, whichever is higher.

    Every face is one more chance for a stranger. Later faces therefore pay a small handicap in place of a higher
    threshold, so adding a photo never lowers what the earlier ones score. A face that is unlike the rest of its person
    pays a large one, unless the user has `vouched` for it. One that is misfiled, or not `usable`, names nobody.
    """

    def __init__(
        self,
        scorer: Scorer,
        faces: np.ndarray,
        labels: np.ndarray,
        usable: np.ndarray | None = None,
        vouched: np.ndarray | None = None,
        device: Device = CPU,
    ) -> None:
        self.scorer, self._device = scorer, device
        usable = np.ones(len(labels), bool) if usable is None else usable
        self.check = check = check_labels(scorer, faces, labels, usable)
        doubted = np.ones(len(labels), bool) if vouched is None else ~vouched
        stray, misfiled = check.stray & doubted, (check.rival >= 0) & doubted
        self.trusted = usable & ~stray & ~misfiled
        """For each of `faces`."""
        self.faces, self.labels = faces, labels

        order = np.argsort(labels, kind="stable")
        counts = np.bincount(labels)
        firsts = np.cumsum(counts) - counts
        self._ranks = np.empty(len(labels), int)
        self._ranks[order] = np.arange(len(labels)) - firsts[labels[order]]
        step = scorer.impostors.step
        handicap = np.where(
            usable & ~misfiled, step(np.e) * np.log1p(self._ranks) + step(_STRAY) * stray, _NAMES_NOBODY
        )

        sums = np.add.reduceat(faces[order] * self.trusted[order, None], firsts)
        self.centres = scorer.centres(sums)
        """Each person's mean face."""
        several = sums[:, -1] > 1
        self._templates = np.insert(faces[order], firsts[several], self.centres[several], axis=0)
        of_means = self._mean_handicap(sums[several, -1])
        self._handicap = np.insert(handicap[order], firsts[several], of_means).astype(np.float32)
        self._ends = np.cumsum(counts + several)
        self._starts = self._ends - counts - several

    def score(self, probes: np.ndarray) -> np.ndarray:
        """(probes, people)."""
        scores = self._device.attempt(
            "Gallery search",
            lambda: to_numpy(self.scorer(self._device.xp.asarray(probes), self._on_gpu)),
            lambda: self.scorer(probes, self._templates),
        )
        scores -= self._handicap
        return scores if scores.shape[1] == len(self._starts) else np.maximum.reduceat(scores, self._starts, axis=1)

    def score_mean(self, probes: np.ndarray) -> np.ndarray:
        """(people,) for the mean of several probes of one person, which pays as an enrolled mean face does."""
        return self.score(self.scorer.centres(probes.sum(axis=0, keepdims=True)))[0] - self._mean_handicap(len(probes))

    def score_person(self, probes: np.ndarray, person: int) -> np.ndarray:
        own = slice(self._starts[person], self._ends[person])
        return (self.scorer(probes, self._templates[own]) - self._handicap[own]).max(axis=1)

    @cached_property
    def held_out(self) -> HeldOut:
        """Enrolled faces against everyone else, taken from each person in turn so that no one weighs more."""
        count = max(_FEWEST_HELD_OUT, _HELD_OUT_COMPARISONS // len(self._templates))
        chosen = np.argsort(self._ranks + np.random.default_rng(0).random(len(self._ranks)))
        chosen = chosen[self.trusted[chosen]][:count]
        scores = self.score(self.faces[chosen])
        scores[np.arange(len(chosen)), self.labels[chosen]] = np.nan
        scores[:, np.bincount(self.labels, self.trusted) == 0] = np.nan
        return HeldOut(scores, self.labels[chosen])

    def _mean_handicap(self, faces: Any) -> Any:
        return self.scorer.impostors.step(_MEAN_FACE) * (1 - 1 / faces)

    @cached_property
    def _on_gpu(self) -> Any:
        return self._device.xp.asarray(self._templates)
