"""Finding likely mistakes among named faces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelens.compute.parallel import batches
from facelens.features.embedding import Embedder
from facelens.recognition.clustering import Clusters

_COMPARED = 200
# In tail lengths: how much more a face must look like someone else than like its own person.
RIVAL_LEAD = 2.0


@dataclass(frozen=True)
class LabelAudit:
    duplicates: list[tuple[int, int]]
    """The person with fewer faces, and the other."""
    misfiled: list[tuple[int, int | None]]
    """A face, and the person whom it shows instead, if that is anyone known."""


def audit_labels(embedder: Embedder, vectors: np.ndarray, labels: Sequence[int], photos: Sequence[int]) -> LabelAudit:
    """People are numbered from 0 by `labels`, and faces by their place in `vectors`."""
    people = Clusters(embedder, vectors, labels, photos)
    everybody = range(len(people.members))
    near = {frozenset(pair[1:]) for found in people.neighbours(everybody, everybody) for pair in found}
    twins = {pair for pair in near if people.belong_together(*pair)}
    duplicates = []
    for pair in sorted(twins, key=sorted):
        smaller, larger = sorted(pair, key=lambda person: (len(people.members[person]), -person))
        duplicates.append((smaller, larger))

    centres = people.centres(everybody)
    misfiled = [
        (face, rival)
        for person in everybody
        if len(people.members[person]) > 1
        for face, rival in _misfiled(people, person, centres)
        if frozenset((person, rival)) not in twins
    ]
    return LabelAudit(duplicates, misfiled)


def main_person(embedder: Embedder, vectors: np.ndarray) -> np.ndarray:
    """Which faces are of the one person whom most of them show. None is, if they show no such person.

    Faces are linked through others, as a child's are through the years.
    """
    sample = vectors[:: -(-len(vectors) // _COMPARED)]
    threshold = embedder.scale.stranger_threshold + embedder.scale.tail * np.log(max(len(sample) / 2, 1))
    linked = ((embedder.similarity(sample, sample) >= threshold) | np.eye(len(sample), dtype=bool)).astype(np.float32)
    for _ in range(len(sample).bit_length()):
        linked = np.sign(linked @ linked)
    main = linked[linked.sum(axis=1).argmax()] > 0
    if 2 * main.sum() <= len(sample):
        return np.zeros(len(vectors), bool)
    return main if len(sample) == len(vectors) else embedder.similarity(vectors, sample[main]).max(axis=1) >= threshold


def _misfiled(people: Clusters, person: int, centres: np.ndarray) -> list[tuple[int, int | None]]:
    """Faces that are not of the person whom most of the others show, or that match someone else clearly better."""
    embedder, own = people.embedder, people.members[person]
    others = own[:: -(-len(own) // _COMPARED)]
    rivals: dict[int, int] = {}
    for faces in batches(own, 1024):
        vectors = people.vectors[faces]
        alike = np.where(np.equal.outer(faces, others), np.nan, embedder.similarity(vectors, people.vectors[others]))
        needed = np.maximum(np.nanmean(alike, axis=1) + RIVAL_LEAD * embedder.scale.tail, people.threshold)
        scores = embedder.similarity(vectors, centres)
        scores[:, person] = -np.inf
        for index in np.flatnonzero(scores.max(axis=1) >= needed).tolist():
            rival = int(scores[index].argmax())
            if embedder.similarity(vectors[index : index + 1], people.sample(rival)).mean() >= needed[index]:
                rivals[faces[index]] = rival
    main = main_person(embedder, people.vectors[own])
    strays = np.compress(~main, own).tolist() if main.any() or embedder.knows_people else []
    return [(face, rivals.get(face)) for face in sorted({*rivals, *strays})]
