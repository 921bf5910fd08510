"""Who was seen on a camera, and when."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from sqlite3 import Connection, Row

from facelens.errors import LibraryError
from facelens.library.history import Edit
from facelens.library.instants import clock_time, day_bounds, instant_text, with_zone
from facelens.library.paths import real_path
from facelens.library.people import NAMED
from facelens.library.thumbnails import EXPIRED, expiry, put_thumbnail
from facelens.vision.spots import Spot

COUNTED = "coalesce(NOT is_picture, counts OR (answered AND picture IS NOT 'still'))"
"""The SQL condition for a sighting that makes its person present."""
DOUBTED = "(is_picture IS NULL AND picture IS 'maybe')"
"""The SQL condition for one that may be of a picture, until the user says."""

_MOST_COMPARED = 200
_OVERLAPS = "julianday(ended) >= julianday(:start) AND julianday(sightings.started) <= julianday(:end)"
_UNANSWERED = "NOT answered AND is_picture IS NULL"


@dataclass(frozen=True)
class SightingRecord:
    """`name` is None for a stranger, who `maybe` someone. `place` says which camera it was.

    In a recording, `trail` starts with the spot of the best frame, and `file` with its `digest` is where that was.

    The library gives times as the clock at the door showed them. It takes them with a zone, or else by this computer's
    clock. `picture` is "maybe" or "still" if the face was taken for a picture, and `counts` whether it makes the person
    present. Both follow the user's answer, once they have said whether it `is_picture`.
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
    picture: str | None = None
    counts: bool = True
    is_picture: bool | None = None


def add_sighting(db: Connection, sighting: SightingRecord, recording: int | None, row: int | None = None) -> int:
    """Its `person` must exist. It gets the number `row`, if one is given that is free."""
    (row,) = db.execute(
        """INSERT INTO sightings (id, started, ended, score, place, recording_id)
        VALUES (iif(?1 IN (SELECT id FROM sightings), NULL, ?1), ?2, ?3, ?4, ?5, ?6) RETURNING id""",
        (row, instant_text(sighting.started), instant_text(sighting.ended), sighting.score, sighting.place, recording),
    ).fetchone()
    update_sighting(db, row, sighting)
    return row


def update_sighting(db: Connection, row: int, sighting: SightingRecord, keeps_name: bool = False) -> None:
    """It grows to hold the new span. If it `keeps_name`, no stranger takes a name's place.

    One that was cleared stays away.
    """
    values = {
        "row": row,
        "keeps_name": keeps_name,
        "person": sighting.person if sighting.name else None,
        "maybe": None if sighting.name else sighting.person,
        "score": sighting.score,
        "start": instant_text(sighting.started),
        "end": instant_text(sighting.ended),
        "trail": json.dumps(sighting.trail),
        "picture": sighting.picture,
        "counts": sighting.counts,
    }
    judged = db.execute(
        """UPDATE sightings SET person_id = :person, maybe_id = iif(:person, NULL, coalesce(:maybe, maybe_id)),
        score = :score, trail = iif(recording_id, :trail, NULL), picture = :picture, counts = :counts,
        newest_person = coalesce(newest_person, iif(:person, (SELECT max(id) FROM people), NULL))
        WHERE id = :row AND NOT answered AND (person_id IS NULL OR :person OR NOT :keeps_name)""",
        values,
    ).rowcount
    db.execute(
        """UPDATE sightings SET started = iif(julianday(:start) < julianday(started), :start, started),
        ended = iif(julianday(:end) > julianday(ended), :end, ended) WHERE id = :row""",
        values,
    )
    if judged and sighting.thumbnail:
        put_thumbnail(db, row, sighting.thumbnail)


def sightings_in_recording(
    db: Connection, recording: int, start: datetime, end: datetime
) -> list[tuple[SightingRecord, datetime, datetime]]:
    """Those that overlap the span, each with its start and end as instants. Those with an answer come first."""
    # The clocks may have changed in between.
    hours = timedelta(hours=2)
    rows = db.execute(
        f"""SELECT id, started, ended FROM sightings WHERE recording_id = :recording AND ended >= :about AND {_OVERLAPS}
        ORDER BY {_UNANSWERED}, id""",
        _span(start, end) | {"recording": recording, "about": instant_text(with_zone(start) - hours)},
    ).fetchall()
    instant = datetime.fromisoformat
    return [(require_sighting(db, row), instant(started), instant(ended)) for row, started, ended in rows]


def has_sightings(db: Connection, recording: int) -> bool:
    return bool(db.execute("SELECT 1 FROM sightings WHERE recording_id = ?", (recording,)).fetchone())


def delete_unanswered(db: Connection, recording: int, start: datetime, end: datetime) -> None:
    """The recording's sightings that lie wholly within the span, but for those that the user has answered for.

    Those of someone who is no longer recognised stay too, since no watch can find them again.
    """
    db.execute(
        f"""DELETE FROM sightings WHERE recording_id = :recording AND {_UNANSWERED}
        AND NOT EXISTS (SELECT 1 FROM people WHERE id = person_id AND NOT recognised)
        AND julianday(started) >= julianday(:start) AND julianday(ended) <= julianday(:end)""",
        _span(start, end) | {"recording": recording},
    )


def delete_sightings(db: Connection, rows: Sequence[int]) -> None:
    db.executemany("DELETE FROM sightings WHERE id = ?", [(row,) for row in rows])


def list_sightings(db: Connection, first: date, last: date, person: int | None, limit: int) -> list[SightingRecord]:
    """The newest of a period, everybody's if `person` is None."""
    return _selected(db, "(:person IS NULL OR person_id = :person)", first, last, limit, person=person)


