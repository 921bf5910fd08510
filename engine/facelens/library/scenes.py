"""Every face's place, date and answer, as arrays with one row for each face, oldest first."""

from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from facelens.library.columns import read_integers
from facelens.library.faces import Status
from facelens.library.suggestions import SMALLEST_GROUPED

_STATUSES = (Status.ENROLLED, Status.TAGGED, Status.UNNAMED, Status.IGNORED)
_PLACE_STEPS = 10_000


class Places(NamedTuple):
    """`boxes` are the middle and the side, in longer sides of the photo. A `scanned` face is unnamed until answered."""

    faces: np.ndarray
    photos: np.ndarray
    boxes: np.ndarray
    tiny: np.ndarray
    in_video: np.ndarray
    scanned: np.ndarray
    listed: np.ndarray


class Answers(NamedTuple):
    """Of the faces that have one. `people` is 0 for nobody."""

    faces: np.ndarray
    people: np.ndarray
    statuses: np.ndarray
    ungrouped: np.ndarray
    vouched: np.ndarray

    def having(self, status: Status) -> np.ndarray:
        return self.statuses == _STATUSES.index(status)


def scenery_mark(db: Connection) -> int:
    """It changes whenever `face_places` or `photo_dates` may."""
    return db.execute("SELECT scenery FROM state").fetchone()[0]


def face_places(db: Connection) -> Places:
    side = "max(faces.width, faces.height)"
    lengths = ("x + faces.width / 2", "y + faces.height / 2", side)
    shares = (f"CAST({_PLACE_STEPS} * ({each}) / max(photos.width, photos.height, 1) AS INTEGER)" for each in lengths)
    conditions = (f"{side} < {SMALLEST_GROUPED}", "moment NOT NULL", "found_by = 'scan'", "listed")
    source = "faces JOIN photos ON photos.id = photo_id"
    faces, photos, x, y, sides, *flags = read_integers(db, source, "faces.id", "photo_id", *shares, *conditions)
    return Places(faces, photos, np.column_stack([x, y, sides]) / _PLACE_STEPS, *(flag > 0 for flag in flags))


def photo_dates(db: Connection) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The dated photos, and the first and the last second at which each may have been taken, by its own clock.

    Photos without faces are among them, since they too show that an event went on.
    """
    date = "coalesce(dated, taken)"
    # The text stops where knowledge does, and its zone is left out.
    first = f"substr({date}, 1, 19) || substr('0000-01-01', length({date}) + 1)"
    span = (
        f"CASE length({date}) WHEN 4 THEN '+1 year' WHEN 7 THEN '+1 month' WHEN 10 THEN '+1 day' ELSE '+1 second' END"
    )
    seconds = (f"coalesce(strftime('%s', {first}), 0)", f"coalesce(strftime('%s', {first}, {span}), 0)")
    photos, earliest, after = read_integers(db, f"photos WHERE {date} NOT NULL", "id", *seconds)
    return photos, earliest, np.maximum(after - 1, earliest)


def face_answers(db: Connection) -> Answers:
    codes = " ".join(f"WHEN '{status}' THEN {code}" for code, status in enumerate(_STATUSES))
    columns = ("face_id", "coalesce(person_id, 0)", f"CASE status {codes} ELSE -1 END", "ungrouped", "vouched")
    faces, people, statuses, ungrouped, vouched = read_integers(db, "face_answers", *columns)
    return Answers(faces, people, statuses, ungrouped > 0, vouched > 0)


def rejections(db: Connection) -> tuple[np.ndarray, np.ndarray]:
    """The faces, and the person whom each is not."""
    faces, people = read_integers(db, "rejections", "face_id", "person_id")
    return faces, people
