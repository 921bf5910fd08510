"""The videos that were watched for the register, and when each was recorded."""

from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from enum import StrEnum
from pathlib import Path
from sqlite3 import Connection

from facelens.dates import Dating
from facelens.library.instants import instant_text, later, with_zone
from facelens.library.paths import stored_path


class DatedBy(StrEnum):
    USER = "user"
    NAME = "name"
    DAY_IN_NAME = "day in name"
    METADATA = "metadata"
    SAVING = "saving"
    WATCHING = "watching"


@dataclass(frozen=True)
class Recording:
    """`started` is what the clock showed at its first frame. That was this computer's, unless there is a `utc_offset`.

    A download has no `path`. A `rival` is another source's date.
    """

    digest: str
    path: Path | None
    started: datetime
    dated_by: DatedBy
    rival: Dating | None = None
    utc_offset: timedelta | None = None

    @classmethod
    def at(
        cls, digest: str, path: Path | None, moment: datetime, dated_by: DatedBy, rival: Dating | None = None
    ) -> "Recording":
        """From a time that may have a zone."""
        clock = moment.replace(tzinfo=None)
        # In the hour that is repeated when the clocks go back, `fold` says which of the two it is.
        for local in (clock, clock.replace(fold=1)):
            if moment.utcoffset() in (None, with_zone(local).utcoffset()):
                return cls(digest, path, local, dated_by, rival)
        return cls(digest, path, clock, dated_by, rival, moment.utcoffset())

    @property
    def instant(self) -> datetime:
        if self.utc_offset is None or self.started.tzinfo:
            return with_zone(self.started)
        return self.started.replace(tzinfo=timezone(self.utc_offset))


def stored_start(db: Connection, digest: str) -> tuple[datetime, DatedBy] | None:
    row = db.execute("SELECT started, dated_by FROM recordings WHERE digest = ?", (digest,)).fetchone()
    return row and (datetime.fromisoformat(row[0]), DatedBy(row[1]))


def keep_recording(db: Connection, recording: Recording) -> int:
    """Give it and what was seen in it its time, and return its row. A whole copy replaces one that was cut off."""
    path = recording.path and stored_path(db, recording.path)
    started = instant_text(recording.instant)
    values = (recording.digest, path, started)
    db.execute("UPDATE OR IGNORE recordings SET digest = ? WHERE path = ? AND started = ?", values)
    row, earlier = db.execute(
        """INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET path = excluded.path, dated_by = excluded.dated_by RETURNING id, started""",
        (*values, recording.dated_by),
    ).fetchone()
    if earlier != started:
        _move(db, row, datetime.fromisoformat(earlier), recording.instant)
    return row


def drop_unused_recordings(db: Connection) -> None:
    """One in which nobody was seen still says that a door was watched, for which it needs no path."""
    unused = "NOT EXISTS (SELECT 1 FROM sightings WHERE recording_id = recordings.id)"
    db.execute(f"UPDATE recordings SET path = NULL WHERE {unused}")
    db.execute(
        f"""DELETE FROM recordings WHERE {unused}
        AND NOT EXISTS (SELECT 1 FROM door_spans WHERE recording_id = recordings.id)"""
    )


def _move(db: Connection, recording: int, old_start: datetime, new_start: datetime) -> None:
    def moved(text: str) -> str:
        return instant_text(later(new_start, (datetime.fromisoformat(text) - old_start).total_seconds()))

    for table in ("sightings", "door_spans"):
        rows = db.execute(f"SELECT id, started, ended FROM {table} WHERE recording_id = ?", (recording,)).fetchall()
        db.executemany(
            f"UPDATE {table} SET started = ?, ended = ? WHERE id = ?",
            [(moved(started), moved(ended), row) for row, started, ended in rows],
        )
    db.execute("UPDATE recordings SET started = ? WHERE id = ?", (instant_text(new_start), recording))
