"""The videos that were watched for the register, and when each was recorded."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from sqlite3 import Connection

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
    """`started` is the time of its first frame. A download has no `path`."""

    digest: str
    path: Path | None
    started: datetime
    dated_by: DatedBy


def as_stored(db: Connection, recording: Recording) -> Recording:
    """With the time that its sightings already go by."""
    row = db.execute("SELECT started, dated_by FROM recordings WHERE digest = ?", (recording.digest,)).fetchone()
    return replace(recording, started=datetime.fromisoformat(row[0]), dated_by=DatedBy(row[1])) if row else recording


def keep_recording(db: Connection, recording: Recording) -> int:
    """Its row. A known one keeps its time, and a whole copy takes the place of one that was cut off."""
    path = recording.path and stored_path(db, recording.path)
    values = (recording.digest, path, time_text(recording.started))
    db.execute("UPDATE OR IGNORE recordings SET digest = ? WHERE path = ? AND started = ?", values)
    return db.execute(
        "INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET path = excluded.path RETURNING id",
        (*values, recording.dated_by),
    ).fetchone()[0]


def move_recording(db: Connection, recording: Recording) -> None:
    """Give it and its sightings its time."""
    row = keep_recording(db, recording)
    shift = f"{(recording.started - as_stored(db, recording).started).total_seconds():+.3f} seconds"
    db.execute(
        """UPDATE sightings SET started = strftime(?1, started, ?2), ended = strftime(?1, ended, ?2)
        WHERE recording_id = ?3""",
        ("%Y-%m-%d %H:%M:%f", shift, row),
    )
    values = (time_text(recording.started), recording.dated_by, row)
    db.execute("UPDATE recordings SET started = ?, dated_by = ? WHERE id = ?", values)


def drop_unused_recordings(db: Connection) -> None:
    db.execute("DELETE FROM recordings WHERE NOT EXISTS (SELECT 1 FROM sightings WHERE recording_id = recordings.id)")


def time_text(moment: datetime) -> str:
    return moment.isoformat(" ", "milliseconds")
