"""What the sightings and the user's ticks say about each day."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta
from sqlite3 import Connection

from facelens.library.recordings import drop_unused_recordings

Stay = tuple[datetime, datetime]


def stays(db: Connection, first: date, last: date) -> dict[date, dict[str, Stay]]:
    """For each day, when each person was first and last seen. A sighting that runs past midnight counts twice."""
    rows = db.execute(
        """SELECT name, min(started), max(ended) FROM sightings JOIN people ON people.id = person_id
        WHERE ended >= ? AND date(started) <= ? AND name NOT NULL GROUP BY name, date(started), date(ended)""",
        (first.isoformat(), last.isoformat()),
    )
    seen: dict[date, dict[str, Stay]] = defaultdict(dict)
    for name, *span in rows:
        started, ended = map(datetime.fromisoformat, span)
        day = max(started.date(), first)
        while day <= min(ended.date(), last):
            came, went = max(started, datetime.combine(day, time.min)), min(ended, datetime.combine(day, time.max))
            earlier = seen[day].get(name, (came, went))
            seen[day][name] = (min(came, earlier[0]), max(went, earlier[1]))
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


def ticks(db: Connection, first: date, last: date) -> dict[date, dict[str, bool]]:
    rows = db.execute(
        """SELECT day, name, present FROM register_ticks JOIN people ON people.id = person_id
        WHERE day BETWEEN ? AND ? AND name NOT NULL ORDER BY register_ticks.id""",
        (first.isoformat(), last.isoformat()),
    )
    found: dict[date, dict[str, bool]] = defaultdict(dict)
    for day, name, present in rows:
        found[date.fromisoformat(day)][name] = bool(present)
    return dict(found)


def set_tick(db: Connection, person: int, day: date, present: bool | None) -> None:
    """None leaves it to the sightings again."""
    db.execute("DELETE FROM register_ticks WHERE person_id = ? AND day = ?", (person, day.isoformat()))
    if present is not None:
        db.execute("INSERT INTO register_ticks VALUES (NULL, ?, ?, ?)", (person, day.isoformat(), present))


def clear_days(db: Connection, first: date, last: date) -> None:
    period = (first.isoformat(), last.isoformat())
    db.execute("DELETE FROM sightings WHERE ended >= ? AND date(started) <= ?", period)
    db.execute("DELETE FROM register_ticks WHERE day BETWEEN ? AND ?", period)
    drop_unused_recordings(db)
