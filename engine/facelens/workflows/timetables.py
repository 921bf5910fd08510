"""When a list meets. Each edit returns the title of its undo step. Adding meetings makes a list that is new."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date, time

from facelens.attendance import timetables as rules
from facelens.attendance.members import list_title, require_list
from facelens.library.history import editing
from facelens.library.timetables import Timetable, Weekly, read_timetable, write_timetable
from facelens.workflows.workspace import Workspace


def timetable(workspace: Workspace, title: str) -> Timetable:
    with workspace.library.read() as db:
        return read_timetable(db, require_list(db, title))


def add_weekly(
    workspace: Workspace,
    title: str,
    weekdays: Collection[int],
    starts: time,
    ends: time,
    first: date | None = None,
    last: date | None = None,
    replaced: Collection[Weekly] = (),
) -> str:
    """Monday is 0. From the `first` day on, they take the place of those `replaced` and any they overlap."""
    weekly = [Weekly(weekday, starts, ends, first, last) for weekday in weekdays]
    return _change_timetable(workspace, title, lambda old: rules.with_weekly(old, weekly, replaced), new=True)


def remove_weekly(
    workspace: Workspace, title: str, weekdays: Collection[int], starts: time | None = None, first: date | None = None
) -> str:
    """From the `first` day on, or else as if they had never been. Without `starts`, all of those weekdays go."""
    return _change_timetable(workspace, title, lambda old: rules.without_weekly(old, weekdays, starts, first))


def drop_weekly(workspace: Workspace, title: str, gone: Collection[Weekly]) -> str:
    """Remove these very entries of the `timetable`."""
    return _change_timetable(workspace, title, lambda old: replace(old, weekly=tuple({*old.weekly} - {*gone})))


def add_meeting(workspace: Workspace, title: str, day: date, starts: time, ends: time) -> str:
    """It takes the place of a meeting that it overlaps."""
    step = f"Add a meeting on {day}"
    return _change_timetable(workspace, title, lambda old: rules.with_single(old, day, starts, ends), step, new=True)


def cancel_meetings(
    workspace: Workspace, title: str, day: date, last: date | None = None, at: time | None = None
) -> str:
    """All from that day to the `last`, or only those that start `at` a time."""
    step = f"Cancel the meetings from {day} to {last}" if last and last != day else f"Cancel the meeting on {day}"
    return _change_timetable(workspace, title, lambda old: rules.with_cancelled(old, day, last or day, at), step)


def restore_meetings(
    workspace: Workspace, title: str, day: date, last: date | None = None, at: time | None = None
) -> str:
    """Take back `cancel_meetings`."""
    step = f"Restore the meetings from {day} to {last}" if last and last != day else f"Restore the meeting on {day}"
    return _change_timetable(workspace, title, lambda old: rules.without_cancelled(old, day, last or day, at), step)


def set_late_limit(workspace: Workspace, title: str, minutes: int) -> str:
    """Whoever comes more than so many minutes after the start is late."""
    return _change_timetable(workspace, title, lambda old: rules.with_late_limit(old, minutes))


def _change_timetable(
    workspace: Workspace, title: str, change: Callable[[Timetable], Timetable], step: str = "", new: bool = False
) -> str:
    with editing(workspace.library, "") as edit:
        title = list_title(edit.db, title) if new else require_list(edit.db, title)
        edit.title = step or f"Change the timetable of {title}"
        write_timetable(edit, title, change(read_timetable(edit.db, title)))
    return edit.title
