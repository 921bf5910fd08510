"""Photos that turn out to be one, that change their size, or that lose their last file.

None of this is an edit of the user's, so it runs outside any undo step. Their answers go along, with their history.
"""

from collections.abc import Iterable
from sqlite3 import Connection

from facelens.library.faces import CLEAR_ENOUGH, faces_in_photo
from facelens.library.history import NOTHING_TO_REMEMBER
from facelens.library.people import NAMED

_HAS_ANSWER = "id IN (SELECT face_id FROM face_answers WHERE status != 'unnamed')"
_HAS_HISTORY = "EXISTS (SELECT 1 FROM changes WHERE face_id = faces.id AND table_name = 'face_answers')"


def rescale_photo(db: Connection, photo: int, size: tuple[int, int]) -> None:
    """From now on, its faces are measured in pixels of a picture of this size."""
    before = db.execute("SELECT width, height FROM photos WHERE id = ?", (photo,)).fetchone()
    if before == size:
        return
    values = {"photo": photo, "by": max(size) / max(before)}
    db.execute("UPDATE photos SET width = ?, height = ? WHERE id = ?", (*size, photo))
    for table in ("faces", "erased_boxes"):
        scaled = "x = x * :by, y = y * :by, width = width * :by, height = height * :by"
        db.execute(f"UPDATE {table} SET {scaled} WHERE photo_id = :photo", values)
    fields = ", ".join(
        f"'{at}', json_extract(placement, '{at}') * :by" for at in ("$.zoom", "$.origin[0]", "$.origin[1]")
    )
    db.execute(
        f"""UPDATE crops SET placement = json_set(placement, {fields})
        WHERE face_id IN (SELECT id FROM faces WHERE photo_id = :photo) AND json_valid(placement)""",
        values,
    )
    db.execute("UPDATE state SET activity = random()")


def copy_answers(db: Connection, old: int, new: int) -> None:
    """What has been said of the face `old` now holds for `new` too, unless that has an answer of its own.

    Undoing an answer takes it from both.
    """
    faces = {"old": old, "new": new}
    if not db.execute("SELECT 1 FROM face_answers WHERE face_id = :new", faces).fetchone():
        # A face may be clear enough to recognise by in one picture and not in the other.
        db.execute(
            f"""INSERT INTO face_answers SELECT :new, person_id,
            iif({NAMED}, (SELECT iif({CLEAR_ENOUGH}, 'enrolled', 'tagged') FROM faces WHERE id = :new), status),
            ungrouped, vouched, step FROM face_answers WHERE face_id = :old""",
            faces,
        )
        db.execute(
            """INSERT OR IGNORE INTO changes SELECT step_id, table_name, :new, content, :new, NULL FROM changes
            WHERE face_id = :old AND table_name = 'face_answers'""",
            faces,
        )
    query = """SELECT id, person_id FROM rejections WHERE face_id = :old
    AND person_id NOT IN (SELECT person_id FROM rejections WHERE face_id = :new)"""
    for rejection, person in db.execute(query, faces).fetchall():
        copy = db.execute("INSERT INTO rejections (face_id, person_id) VALUES (?, ?)", (new, person)).lastrowid
        db.execute(
            """INSERT INTO changes SELECT step_id, table_name, :copy, json_set(content, '$.face_id', :new), :new, NULL
            FROM changes WHERE face_id = :old AND table_name = 'rejections' AND row_id = :rejection""",
            faces | {"copy": copy, "rejection": rejection},
        )
    db.execute("UPDATE state SET activity = random()")


def copy_file_names(db: Connection, old: int, new: int) -> None:
    db.execute(
        """INSERT OR IGNORE INTO file_names
        SELECT NULL, ?, source, name, conflict, answered FROM file_names WHERE face_id = ?""",
        (new, old),
    )


def replace_face(db: Connection, old: int, new: int) -> None:
    """The face `new` takes the place of `old` wherever that counted, and `old` is deleted."""
    if not db.execute("SELECT 1 FROM faces WHERE id = ?", (new,)).fetchone():
        return
    copy_answers(db, old, new)
    copy_file_names(db, old, new)
    db.execute("UPDATE people SET portrait = ? WHERE portrait = ?", (new, old))
    db.execute("UPDATE OR IGNORE model_faces SET face_id = ? WHERE face_id = ?", (new, old))
    db.execute("DELETE FROM faces WHERE id = ?", (old,))


