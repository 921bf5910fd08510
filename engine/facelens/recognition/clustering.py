"""Sorting faces that have no name into groups of one person each, by average linkage."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.features.embedding import Embedder, ScoreScale
from facelens.progress import Progress, Step, silent

# In tail lengths above the score that names one person: the start, the rise for each e-fold of faces, and the most
# that two large groups are let off, because an average over many pairs is seldom high by chance.
_START = 4.0
_RISE = 0.25
_RELIEF = 2.0
# Where even the least alike fifth of all pairs score high, the model tells these people apart poorly. The threshold
# then keeps this far above those pairs, and rises by no more than the second figure.
_HEADROOM = 16.0
_MOST_CAUTION = 6.0
_BATCH = 2048
_ROWS = 128
_SAMPLE = 16
# More than one, because the nearest may be ruled out by a shared photo.
_NEIGHBOURS = 3


def link_threshold(scale: ScoreScale, faces: int) -> float:
    """The score at which two of so many faces count as one person."""
    return scale.stranger_threshold + scale.tail * (_START + _RISE * math.log(max(faces, 1)))


def _cautious_threshold(embedder: Embedder, vectors: np.ndarray) -> float:
    usual, tail = link_threshold(embedder.scale, len(vectors)), embedder.scale.tail
    sample = vectors[:: -(-len(vectors) // 200)]
    unlike = np.quantile(embedder.similarity(sample, sample), 0.2)
    all_one_person = unlike >= usual - tail
    return usual if all_one_person else float(np.clip(unlike + _HEADROOM * tail, usual, usual + _MOST_CAUTION * tail))


class Clusters:
    """Sets of faces. Their centres find the sets that may belong together, and samples of their faces decide.

    Sets are numbered from 0 by `labels`. Two that share a photo never belong together.
    """

    def __init__(self, embedder: Embedder, vectors: np.ndarray, labels: Sequence[int], photos: Sequence[int]) -> None:
        self.embedder, self.vectors = embedder, vectors
        self.threshold = _cautious_threshold(embedder, vectors)
        self.members: list[list[int]] = [[] for _ in range(max(labels) + 1)]
        for face, label in enumerate(labels):
            self.members[label].append(face)
        self._photos = [{photos[face] for face in own} for own in self.members]
        self._sums = np.zeros((len(self.members), vectors.shape[1]), np.float32)
        np.add.at(self._sums, labels, vectors)
        self._length = float(np.linalg.norm(vectors[:1000], axis=1).mean())
        self._relief = _RELIEF * embedder.scale.tail

    def centres(self, groups: Sequence[int]) -> np.ndarray:
        """As long as a face's vector: a plain mean is short, which would bring it nearer to everybody."""
        sums = self._sums[groups]
        sums *= self._length / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
        return sums

    def sample(self, group: int) -> np.ndarray:
        own = self.members[group]
        return self.vectors[own[:: -(-len(own) // _SAMPLE)]]

    def neighbours(self, groups: Sequence[int], among: Sequence[int]) -> Iterable[list[tuple[float, int, int]]]:
        """Batches of (score, one of `groups`, a near one of `among`). `among` is sorted and includes `groups`."""
        others, centres = np.array(among), self.centres(among)

        def nearest(batch: Sequence[int]) -> list[tuple[float, int, int]]:
            rows, columns = np.array(batch), np.searchsorted(others, batch)
            scores = self.embedder.similarity(centres[columns], centres)
            pairs: list[tuple[float, int, int]] = []
            for _ in range(_NEIGHBOURS):
                scores[np.arange(len(rows)), columns] = -np.inf
                columns = scores.argmax(axis=1)
                best = scores[np.arange(len(rows)), columns]
                near = best >= self.threshold - self._relief
                rows, columns, scores = rows[near], columns[near], scores[near]
                pairs += zip(best[near].tolist(), rows.tolist(), others[columns].tolist(), strict=True)
            return pairs

        return parallel_map(nearest, batches(groups, _ROWS))

    def belong_together(self, first: int, second: int) -> bool:
        if not self._photos[first].isdisjoint(self._photos[second]):
            return False
        scores = self.embedder.similarity(self.sample(first), self.sample(second))
        chance = math.sqrt((1 / scores.shape[0] + 1 / scores.shape[1]) / 2)
        return scores.sum() / scores.size >= self.threshold - self._relief * (1 - chance)

    def join(self, kept: int, gone: int) -> None:
        self._sums[kept] += self._sums[gone]
        self._photos[kept] |= self._photos[gone]
        self.members[kept] += self.members[gone]
        self._photos[gone], self.members[gone] = set(), []


def cluster_faces(
    embedder: Embedder,
    vectors: np.ndarray,
    photos: Sequence[int],
    earlier: Sequence[int | None] | None = None,
    progress: Progress = silent,
) -> list[list[int]]:
    """The indices of each group's faces, lone faces included.

    Faces that have the same `earlier` group stay together, and only those that have none are searched for.
    """
    if not len(vectors):
        return []
    earlier = earlier or [None] * len(vectors)
    numbers = {group: number for number, group in enumerate(dict.fromkeys(g for g in earlier if g is not None))}
    fresh = iter(range(len(numbers), len(numbers) + len(vectors)))
    groups = Clusters(embedder, vectors, [next(fresh) if g is None else numbers[g] for g in earlier], photos)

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
