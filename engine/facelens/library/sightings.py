"""Who was seen on a camera, and when. Times are the local clock's, so a day stays the day it was."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from sqlite3 import Connection

_EXPIRED = "started < :oldest OR :days = 0"


@dataclass(frozen=True)
class SightingRecord:
    """`name` is None for a stranger, and `place` says which camera it was."""

    name: str | None
    started: datetime
    ended: datetime
    score: float
    place: str
    thumbnail: bytes | None = field(default=None, repr=False)


def put_sighting(db: Connection, row: int | None, sighting: SightingRecord) -> int | None:
    """Add a sighting, or bring its `row` up to date. One that was cleared, or whose person is gone, stays away."""
    person = db.execute("SELECT id FROM people WHERE name = ?", (sighting.name,)).fetchone()
    if sighting.name and not person:
        return row
    values = (person and person[0], _text(sighting.started), _text(sighting.ended), sighting.score, sighting.place)
    if row is None:
        (row,) = db.execute("INSERT INTO sightings VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id", values).fetchone()
    else:
        columns = "(person_id, started, ended, score, place)"
        db.execute(f"UPDATE sightings SET {columns} = (?, ?, ?, ?, ?) WHERE id = ?", (*values, row))
    db.execute("DELETE FROM sighting_thumbnails WHERE sighting_id = ?", (row,))
    if person and sighting.thumbnail:
        db.execute(
            f"INSERT INTO sighting_thumbnails SELECT id, :jpeg FROM sightings WHERE id = :row AND NOT ({_EXPIRED})",
            {"jpeg": sighting.thumbnail, "row": row, **_expiry(db)},
        )
    return row


def list_sightings(db: Connection, day: date, name: str | None, limit: int) -> list[SightingRecord]:
    """The newest of a day, everybody's if `name` is None."""
    rows = db.execute(
        f"""SELECT name, started, ended, score, place, iif(name IS NULL OR {_EXPIRED}, NULL, jpeg) FROM sightings
        LEFT JOIN people ON people.id = person_id LEFT JOIN sighting_thumbnails ON sighting_id = sightings.id
        WHERE ended >= :day AND date(started) <= :day AND (:name IS NULL OR name = :name)
        ORDER BY started DESC, sightings.id DESC LIMIT :limit""",
        {"day": day.isoformat(), "name": name, "limit": limit, **_expiry(db)},
    )
    moment = datetime.fromisoformat
    return [SightingRecord(row[0], moment(row[1]), moment(row[2]), *row[3:]) for row in rows]


def first_seen(db: Connection, first: date, last: date) -> dict[date, dict[str, datetime]]:
    """For each day of the period, when each person was first seen. A sighting that runs past midnight counts twice."""
    rows = db.execute(
        """SELECT name, min(started), date(ended) FROM sightings JOIN people ON people.id = person_id
        WHERE ended >= ? AND date(started) <= ? AND name NOT NULL
        GROUP BY name, date(started), date(ended) ORDER BY 2""",
        (first.isoformat(), last.isoformat()),
    )
    seen: dict[date, dict[str, datetime]] = defaultdict(dict)
    for name, started, ended in rows:
        moment = max(datetime.fromisoformat(started), _midnight(first))
        while moment.date() <= min(date.fromisoformat(ended), last):
            seen[moment.date()].setdefault(name, moment)
            moment = _midnight(moment.date() + timedelta(1))
    return dict(seen)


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


def thumbnail_days(db: Connection) -> int:
    return db.execute("SELECT thumbnail_days FROM sighting_settings").fetchone()[0]


def set_thumbnail_days(db: Connection, days: int) -> None:
    db.execute("UPDATE sighting_settings SET thumbnail_days = ?", (days,))


def others_thumbnails(db: Connection, person: int) -> list[tuple[int, bytes]]:
    query = "SELECT id, jpeg FROM sighting_thumbnails JOIN sightings ON id = sighting_id WHERE person_id != ?"
    return db.execute(query, (person,)).fetchall()


def expired_thumbnails(db: Connection) -> list[tuple[int]]:
    query = f"SELECT id FROM sighting_thumbnails JOIN sightings ON id = sighting_id WHERE {_EXPIRED}"
    return db.execute(query, _expiry(db)).fetchall()


def delete_expired_thumbnails(db: Connection) -> None:
    db.executemany("DELETE FROM sighting_thumbnails WHERE sighting_id = ?", expired_thumbnails(db))


def _expiry(db: Connection) -> dict[str, object]:
    days = thumbnail_days(db)
    return {"days": days, "oldest": _text(datetime.now() - timedelta(days))}


def _midnight(day: date) -> datetime:
    return datetime(day.year, day.month, day.day)


def _text(moment: datetime) -> str:
    return moment.isoformat(" ", "milliseconds")
