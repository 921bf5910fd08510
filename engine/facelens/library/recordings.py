"""The videos that were watched for the register, and when each was recorded."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from sqlite3 import Connection

from facelens.dates import Dating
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
    """`started` is the time of its first frame. A download has no `path`. A `rival` is another source's date."""

    digest: str
    path: Path | None
    started: datetime
    dated_by: DatedBy
    rival: Dating | None = None


def stored_start(db: Connection, digest: str) -> tuple[datetime, DatedBy] | None:
    row = db.execute("SELECT started, dated_by FROM recordings WHERE digest = ?", (digest,)).fetchone()
    return row and (datetime.fromisoformat(row[0]), DatedBy(row[1]))


def keep_recording(db: Connection, recording: Recording) -> int:
    """Give it and its sightings its time, and return its row. A whole copy takes the place of one that was cut off."""
    path = recording.path and stored_path(db, recording.path)
    values = (recording.digest, path, time_text(recording.started))
    db.execute("UPDATE OR IGNORE recordings SET digest = ? WHERE path = ? AND started = ?", values)
    row, earlier = db.execute(
        """INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET path = excluded.path, dated_by = excluded.dated_by RETURNING id, started""",
        (*values, recording.dated_by),
    ).fetchone()
    if shift := (recording.started - datetime.fromisoformat(earlier)).total_seconds():
        db.execute(
            """UPDATE sightings SET started = strftime(?1, started, ?2), ended = strftime(?1, ended, ?2)
            WHERE recording_id = ?3""",
            ("%Y-%m-%d %H:%M:%f", f"{shift:+.3f} seconds", row),
        )
        db.execute("UPDATE recordings SET started = ? WHERE id = ?", (values[2], row))
    return row


def drop_unused_recordings(db: Connection) -> None:
    db.execute("DELETE FROM recordings WHERE NOT EXISTS (SELECT 1 FROM sightings WHERE recording_id = recordings.id)")


def time_text(moment: datetime) -> str:
    return moment.isoformat(" ", "milliseconds")
