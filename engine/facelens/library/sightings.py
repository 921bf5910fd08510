"""Who was seen on a camera, and when. Times are the local clock's, so a day stays the day it was."""

import json
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library.history import Edit
from facelens.library.paths import real_path
from facelens.library.people import NAMED
from facelens.library.recordings import time_text
from facelens.vision.spots import Spot, trails_meet

_EXPIRED = "(sightings.started < :oldest OR :days = 0 OR (person_id IS NULL AND NOT :strangers))"


@dataclass(frozen=True)
class SightingRecord:
    """`name` is None for a stranger, who `maybe` someone. `place` says which camera it was.

    In a recording, `trail` starts with the spot of the best frame, and `file` with its `digest` is where that was.
    """

    name: str | None
    started: datetime
    ended: datetime
    score: float
    place: str
    thumbnail: bytes | None = field(default=None, repr=False)
    maybe: str | None = None
    trail: tuple[Spot, ...] = ()
    file: Path | None = None
    digest: str | None = None
    id: int = 0


@dataclass(frozen=True)
class Keeping:
    """For how many `days` a sighting's picture is kept, and whether those of `strangers` are."""

    days: int
    strangers: bool


def put_sighting(db: Connection, row: int | None, sighting: SightingRecord, recording: int | None = None) -> int | None:
    """Add a sighting, or bring its `row` up to date. One that was cleared, or whose person is gone, stays away.

    It takes the place of what an earlier watch of the same `recording` saw there.
    """
    person, maybe = (_person(db, name) for name in (sighting.name, sighting.maybe))
    if sighting.name and not person:
        return row
    if recording and (twins := _seen_before(db, recording, sighting, person)):
        row = row or twins[0]
        db.executemany(
            "DELETE FROM sightings WHERE id = ? AND NOT answered AND (person_id IS NULL OR ?)",
            [(twin, bool(person)) for twin in twins if twin != row],
        )
    values = {"person": person, "maybe": maybe, "score": sighting.score, "place": sighting.place}
    values |= {"started": time_text(sighting.started), "ended": time_text(sighting.ended)}
    values |= {"recording": recording, "trail": json.dumps(sighting.trail) if recording else None}
    if row is None:
        (row,) = db.execute(
            """INSERT INTO sightings (started, ended, score, place, recording_id)
            VALUES (:started, :ended, :score, :place, :recording) RETURNING id""",
            values,
        ).fetchone()
    judged = db.execute(
        """UPDATE sightings SET person_id = :person, maybe_id = iif(:person, NULL, coalesce(:maybe, maybe_id)),
        score = :score, trail = :trail,
        newest_person = coalesce(newest_person, iif(:person, (SELECT max(id) FROM people), NULL))
        WHERE id = :row AND NOT answered AND (person_id IS NULL OR :person)""",
        values | {"row": row},
    ).rowcount
    db.execute(
        "UPDATE sightings SET started = min(started, :started), ended = max(ended, :ended) WHERE id = :row",
        values | {"row": row},
    )
    if judged and row and sighting.thumbnail:
        put_thumbnail(db, row, sighting.thumbnail)
    return row


def put_thumbnail(db: Connection, row: int, jpeg: bytes) -> None:
    db.execute(
        f"REPLACE INTO sighting_thumbnails SELECT id, :jpeg FROM sightings WHERE id = :row AND NOT {_EXPIRED}",
        {"jpeg": jpeg, "row": row, **_expiry(db)},
    )


def list_sightings(db: Connection, first: date, last: date, name: str | None, limit: int) -> list[SightingRecord]:
    """The newest of a period, everybody's if `name` is None."""
    return _selected(db, "(:name IS NULL OR person.name = :name)", first, last, limit, name=name)


def near_misses(db: Connection, first: date, last: date) -> list[SightingRecord]:
    return _selected(db, "maybe.name NOT NULL AND person_id IS NULL", first, last, -1)


def require_sighting(db: Connection, row: int) -> SightingRecord:
    if not (found := _selected(db, "sightings.id = :row", date.min, date.max, 1, row=min(row, 2**63 - 1))):
        raise LibraryError(f"There is no sighting {row} in the library.")
    return found[0]


def answer_for(edit: Edit, row: int, person: int | None) -> None:
    """The user says who it was, or with None that it was nobody whom FaceLens took it for."""
    for column, value in (("person_id", person), ("maybe_id", None), ("answered", 1)):
        edit.set(f"sightings.{column}", value, [row])


