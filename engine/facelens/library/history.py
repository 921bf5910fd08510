"""Undo and redo.

An edit never adds or deletes anything that matters: it adds blank rows, and then changes cells. A step is the list of
those cells with their other values, so undoing and redoing are the same swap. Blank rows go once no step needs them.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library.database import Library

KEPT_STEPS = 100
_NAME = "people.name"
_PLACES = (
    _NAME,
    "people.portrait",
    "photos.dated",
    "faces.status",
    "faces.alone",
    "faces.checked",
    "xmp_names.answered",
    "sightings.answered",
    "register_ticks.present",
)


@dataclass(frozen=True)
class History:
    """The titles of the steps that undo and redo would take, if there are any."""

    undo: str | None
    redo: str | None


class NoStep(LibraryError):
    """There is nothing to undo, or nothing to redo."""


class Edit:
    """Changes within one transaction. The step is only recorded if something changes."""

    def __init__(self, db: Connection, title: str, step: int | None) -> None:
        self.db, self.title, self.step = db, title, step

    def set(self, place: str, value: object, rows: Sequence[int]) -> None:
        """Put `value` in those `rows` of `place`, which is "table.column"."""
        table, column = place.split(".")
        where = f"rowid IN (SELECT value FROM json_each(:rows)) AND {column} IS NOT :value"
        values = {"rows": json.dumps(rows), "value": value, "place": place}
        if self.db.execute(f"SELECT 1 FROM {table} WHERE {where}", values).fetchone():
            self.step = self.step or self.db.execute("INSERT INTO steps (title) VALUES (?)", (self.title,)).lastrowid
            self.db.execute(
                f"INSERT OR IGNORE INTO changes SELECT :place, rowid, :step, {column} FROM {table} WHERE {where}",
                values | {"step": self.step},
            )
            self.db.execute(f"UPDATE {table} SET {column} = :value WHERE {where}", values)


@contextmanager
def editing(library: Library, title: str, continues: int | None = None) -> Iterator[Edit]:
    """A transaction that can be undone. Long work `continues` its last step, unless another has come in between."""
    with library.write() as db:
        latest = db.execute("SELECT id, undone FROM steps ORDER BY id DESC").fetchone()
        edit = Edit(db, title, continues if latest == (continues, 0) else None)
        yield edit
        if edit.step:
            db.execute("UPDATE state SET activity = random()")
            db.execute("UPDATE steps SET title = ? WHERE id = ?", (edit.title, edit.step))
            stale = "undone OR id NOT IN (SELECT id FROM steps WHERE NOT undone ORDER BY id DESC LIMIT ?)"
            if db.execute(f"DELETE FROM steps WHERE {stale}", (KEPT_STEPS,)).rowcount:
                _drop_blank_rows(db)


def latest_step(db: Connection) -> int | None:
    return db.execute("SELECT max(id) FROM steps").fetchone()[0]


def read_history(db: Connection) -> History:
    undo, redo = (_next_step(db, undone) for undone in (False, True))
    return History(undo[1] if undo else None, redo[1] if redo else None)


def take_step(library: Library, redo: bool) -> str:
    """Undo or redo one step, and return its title."""
    nothing = NoStep(f"There is nothing to {'redo' if redo else 'undo'}.")
    if not library.path.exists():
        raise nothing
    with library.write() as db:
        if not (step := _next_step(db, redo)):
            raise nothing
        for place in (*_PLACES, *person_places(db)):
            _swap(db, step[0], place)
        db.execute("UPDATE steps SET undone = NOT undone WHERE id = ?", step[:1])
        db.execute("UPDATE state SET activity = random()")
    return step[1]


def clear_history(db: Connection) -> None:
    db.execute("DELETE FROM steps")
    _drop_blank_rows(db)


def keep_through_undo(db: Connection, face: int) -> None:
    """A scan has found this face too, so undoing its enrolment leaves it unnamed rather than gone."""
    db.execute("UPDATE faces SET status = 'unnamed' WHERE id = ? AND status = 'blank'", (face,))
    db.execute(
        "UPDATE changes SET value = 'unnamed' WHERE place = 'faces.status' AND row = ? AND value = 'blank'", (face,)
    )


def person_places(db: Connection) -> list[str]:
    """Every "table.column" that refers to a person."""
    rows = db.execute(
        """SELECT tables.name || '.' || "from" FROM sqlite_master AS tables, pragma_foreign_key_list(tables.name)
        WHERE tables.type = 'table' AND "table" = 'people'"""
    )
    return [place for (place,) in rows]


def _next_step(db: Connection, undone: bool) -> tuple[int, str] | None:
    order = "ASC" if undone else "DESC"
    return db.execute(f"SELECT id, title FROM steps WHERE undone = ? ORDER BY id {order}", (undone,)).fetchone()


def _swap(db: Connection, step: int, place: str) -> None:
    table, column = place.split(".")
    cells = db.execute(
        f"""SELECT c.row, c.value, t.{column} FROM changes AS c INDEXED BY changes_by_step
        JOIN {table} AS t ON t.rowid = c.row WHERE c.step_id = ? AND c.place = ?""",
        (step, place),
    ).fetchall()
    if place == _NAME:
        # Within one step, a name may have passed from one person to another.
        db.executemany("UPDATE people SET name = NULL WHERE id = ?", [cell[:1] for cell in cells])
    db.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [(other, row) for row, other, _ in cells])
    db.executemany(
        "UPDATE changes SET value = ? WHERE place = ? AND row = ? AND step_id = ?",
        [(value, place, row, step) for row, _, value in cells],
    )


def _drop_blank_rows(db: Connection) -> None:
    for place, blank in (
        ("faces.status", "person_id IS NULL AND status = 'blank' AND id NOT IN (SELECT face_id FROM xmp_names)"),
        (_NAME, "name IS NULL"),
        ("rejections.person_id", "person_id IS NULL"),
        ("different_people.person_id", "person_id IS NULL"),
        ("register_ticks.present", "present < 0"),
        ("memberships.person_id", "person_id IS NULL"),
    ):
        table = place.partition(".")[0]
        needed = f"SELECT 1 FROM changes WHERE place = ? AND row = {table}.id"
        db.execute(f"DELETE FROM {table} WHERE {blank} AND NOT EXISTS ({needed})", (place,))
    db.execute(
        """DELETE FROM photos WHERE scanned_by IS NULL AND NOT EXISTS (SELECT 1 FROM faces WHERE photo_id = photos.id)
        AND id NOT IN (SELECT photo_id FROM erased_boxes)"""
    )
