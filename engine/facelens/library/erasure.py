"""Removing every trace of a person, and keeping a scan from bringing them back."""

import hashlib
import json
import os
import re
import secrets
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library.database import Library
from facelens.library.history import clear_history
from facelens.library.people import NAMED, clean_name, find_person, require_person
from facelens.vision.faces import Box


def their_faces(db: Connection, person: int) -> list[int]:
    """The faces that erasure takes: those named as the person, removed from them, or suggested as theirs."""
    rows = db.execute(
        """SELECT id FROM faces WHERE person_id = :person UNION
        SELECT face_id FROM suggestions JOIN faces ON id = face_id WHERE suggestions.person_id = :person
        AND status = 'unnamed' AND id NOT IN (SELECT face_id FROM rejections WHERE person_id = :person)""",
        {"person": person},
    )
    return [face for (face,) in rows]


def erase_person(library: Library, name: str) -> int:
    """Erase the person for good, and return how many faces bore the name. Other tables follow by cascade."""
    with library.read() as db:
        require_person(db, name)
    with library.write() as db:
        person = require_person(db, name)
        (count,) = db.execute(f"SELECT count(*) FROM faces WHERE person_id = ? AND {NAMED}", (person,)).fetchone()
        theirs, faces = "FROM faces WHERE id IN (SELECT value FROM json_each(?))", [json.dumps(their_faces(db, person))]
        photos = {photo for (photo,) in db.execute(f"SELECT photo_id {theirs}", faces)}
        db.execute(f"INSERT INTO erased_boxes SELECT photo_id, x, y, width, height {theirs}", faces)
        # The person goes first, while the faces still tell which trained models learnt from them.
        db.execute("DELETE FROM people WHERE id = ?", (person,))
        db.execute(f"DELETE {theirs}", faces)
        salt = secrets.token_bytes(16)
        db.execute("INSERT INTO erased_names VALUES (?, ?)", (salt, _hashed(name, salt)))
        clear_history(db)
        _drop_telling_paths(db, clean_name(name), photos)
    # A restore that was killed half way leaves its copy behind.
    for scratch in library.folder.glob(f".*.part{library.path.suffix}"):
        scratch.unlink()
    try:
        library.compact()
    except LibraryError as error:
        raise LibraryError(
            f"{clean_name(name)} was erased, but the library's file could not be rewritten, so unused parts of it may "
            "hold traces. Free as much disk space as the library takes, then run “facelens compact”."
        ) from error
    return count


def count_erasures(db: Connection) -> int:
    return db.execute("SELECT count(*) FROM erased_names").fetchone()[0]


def erased_boxes(db: Connection, photo: int) -> list[Box]:
    return db.execute("SELECT x, y, width, height FROM erased_boxes WHERE photo_id = ?", (photo,)).fetchall()


def was_erased(db: Connection, name: str) -> bool:
    """Whether the name is an erased person's, and the user has given it to nobody since."""
    erased = any(_hashed(name, salt) == known for salt, known in db.execute("SELECT salt, hash FROM erased_names"))
    return erased and find_person(db, name) is None


def pass_over(db: Connection, photo: int, boxes: Sequence[Box] = ()) -> None:
    """Note where erased people stand. A photo of nobody else keeps no path, which may be named after them."""
    new = set(boxes) - set(erased_boxes(db, photo))
    db.executemany("INSERT INTO erased_boxes VALUES (?, ?, ?, ?, ?)", [(photo, *box) for box in new])
    db.execute(
        """DELETE FROM paths WHERE photo_id = :photo AND EXISTS (SELECT 1 FROM erased_boxes WHERE photo_id = :photo)
        AND NOT EXISTS (SELECT 1 FROM faces WHERE photo_id = :photo AND status != 'blank')""",
        {"photo": photo},
    )


def _hashed(name: str, salt: bytes) -> bytes:
    return hashlib.sha256(salt + clean_name(name).casefold().encode()).digest()


def _drop_telling_paths(db: Connection, name: str, photos: set[int]) -> None:
    """Paths that spell the name anywhere, for the person's photos, and as a whole file or folder name for others.

    Erasing someone called May must not lose track of the folder "May 2019".
    """
    for photo in photos:
        pass_over(db, photo)
    words = _spellings(name)
    anywhere = re.compile(rf"(?<![^\W\d_]){words}(?![^\W\d_])", re.IGNORECASE)
    whole = re.compile(rf"[/\\]{words}([/\\]|$|([ _\-]\d+)?\.\w+$)", re.IGNORECASE)
    home = str(Path.home())
    for table, photo_column in (("paths", "photo_id"), ("scanned_folders", "NULL")):
        for path, photo in db.execute(f"SELECT path, {photo_column} FROM {table}").fetchall():
            text = unicodedata.normalize("NFC", os.fsdecode(path).removeprefix(home))
            if (anywhere if photo in photos else whole).search(text):
                db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _spellings(name: str) -> str:
    """A pattern for the name as files spell it: "Ada Byron" may be ada_byron or "Byron, Ada"."""
    words = [re.escape(word) for word in re.findall(r"[^ _,]+", name) or [name]]
    orders = (words, words[-1:] + words[:-1], words[1:] + words[:1])
    return f"(?:{'|'.join('[ _.,-]*'.join(order) for order in orders)})"
