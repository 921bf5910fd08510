"""What the register is worked out from: who passed a door when, and what the user has said of each cell."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time
from enum import StrEnum
from sqlite3 import Connection
from typing import NamedTuple

from facelens.library.door_spans import clear_spans
from facelens.library.history import Edit
from facelens.library.instants import clock_time, day_bounds
from facelens.library.people import NAMED
from facelens.library.recordings import DatedBy, drop_unused_recordings
from facelens.library.sightings import COUNTED, DOUBTED
from facelens.library.timetables import clock_text


class Presence(StrEnum):
    """The status of a cell. It is `UNKNOWN` when no camera was watching."""

    PRESENT = "present"
    LATE = "late"
    ABSENT = "absent"
    EXCUSED = "excused"
    UNKNOWN = "unknown"


THERE = (Presence.PRESENT, Presence.LATE)


class Visit(NamedTuple):
    """A sighting that counts for a person, from `start` to `end` by the clock at the door.

    The same two moments as Julian days give the time that elapsed. It is `doubted` while it may be of a picture. The
    library had no number above `newest_person` when it was named.
    """

    start: datetime
    end: datetime
    julian_start: float
    julian_end: float
    person: int
    sighting: int
    doubted: bool
    newest_person: int | None
    timed: bool


@dataclass(frozen=True)
class Mark:
    """What the user has said of a person at the meeting of the list `title` that `starts` then.

    Without `starts` it holds for the whole day, and without a `title` for every list.
    """

    person: int
    day: date
    title: str | None = None
    starts: time | None = None
    status: Presence | None = None
    note: str = ""
    arrived: time | None = None
    left: time | None = None

    @property
    def says_there(self) -> bool:
        return self.status in THERE if self.status else bool(self.arrived or self.left)

    @property
    def says_away(self) -> bool:
        return bool(self.status) and self.status not in THERE


class Attendee(NamedTuple):
    """FaceLens cannot name someone who is not `recognisable`: they have no photo, or have `opted_out`."""

    name: str
    member_number: str | None
    recognisable: bool
    opted_out: bool


def attendees(db: Connection) -> dict[int, Attendee]:
    rows = db.execute(
        f"""SELECT id, name, member_number, recognised,
        EXISTS (SELECT 1 FROM face_answers WHERE person_id = people.id AND {NAMED}) FROM people"""
    )
    return {
        person: Attendee(name, number, bool(recognised and has_face), not recognised)
        for person, name, number, recognised, has_face in rows
    }


def visits(db: Connection, first: date, last: date) -> list[Visit]:
    """Those that touch these days, in order. One that is not `timed` is from a recording with no time of day."""
    rows = db.execute(
        f"""SELECT seen.started, ended, julianday(seen.started), julianday(ended), person_id, seen.id, {DOUBTED},
        newest_person, dated_by IS NOT :untimed FROM sightings AS seen INDEXED BY sightings_by_end
        LEFT JOIN recordings ON recordings.id = recording_id
        WHERE ended >= :first AND seen.started < :beyond AND person_id NOT NULL AND {COUNTED}
        ORDER BY seen.started""",
        day_bounds(first, last) | {"untimed": DatedBy.DAY_IN_NAME},
    )
    return [Visit(clock_time(row[0]), clock_time(row[1]), *row[2:]) for row in rows]


def days_on_record(db: Connection) -> tuple[date, date] | None:
    """The first and the last day of which the register knows anything."""
    found = db.execute(
        """SELECT min(day), max(day) FROM (
            SELECT min(started) AS day FROM sightings UNION ALL SELECT max(ended) FROM sightings
            UNION ALL SELECT min(started) FROM door_spans UNION ALL SELECT max(ended) FROM door_spans
            UNION ALL SELECT day FROM marks UNION ALL SELECT day FROM single_meetings)"""
    ).fetchone()
    return (date.fromisoformat(found[0][:10]), date.fromisoformat(found[1][:10])) if found[0] else None


def marks(db: Connection, first: date, last: date) -> list[Mark]:
    """The oldest come first."""
    rows = db.execute(
        """SELECT person_id, day, list, starts, status, note, arrived, departed FROM marks
        WHERE day >= :first AND day < :beyond ORDER BY id""",
        day_bounds(first, last),
    )
    return [
        Mark(
            person,
            date.fromisoformat(day),
            title,
            _time(starts),
            status and Presence(status),
            note,
            _time(arrived),
            _time(left),
        )
        for person, day, title, starts, status, note, arrived, left in rows
    ]


def add_mark(edit: Edit, mark: Mark) -> None:
    values = (*_cell(mark), mark.status, mark.note, clock_text(mark.arrived), clock_text(mark.left))
    edit.db.execute("INSERT INTO marks VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)


def remove_mark(edit: Edit, mark: Mark) -> None:
    edit.db.execute("DELETE FROM marks WHERE person_id = ? AND day = ? AND list IS ? AND starts IS ?", _cell(mark))


def rewrite_notes(db: Connection, rewritten: Callable[[str], str]) -> None:
    notes = db.execute("SELECT id, note FROM marks WHERE note != ''").fetchall()
    changed = [(text, row) for row, note in notes if (text := rewritten(note)) != note]
    db.executemany("UPDATE marks SET note = ? WHERE id = ?", changed)


def clear_days(db: Connection, first: date, last: date) -> None:
    """For good: no undo brings any of it back."""
    period = day_bounds(first, last)
    db.execute("DELETE FROM sightings WHERE ended >= :first AND started < :beyond", period)
    db.execute("DELETE FROM marks WHERE day >= :first AND day < :beyond", period)
    db.execute(
        """DELETE FROM changes WHERE table_name = 'marks'
        AND json_extract(content, '$.day') >= :first AND json_extract(content, '$.day') < :beyond""",
        period,
    )
    clear_spans(db, first, last)
    drop_unused_recordings(db)


def _cell(mark: Mark) -> tuple[object, ...]:
    return mark.person, clock_text(mark.day), mark.title, clock_text(mark.starts)


def _time(text: str | None) -> time | None:
    return time.fromisoformat(text) if text else None
