"""What the sightings and the user's ticks say about each day."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from facelens.library.history import Edit
from facelens.library.recordings import DatedBy, drop_unused_recordings


class Stay(NamedTuple):
    """Unless it is `timed`, it comes from a recording of which only the day is known."""

    came: datetime
    went: datetime
    timed: bool


def stays(db: Connection, first: date, last: date) -> dict[date, dict[int, Stay]]:
    """For each day, when each person was first and last seen. A sighting that runs past midnight counts twice."""
    rows = db.execute(
        """SELECT person_id, dated_by IS NOT ? AS timed, min(seen.started), max(ended) FROM sightings AS seen
        LEFT JOIN recordings ON recordings.id = recording_id
        WHERE ended >= ? AND date(seen.started) <= ? AND person_id NOT NULL
        GROUP BY person_id, timed, date(seen.started), date(ended) ORDER BY timed""",
        (DatedBy.DAY_IN_NAME, first.isoformat(), last.isoformat()),
    )
    seen: dict[date, dict[int, Stay]] = defaultdict(dict)
    for person, timed, *span in rows:
        started, ended = map(datetime.fromisoformat, span)
        day = max(started.date(), first)
        while day <= min(ended.date(), last):
            came, went = max(started, datetime.combine(day, time.min)), min(ended, datetime.combine(day, time.max))
            if (earlier := seen[day].get(person)) and earlier.timed == timed:
                came, went = min(came, earlier.came), max(went, earlier.went)
            seen[day][person] = Stay(came, went, bool(timed))
            day += timedelta(1)
    return dict(seen)


def newest_people(db: Connection, first: date, last: date) -> dict[date, int]:
    """For each day, the highest id that a person had when its first sighting was named."""
    rows = db.execute(
        """SELECT date(started), min(newest_person) FROM sightings
        WHERE ended >= ? AND date(started) <= ? AND newest_person NOT NULL GROUP BY 1""",
        (first.isoformat(), last.isoformat()),
    )
    return {date.fromisoformat(day): person for day, person in rows}


def ticks(db: Connection, first: date, last: date) -> dict[date, dict[int, bool]]:
    rows = db.execute(
        "SELECT day, person_id, present FROM register_ticks WHERE day BETWEEN ? AND ? ORDER BY id",
        (first.isoformat(), last.isoformat()),
    )
    found: dict[date, dict[int, bool]] = defaultdict(dict)
    for day, person, present in rows:
        found[date.fromisoformat(day)][person] = bool(present)
    return dict(found)


def set_tick(edit: Edit, person: int, day: date, present: bool | None) -> None:
    """None leaves it to the sightings again."""
    cell = (person, day.isoformat())
    edit.db.execute("DELETE FROM register_ticks WHERE person_id = ? AND day = ?", cell)
    if present is not None:
        edit.db.execute("INSERT INTO register_ticks VALUES (NULL, ?, ?, ?)", (*cell, present))


def clear_days(db: Connection, first: date, last: date) -> None:
    """For good: no undo brings any of it back."""
    period = (first.isoformat(), last.isoformat())
    db.execute("DELETE FROM sightings WHERE ended >= ? AND date(started) <= ?", period)
    db.execute("DELETE FROM register_ticks WHERE day BETWEEN ? AND ?", period)
    db.execute(
        "DELETE FROM changes WHERE table_name = 'register_ticks' AND json_extract(content, '$.day') BETWEEN ? AND ?",
        period,
    )
    drop_unused_recordings(db)
