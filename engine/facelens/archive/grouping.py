"""Bringing the stored groups up to date: the cores by the faces alone, and then the piles by events."""

import numpy as np

from facelens.library.suggestions import UNCLEAR, StoredGroups
from facelens.progress import Progress
from facelens.recognition.clustering import cluster_faces
from facelens.recognition.event_links import link_by_events
from facelens.recognition.events import NO_EVENT, Circumstances
from facelens.recognition.scoring import FaceSet, Scorer

_NEW = -1


def event_marks(ids: np.ndarray, seen: Circumstances) -> np.ndarray:
    """For each face, a number that changes with the faces and the times of its event. Without one, it is 0."""
    dated = seen.events != NO_EVENT
    mixed = (ids[dated] + seen.earliest[dated].astype(np.int64)) * 2654435761 % 2**31
    marks = np.zeros(len(ids), np.int64)
    marks[dated] = np.bincount(seen.events[dated], mixed * mixed % (2**31 - 1) + 1)[seen.events[dated]]
    return marks


def regroup(
    scorer: Scorer,
    ids: np.ndarray,
    faces: FaceSet,
    seen: Circumstances,
    marks: np.ndarray,
    stored: StoredGroups | None,
    progress: Progress,
) -> StoredGroups:
    """Without `stored` groups it starts afresh. Otherwise only new faces and changed events are looked at."""
    numbers, cores, earlier_marks = np.full((3, len(ids)), _NEW)
    if stored is not None:
        _, rows, kept = np.intersect1d(ids, stored.faces, assume_unique=True, return_indices=True)
        numbers[rows] = stored.numbers[kept]
        cores[rows] = stored.cores[kept]
        earlier_marks[rows] = stored.event_marks[kept]
    new = cores == _NEW
    if new.any():
        earlier = cores
        cores = _cores(scorer, ids, faces, seen, earlier, progress)
        numbers = _piles_of_new_cores(numbers, earlier, cores)

    changed = marks != earlier_marks
    undone = np.isin(cores, cores[changed])
    numbers[undone] = cores[undone]
    events = np.unique(seen.events[changed & (seen.events != NO_EVENT)])
    if len(events):
        rows = np.flatnonzero(faces.suggestible)
        linked = link_by_events(scorer, faces[rows], cores[rows], seen[rows], events, progress)
        numbers[rows] = np.where(np.isin(seen.events[rows], events), linked, numbers[rows])
    return StoredGroups(ids, numbers, cores, marks)


def _cores(
    scorer: Scorer, ids: np.ndarray, faces: FaceSet, seen: Circumstances, earlier: np.ndarray, progress: Progress
) -> np.ndarray:
    """Each is numbered after its oldest face. A sharp profile that cannot be judged is a core of its own."""
    cores = np.where(faces.suggestible, ids, UNCLEAR)
    rows = np.flatnonzero(faces.judged)
    known = [None if core == _NEW else core for core in earlier[rows].tolist()]
    for own in cluster_faces(scorer, faces.templates[rows], seen.photos[rows].tolist(), known, progress):
        cores[rows[own]] = ids[rows[own[0]]]
    return cores


def _piles_of_new_cores(numbers: np.ndarray, earlier: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """A link holds while its core has only been numbered anew. One that has grown is looked at again."""
    renumbered = dict(zip(earlier.tolist(), cores.tolist(), strict=True))
    pairs = np.unique(np.column_stack([cores, earlier]), axis=0)
    grown = pairs[1:, 0][np.diff(pairs[:, 0]) == 0]
    linked = (numbers != earlier) & ~np.isin(cores, grown)
    piles = cores.copy()
    piles[linked] = [renumbered.get(number, number) for number in numbers[linked].tolist()]
    return piles
