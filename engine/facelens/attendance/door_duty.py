"""Which doors are to be watched at this moment, and trying again when one fails."""

import hashlib
import os
import time
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from filelock import FileLock, Timeout

from facelens.attendance.door_plan import DoorPlan, read_plan
from facelens.attendance.meetings import planned_meetings
from facelens.compute.folders import cache_folder
from facelens.errors import LibraryError
from facelens.library.database import Library
from facelens.library.door_spans import DoorSpan, add_span
from facelens.library.members import list_titles
from facelens.library.timetables import read_timetable

RETRY_SECONDS = 15.0


class Duty(NamedTuple):
    """`due` are the doors to be watched now, and `to_start` those of them to open. Others are due `next_at`.

    Nothing is due if they are watched `elsewhere`, by another window or terminal.
    """

    plan: DoorPlan
    due: tuple[str, ...] = ()
    to_start: tuple[str, ...] = ()
    next_at: datetime | None = None
    elsewhere: bool = False


class DoorDuty:
    """The window and `watch --unattended` ask it every few seconds, and tell it what failed."""

    def __init__(self, library: Library) -> None:
        self._library = library
        name = hashlib.sha256(os.fsencode(library.folder.resolve())).hexdigest()[:16]
        self._lock = FileLock(cache_folder() / f"doors-{name}.lock", thread_local=False)
        self._failures: dict[str, tuple[datetime, float]] = {}

    def look(self, running: Collection[str]) -> Duty:
        plan = read_plan(self._library.folder)
        if not plan.doors:
            self.release()
            return Duty(plan)
        if not self._take_over():
            return Duty(plan, elsewhere=True)
        now = datetime.now()
        if plan.by_timetable:
            with self._library.read() as db:
                next_at = _next_watch(db, now, days=8) or _next_watch(db, now, days=370)
            if not next_at or next_at > now:
                self._failures.clear()
                return Duty(plan, next_at=next_at)
        resting = {door for door, (_, at) in self._failures.copy().items() if time.monotonic() - at < RETRY_SECONDS}
        return Duty(plan, plan.doors, tuple(door for door in plan.doors if door not in {*running, *resting}))

    def failed(self, door: str) -> bool:
        """Keeps the outage so far. Returns whether this is its first failure since it last gave a picture."""
        now = datetime.now()
        first = door not in self._failures
        since = now if first else self._failures[door][0]
        self._failures[door] = (since, time.monotonic())
        # A library that refuses this may be why the door failed.
        with suppress(LibraryError), self._library.write() as db:
            add_span(db, DoorSpan(door, since, now, outage=True))
        return first

    def gave_picture(self, door: str) -> bool:
        """Returns whether that ends the last of the outages."""
        return bool(self._failures.pop(door, None)) and not self._failures

    def release(self) -> None:
        self._lock.release(force=True)

    def _take_over(self) -> bool:
        """Two programs would each log and post every arrival."""
        try:
            return self._lock.is_locked or bool(self._lock.acquire(blocking=False))
        except Timeout:
            return False


def _next_watch(db: Connection, now: datetime, days: int) -> datetime | None:
    """When the doors open for the meeting that is going on, or else for any list's next one within so many days."""
    first = now.date() - timedelta(days=2)
    meetings = (
        meeting
        for title in list_titles(db)
        for meeting in planned_meetings(title, read_timetable(db, title), first, now.date() + timedelta(days))
    )
    coming = (each for each in meetings if not each.cancelled and each.closes > now)
    return min((each.opens for each in coming), default=None)
