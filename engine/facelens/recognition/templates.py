"""Each person's templates, and how a face scores against them."""

from functools import cached_property
from typing import Any

import numpy as np

from facelens.compute.device import CPU, Device, to_numpy
from facelens.recognition.calibration import HeldOut
from facelens.recognition.impostors import ImpostorModel
from facelens.recognition.label_audit import LabelCheck, check_labels, fingerprints
from facelens.recognition.population import library_model
from facelens.recognition.scoring import FaceSet, Scorer, clarity

# Calibration scores at most this many comparisons, which takes some tens of milliseconds.
_HELD_OUT_COMPARISONS = 2_000_000
_FEWEST_HELD_OUT = 60
_POPULATION_FACES = 400
_COMPARISONS_AT_ONCE = 1_000_000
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
        earlier: LabelCheck | None = None,
    ) -> None:
        self.scorer = scorer
        self.faces = faces
        self.labels = labels
        self._device = device
        usable = np.ones(len(labels), bool) if usable is None else usable
        self.check = check = check_labels(scorer, faces, labels, usable, earlier)
        doubted = np.ones(len(labels), bool) if vouched is None else ~vouched
        stray = check.stray & doubted
        misfiled = (check.rival >= 0) & doubted
        self.trusted = usable & ~stray & ~misfiled
        """For each of `faces`."""

        sums = check.sums.copy()
        np.subtract.at(sums, labels[stray | misfiled], faces[stray | misfiled])
        self.counts = np.bincount(labels, self.trusted)
        """How many faces each mean face is made of."""
        self.centres = scorer.centres(sums * (self.counts > 0)[:, None])
        """Each person's mean face."""

        impostors = scorer.impostors
        self._order, self._starts, self._ranks = _by_person(labels)
        handicap = impostors.step(np.e) * np.log1p(self._ranks) + impostors.step(_STRAY_RARITY_FACTOR) * stray
        self._handicap = np.where(misfiled | ~usable, _NAMES_NOBODY, handicap).astype(np.float32)
        of_means = mean_handicap(impostors, np.maximum(self.counts, 1))
        self._mean_handicap = np.where(self.counts > 1, of_means, _NAMES_NOBODY).astype(np.float32)
        for_relatives = impostors.relatives / len(sums) if scorer.embedder.knows_people else 1
        # Rounded, so that one more person seldom changes everybody's scores.
        self._most_allowance = round(impostors.step(min(max(for_relatives, 1), _POOR_FACE_FACTOR)), 2)

    def score(self, probes: np.ndarray, covered: np.ndarray | bool = False) -> np.ndarray:
        """(probes, people)."""
        gallery, handicap, starts = self._gallery
        scores = self._device.attempt(
            "Gallery search",
            lambda: to_numpy(self.scorer(self._device.xp.asarray(probes), self._on_gpu)),
            lambda: self.scorer(probes, gallery),
        )
        scores -= handicap
        self._add_allowance(scores, probes, gallery, covered)
        return scores if len(gallery) == len(starts) else np.maximum.reduceat(scores, starts, axis=1)

    def score_mean(self, probes: np.ndarray, covered: bool = False) -> np.ndarray:
        """(people,) for the mean of several probes of one person, which pays as an enrolled mean face does."""
        centre = self.scorer.centres(probes.sum(axis=0, keepdims=True))
        return self.score(centre, covered)[0] - mean_handicap(self.scorer.impostors, len(probes))

    def score_person(self, probes: np.ndarray, person: int, covered: np.ndarray | bool = False) -> np.ndarray:
        own = self._order[self._starts[person] : self._starts[person + 1]]
        gallery = np.concatenate([self.faces[own], self.centres[person : person + 1]])
        handicap = np.append(self._handicap[own], self._mean_handicap[person])
        covered = np.broadcast_to(covered, len(probes))
        best = np.empty(len(probes), np.float32)
        step = max(_COMPARISONS_AT_ONCE // len(gallery), 1)
        for start in range(0, len(probes), step):
            rows = slice(start, start + step)
            scores = self.scorer(probes[rows], gallery)
            scores -= handicap
            self._add_allowance(scores, probes[rows], gallery, covered[rows])
            best[rows] = scores.max(axis=1)
        return best

    @cached_property
    def marks(self) -> list[tuple[float, ...]]:
        """For each person, numbers that change whenever a face's score against them may."""
        weights = 1 + self._handicap.astype(np.float64) + self.trusted
        return [(self._most_allowance, *each) for each in fingerprints(self.faces, self.labels, weights)]

    @cached_property
    def held_out(self) -> HeldOut:
        """Enrolled faces against everyone else, taken from each person in turn so that no one weighs more."""
        count = max(_FEWEST_HELD_OUT, _HELD_OUT_COMPARISONS // len(self.faces))
        chosen = np.argsort(self._ranks, kind="stable")
        chosen = chosen[self.trusted[chosen]][:count]
        nearest = self.scorer(self.faces[chosen], self.faces)
        nearest -= self._handicap
        nearest = np.maximum.reduceat(nearest.take(self._order, axis=1), self._starts[:-1], axis=1)
        scores = np.maximum(nearest, self.scorer(self.faces[chosen], self.centres) - self._mean_handicap)
        scores[np.arange(len(chosen)), self.labels[chosen]] = np.nan
        scores[:, self.counts == 0] = np.nan
        return HeldOut(scores, self.labels[chosen])

    def _add_allowance(
        self, scores: np.ndarray, probes: np.ndarray, gallery: np.ndarray, covered: np.ndarray | bool
    ) -> None:
        if not self._most_allowance or np.all(covered):
            return
        own = clarity(probes)
        theirs = clarity(gallery)
        allowance = np.where(covered, 0, self._most_allowance).astype(np.float32)[..., None]
        # One clear and the other not, which is own + theirs - 2 * own * theirs, as a product of matrices.
        scores += allowance * np.column_stack([own, 1 - 2 * own]) @ np.stack([np.ones_like(theirs), theirs])

    @cached_property
    def _gallery(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Everybody's mean face and faces in turn, their handicaps, and where each person's begin."""
        several = self.counts > 1
        places = self._starts[:-1][several]
        gallery = np.insert(self.faces[self._order], places, self.centres[several], axis=0)
        handicap = np.insert(self._handicap[self._order], places, self._mean_handicap[several])
        return gallery, handicap, self._starts[:-1] + np.cumsum(several) - several

    @cached_property
    def _on_gpu(self) -> Any:
        return self._device.xp.asarray(self._gallery[0])


def mean_handicap(impostors: ImpostorModel, faces: Any) -> Any:
    """What the mean of so many faces pays."""
    return impostors.step(_MEAN_FACE_FACTOR) * (1 - 1 / faces)


def calibrated(scorer: Scorer, faces: FaceSet, labels: np.ndarray, companions: np.ndarray) -> Scorer:
    """The scorer with the impostor model that these people show, and the scores of `companions` in one photo."""
    if not scorer.embedder.knows_people:
        # Its strangers are as alike as their photos' conditions, of which the enrolled people say nothing.
        return scorer.calibrated(scorer.manifest.among(companions))
    judged = np.flatnonzero(faces.judged)
    _, _, ranks = _by_person(labels[judged])
    chosen = judged[np.argsort(ranks, kind="stable")[:_POPULATION_FACES]]
    sample = faces.templates[chosen]
    owners = labels[chosen]
    scores = scorer(sample, sample)[owners[:, None] < owners] if len(chosen) else np.empty(0)
    return scorer.calibrated(library_model(scorer.manifest, scores, len(np.unique(owners)), companions))


def _by_person(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The faces in order of person, where each person's begin and the last end, and each face's rank among its own."""
    order = np.argsort(labels, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(labels)))
    ranks = np.empty(len(labels), int)
    ranks[order] = np.arange(len(labels)) - starts[labels[order]]
    return order, starts, ranks
