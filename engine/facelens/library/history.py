"""Undo and redo.

While an edit runs, temporary triggers note how each row of the user's answers stood before the edit first touched it,
whether the row is then inserted, updated or deleted. Taking a step puts those rows back, and the same triggers record
the way forward again. The idea is SQLite's own: https://www.sqlite.org/undoredo.html

What scans and cameras saw, and what FaceLens derives, is no answer and is not recorded.
"""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from sqlite3 import Connection

from facelens.errors import NoStep
from facelens.library.database import Library, empty_database

KEPT_STEPS = 100

ANSWER_TABLES = (
    "people",
    "former_names",
    "different_people",
    "face_answers",
    "rejections",
    "memberships",
    "lists",
    "weekly_meetings",
    "single_meetings",
    "cancellations",
    "marks",
    "sighting_thumbnails",
)
ANSWER_COLUMNS = {
    "photos": ("dated",),
    "file_names": ("answered",),
    "sightings": ("person_id", "maybe_id", "answered", "face_id", "is_picture"),
    "model_people": ("person_id",),
}
"""Answers within rows that no undo may insert or delete."""

NOTHING_TO_REMEMBER = """family IS NULL AND (listed OR dated IS NULL) AND id NOT IN (SELECT photo_id FROM erased_boxes)
AND NOT EXISTS (SELECT 1 FROM faces WHERE photo_id = photos.id)"""
"""The SQL condition for a photo of which nothing would be missed if its file came back."""


@dataclass(frozen=True)
class History:
    """The titles of the steps that undo and redo would take, if there are any."""

    undo: str | None
    redo: str | None


@dataclass
class Edit:
    """An open transaction that is being recorded. Its `title` may be set until it ends."""

    db: Connection
    title: str
    step: int


@contextmanager
def editing(library: Library, title: str, continues: int | None = None) -> Iterator[Edit]:
    """A transaction that can be undone as one step."""
    with library.write() as db, undoable(db, title, continues) as edit:
        yield edit


@contextmanager
def undoable(db: Connection, title: str, continues: int | None = None) -> Iterator[Edit]:
    """Make a step of this part of a transaction, if it changes an answer.

    Long work `continues` its last step, unless another has come in between.
    """
    if continues and db.execute("SELECT id, undone FROM steps ORDER BY id DESC").fetchone() == (continues, 0):
        step = continues
    else:
        (step,) = db.execute("INSERT INTO steps (title) VALUES (?) RETURNING id", (title,)).fetchone()
    edit = Edit(db, title, step)
    with _recording(db, step):
        yield edit
    if not db.execute("SELECT 1 FROM changes WHERE step_id = ?", (step,)).fetchone():
        db.execute("DELETE FROM steps WHERE id = ?", (step,))
        return
    db.execute("UPDATE steps SET title = ? WHERE id = ?", (edit.title, step))
    db.execute("UPDATE state SET activity = random()")
    stale = "undone OR id NOT IN (SELECT id FROM steps WHERE NOT undone ORDER BY id DESC LIMIT ?)"
    if db.execute(f"DELETE FROM steps WHERE {stale}", (KEPT_STEPS,)).rowcount:
        _drop_withdrawn_faces(db)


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
        if not (found := _next_step(db, redo)):
            raise nothing
        step, title = found
        # People come last, so that deleting one cascades to no row that is about to be given to another. Among them,
        # deletions come first, which frees their names.
        changes = db.execute(
            """SELECT table_name, row_id, content FROM changes WHERE step_id = ?
            ORDER BY table_name = 'people', content NOT NULL""",
            (step,),
        ).fetchall()
        db.execute("DELETE FROM changes WHERE step_id = ?", (step,))
        db.execute("PRAGMA defer_foreign_keys = ON")
        with _recording(db, step):
            for change in changes:
                _put_row(db, *change)
        db.execute("UPDATE steps SET undone = NOT undone WHERE id = ?", (step,))
        db.execute("UPDATE state SET activity = random()")
    return title


def clear_history(db: Connection) -> None:
    db.execute("DELETE FROM steps")
    _drop_withdrawn_faces(db)


