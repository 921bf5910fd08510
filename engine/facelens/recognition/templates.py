"""Each person's templates, and how a face scores against them."""

from functools import cached_property
from typing import Any

import numpy as np

from facelens.compute.device import CPU, Device, to_numpy
from facelens.recognition.calibration import HeldOut
from facelens.recognition.impostors import ImpostorModel
from facelens.recognition.label_audit import check_labels
from facelens.recognition.population import library_model
from facelens.recognition.scoring import Scorer, clarity

# Calibration scores at most this many comparisons, which takes some tens of milliseconds.
_HELD_OUT_COMPARISONS = 2_000_000
_FEWEST_HELD_OUT = 60
_POPULATION_FACES = 400
# A face that is unlike its person's others must make a false match so many times rarer.
_STRAY_RARITY_FACTOR = 3000
# A mean of many faces has lost their noise, so look-alikes reach a score against it so many times more often.
_MEAN_FACE_FACTOR = 7
# Relatives reach a score so many times less often when one of the two faces is poor.
_POOR_FACE_FACTOR = 70
# A handicap that no score makes up for.
_NAMES_NOBODY = 1.0


class Templates:
    """A person scores as their mean face or their nearest single face, whichever is higher.

    Every face is one more chance for a stranger. Later faces therefore pay a small handicap in place of a higher
    threshold, so adding a photo never lowers what the earlier ones score. A face that is unlike the rest of its person
    pays a large one, unless the user has `vouched` for it. One that is misfiled, or not `usable`, names nobody.

    The threshold allows for relatives, whose likeness shows only between two clear faces. So a poor face and a clear
    one get some of that back. Two poor faces do not, since they are alike in their poorness. Nor does a `covered`
    probe, which has a second chance to match already.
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
        self.scorer = scorer
        self.faces = faces
        self.labels = labels
        self._device = device
        usable = np.ones(len(labels), bool) if usable is None else usable
        self.check = check = check_labels(scorer, faces, labels, usable)
        doubted = np.ones(len(labels), bool) if vouched is None else ~vouched
        stray = check.stray & doubted
        misfiled = (check.rival >= 0) & doubted
        self.trusted = usable & ~stray & ~misfiled
        """For each of `faces`."""

        order = np.argsort(labels, kind="stable")
        counts = np.bincount(labels)
        firsts = np.cumsum(counts) - counts
        step = scorer.impostors.step
        handicap = step(np.e) * np.log1p(_ranks(labels)) + step(_STRAY_RARITY_FACTOR) * stray
        handicap[misfiled | ~usable] = _NAMES_NOBODY

        sums = np.add.reduceat(faces[order] * self.trusted[order, None], firsts)
        self.centres = scorer.centres(sums)
        """Each person's mean face."""
        self.counts = sums[:, -1]
        """How many faces each mean face is made of."""
        several = self.counts > 1
        self._templates = np.insert(faces[order], firsts[several], self.centres[several], axis=0)
        of_means = mean_handicap(scorer.impostors, self.counts[several])
        self._handicap = np.insert(handicap[order], firsts[several], of_means).astype(np.float32)
        self._ends = np.cumsum(counts + several)
        self._starts = self._ends - counts - several
        for_relatives = scorer.impostors.relatives / len(counts) if scorer.embedder.knows_people else 1
        self._most_allowance = step(min(max(for_relatives, 1), _POOR_FACE_FACTOR))

    def score(self, probes: np.ndarray, covered: np.ndarray | bool = False) -> np.ndarray:
        """(probes, people)."""
        scores = self._device.attempt(
            "Gallery search",
            lambda: to_numpy(self.scorer(self._device.xp.asarray(probes), self._on_gpu)),
            lambda: self.scorer(probes, self._templates),
        )
        self._adjust(scores, probes, slice(None), covered)
        return scores if scores.shape[1] == len(self._starts) else np.maximum.reduceat(scores, self._starts, axis=1)

    def score_mean(self, probes: np.ndarray, covered: bool = False) -> np.ndarray:
        """(people,) for the mean of several probes of one person, which pays as an enrolled mean face does."""
        centre = self.scorer.centres(probes.sum(axis=0, keepdims=True))
        return self.score(centre, covered)[0] - mean_handicap(self.scorer.impostors, len(probes))

    def score_person(self, probes: np.ndarray, person: int, covered: np.ndarray | bool = False) -> np.ndarray:
        own = slice(self._starts[person], self._ends[person])
        scores = self.scorer(probes, self._templates[own])
        self._adjust(scores, probes, own, covered)
        return scores.max(axis=1)

    @cached_property
    def held_out(self) -> HeldOut:
        """Enrolled faces against everyone else, without the allowance for poor faces."""
        count = max(_FEWEST_HELD_OUT, _HELD_OUT_COMPARISONS // len(self._templates))
        chosen = _in_turn(self.labels)
        chosen = chosen[self.trusted[chosen]][:count]
        scores = self.score(self.faces[chosen], covered=True)
        scores[np.arange(len(chosen)), self.labels[chosen]] = np.nan
        scores[:, self.counts == 0] = np.nan
        return HeldOut(scores, self.labels[chosen])

    def _adjust(self, scores: np.ndarray, probes: np.ndarray, columns: slice, covered: np.ndarray | bool) -> None:
        """Take off the handicaps and add the allowance, in place."""
        scores -= self._handicap[columns]
        if self._most_allowance and not np.all(covered):
            own = clarity(probes)
            theirs = clarity(self._templates[columns])
            allowance = np.where(covered, 0, self._most_allowance).astype(np.float32)[..., None]
            # One clear and the other not, which is own + theirs - 2 * own * theirs, as a product of matrices.
            scores += allowance * np.column_stack([own, 1 - 2 * own]) @ np.stack([np.ones_like(theirs), theirs])

    @cached_property
    def _on_gpu(self) -> Any:
        return self._device.xp.asarray(self._templates)


def mean_handicap(impostors: ImpostorModel, faces: Any) -> Any:
    """What the mean of so many faces pays."""
    return impostors.step(_MEAN_FACE_FACTOR) * (1 - 1 / faces)


def calibrated(scorer: Scorer, faces: np.ndarray, labels: np.ndarray, companions: np.ndarray) -> Scorer:
    """The scorer with the impostor model that these people show, and the scores of `companions` in one photo."""
    if not scorer.embedder.knows_people:
        # Its strangers are as alike as their photos' conditions, of which the enrolled people say nothing.
        return scorer.calibrated(scorer.manifest.among(companions))
    chosen = _in_turn(labels)[:_POPULATION_FACES]
    owners = labels[chosen]
    scores = scorer(faces[chosen], faces[chosen])[owners[:, None] < owners]
    return scorer.calibrated(library_model(scorer.manifest, scores, len(np.unique(owners)), companions))


def _in_turn(labels: np.ndarray) -> np.ndarray:
    """An order of the faces that takes one from each person in turn, so that in a sample no one weighs more."""
    return np.argsort(_ranks(labels) + np.random.default_rng(0).random(len(labels)))


def _ranks(labels: np.ndarray) -> np.ndarray:
    """How many faces of the same person come before each."""
    order = np.argsort(labels, kind="stable")
    ranks = np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks
