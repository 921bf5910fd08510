"""The faces of one photo, with all that is known of who they are."""

from dataclasses import dataclass
from sqlite3 import Connection

from facelens.ages import Age, age_at
from facelens.archive.grounds import short_reason
from facelens.library.faces import FaceRecord, Status, faces_in_photo
from facelens.library.finding import suggested_in
from facelens.library.people import birthdays, person_name
from facelens.library.photos import dating_of
from facelens.recognition.suggestions import Basis


@dataclass(frozen=True)
class ShownFace:
    """It has a `name`, which may be `automatic`, or else perhaps the name of whom it `may_be`.

    That is `probable` unless it is a near miss. `grounds` say in a few words what it rests on besides the face.
    """

    record: FaceRecord
    name: str | None = None
    automatic: bool = False
    age: Age | None = None
    may_be: str | None = None
    probable: bool = False
    grounds: str = ""


def shown_faces(db: Connection, photo: int) -> list[ShownFace]:
    """From left to right."""
    suggested = suggested_in(db, photo)
    born = birthdays(db)
    dating = dating_of(db, photo)

    def named(face: FaceRecord, person: int, automatic: bool) -> ShownFace:
        age = age_at(born.get(person), dating.date if dating else None)
        return ShownFace(face, person_name(db, person), automatic, age)

    def shown(face: FaceRecord) -> ShownFace:
        if face.named and face.person:
            return named(face, face.person, automatic=False)
        if not (suggestion := suggested.get(face.id)):
            return ShownFace(face)
        if suggestion.automatic:
            return named(face, suggestion.person, automatic=True)
        name = person_name(db, suggestion.person)
        grounds = short_reason(Basis(suggestion.basis), name)
        return ShownFace(face, may_be=name, probable=bool(suggestion.sure), grounds=grounds)

    faces = [face for face in faces_in_photo(db, photo) if face.status != Status.WITHDRAWN]
    return list(map(shown, sorted(faces, key=lambda face: face.box[0])))