def merge_photos(db: Connection, photo: int, into: int, same_faces: dict[int, int]) -> None:
    """`photo` is a copy of `into`, at the same size. `same_faces` gives the face of `into` for some of its own."""
    for old, new in same_faces.items():
        replace_face(db, old, new)
    pair = {"photo": photo, "into": into}
    db.execute(
        f"""UPDATE faces SET photo_id = :into WHERE photo_id = :photo
        AND ({_HAS_ANSWER} OR {_HAS_HISTORY} OR id IN (SELECT face_id FROM file_names))""",
        pair,
    )
    for table in ("contents", "paths", "erased_boxes"):
        db.execute(f"UPDATE {table} SET photo_id = :into WHERE photo_id = :photo", pair)
    copy_date(db, photo, into)
    if family := _family(db, photo):
        db.execute("UPDATE photos SET family = ? WHERE id = ? OR family = ?", (family, into, _family(db, into)))
        db.execute("UPDATE photos SET family = :into WHERE family = :photo", pair)
    for flag in ("listed", "has_own_sidecars"):
        db.execute(
            f"UPDATE photos SET {flag} = {flag} OR (SELECT {flag} FROM photos WHERE id = :photo) WHERE id = :into", pair
        )
    db.execute("DELETE FROM photos WHERE id = :photo", pair)


def copy_date(db: Connection, old: int, new: int) -> None:
    """The date that the user gave the photo `old`, unless `new` has one."""
    pair = {"old": old, "new": new}
    query = "UPDATE photos SET dated = (SELECT dated FROM photos WHERE id = :old) WHERE id = :new AND dated IS NULL"
    if db.execute(query, pair).rowcount:
        db.execute(
            """INSERT OR IGNORE INTO changes SELECT step_id, table_name, :new, content, NULL, NULL FROM changes
            WHERE step_id IN (SELECT id FROM steps) AND table_name = 'photos' AND row_id = :old""",
            pair,
        )


def join_family(db: Connection, edit: int, original: int) -> None:
    """A family is a photo and its edits, and is known by that photo's number."""
    family = _family(db, original) or original
    db.execute("UPDATE photos SET family = ? WHERE id IN (?, ?)", (family, edit, original))


def relatives(db: Connection, photo: int) -> list[int]:
    """The rest of its family, newest first."""
    query = "SELECT id FROM photos WHERE family = ? AND id != ? ORDER BY id DESC"
    return [other for (other,) in db.execute(query, (_family(db, photo), photo))]


def photos_without_files(db: Connection) -> list[int]:
    """Those that a scan has listed, and whose files now hold something else."""
    rows = db.execute(
        """SELECT id FROM photos WHERE scanned_by NOT NULL AND id NOT IN (SELECT photo_id FROM paths)
        AND (id IN (SELECT photo_id FROM faces) OR id NOT IN (SELECT photo_id FROM erased_boxes))"""
    )
    return [photo for (photo,) in rows]


def drop_unanswered(db: Connection, faces: Iterable[int]) -> None:
    """Delete those of the faces that the user has not dealt with."""
    db.executemany(f"DELETE FROM faces WHERE id = ? AND NOT {_HAS_ANSWER} AND NOT {_HAS_HISTORY}", zip(faces))


def retire_photos(db: Connection, photos: Iterable[int]) -> None:
    """Those that have no file are no longer listed. Of their faces, only those that the user has dealt with stay."""
    for photo in photos:
        if db.execute("SELECT 1 FROM paths WHERE photo_id = ?", (photo,)).fetchone():
            continue
        db.execute("UPDATE photos SET scanned_by = NULL, listed = 0 WHERE id = ?", (photo,))
        drop_unanswered(db, [face.id for face in faces_in_photo(db, photo)])
        # The others count only while an answer stands.
        db.execute("UPDATE faces SET found_by = 'user' WHERE photo_id = ?", (photo,))
        own = "face_id IN (SELECT id FROM faces WHERE photo_id = ?)"
        db.execute(f"DELETE FROM face_answers WHERE status = 'unnamed' AND {own}", (photo,))
        db.execute(f"DELETE FROM file_names WHERE NOT answered AND {own}", (photo,))
        if not db.execute("SELECT 1 FROM faces WHERE photo_id = ?", (photo,)).fetchone():
            db.execute("DELETE FROM signatures WHERE photo_id = ?", (photo,))
            db.execute(f"DELETE FROM photos WHERE id = ? AND {NOTHING_TO_REMEMBER}", (photo,))


def _family(db: Connection, photo: int) -> int | None:
    return db.execute("SELECT family FROM photos WHERE id = ?", (photo,)).fetchone()[0]
