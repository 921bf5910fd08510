"""What each file's XMP or Picasa entry last called each face."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from facelens.library.history import Edit
from facelens.library.people import NAMED
from facelens.names import name_key


class FileName(NamedTuple):
    """`name` is None if another program took it off. Until it is `answered`, `conflict` says why it waits."""

    name: str | None
    conflict: str | None
    answered: bool


class WaitingName(NamedTuple):
    """A file calls the face `name`, or has dropped its name, and the library calls it `current`."""

    face: int
    name: str | None
    current: str | None
    conflict: str | None


def file_name(db: Connection, face: int, path: Path) -> FileName | None:
    query = "SELECT name, conflict, answered FROM file_names WHERE face_id = ? AND source = ?"
    row = db.execute(query, (face, _source(path))).fetchone()
    return row and FileName(*row)


def file_names_of(db: Connection, face: int) -> list[FileName]:
    """In all of its files, oldest first."""
    rows = db.execute("SELECT name, conflict, answered FROM file_names WHERE face_id = ? ORDER BY id", (face,))
    return [FileName(*row) for row in rows]


def put_file_name(db: Connection, face: int, path: Path, said: FileName | None) -> None:
    """As a new row, so that undoing the answer to an earlier name leaves this one alone."""
    if said == file_name(db, face, path):
        return
    source = _source(path)
    db.execute("DELETE FROM file_names WHERE face_id = ? AND source = ?", (face, source))
    if said:
        db.execute(
            "INSERT INTO file_names SELECT NULL, id, ?2, ?3, ?4, ?5 FROM faces WHERE id = ?1", (face, source, *said)
        )


def waiting_names(db: Connection, photo: int | None = None) -> list[WaitingName]:
    rows = db.execute(
        f"""SELECT face_id, file_names.name, people.name, min(conflict) FROM file_names
        JOIN faces_with_answers AS faces ON faces.id = face_id LEFT JOIN people ON people.id = person_id AND {NAMED}
        WHERE NOT answered AND status != 'ignored' AND file_names.name IS NOT people.name
        {"AND photo_id = :photo" if photo else ""} GROUP BY 1, 2""",
        {"photo": photo},
    )
    return [WaitingName(*row) for row in rows]


def photos_with_file_names(db: Connection, names: Sequence[str]) -> list[int]:
    """Those whose files have any of `names`, or any name at all."""
    keys = set(map(name_key, names))
    rows = db.execute("SELECT DISTINCT photo_id, name FROM file_names JOIN faces ON faces.id = face_id")
    return [photo for photo, name in rows if not names or name_key(name or "") in keys]


def answer_file_names(edit: Edit, faces: Sequence[int], name: str | None = None) -> bool:
    """The library's word on the faces now stands against what their files say, or only against `name`.

    Returns whether any was waiting.
    """
    query = "SELECT id, name FROM file_names WHERE NOT answered AND face_id IN (SELECT value FROM json_each(?))"
    rows = edit.db.execute(query, (json.dumps(faces),))
    waiting = [(row,) for row, said in rows if name is None or name_key(said or "") == name_key(name)]
    edit.db.executemany("UPDATE file_names SET answered = 1 WHERE id = ?", waiting)
    return bool(waiting)


def _source(path: Path) -> bytes:
    """Not the path itself, which may spell a name."""
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).digest()[:8]
