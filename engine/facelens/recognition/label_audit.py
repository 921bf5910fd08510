"""Finding likely mistakes among named faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelens.compute.parallel import batches
from facelens.recognition.clustering import Clusters, link_threshold
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.scoring import Scorer

RIVAL_LEAD = 10
"""A face is someone else's if a false match as good as theirs is so many times rarer than one as good as its own."""

_COMPARED = 200
# A face that matches its own person at this false-match rate is nobody else's, and is not searched for.
_BEYOND_DOUBT = 1e-7


@dataclass(frozen=True)
class LabelCheck:
    """For each face. A `stray` is not of the person whom most of that name show, and a `mixed` one's show nobody most.

    `rival` is the person whom it shows instead, or -1.
    """

    stray: np.ndarray
    mixed: np.ndarray
    rival: np.ndarray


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


def check_labels(scorer: Scorer, faces: np.ndarray, labels: np.ndarray, usable: np.ndarray) -> LabelCheck:
    """People are numbered from 0 by `labels`. Faces that are not `usable` are neither judged nor judged by."""
    check = LabelCheck(np.zeros(len(labels), bool), np.zeros(len(labels), bool), np.full(len(labels), -1))
    counts = np.bincount(labels[usable], minlength=labels.max() + 1)
    if counts.max() < 2:
        return check
    order = np.flatnonzero(usable)[np.argsort(labels[usable], kind="stable")]
    sums, own = np.zeros((len(counts), faces.shape[1]), np.float32), np.full(len(labels), np.inf)
    sums[counts > 0] = np.add.reduceat(faces[order], (np.cumsum(counts) - counts)[counts > 0])
    for members in np.split(order, np.cumsum(counts)[:-1]):
        if len(members) > 1:
            main = main_person(scorer, faces[members])
            (check.stray if main.any() else check.mixed)[members] = ~main
    several = order[counts[labels[order]] > 1]
    own[several] = scorer.pairs(faces[several], scorer.centres(sums[labels[several]] - faces[several]))

    impostors, centres = scorer.impostors, scorer.centres(sums)
    for batch in batches(np.flatnonzero(own < impostors.score_at(_BEYOND_DOUBT)).tolist(), 1024):
        scores = scorer(faces[batch], centres)
        scores[np.arange(len(batch)), labels[batch]] = -np.inf
        needed = np.maximum(own[batch] + impostors.step(RIVAL_LEAD), link_threshold(impostors, len(counts)))
        check.rival[batch] = np.where(scores.max(axis=1) >= needed, scores.argmax(axis=1), -1)
    return check


def duplicates(
    scorer: Scorer, faces: np.ndarray, labels: Sequence[int], photos: Sequence[int]
) -> list[tuple[int, int]]:
    """People who look like one person entered twice: the one with fewer faces, and the other."""
    people = Clusters(scorer, faces, labels, photos)
    everybody = [person for person, own in enumerate(people.members) if own]
    near = {tuple(sorted(pair[1:])) for found in people.neighbours(everybody, everybody) for pair in found}
    twins = (pair for pair in sorted(near) if people.belong_together(*pair))
    return [(a, b) if len(people.members[a]) < len(people.members[b]) else (b, a) for a, b in twins]
