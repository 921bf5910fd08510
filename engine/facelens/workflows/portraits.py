"""The library's faces, to show beside a name."""

from collections.abc import Sequence

import numpy as np

from facelens.ages import age_at
from facelens.archive.index import Gallery
from facelens.explanation.verdicts import Subject
from facelens.library.crops import load_crops
from facelens.library.faces import faces_of_person, faces_with_ids
from facelens.library.people import best_faces, birthdays, find_person, require_person
from facelens.library.photos import photos_with_ids
from facelens.methods.base import Features, Method
from facelens.methods.recognizer import Recognizer
from facelens.vision.detection.refinement import with_reading
from facelens.vision.faces import Detection, Face, cut_face
from facelens.vision.photos import Photo
from facelens.vision.portraits import portrait, portrait_by_the_eyes
from facelens.workflows.workspace import Workspace

MOST_STORED = 200


def stored_portraits(
    workspace: Workspace, faces: Sequence[int], side: int, by_the_eyes: bool = False
) -> dict[int, np.ndarray]:
    """Portraits of those library faces that still exist. No model is loaded."""
    with workspace.library.read() as db:
        crops = load_crops(db, faces)
    cut = portrait_by_the_eyes if by_the_eyes else portrait
    return {face: cut(crop.unpack(), side) for face, crop in crops.items()}


def best_portraits(workspace: Workspace, name: str, count: int, side: int) -> list[np.ndarray]:
    """Of a person's best faces. A name that is nobody's has none."""
    with workspace.library.read() as db:
        person = find_person(db, name)
        faces = best_faces(db, person, count) if person else []
    found = stored_portraits(workspace, faces, side)
    return [found[face] for face in faces if face in found]


def face_at(photo: Photo, detection: Detection) -> Face:
    """The face that was found at `detection` earlier."""
    return with_reading(cut_face(photo, detection))


def subjects(workspace: Workspace, faces: Sequence[int]) -> list[Subject]:
    """Those of the library's `faces` that exist, in the same order."""
    with workspace.library.read() as db:
        records = {record.id: record for record in faces_with_ids(db, faces)}
        photos = photos_with_ids(db, [record.photo for record in records.values()])
        born = birthdays(db)
    loaded = workspace.index.faces(list(records))
    found = []
    for face in faces:
        if face in loaded:
            record = records[face]
            photo = photos[record.photo]
            age = age_at(born.get(record.person or 0), photo.date) if record.named else None
            found.append(Subject(loaded[face], photo.path, photo.digest, record.name, face, photo.date, age))
    return found


def newest_faces(workspace: Workspace, name: str) -> list[Subject]:
    """A person's newest faces, `MOST_STORED` at most."""
    with workspace.library.read() as db:
        faces = [face.id for face in faces_of_person(db, require_person(db, name))[-MOST_STORED:]]
    return subjects(workspace, faces)


def nearest_faces(workspace: Workspace, face: Face, names: Sequence[str]) -> dict[str, int]:
    """For each of `names` who is in the library, the id of their face that is most like `face`."""
    recognizer, gallery = workspace.index.fitted()
    (probe,) = recognizer.method.describe([face])
    rows = {name: [row for row, each in enumerate(gallery.names) if each == name] for name in names}
    return {name: ranked_faces(recognizer.method, gallery, own, probe)[0] for name, own in rows.items() if own}


def ranked_faces(method: Method, gallery: Gallery, rows: Sequence[int], probe: Features) -> list[int]:
    """The ids of those `rows` of the gallery, from the highest score for `probe` down."""
    (scores,) = Recognizer.fit(method, [gallery.features[row] for row in rows], list(map(str, rows))).scores([probe])
    return [gallery.ids[rows[rank]] for rank in np.argsort(-scores, kind="stable")]
