"""Finding likely mistakes among named faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.recognition.clustering import Clusters, link_threshold
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.scoring import Scorer

RIVAL_LEAD = 10
"""A face is someone else's if a false match as good as theirs is so many times rarer than one as good as its own."""

_COMPARED = 200
# A face that matches its own person at this false-match rate is nobody else's, and is not searched for.
_BEYOND_DOUBT = 1e-7


class _Person(NamedTuple):
    """For each face, whether it is of the `main` person, and its score against the mean of the others."""

    total: np.ndarray
    main: np.ndarray
    own: np.ndarray


@dataclass(frozen=True)
class LabelCheck:
    """For each face. A `stray` is not of the person whom most of that name show, and a `mixed` one's show nobody most.

    `rival` is the person whom it shows instead, or -1. `sums` are those of each person's usable faces.
    """

    stray: np.ndarray
    mixed: np.ndarray
    rival: np.ndarray
    sums: np.ndarray
    people: dict[tuple[float, ...], _Person]
    """What each person's faces say of each other, which a later check need not work out again."""


def main_person(scorer: Scorer, faces: np.ndarray) -> np.ndarray:
    """Which faces are of the one person whom most of them show. None is, if they show no such person.

    Faces are linked through others, as a child's are through the years.
    """
    sample = faces[:: -(-len(faces) // _COMPARED)]
    threshold = scorer.impostors.score_at(DEFAULT_RISK / len(sample))
    linked = scorer(sample, sample) >= threshold
    np.fill_diagonal(linked, True)
    main = linked[linked.sum(axis=1).argmax()]
    while not main.all() and ((reached := linked[main].any(axis=0)) != main).any():
        main = reached
    if 2 * main.sum() <= len(sample):
        return np.zeros(len(faces), bool)
    return main if len(sample) == len(faces) else scorer(faces, sample[main]).max(axis=1) >= threshold


def check_labels(
    scorer: Scorer, faces: np.ndarray, labels: np.ndarray, usable: np.ndarray, earlier: LabelCheck | None = None
) -> LabelCheck:
    """People are numbered from 0 by `labels`. Faces that are not `usable` are neither judged nor judged by."""
    impostors = scorer.impostors
    counts = np.bincount(labels[usable], minlength=labels.max() + 1)
    order = np.flatnonzero(usable)[np.argsort(labels[usable], kind="stable")]
    ends = np.cumsum(counts)
    sums = np.zeros((len(counts), faces.shape[1]), np.float32)
    sums[counts == 1] = faces[order[ends[counts == 1] - 1]]
    main = np.ones(len(labels), bool)
    own = np.full(len(labels), np.inf)
    marks = fingerprints(faces, labels, usable)
    people = {}
    for person in np.flatnonzero(counts > 1).tolist():
        members = order[ends[person] - counts[person] : ends[person]]
        key = (impostors.score, impostors.scale, *marks[person])
        people[key] = (earlier and earlier.people.get(key)) or _check_person(scorer, faces[members])
        sums[person], main[members], own[members] = people[key]
    has_main = np.bincount(labels, main & usable)[labels] > 0

    rival = np.full(len(labels), -1)
    centres = scorer.centres(sums)

    def rivals_of(batch: Sequence[int]) -> np.ndarray:
        scores = scorer(faces[batch], centres)
        scores[np.arange(len(batch)), labels[batch]] = -np.inf
        best = scores.argmax(axis=1)
        needed = np.maximum(own[batch] + impostors.step(RIVAL_LEAD), link_threshold(impostors, len(counts)))
        return np.where(scores[np.arange(len(batch)), best] >= needed, best, -1)

    doubted = batches(np.flatnonzero(own < impostors.score_at(_BEYOND_DOUBT)).tolist(), 512)
    for batch, found in zip(doubted, parallel_map(rivals_of, doubted), strict=True):
        rival[batch] = found
    return LabelCheck(~main & has_main, ~main & ~has_main, rival, sums, people)


def fingerprints(faces: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[tuple[float, ...]]:
    """For each person, a few numbers that change whenever their faces or those faces' `weights` do."""
    mixed = np.einsum("ij,j->i", faces, np.sin(np.arange(1, faces.shape[1] + 1, dtype=np.float32) ** 2))
    sums = [np.bincount(labels, weights * values).tolist() for values in (1, mixed, mixed**2)]
    return list(zip(*sums, strict=True))


def _check_person(scorer: Scorer, faces: np.ndarray) -> _Person:
    total = faces.sum(axis=0)
    return _Person(total, main_person(scorer, faces), scorer.pairs(faces, scorer.centres(total - faces)))


def duplicates(
    scorer: Scorer, faces: np.ndarray, labels: Sequence[int], photos: Sequence[int]
) -> list[tuple[int, int]]:
    """People who look like one person entered twice: the one with fewer faces, and the other."""
    people = Clusters(scorer, faces, labels, photos)
    everybody = [person for person, own in enumerate(people.members) if own]
    near = {tuple(sorted(pair[1:])) for found in people.neighbours(everybody, everybody) for pair in found}
    twins = (pair for pair in sorted(near) if people.belong_together(*pair))
    return [(a, b) if len(people.members[a]) < len(people.members[b]) else (b, a) for a, b in twins]
