"""The user's answers and their undo history, from format 2 to format 3.

Format 2 kept the cells that a step changed, and a blank row wherever a row had been or would be. This module takes
each step on a copy of those rows in memory, and notes what the step does to the rows of format 3.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any

from facelens.names import name_key, near_key

Row = dict[str, Any]
RowKey = tuple[str, int]

_OLD_COLUMNS = {
    "people": "name, portrait",
    "former_names": "person_id, name",
    "different_people": "person_id, other_id",
    "rejections": "face_id, person_id",
    "memberships": "person_id, list, joined, left_on",
    "register_ticks": "person_id, day, present",
    "faces": "person_id, status, alone, checked, moment",
    "photos": "dated",
    "xmp_names": "answered",
    "sightings": "person_id, maybe_id, answered, face_id",
    "model_people": "person_id",
}
_NEW_NAMES = {"faces": "face_answers", "xmp_names": "file_names"}
# Their rows stay whatever the user does, and only some of their columns are answers.
_PARTLY_ANSWERS = ("photos", "xmp_names", "sightings", "model_people")
_PERSON_COLUMNS = ("person_id", "other_id", "maybe_id")
_FOUND_BY = {"blank": "user", "marked": "region"}


class EarlierAnswers:
    """Made from a library of format 2, and stored once its tables are those of format 3."""

    def __init__(self, db: Connection) -> None:
        self._rows: dict[RowKey, Row] = {}
        for table, columns in _OLD_COLUMNS.items():
            for row_id, *values in db.execute(f"SELECT id, {columns} FROM {table}"):
                self._rows[table, row_id] = dict(zip(columns.split(", "), values, strict=True))
        self._steps = db.execute("SELECT id, undone FROM steps ORDER BY id").fetchall()
        self._cells: dict[int, list[tuple[RowKey, str, Any]]] = defaultdict(list)
        for place, row_id, step, value in db.execute("SELECT place, row, step_id, value FROM changes"):
            table, column = place.split(".")
            if (table, row_id) in self._rows:
                self._cells[step].append(((table, row_id), column, value))
        self._first_status = self._first_statuses()

    def store(self, db: Connection) -> None:
        for face, status in self._first_status.items():
            if status in _FOUND_BY:
                db.execute("UPDATE faces SET found_by = ? WHERE id = ?", (_FOUND_BY[status], face))
        for key in self._rows:
            if row := self._converted(key):
                _put(db, key, row)

        now = self._rows
        done = [step for step, undone in reversed(self._steps) if not undone]
        undone = [step for step, undone in self._steps if undone]
        for steps in (done, undone):
            self._rows = dict(now)
            for step in steps:
                db.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", list(self._take(step)))

    def _first_statuses(self) -> dict[int, str]:
        """The status that each face had before any step that is still in the history."""
        statuses = {row_id: row["status"] for (table, row_id), row in self._rows.items() if table == "faces"}
        for step, undone in reversed(self._steps):
            for (table, row_id), column, value in self._cells[step]:
                if not undone and (table, column) == ("faces", "status"):
                    statuses[row_id] = value
        return statuses

    def _take(self, step: int) -> Iterator[tuple]:
        """Take the step in memory, and give its rows of the table `changes`."""
        cells = self._cells[step]
        touched = {key for key, _, _ in cells}
        # A person who comes or goes takes along the rows that refer to them.
        if people := {row_id for table, row_id in touched if table == "people"}:
            touched |= {key for key, row in self._rows.items() if not people.isdisjoint(map(row.get, _PERSON_COLUMNS))}
        before = {key: self._converted(key) for key in touched}
        for key, column, value in cells:
            self._rows[key] = self._rows[key] | {column: value}
        for key in sorted(touched):
            if (row := self._converted(key)) != before[key]:
                table, row_id = key
                face = row_id if table == "faces" else self._rows[key]["face_id"] if table == "rejections" else None
                sighting = row_id if table == "sightings" else None
                yield step, _NEW_NAMES.get(table, table), row_id, row and json.dumps(row), face, sighting

    def _converted(self, key: RowKey) -> Row | None:
        """The answers in that row as format 3 has them, or None if format 3 has no such row."""
        table, row_id = key
        row = dict(self._rows[key])
        people = [column for column in _PERSON_COLUMNS if column in row]
        for column in people:
            if not self._rows.get(("people", row[column]), {}).get("name"):
                row[column] = None
        if table == "people":
            return row | {"name_key": name_key(row["name"]), "near_key": near_key(row["name"])} if row["name"] else None
        if table == "faces":
            return self._face_answer(row_id, row)
        if table == "photos":
            return {"dated": row["dated"] and row["dated"][:19].removesuffix("T00:00:00")}
        if table in _PARTLY_ANSWERS:
            return row
        is_blank = not all(row[column] for column in people) or row.get("present", 0) < 0
        return None if is_blank else row

    def _face_answer(self, face: int, row: Row) -> Row | None:
        ungrouped = bool(row["alone"]) and row["moment"] is None
        as_found = row["status"] == "unnamed" and self._first_status[face] not in _FOUND_BY
        if row["status"] == "blank" or ((as_found or row["status"] == "marked") and not ungrouped):
            return None
        return {
            "person_id": row["person_id"],
            "status": row["status"],
            "ungrouped": +ungrouped,
            "vouched": row["checked"],
        }


def _put(db: Connection, key: RowKey, row: Row) -> None:
    table, row_id = key
    name = _NEW_NAMES.get(table, table)
    values = (*row.values(), row_id)
    if table in _PARTLY_ANSWERS:
        db.execute(f"UPDATE {name} SET {', '.join(f'{column} = ?' for column in row)} WHERE rowid = ?", values)
    else:
        db.execute(f"INSERT INTO {name} ({', '.join(row)}, rowid) VALUES ({', '.join('?' * len(values))})", values)
