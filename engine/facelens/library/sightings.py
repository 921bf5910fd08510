"""Who was seen on a camera, and when. Times are the local clock's, so a day stays the day it was."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library.history import Edit
from facelens.library.paths import real_path
from facelens.library.people import NAMED
from facelens.library.recordings import time_text
from facelens.vision.spots import Spot

_TOO_OLD = "(sightings.started < :oldest OR :days = 0)"
_EXPIRED = f"({_TOO_OLD} OR (person_id IS NULL AND NOT :strangers))"
_EXPIRED_NOW = f"sighting_thumbnails JOIN sightings ON id = sighting_id WHERE {_EXPIRED}"
_EXPIRED_IN_HISTORY = f"""changes JOIN sightings ON id = sighting_id
WHERE sighting_id NOT NULL AND table_name = 'sighting_thumbnails' AND {_TOO_OLD}"""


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
    person: int | None = None
    """The number of whoever `name` or `maybe` is."""
    answered: bool = False


@dataclass(frozen=True)
class Keeping:
    """For how many `days` a sighting's picture is kept, and whether those of `strangers` are."""

    days: int
    strangers: bool


def put_sighting(db: Connection, row: int | None, sighting: SightingRecord, recording: int | None = None) -> int:
    """Add a sighting, or bring its `row` up to date. Its `person` must exist. One that was cleared stays away."""
    values = {
        "person": sighting.person if sighting.name else None,
        "maybe": None if sighting.name else sighting.person,
        "score": sighting.score,
        "place": sighting.place,
        "started": time_text(sighting.started),
        "ended": time_text(sighting.ended),
        "recording": recording,
        "trail": json.dumps(sighting.trail) if recording else None,
    }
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
    if judged and sighting.thumbnail:
        put_thumbnail(db, row, sighting.thumbnail)
    return row


def sightings_in_recording(db: Connection, recording: int, started: datetime, ended: datetime) -> list[SightingRecord]:
    """Those that overlap the span. The ones that the user has answered for come first."""
    which = "recording_id = :recording AND ended >= :started AND sightings.started <= :ended"
    span = {"started": time_text(started), "ended": time_text(ended)}
    found = _selected(db, which, date.min, date.max, -1, recording=recording, **span)
    return sorted(found, key=lambda each: (not each.answered, each.id))


def delete_sightings(db: Connection, rows: Sequence[int]) -> None:
    db.executemany("DELETE FROM sightings WHERE id = ?", [(row,) for row in rows])


def put_thumbnail(db: Connection, row: int, jpeg: bytes) -> None:
    db.execute(
        f"""INSERT INTO sighting_thumbnails SELECT id, :jpeg FROM sightings WHERE id = :row AND NOT {_EXPIRED}
        ON CONFLICT DO UPDATE SET jpeg = :jpeg""",
        {"jpeg": jpeg, "row": row, **_expiry(db)},
    )


def list_sightings(db: Connection, first: date, last: date, person: int | None, limit: int) -> list[SightingRecord]:
    """The newest of a period, everybody's if `person` is None."""
    return _selected(db, "(:person IS NULL OR person_id = :person)", first, last, limit, person=person)


def list_near_misses(db: Connection, first: date, last: date) -> list[SightingRecord]:
    return _selected(db, "maybe_id NOT NULL AND person_id IS NULL", first, last, -1)


def require_sighting(db: Connection, row: int) -> SightingRecord:
    if not (found := _selected(db, "sightings.id = :row", date.min, date.max, 1, row=min(row, 2**63 - 1))):
        raise LibraryError(f"There is no sighting {row} in the library.")
    return found[0]


def answer_for(edit: Edit, row: int, person: int | None) -> None:
    """The user says who it was, or with None that it was nobody whom FaceLens took it for."""
    edit.db.execute("UPDATE sightings SET person_id = ?, maybe_id = NULL, answered = 1 WHERE id = ?", (person, row))


def enrolled_frame(db: Connection, row: int) -> list[int]:
    """The face that was enrolled from the sighting, if there is one."""
    query = f"SELECT face_id FROM sightings JOIN face_answers USING (face_id) WHERE id = ? AND {NAMED}"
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


def has_expired_thumbnails(db: Connection) -> bool:
    return any(
        db.execute(f"SELECT 1 FROM {each}", _expiry(db)).fetchone() for each in (_EXPIRED_NOW, _EXPIRED_IN_HISTORY)
    )


def delete_expired_thumbnails(db: Connection) -> None:
    db.execute(f"DELETE FROM sighting_thumbnails WHERE sighting_id IN (SELECT id FROM {_EXPIRED_NOW})", _expiry(db))
    db.execute(f"DELETE FROM changes WHERE rowid IN (SELECT changes.rowid FROM {_EXPIRED_IN_HISTORY})", _expiry(db))


def _selected(db: Connection, which: str, first: date, last: date, limit: int, **more: object) -> list[SightingRecord]:
    rows = db.execute(
        f"""SELECT person.name, sightings.started, ended, score, place, iif({_EXPIRED}, NULL, jpeg), maybe.name, trail,
        path, digest, sightings.id, coalesce(person_id, maybe_id), answered FROM sightings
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
            person,
            bool(answered),
        )
        for name, start, end, score, place, jpeg, maybe, trail, path, digest, row, person, answered in rows
    ]


def _trail(text: str | None) -> tuple[Spot, ...]:
    return tuple(Spot(*spot) for spot in json.loads(text or "[]"))


def _expiry(db: Connection) -> dict[str, object]:
    kept = keeping(db)
    return {"days": kept.days, "strangers": kept.strangers, "oldest": time_text(datetime.now() - timedelta(kept.days))}
