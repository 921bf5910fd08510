"""What the library holds, in the form in which recognition weighs it."""

from dataclasses import dataclass, replace

import numpy as np

from facelens.archive.index import FeatureIndex
from facelens.archive.scenery import Scenery, Snapshot
from facelens.library.scenes import scenery_mark
from facelens.library.suggestions import UNCLEAR, StoredGroups
from facelens.methods.embedding import EmbeddingModel
from facelens.methods.recognizer import Recognizer
from facelens.progress import Progress
from facelens.recognition.clustering import reflections
from facelens.recognition.context import People, Unnamed
from facelens.recognition.events import NO_EVENT, Circumstances
from facelens.recognition.scoring import FaceSet
from facelens.recognition.shortlists import NOBODY


def take_snapshot(index: FeatureIndex) -> Snapshot:
    memory = index.memory
    with index.library.read() as db:
        scenery = memory.scenery
        if scenery is None or scenery.mark != scenery_mark(db):
            memory.scenery = scenery = Scenery.read(db)
        return Snapshot.read(db, scenery)


@dataclass(frozen=True)
class Evidence:
    """`seen` is the snapshot's, but that a reflection counts as in another photo than the face that it mirrors."""

    snapshot: Snapshot
    seen: Circumstances
    recognizer: Recognizer
    people: People | None
    """None while nobody is enrolled."""

    @classmethod
    def gather(cls, index: FeatureIndex, snapshot: Snapshot, progress: Progress) -> "Evidence":
        seen = _seen_without_reflections(index, snapshot.scenery, progress)
        recognizer, gallery = index.fitted(progress=progress)
        evidence = cls(snapshot, seen, recognizer, None)
        if not isinstance(recognizer.model, EmbeddingModel):
            return evidence
        ids = snapshot.scenery.places.faces
        wanted = np.array(gallery.ids)
        rows = snapshot.scenery.rows(wanted).clip(max=len(ids) - 1)
        # A face may have been enrolled since the snapshot.
        known = ids[rows] == wanted
        enrolled = seen[rows]
        enrolled = replace(enrolled, photos=enrolled.photos * known, events=np.where(known, enrolled.events, NO_EVENT))
        labels = evidence.labels(snapshot.people)
        tagged = np.flatnonzero(snapshot.tagged & (labels != NOBODY))
        births = np.array([snapshot.births.get(person or 0, np.nan) for person in recognizer.people])
        thresholds = recognizer.thresholds()
        templates = recognizer.model.templates
        people = People(templates, thresholds, index.risk, births, enrolled, seen[tagged], labels[tagged])
        return replace(evidence, people=people)

    @property
    def ids(self) -> np.ndarray:
        return self.snapshot.scenery.places.faces

    def labels(self, people: np.ndarray) -> np.ndarray:
        """Where the people with these numbers stand among the recognizer's, or `NOBODY`."""
        known = np.array(self.recognizer.people, int)
        labels = np.full(max(known.max(initial=0), people.max(initial=0)) + 1, NOBODY)
        labels[known] = np.arange(len(known))
        return labels[people]

    def unnamed(self, rows: np.ndarray, faces: FaceSet, groups: StoredGroups) -> Unnamed:
        """The faces in these rising `rows`. One that is in none of the `groups` is a group of its own."""
        ids = self.ids[rows]
        _, places, stored = np.intersect1d(ids, groups.faces, assume_unique=True, return_indices=True)
        grouped = groups.cores[stored] != UNCLEAR
        cores, piles = np.array([-ids, -ids])
        cores[places[grouped]] = groups.cores[stored[grouped]]
        piles[places[grouped]] = groups.numbers[stored[grouped]]
        numbers, labels = np.unique(cores, return_inverse=True)
        # A pile may have lost its leading core to an answer.
        leading = np.where(np.isin(piles, numbers), np.searchsorted(numbers, piles), labels)
        return Unnamed(faces, self.seen[rows], labels, leading)

    def rejections(self, rows: np.ndarray) -> np.ndarray:
        """(place among these rising `rows`, label of the person) for each."""
        rejected, people = self.snapshot.rejected[np.isin(self.snapshot.rejected[:, 0], rows)].T
        return np.column_stack([np.searchsorted(rows, rejected), self.labels(people)])


def _seen_without_reflections(index: FeatureIndex, scenery: Scenery, progress: Progress) -> Circumstances:
    memory = index.memory
    kept = memory.without_reflections
    if kept is None or kept[0] != scenery.mark:
        places = scenery.places
        photos = places.photos.copy()
        rows = np.flatnonzero(places.scanned & ~places.tiny)
        rows = rows[np.bincount(photos[rows])[photos[rows]] > 1]
        faces = index.face_set(places.faces[rows], progress)
        found = reflections(index.default_method().scorer, faces.templates, photos[rows], places.boxes[rows, 2])
        mirrored = rows[found & faces.suggestible]
        photos[mirrored] = photos.max(initial=0) + 1 + mirrored
        memory.without_reflections = kept = scenery.mark, replace(scenery.seen, photos=photos)
    return kept[1]