def _next_step(db: Connection, undone: bool) -> tuple[int, str] | None:
    """A step whose rows have all been deleted for good is passed over."""
    return db.execute(
        f"""SELECT id, title FROM steps WHERE undone = ? AND EXISTS (SELECT 1 FROM changes WHERE step_id = steps.id)
        ORDER BY id {"ASC" if undone else "DESC"}""",
        (undone,),
    ).fetchone()


def _put_row(db: Connection, table: str, row_id: int, content: str | None) -> None:
    # Names of tables and columns come from the schema, and never from the file.
    columns = _recorded_columns()[table]
    if content is None:
        db.execute(f"DELETE FROM {table} WHERE rowid = ?", (row_id,))
        return
    stored = json.loads(content)
    row = {
        name: bytes.fromhex(stored[name]) if blob else stored[name] for name, blob in columns.items() if name in stored
    }
    values = (*row.values(), row_id)
    updated = db.execute(f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in row)} WHERE rowid = ?", values)
    if not updated.rowcount and table in ANSWER_TABLES:
        db.execute(f"INSERT INTO {table} ({', '.join(row)}, rowid) VALUES ({', '.join('?' * len(values))})", values)


@contextmanager
def _recording(db: Connection, step: int) -> Iterator[None]:
    triggers = dict(trigger for table in _recorded_columns() for trigger in _triggers(table, step))
    for name, definition in triggers.items():
        db.execute(f"CREATE TEMP TRIGGER {name} {definition}")
    yield
    for name in triggers:
        db.execute(f"DROP TRIGGER {name}")


def _triggers(table: str, step: int) -> Iterator[tuple[str, str]]:
    """The name and the definition of each trigger that records `table`."""
    columns = _recorded_columns()[table]

    def note(row: str, content: str) -> str:
        face, sighting = (f"{row}.{column}" if column else "NULL" for column in _subjects(table))
        values = f"{step:d}, '{table}', {row}.rowid, {content}, {face}, {sighting}"
        return f"BEGIN INSERT INTO changes VALUES ({values}) ON CONFLICT DO NOTHING; END"

    fields = (f"'{name}', hex(old.{name})" if blob else f"'{name}', old.{name}" for name, blob in columns.items())
    earlier = f"json_object({', '.join(fields)})"
    differs = " OR ".join(f"old.{name} IS NOT new.{name}" for name in columns)
    yield f"{table}_updated", f"AFTER UPDATE ON {table} WHEN {differs} {note('old', earlier)}"
    if table in ANSWER_TABLES:
        yield f"{table}_inserted", f"AFTER INSERT ON {table} {note('new', 'NULL')}"
        yield f"{table}_deleted", f"AFTER DELETE ON {table} {note('old', earlier)}"


def _subjects(table: str) -> tuple[str | None, str | None]:
    """The columns that give the face and the sighting which a row of `table` is about."""
    face = "face_id" if table in ("face_answers", "rejections") else None
    return face, {"sightings": "id", "sighting_thumbnails": "sighting_id"}.get(table)


@cache
def _recorded_columns() -> dict[str, dict[str, bool]]:
    """By table: each recorded column, and whether it holds bytes. The row's number is recorded apart."""
    recorded = {table: dict.fromkeys(columns, False) for table, columns in ANSWER_COLUMNS.items()}
    with closing(empty_database()) as db:
        for table in ANSWER_TABLES:
            recorded[table] = dict(
                db.execute("SELECT name, type = 'BLOB' FROM pragma_table_info(?) WHERE NOT pk", [table])
            )
    return recorded


def _drop_withdrawn_faces(db: Connection) -> None:
    """Delete the faces whose enrolment was undone and can no longer be redone, and the photos that held only those."""
    db.execute(
        """DELETE FROM faces WHERE found_by = 'user' AND id NOT IN (SELECT face_id FROM face_answers)
        AND NOT EXISTS (SELECT 1 FROM changes WHERE face_id = faces.id)
        AND NOT EXISTS (SELECT 1 FROM file_names WHERE face_id = faces.id)"""
    )
    db.execute(f"DELETE FROM photos WHERE scanned_by IS NULL AND {NOTHING_TO_REMEMBER}")
