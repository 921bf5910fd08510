"""The faces kept from photos."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from enum import StrEnum
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from facelens.library.crops import StoredCrop, paint_out_erased
from facelens.library.features import Arrays, store_features
from facelens.library.people import NAMED
from facelens.vision.faces import Box, Detection, Face, overlap, scaled_box

SAME_FACE = 0.4
"""Two boxes in one photo that overlap by more are one face."""
SMALLEST_ENROLLED = 20
CLEAR_ENOUGH = f"confidence > 0 AND max(width, height) >= {SMALLEST_ENROLLED}"
"""The SQL condition for a face that, once it is named, helps to recognise its person."""


class FoundBy(StrEnum):
    SCAN = "scan"
    REGION = "region"
    """Another program marked it, and the scan's own search missed it."""
    USER = "user"
    """It was enrolled or pointed out. No scan has found it, so it counts only while the user's answer stands."""


class Status(StrEnum):
    ENROLLED = "enrolled"
    TAGGED = "tagged"
    """Named, but not used for recognition: it is tiny, or no detector sees a face in its box."""
    UNNAMED = "unnamed"
    IGNORED = "ignored"
    MARKED = "marked"
    """Only another program's region says that there is a face. It is not grouped."""
    WITHDRAWN = "withdrawn"
    """Its enrolment was undone, and it is kept only for redo."""


@dataclass(frozen=True)
class PackedFace:
    """A face ready to be stored, small enough to hold by the thousand. `features` are by key."""

    in_photo: Detection
    crop: StoredCrop
    features: dict[str, Arrays] = field(repr=False)

    @classmethod
    def of(cls, face: Face, detector: str, features: dict[str, Arrays]) -> "PackedFace":
        return cls(face.in_photo, StoredCrop.of(face, detector), features)

    def scaled(self, factor: float) -> "PackedFace":
        """As it would stand in a copy of its photo that is so many times as large."""
        return self if factor == 1 else PackedFace(self.in_photo.moved(factor), self.crop.scaled(factor), self.features)


@dataclass(frozen=True)
class FaceRecord:
    """An ignored face keeps its `person` and their `name`, but is not `named`."""

    id: int
    photo: int
    name: str | None
    status: str
    box: Box
    angle: float
    moment: float | None = None
    """In a video, the second at which the person first appears."""
    person: int | None = None

    @property
    def named(self) -> bool:
        return self.status in (Status.ENROLLED, Status.TAGGED)

    @property
    def current_name(self) -> str | None:
        return self.name if self.named else None

    @property
    def seen(self) -> bool:
        """Whether a detector or the user, and not just a region, says that it is a face."""
        return self.status != Status.MARKED

    @property
    def detection(self) -> Detection:
        return Detection(self.box, np.empty((0, 2)), angle=self.angle)

    def scaled(self, factor: float) -> "FaceRecord":
        return replace(self, box=scaled_box(self.box, factor))


class EnrolledFace(NamedTuple):
    id: int
    photo: int
    person: int
    name: str
    vouched: bool


def add_face(db: Connection, photo: int, face: PackedFace, found_by: FoundBy, moment: float | None = None) -> int:
    """It belongs to nobody yet."""
    found = face.in_photo
    (face_id,) = db.execute(
        """INSERT INTO faces (photo_id, found_by, moment, x, y, width, height, angle, confidence)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        (photo, found_by, moment, *map(float, (*found.box, found.angle, found.confidence))),
    ).fetchone()
    db.execute("INSERT INTO crops VALUES (?, ?, ?, ?)", (face_id, *astuple(face.crop)))
    for key, arrays in face.features.items():
        store_features(db, key, {face_id: arrays})
    paint_out_erased(db, [face_id])
    return face_id


def note_found_by_scan(db: Connection, face: int) -> None:
    """From now on, undoing its enrolment leaves it unnamed rather than gone."""
    if db.execute("UPDATE faces SET found_by = 'scan' WHERE id = ? AND found_by != 'scan'", (face,)).rowcount:
        db.execute("UPDATE state SET activity = random()")


def ignored_faces(db: Connection) -> list[int]:
    return [face for (face,) in db.execute("SELECT face_id FROM face_answers WHERE status = 'ignored' ORDER BY 1")]


def enrolled_faces(db: Connection) -> list[EnrolledFace]:
    """Oldest first."""
    rows = db.execute(
        """SELECT face_id, photo_id, person_id, name, vouched FROM face_answers NOT INDEXED
        CROSS JOIN people ON people.id = person_id CROSS JOIN faces ON faces.id = face_id
        WHERE status = 'enrolled' ORDER BY 1"""
    )
    return list(map(EnrolledFace._make, rows))


def enrolled_photos(db: Connection) -> set[tuple[str, int]]:
    """(digest, person) for everyone who is named in a photo."""
    return set(
        db.execute(
            f"""SELECT digest, person_id FROM face_answers
            JOIN faces ON faces.id = face_id JOIN contents USING (photo_id) WHERE {NAMED}"""
        )
    )


def face_qualities(db: Connection, faces: Sequence[int]) -> list[float]:
    query = "SELECT quality FROM faces WHERE id IN (SELECT value FROM json_each(?)) AND quality NOT NULL"
    return [quality for (quality,) in db.execute(query, (json.dumps(faces),))]


def people_rejected_for(db: Connection, face: int) -> list[int]:
    return [person for (person,) in db.execute("SELECT person_id FROM rejections WHERE face_id = ?", (face,))]


def faces_of_person(db: Connection, person: int) -> list[FaceRecord]:
    return _records(db, f"person_id = ? AND {NAMED}", person)


def faces_in_photo(db: Connection, photo: int) -> list[FaceRecord]:
    """Withdrawn ones too."""
    return _records(db, "photo_id = ?", photo)


def faces_with_ids(db: Connection, faces: Sequence[int]) -> list[FaceRecord]:
    return _records(db, "faces.id IN (SELECT value FROM json_each(?)) AND status != 'withdrawn'", json.dumps(faces))


def same_face(stored: Sequence[FaceRecord], box: Box) -> FaceRecord | None:
    """Which of a photo's faces stands at `box`."""
    nearest = max(stored, key=lambda face: overlap(face.box, box), default=None)
    return nearest if nearest and overlap(nearest.box, box) > SAME_FACE else None


def _records(db: Connection, condition: str, value: str | int) -> list[FaceRecord]:
    rows = db.execute(
        f"""SELECT faces.id, photo_id, name, status, x, y, width, height, angle, moment, person_id
        FROM faces_with_answers AS faces LEFT JOIN people ON people.id = person_id WHERE {condition} ORDER BY 1""",
        (value,),
    )
    return [FaceRecord(row[0], row[1], row[2], row[3], row[4:8], *row[8:]) for row in rows]
