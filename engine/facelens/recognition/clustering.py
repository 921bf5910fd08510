"""Sorting faces that have no name into groups of one person each, by average linkage."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.progress import Progress, Step, silent
from facelens.recognition.haze import haze
from facelens.recognition.impostors import DEFAULT_RISK, ImpostorModel
from facelens.recognition.population import Population
from facelens.recognition.scoring import Scorer

# More faces are more chances of a false link, but most of them are far apart: the chances grow as this power.
_GROWTH_EXPONENT = 0.25
# An average over many pairs is seldom high by chance, so a match of two large clusters may be so many times less rare.
_RELIEF_FACTOR = 8
# Faces in one photo are two people, unless it is a collage or shows a mirror. That takes a match so many times rarer.
_COLLAGE_RARITY_FACTOR = 20
# A face and its reflection score this share of the way from strangers' median to a perfect score.
_REFLECTION_SHARE = 0.9
# It is further away, and so at most this large. Twins who stand side by side are of one size.
_REFLECTION_SIZE = 0.93
_BATCH = 2048
_ROWS = 128
_SAMPLE = 16
# Haze is looked for in runs of so many faces, with a run on each side. Faces that were spoilt alike come together.
_HAZE_RUN = 512
# More than one, because the nearest may be ruled out by a shared photo.
_NEIGHBOURS = 3


def link_threshold(impostors: ImpostorModel, faces: int) -> float:
    """The score at which two of so many faces count as one person."""
    chances = max(faces / impostors.relatives, 1) ** _GROWTH_EXPONENT
    return impostors.threshold(1, DEFAULT_RISK) + impostors.step(chances)


def reflections(scorer: Scorer, faces: np.ndarray, photos: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Which faces mirror a larger one in their photo."""
    found = np.zeros(len(faces), bool)
    if not scorer.embedder.knows_people:
        return found
    usual = Population.of_model(scorer.impostors).score(0)
    order = np.lexsort((-sides, photos))
    # Each face is compared with at least a block of the larger ones, which is enough for any but a crowd's photo.
    for start in range(0, len(order), _ROWS):
        rows = order[start : start + _ROWS]
        before = order[max(start - _ROWS, 0) : start + _ROWS]
        # A population bias counts only where it speaks against the pair.
        scores = scorer(faces[rows], faces[before]) + np.minimum(scorer.bias(faces[rows], faces[before]), 0)
        behind = (photos[rows, None] == photos[before]) & (sides[rows, None] < _REFLECTION_SIZE * sides[before])
        found[rows] = (behind & (scores >= usual + _REFLECTION_SHARE * (1 - usual))).any(axis=1)
    return found


