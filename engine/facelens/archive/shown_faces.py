"""The faces of one photo, with all that is known of who they are."""

from dataclasses import dataclass
from sqlite3 import Connection

from facelens.ages import Age, age_at
from facelens.library.faces import FaceRecord, Status, faces_in_photo
from facelens.library.finding import suggested_in
from facelens.library.people import birthdays, person_name
from facelens.library.photos import dating_of


@dataclass(frozen=True)
class ShownFace:
    """It has a `name`, which may be `automatic`, or else perhaps the name of whom it `may_be`."""

    record: FaceRecord
    name: str | None = None
    automatic: bool = False
    may_be: str | None = None
    age: Age | None = None


def shown_faces(db: Connection, photo: int) -> list[ShownFace]:
    """From left to right."""
    suggested = suggested_in(db, photo)
    born = birthdays(db)
    dating = dating_of(db, photo)

    def shown(face: FaceRecord) -> ShownFace:
        person, automatic = (face.person, False) if face.named else suggested.get(face.id, (None, False))
        if person is None:
            return ShownFace(face)
        if not (face.named or automatic):
            return ShownFace(face, may_be=person_name(db, person))
        age = age_at(born.get(person), dating.date if dating else None)
        return ShownFace(face, person_name(db, person), automatic, age=age)

    faces = [face for face in faces_in_photo(db, photo) if face.status != Status.WITHDRAWN]
    return list(map(shown, sorted(faces, key=lambda face: face.box[0])))