def enrolled_frame(db: Connection, row: int) -> list[int]:
    """The face that was enrolled from the sighting, if there is one."""
    query = f"SELECT face_id FROM sightings JOIN faces ON faces.id = face_id WHERE sightings.id = ? AND {NAMED}"
    return [face for (face,) in db.execute(query, (row,))]


def note_enrolled(db: Connection, row: int, face: int) -> None:
    db.execute("UPDATE sightings SET face_id = ? WHERE id = ?", (face, row))


def keeping(db: Connection) -> Keeping:
    days, strangers = db.execute("SELECT thumbnail_days, strangers_pictures FROM sighting_settings").fetchone()
    return Keeping(days, bool(strangers))


def set_keeping(db: Connection, chosen: Keeping) -> None:
    values = (chosen.days, chosen.strangers)
    db.execute("UPDATE sighting_settings SET thumbnail_days = ?, strangers_pictures = ?", values)
    delete_expired_thumbnails(db)


def others_thumbnails(db: Connection, person: int) -> list[tuple[int, bytes]]:
    query = "SELECT id, jpeg FROM sighting_thumbnails JOIN sightings ON id = sighting_id WHERE person_id IS NOT ?"
    return db.execute(query, (person,)).fetchall()


def expired_thumbnails(db: Connection) -> list[tuple[int]]:
    query = f"SELECT id FROM sighting_thumbnails JOIN sightings ON id = sighting_id WHERE {_EXPIRED}"
    return db.execute(query, _expiry(db)).fetchall()


def delete_expired_thumbnails(db: Connection) -> None:
    db.executemany("DELETE FROM sighting_thumbnails WHERE sighting_id = ?", expired_thumbnails(db))


def _person(db: Connection, name: str | None) -> int | None:
    return (db.execute("SELECT id FROM people WHERE name = ?", (name,)).fetchone() or (None,))[0]


def _seen_before(db: Connection, recording: int, sighting: SightingRecord, person: int | None) -> list[int]:
    """The rows of the same appearance: at that time, and of that person or at that spot. Answered ones come first."""
    rows = db.execute(
        """SELECT id, person_id, started, ended, trail FROM sightings
        WHERE recording_id = ? AND ended >= ? AND started <= ? ORDER BY answered DESC, id""",
        (recording, time_text(sighting.started), time_text(sighting.ended)),
    )
    found = []
    for row, owner, *span, trail in rows.fetchall():
        started, ended = map(datetime.fromisoformat, span)
        shared = min(ended, sighting.ended) - max(started, sighting.started)
        mostly = 2 * shared >= min(ended - started, sighting.ended - sighting.started)
        if (person and owner == person) or (mostly and trails_meet(_trail(trail), sighting.trail)):
            found.append(row)
    return found


def _selected(db: Connection, which: str, first: date, last: date, limit: int, **more: object) -> list[SightingRecord]:
    rows = db.execute(
        f"""SELECT person.name, sightings.started, ended, score, place, iif({_EXPIRED}, NULL, jpeg), maybe.name, trail,
        path, digest, sightings.id FROM sightings
        LEFT JOIN people AS person ON person.id = person_id LEFT JOIN people AS maybe ON maybe.id = maybe_id
        LEFT JOIN sighting_thumbnails ON sighting_id = sightings.id LEFT JOIN recordings ON recordings.id = recording_id
        WHERE ended >= :first AND date(sightings.started) <= :last AND {which}
        ORDER BY sightings.started DESC, sightings.id DESC LIMIT :limit""",
        {"first": first.isoformat(), "last": last.isoformat(), "limit": limit, **more, **_expiry(db)},
    )
    moment = datetime.fromisoformat
    return [
        SightingRecord(
            name,
            moment(start),
            moment(end),
            score,
            place,
            jpeg,
            maybe,
            _trail(trail),
            path and real_path(path),
            digest,
            row,
        )
        for name, start, end, score, place, jpeg, maybe, trail, path, digest, row in rows
    ]


def _trail(text: str | None) -> tuple[Spot, ...]:
    return tuple(Spot(*spot) for spot in json.loads(text or "[]"))


def _expiry(db: Connection) -> dict[str, object]:
    kept = keeping(db)
    return {"days": kept.days, "strangers": kept.strangers, "oldest": time_text(datetime.now() - timedelta(kept.days))}