def names_seen(db: Connection, day: date) -> list[str]:
    rows = db.execute(
        """SELECT name FROM people
        WHERE id IN (SELECT person_id FROM sightings WHERE ended >= :first AND started < :beyond)""",
        day_bounds(day, day),
    )
    return [name for (name,) in rows]


def list_near_misses(db: Connection, first: date, last: date) -> list[SightingRecord]:
    return _selected(db, "maybe_id NOT NULL AND person_id IS NULL", first, last, -1)


def list_possible_pictures(db: Connection, first: date, last: date) -> list[SightingRecord]:
    """The named sightings that FaceLens doubts or does not count, and of which the user has said nothing."""
    which = f"person_id NOT NULL AND ({DOUBTED} OR (is_picture IS NULL AND picture IS NULL AND NOT {COUNTED}))"
    return _selected(db, which, first, last, -1)


def list_strangers(db: Connection, start: datetime, end: datetime, limit: int) -> list[SightingRecord]:
    """The unknown faces between two times of the clock, but for pictures and those whom the user does not know."""
    which = """person_id IS NULL AND NOT answered AND picture IS NOT 'still'
    AND ended >= :start AND sightings.started <= :end"""
    return _selected(db, which, start.date(), end.date(), limit, start=str(start), end=str(end))


def named_in_recording(db: Connection, recording: int) -> list[SightingRecord]:
    return _selected(
        db, "recording_id = :recording AND person_id NOT NULL", date.min, date.max, -1, recording=recording
    )


def recorded_of(db: Connection, person: int) -> list[SightingRecord]:
    """The latest of their sightings in recordings, but for those that the user has said were in person."""
    which = "person_id = :person AND recording_id NOT NULL AND is_picture IS NOT 0"
    return _selected(db, which, date.min, date.max, _MOST_COMPARED, person=person)


def spans_beside(db: Connection, row: int) -> list[tuple[datetime, datetime]]:
    """Those of the other sightings in a sighting's recording."""
    rows = db.execute(
        """SELECT started, ended FROM sightings
        WHERE recording_id = (SELECT recording_id FROM sightings WHERE id = ?1) AND id != ?1""",
        (row,),
    )
    return [(clock_time(started), clock_time(ended)) for started, ended in rows]


def mark_still(db: Connection, rows: Sequence[int]) -> None:
    db.executemany("UPDATE sightings SET picture = 'still', counts = 0 WHERE id = ?", [(row,) for row in rows])


def require_sighting(db: Connection, row: int) -> SightingRecord:
    if not (found := _selected(db, "sightings.id = :row", date.min, date.max, 1, row=min(row, 2**63 - 1))):
        raise LibraryError(f"There is no sighting {row} in the library.")
    return found[0]


def answer_for(edit: Edit, row: int, person: int | None) -> None:
    """The user says who it was, or with None that it was nobody whom FaceLens took it for."""
    edit.db.execute("UPDATE sightings SET person_id = ?, maybe_id = NULL, answered = 1 WHERE id = ?", (person, row))


def answer_picture(edit: Edit, row: int, is_picture: bool) -> None:
    edit.db.execute("UPDATE sightings SET is_picture = ? WHERE id = ?", (is_picture, row))


def enrolled_frame(db: Connection, row: int) -> list[int]:
    """The face that was enrolled from the sighting, if there is one."""
    query = f"SELECT face_id FROM sightings JOIN face_answers USING (face_id) WHERE id = ? AND {NAMED}"
    return [face for (face,) in db.execute(query, (row,))]


def note_enrolled(db: Connection, row: int, face: int) -> None:
    db.execute("UPDATE sightings SET face_id = ? WHERE id = ?", (face, row))


def _selected(db: Connection, which: str, first: date, last: date, limit: int, **more: object) -> list[SightingRecord]:
    cursor = db.cursor()
    cursor.row_factory = Row
    rows = cursor.execute(
        f"""SELECT sightings.*, person.name, maybe.name AS maybe, iif({EXPIRED}, NULL, jpeg) AS jpeg, path, digest,
        {COUNTED} AS counted FROM sightings
        LEFT JOIN people AS person ON person.id = person_id LEFT JOIN people AS maybe ON maybe.id = maybe_id
        LEFT JOIN sighting_thumbnails ON sighting_id = sightings.id LEFT JOIN recordings ON recordings.id = recording_id
        WHERE ended >= :first AND sightings.started < :beyond AND {which}
        ORDER BY sightings.started DESC, sightings.id DESC LIMIT :limit""",
        {**day_bounds(first, last), "limit": limit, **more, **expiry(db)},
    )
    return list(map(_record, rows))


def _record(row: Row) -> SightingRecord:
    is_picture = None if row["is_picture"] is None else bool(row["is_picture"])
    return SightingRecord(
        name=row["name"],
        started=clock_time(row["started"]),
        ended=clock_time(row["ended"]),
        score=row["score"],
        place=row["place"],
        thumbnail=row["jpeg"],
        maybe=row["maybe"],
        trail=_trail(row["trail"]),
        file=row["path"] and real_path(row["path"]),
        digest=row["digest"],
        id=row["id"],
        person=row["person_id"] or row["maybe_id"],
        answered=bool(row["answered"]),
        picture=row["picture"] if is_picture is None else "still" if is_picture else None,
        counts=bool(row["counted"]),
        is_picture=is_picture,
    )


def _span(start: datetime, end: datetime) -> dict[str, object]:
    return {"start": instant_text(start), "end": instant_text(end)}


def _trail(text: str | None) -> tuple[Spot, ...]:
    return tuple(Spot(*spot) for spot in json.loads(text or "[]"))
