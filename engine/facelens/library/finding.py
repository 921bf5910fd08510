"""Choosing photos by their people, dates and folders, and listing a great many of them quickly."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from facelens.library.paths import path_key
from facelens.library.people import NAMED

PHOTO_ROW = np.dtype(
    [
        ("id", "i8"),
        ("aspect", "f4"),
        ("date", "S10"),
        ("duration", "f4"),
        ("missing", "?"),
        ("version", "S8"),
    ]
)
"""What a timeline needs of a photo. `date` is ISO 8601 up to the day, or empty. A still's `duration` is negative."""

Period = tuple[date | None, date | None]
"""The first and the last day."""

_DATE = "coalesce(dated, taken)"
_LISTED = """listed AND ((scanned_by NOT NULL AND EXISTS (SELECT 1 FROM paths WHERE photo_id = photos.id))
OR EXISTS (SELECT 1 FROM faces_with_answers WHERE photo_id = photos.id AND status != 'withdrawn'))"""
# Takes :person. An automatic name counts as theirs, but is not `confirmed`.
THEIR_FACES = f"""SELECT face_id, 1 AS confirmed FROM face_answers WHERE person_id = :person AND {NAMED}
UNION ALL SELECT face_id, 0 FROM valid_suggestions WHERE person_id = :person AND automatic"""


class Appearance(NamedTuple):
    """A person in a photo. In a video, they first appear at the second `moment`."""

    confirmed: bool
    moment: float | None


class FaceSuggestion(NamedTuple):
    person: int
    sure: bool
    automatic: bool
    basis: int


def appearances(db: Connection, person: int, period: Period = (None, None)) -> dict[int, Appearance]:
    """By photo."""
    condition, days = _within(period)
    rows = db.execute(
        f"""SELECT photo_id, confirmed, moment FROM ({THEIR_FACES}) JOIN faces ON faces.id = face_id
        JOIN photos ON photos.id = photo_id WHERE {condition} ORDER BY confirmed, moment DESC""",
        {"person": person} | days,
    )
    return {photo: Appearance(bool(confirmed), moment) for photo, confirmed, moment in rows}


def photos_of_hidden(db: Connection, but: Collection[int] = ()) -> set[int]:
    """The photos of the hidden people, `but` for these. A sure suggestion is enough to hide a photo."""
    hidden = "SELECT id FROM people WHERE hidden AND id NOT IN (SELECT value FROM json_each(?1))"
    rows = db.execute(
        f"""SELECT photo_id FROM faces WHERE id IN (
        SELECT face_id FROM face_answers WHERE person_id IN ({hidden}) AND {NAMED}
        UNION ALL SELECT face_id FROM valid_suggestions WHERE person_id IN ({hidden}) AND sure)""",
        (json.dumps(list(but)),),
    )
    return {photo for (photo,) in rows}


def photos_by_folder(db: Connection) -> Mapping[Path, list[int]]:
    """Every folder that itself holds a photo's file."""
    found = defaultdict(list)
    separator = os.fsencode(os.sep)
    for photo, path in db.execute("SELECT photo_id, path FROM paths"):
        found[path_key(path).rpartition(separator)[0]].append(photo)
    return {Path(os.fsdecode(folder + separator)): photos for folder, photos in found.items()}


def photo_rows(db: Connection, among: Collection[int] | None = None, period: Period = (None, None)) -> np.ndarray:
    """A `PHOTO_ROW` for each, oldest first and undated last. An array spares making an object of every photo."""
    condition, values = _within(period)
    if among is not None:
        condition += " AND id IN (SELECT value FROM json_each(:among))"
        values["among"] = json.dumps(list(among))
    rows = db.execute(
        f"""SELECT id, 1.0 * width / max(height, 1), coalesce(substr({_DATE}, 1, 10), ''), coalesce(duration, -1),
        id IN (SELECT photo_id FROM paths WHERE missing), substr(digest, 1, 8)
        FROM photos WHERE {_LISTED} AND {condition} ORDER BY {_DATE} IS NULL, {_DATE}, id""",
        values,
    )
    return np.fromiter(rows, PHOTO_ROW)


def suggested_in(db: Connection, photo: int) -> dict[int, FaceSuggestion]:
    """By face."""
    rows = db.execute(
        """SELECT id, person_id, sure, automatic, basis FROM valid_suggestions JOIN faces ON id = face_id
        WHERE photo_id = ?""",
        (photo,),
    )
    return {row[0]: FaceSuggestion(*row[1:]) for row in rows}


def count_photos(db: Connection) -> int:
    return db.execute(f"SELECT count(*) FROM photos WHERE {_LISTED}").fetchone()[0]


def _within(period: Period) -> tuple[str, dict[str, str]]:
    """A photo of which only the year is known belongs to every period that touches that year."""
    conditions = {
        "since": f"{_DATE} >= substr(:since, 1, length({_DATE}))",
        "until": f"substr({_DATE}, 1, 10) <= :until",
    }
    days = {name: day.isoformat() for name, day in zip(conditions, period, strict=True) if day}
    return " AND ".join(conditions[name] for name in days) or "1", days
