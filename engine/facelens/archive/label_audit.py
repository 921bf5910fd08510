"""Likely mistakes among the named faces and the people, as piles to check."""

from collections import defaultdict

import numpy as np

from facelens.archive.index import FeatureIndex, Gallery
from facelens.archive.review import Kind, Pile
from facelens.library.faces import enrolled_faces, faces_of_person
from facelens.library.people import different_pairs, names_by_number, people_spelt_alike
from facelens.methods.embedding import EmbeddingModel
from facelens.progress import Progress, Step
from facelens.recognition.label_audit import duplicates
from facelens.recognition.scoring import can_be_judged
from facelens.recognition.templates import Templates

_FACES_SHOWN = 7
_SPELT_ALIKE = "Their names are spellings of one name."


def label_audit(index: FeatureIndex, progress: Progress) -> list[Pile]:
    recognizer, gallery = index.fitted(progress=progress)
    templates = recognizer.model.templates if isinstance(recognizer.model, EmbeddingModel) else None
    progress(Step("Checking people"))
    with index.library.read() as db:
        names = names_by_number(db)
        photos = {face.id: face.photo for face in enrolled_faces(db)}
        settled = different_pairs(db)
        spelt_alike = people_spelt_alike(db)
    look_alike = _look_alike(templates, gallery, photos) if templates else []

    found = []
    with index.library.read() as db:
        for pair in (*spelt_alike, *look_alike):
            if frozenset(pair) not in settled and set(pair) <= names.keys():
                settled.add(frozenset(pair))
                first, second = ([face.id for face in faces_of_person(db, each)[:_FACES_SHOWN]] for each in pair)
                note = _SPELT_ALIKE if pair in spelt_alike else None
                found.append(Pile(Kind.DUPLICATE, first + second, names[pair[0]], names[pair[1]], len(first), note))
    doubled = set(map(frozenset, look_alike))
    for (person, rival), faces in (_misfiled(templates, gallery) if templates else {}).items():
        if frozenset((person, rival)) not in doubled and person in names:
            found.append(Pile(Kind.MISFILED, faces, names[person], names.get(rival or 0)))
    return found


def _look_alike(templates: Templates, gallery: Gallery, photos: dict[int, int]) -> list[tuple[int, int]]:
    """Pairs of people who look like one. The one with fewer faces comes first."""
    judged = [row for row, features in enumerate(gallery.features) if can_be_judged(features)]
    if not judged:
        return []
    shown_in = [photos.get(gallery.ids[row], -gallery.ids[row]) for row in judged]
    pairs = duplicates(templates.scorer, templates.faces[judged], templates.labels[judged].tolist(), shown_in)
    people = list(dict.fromkeys(gallery.people))
    return [(people[first], people[second]) for first, second in pairs]


def _misfiled(templates: Templates, gallery: Gallery) -> dict[tuple[int, int | None], list[int]]:
    """Faces, by their person and by whom they look like instead, if anyone."""
    check = templates.check
    people = list(dict.fromkeys(gallery.people))
    flagged = check.stray | (check.rival >= 0) | (check.mixed & templates.scorer.embedder.knows_people)
    misfiled = defaultdict(list)
    for row in np.flatnonzero(flagged & ~np.array(gallery.vouched, bool)).tolist():
        rival = people[check.rival[row]] if check.rival[row] >= 0 else None
        misfiled[gallery.people[row], rival].append(gallery.ids[row])
    return misfiled
