"""The log of sightings and the register of who was there."""

from dataclasses import dataclass
from datetime import date, datetime

from facelens.errors import UsageError
from facelens.library import sightings as stored
from facelens.library.people import require_person
from facelens.library.sightings import SightingRecord
from facelens.workflows.people import people
from facelens.workflows.workspace import Workspace

MAX_THUMBNAIL_DAYS = 3650


@dataclass(frozen=True)
class Attendance:
    """One person on one day. `tick` is the user's own word, if they gave one."""

    name: str
    first_seen: datetime | None
    tick: bool | None

    @property
    def present(self) -> bool:
        return self.first_seen is not None if self.tick is None else self.tick


def sightings(workspace: Workspace, day: date, name: str | None = None, limit: int = 500) -> list[SightingRecord]:
    """A day's sightings, newest first."""
    with workspace.library.read() as db:
        return stored.list_sightings(db, day, name, limit)


def register(workspace: Workspace, first: date = date.min, last: date = date.max) -> dict[date, list[Attendance]]:
    """Everybody by name, for each day of the period on which anyone was seen or ticked. A single day always counts."""
    if first > last:
        raise UsageError("The period ends before it begins.")
    names = [person.name for person in people(workspace)]
    with workspace.library.read() as db:
        seen, ticks = stored.first_seen(db, first, last), stored.ticks(db, first, last)
    return {
        day: [Attendance(name, seen.get(day, {}).get(name), ticks.get(day, {}).get(name)) for name in names]
        for day in ([first] if first == last else sorted({*seen, *ticks}))
    }


def tick(workspace: Workspace, name: str, day: date, present: bool) -> None:
    """Say by hand whether someone was there. Saying what the sightings say leaves it to them again."""
    with workspace.library.write() as db:
        seen = name in stored.first_seen(db, day, day).get(day, {})
        stored.set_tick(db, require_person(db, name), day, None if present == seen else present)


def clear_register(workspace: Workspace, first: date = date.min, last: date = date.max) -> None:
    """Delete the period's sightings, thumbnails and ticks for good."""
    with workspace.library.write() as db:
        stored.clear_days(db, first, last)


def thumbnail_days(workspace: Workspace) -> int:
    with workspace.library.read() as db:
        return stored.thumbnail_days(db)


def keep_thumbnails_for(workspace: Workspace, days: int) -> None:
    """With 0, none are kept."""
    if not 0 <= days <= MAX_THUMBNAIL_DAYS:
        raise UsageError(f"Thumbnails are kept for 0 to {MAX_THUMBNAIL_DAYS} days.")
    with workspace.library.write() as db:
        stored.set_thumbnail_days(db, days)
        stored.delete_expired_thumbnails(db)


def expire_thumbnails(workspace: Workspace) -> None:
    """Delete the thumbnails whose time is up. If there are none, the library is not written to."""
    with workspace.library.read() as db:
        expired = stored.expired_thumbnails(db)
    if expired:
        with workspace.library.write() as db:
            stored.delete_expired_thumbnails(db)
