"""The small pictures of sightings, and how long they are kept."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from sqlite3 import Connection

from facelens.library.instants import instant_text

_TOO_OLD = "(sightings.started < :oldest OR :days = 0)"
EXPIRED = f"({_TOO_OLD} OR (person_id IS NULL AND NOT :strangers))"
"""The SQL condition for a sighting whose picture may no longer be kept. It takes the values of `expiry`."""
_EXPIRED_NOW = f"sighting_thumbnails JOIN sightings ON id = sighting_id WHERE {EXPIRED}"
_EXPIRED_IN_HISTORY = f"""changes JOIN sightings ON id = sighting_id
WHERE sighting_id NOT NULL AND table_name = 'sighting_thumbnails' AND {_TOO_OLD}"""


@dataclass(frozen=True)
class Keeping:
    """For how many `days` a sighting's picture is kept, and whether those of `strangers` are."""

    days: int
    strangers: bool


def put_thumbnail(db: Connection, row: int, jpeg: bytes) -> None:
    db.execute(
        f"""INSERT INTO sighting_thumbnails SELECT id, :jpeg FROM sightings WHERE id = :row AND NOT {EXPIRED}
        ON CONFLICT DO UPDATE SET jpeg = :jpeg""",
        {"jpeg": jpeg, "row": row, **expiry(db)},
    )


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
        db.execute(f"SELECT 1 FROM {each}", expiry(db)).fetchone() for each in (_EXPIRED_NOW, _EXPIRED_IN_HISTORY)
    )


def delete_expired_thumbnails(db: Connection) -> None:
    db.execute(f"DELETE FROM sighting_thumbnails WHERE sighting_id IN (SELECT id FROM {_EXPIRED_NOW})", expiry(db))
    db.execute(f"DELETE FROM changes WHERE rowid IN (SELECT changes.rowid FROM {_EXPIRED_IN_HISTORY})", expiry(db))


def expiry(db: Connection) -> dict[str, object]:
    kept = keeping(db)
    oldest = instant_text(datetime.now() - timedelta(kept.days))
    return {"days": kept.days, "strangers": kept.strangers, "oldest": oldest}