class Clusters:
    """Sets of faces. Their centres find the sets that may belong together, and samples of their faces decide.

    Sets are numbered from 0 by `labels`.
    """

    def __init__(self, scorer: Scorer, faces: np.ndarray, labels: Sequence[int], photos: Sequence[int]) -> None:
        self._scorer = scorer
        self._faces = faces
        sample = faces[:: -(-len(faces) // 200)]
        self._impostors = scorer.impostors.among(scorer(sample, sample)[np.triu_indices(len(sample), 1)])
        self.threshold = link_threshold(self._impostors, len(faces))
        self.members: list[list[int]] = [[] for _ in range(max(labels) + 1)]
        for face, label in enumerate(labels):
            self.members[label].append(face)
        self._photos = [{photos[face] for face in own} for own in self.members]
        self._sums = np.zeros((len(self.members), faces.shape[1]), np.float32)
        np.add.at(self._sums, labels, faces)
        self._relief = self._impostors.step(_RELIEF_FACTOR)
        self._hazes: dict[int, list[float]] = {}

    def _sampled(self, group: int) -> list[int]:
        own = self.members[group]
        return own[:: -(-len(own) // _SAMPLE)]

    def _sample(self, group: int) -> np.ndarray:
        return self._faces[self._sampled(group)]

    def neighbours(self, groups: Sequence[int], among: Sequence[int]) -> Iterable[list[tuple[float, int, int]]]:
        """Batches of (score, one of `groups`, a near one of `among`). `among` is sorted and includes `groups`."""
        others = np.array(among)
        centres = self._scorer.centres(self._sums[among])

        def nearest(batch: Sequence[int]) -> list[tuple[float, int, int]]:
            rows = np.array(batch)
            columns = np.searchsorted(others, batch)
            scores = self._scorer(centres[columns], centres)
            pairs: list[tuple[float, int, int]] = []
            for _ in range(_NEIGHBOURS):
                scores[np.arange(len(rows)), columns] = -np.inf
                columns = scores.argmax(axis=1)
                best = scores[np.arange(len(rows)), columns]
                near = best >= self.threshold - self._relief
                rows = rows[near]
                columns = columns[near]
                scores = scores[near]
                pairs += zip(best[near].tolist(), rows.tolist(), others[columns].tolist(), strict=True)
            return pairs

        return parallel_map(nearest, batches(groups, _ROWS))

    def belong_together(self, first: int, second: int) -> bool:
        shared = len(self._photos[first] & self._photos[second])
        if shared and 2 * shared > min(len(self._photos[first]), len(self._photos[second])):
            return False
        scores = self._scorer(self._sample(first), self._sample(second))
        chance = math.sqrt((1 / scores.shape[0] + 1 / scores.shape[1]) / 2)
        needed = self.threshold - self._relief * (1 - chance)
        if shared:
            needed = self.threshold + self._impostors.step(_COLLAGE_RARITY_FACTOR)
        score = scores.sum() / scores.size
        return score >= needed and score - self._shared_haze(first, second) >= needed

    def _shared_haze(self, first: int, second: int) -> float:
        """What the threshold does not already allow for."""
        own, theirs = ([self._haze(face) for face in self._sampled(group)] for group in (first, second))
        allowed = self._impostors.score - self._scorer.impostors.score
        return max(float(np.minimum.outer(own, theirs).mean()) - allowed, 0)

    def _haze(self, face: int) -> float:
        run, place = divmod(face, _HAZE_RUN)
        if run not in self._hazes:
            before = min(run, 1) * _HAZE_RUN
            around = self._faces[run * _HAZE_RUN - before : (run + 2) * _HAZE_RUN]
            self._hazes[run] = haze(self._scorer, around, slice(before, before + _HAZE_RUN)).tolist()
        return self._hazes[run][place]

    def join(self, kept: int, gone: int) -> None:
        self._sums[kept] += self._sums[gone]
        self._photos[kept] |= self._photos[gone]
        self.members[kept] += self.members[gone]
        self._photos[gone] = set()
        self.members[gone] = []


def cluster_faces(
    scorer: Scorer,
    faces: np.ndarray,
    photos: Sequence[int],
    earlier: Sequence[int | None] | None = None,
    progress: Progress = silent,
) -> list[list[int]]:
    """The indices of each group's faces, lone faces included.

    Faces that have the same `earlier` group stay together, and only those that have none are searched for.
    """
    if not len(faces):
        return []
    earlier = earlier or [None] * len(faces)
    numbers = {group: number for number, group in enumerate(dict.fromkeys(g for g in earlier if g is not None))}
    fresh = iter(range(len(numbers), len(numbers) + len(faces)))
    groups = Clusters(scorer, faces, [next(fresh) if g is None else numbers[g] for g in earlier], photos)

    # A batch meets the groups so far, which are far fewer than the faces so far.
    total = len(groups.members)
    for batch in batches(range(len(numbers), total), _BATCH):
        changed = list(batch)
        while changed:
            pairs = []
            for found in groups.neighbours(changed, [g for g in range(batch[-1] + 1) if groups.members[g]]):
                pairs += found
                progress(Step("Grouping faces", batch[0], total))
            changed = _link(groups, pairs)
    return [sorted(own) for own in groups.members if own]


def _link(groups: Clusters, pairs: list[tuple[float, int, int]]) -> list[int]:
    """Join the pairs that belong together, best first. Returns the groups that grew."""
    joined: dict[int, int] = {}

    def now(group: int) -> int:
        while group in joined:
            group = joined[group]
        return group

    for _, first, second in sorted(pairs, reverse=True):
        gone, kept = sorted((now(first), now(second)), key=lambda group: len(groups.members[group]))
        if gone != kept and groups.belong_together(kept, gone):
            groups.join(kept, gone)
            joined[gone] = kept
    return sorted(set(map(now, joined)))
