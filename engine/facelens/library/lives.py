"""A person over time: their dated faces, and whom they are seen with."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from facelens.dates import DateSource, PartialDate
from facelens.library.finding import THEIR_FACES
from facelens.library.people import CLARITY, NAMED


class DatedFace(NamedTuple):
    """`clarity` is about 1 for a large, sharp face that looks at the camera."""

    face: int
    photo: int
    date: PartialDate
    clarity: float
    confirmed: bool


def dated_faces(db: Connection, person: int) -> list[DatedFace]:
    """The time of a file's last edit does not count as a date, since it says nothing of anybody's age."""
    rows = db.execute(
        f"""SELECT faces.id, photo_id, coalesce(dated, taken), {CLARITY}, confirmed
        FROM ({THEIR_FACES}) JOIN faces ON faces.id = face_id JOIN photos ON photos.id = photo_id
        WHERE dated NOT NULL OR (taken NOT NULL AND taken_source != :weak)""",
        {"person": person, "weak": DateSource.LAST_EDIT},
    )
    return [DatedFace(face, photo, PartialDate.parse(when), *rest) for face, photo, when, *rest in rows]


def landmarks_of(db: Connection, faces: Sequence[int]) -> dict[int, np.ndarray]:
    """In pixels of each face's crop, which is not read."""
    query = """SELECT face_id, json_extract(placement, '$.landmarks') FROM crops
    WHERE face_id IN (SELECT value FROM json_each(?))"""
    return {face: np.array(json.loads(points)) for face, points in db.execute(query, (json.dumps(faces),))}


def companions(db: Connection, person: int, most: int) -> list[int]:
    """The people who share more than one photo with `person`, the most frequent first. Hidden ones are left out."""
    rows = db.execute(
        f"""SELECT people.id FROM faces
        LEFT JOIN face_answers AS answers ON answers.face_id = faces.id AND {NAMED}
        LEFT JOIN valid_suggestions AS suggested ON suggested.face_id = faces.id AND automatic
        JOIN people ON people.id = coalesce(answers.person_id, suggested.person_id)
        WHERE photo_id IN (SELECT photo_id FROM ({THEIR_FACES}) JOIN faces ON faces.id = face_id)
        AND people.id != :person AND NOT hidden
        GROUP BY people.id HAVING count(DISTINCT photo_id) > 1
        ORDER BY count(DISTINCT photo_id) DESC, name LIMIT :most""",
        {"person": person, "most": most},
    )
    return [other for (other,) in rows]


def clearest_first(db: Connection, faces: Sequence[int]) -> list[int]:
    return _ordered(db, faces, f"{CLARITY} DESC")


def largest_first(db: Connection, faces: Sequence[int]) -> list[int]:
    return _ordered(db, faces, "max(faces.width, faces.height) DESC")


def newest_first(db: Connection, faces: Sequence[int]) -> list[int]:
    """Undated ones come last."""
    return _ordered(db, faces, "coalesce(dated, taken) DESC")


def _ordered(db: Connection, faces: Sequence[int], order: str) -> list[int]:
    rows = db.execute(
        f"""SELECT faces.id FROM faces JOIN photos ON photos.id = photo_id
        WHERE faces.id IN (SELECT value FROM json_each(?)) ORDER BY {order}, faces.id""",
        (json.dumps(faces),),
    )
    return [face for (face,) in rows]
