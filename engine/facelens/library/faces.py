"""The faces kept from photos."""

import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from enum import StrEnum
from sqlite3 import Connection

import numpy as np

from facelens.library.crops import StoredCrop, blank_erased
from facelens.library.features import Arrays, store_features
from facelens.library.people import NAMED
from facelens.vision.faces import Box, Detection, Face, overlap

SAME_FACE = 0.4
"""Two boxes in one photo that overlap by more are one face."""
SMALLEST_ENROLLED = 20


class Status(StrEnum):
    ENROLLED = "enrolled"
    TAGGED = "tagged"
    """Named, but not used for recognition: it is tiny, or no detector sees a face in its box."""
    UNNAMED = "unnamed"
    IGNORED = "ignored"
    MARKED = "marked"
    """Only a region in XMP says that there is a face. It is not grouped."""
    BLANK = "blank"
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


@dataclass(frozen=True)
class FaceRecord:
    id: int
    photo: int
    name: str | None
    status: str
    box: Box
    angle: float
    moment: float | None = None
    """In a video, the second at which the person first appears."""

    @property
    def named(self) -> bool:
        return self.status in (Status.ENROLLED, Status.TAGGED)

    @property
    def current_name(self) -> str | None:
        """An ignored face keeps `name`, but does not bear it."""
        return self.name if self.named else None

    @property
    def seen(self) -> bool:
        """Whether a detector or the user, and not just a region, says that it is a face."""
        return self.status != Status.MARKED

    @property
    def detection(self) -> Detection:
        return Detection(self.box, np.empty((0, 2)), angle=self.angle)


def add_face(db: Connection, photo: int, face: PackedFace, status: Status) -> int:
    """It belongs to nobody yet. A face that is about to be named starts blank, so that undo removes it."""
    found = face.in_photo
    (face_id,) = db.execute(
        """INSERT INTO faces (photo_id, status, x, y, width, height, angle, confidence)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        (photo, status, *map(float, (*found.box, found.angle, found.confidence))),
    ).fetchone()
    db.execute("INSERT INTO crops VALUES (?, ?, ?, ?)", (face_id, *astuple(face.crop)))
    for key, arrays in face.features.items():
        store_features(db, key, {face_id: arrays})
    blank_erased(db, [face_id])
    return face_id


def add_video_face(db: Connection, video: int, face: PackedFace, moment: float) -> None:
    """It may be suggested as a known person's, but joins no group."""
    db.execute(
        "UPDATE faces SET moment = ?, alone = 1 WHERE id = ?", (moment, add_face(db, video, face, Status.UNNAMED))
    )


def move_face(db: Connection, old: int, photo: int, face: PackedFace) -> None:
    """The face `old`, with its name and all that the user has said of it, is now `face` of another photo."""
    new = add_face(db, photo, face, Status.BLANK)
    columns = "photo_id, x, y, width, height, angle, confidence, quality"
    db.execute(f"UPDATE faces SET ({columns}) = (SELECT {columns} FROM faces WHERE id = ?) WHERE id = ?", (new, old))
    for table in ("crops", "features"):
        db.execute(f"DELETE FROM {table} WHERE face_id = ?", (old,))
        db.execute(f"UPDATE {table} SET face_id = ? WHERE face_id = ?", (old, new))
    db.execute("DELETE FROM faces WHERE id = ?", (new,))


def searchable_faces(db: Connection, name: str | None) -> list[int]:
    """Those of the listed photos, but for any that the user has said are not this person's."""
    rows = db.execute(
        """SELECT faces.id FROM faces JOIN photos ON photos.id = photo_id
        WHERE listed AND status IN ('enrolled', 'unnamed') AND faces.id NOT IN (
            SELECT face_id FROM rejections JOIN people ON people.id = person_id WHERE name = ?)""",
        (name,),
    )
    return [face for (face,) in rows]


def enrolled_faces(db: Connection) -> list[tuple[int, str, bool, int]]:
    """The id and name of each, oldest first, and whether the user has vouched for it."""
    return db.execute(
        """SELECT faces.id, name, checked, person_id FROM faces NOT INDEXED CROSS JOIN people ON people.id = person_id
        WHERE status = 'enrolled' ORDER BY 1"""
    ).fetchall()


def enrolled_photos(db: Connection) -> set[tuple[str, str]]:
    """(digest, name) for every person named in a photo."""
    return set(
        db.execute(
            f"""SELECT digest, name FROM faces JOIN photos ON photos.id = photo_id JOIN people ON people.id = person_id
            WHERE {NAMED}"""
        )
    )


def photos_of_enrolled(db: Connection) -> dict[int, int]:
    return dict(db.execute("SELECT id, photo_id FROM faces WHERE status = 'enrolled'"))


def faces_of_person(db: Connection, name: str) -> list[FaceRecord]:
    return _records(db, f"name = ? AND {NAMED}", name)


def faces_in_photo(db: Connection, photo: int) -> list[FaceRecord]:
    """Blank ones too."""
    return _records(db, "photo_id = ?", photo)


def faces_with_ids(db: Connection, faces: Sequence[int]) -> list[FaceRecord]:
    return _records(db, "faces.id IN (SELECT value FROM json_each(?)) AND status != 'blank'", json.dumps(faces))


def same_face(stored: Sequence[FaceRecord], box: Box) -> FaceRecord | None:
    """Which of a photo's faces stands at `box`."""
    nearest = max(stored, key=lambda face: overlap(face.box, box), default=None)
    return nearest if nearest and overlap(nearest.box, box) > SAME_FACE else None


def _records(db: Connection, condition: str, value: str | int) -> list[FaceRecord]:
    rows = db.execute(
        f"""SELECT faces.id, photo_id, name, status, x, y, width, height, angle, moment
        FROM faces LEFT JOIN people ON people.id = person_id WHERE {condition} ORDER BY 1""",
        (value,),
    )
    return [FaceRecord(row[0], row[1], row[2], row[3], row[4:8], *row[8:]) for row in rows]
