"""The register: who was at which meeting."""

from collections.abc import Sequence
from datetime import date, time

from facelens.attendance import questions
from facelens.attendance.marks import Correction, correct
from facelens.attendance.questions import Question
from facelens.attendance.register import Register, Sheet, work_out_sheet
from facelens.errors import UsageError
from facelens.library.history import editing
from facelens.library.people import Who
from facelens.library.register import Presence, clear_days, days_on_record
from facelens.workflows.workspace import Workspace


def sheet(workspace: Workspace, first: date = date.min, last: date = date.max, members: str | None = None) -> Sheet:
    """People against meetings, with those that are cancelled or yet to come.

    The people are those on the list `members` and any guests who are on no other, or else everybody in the library.
    """
    with workspace.library.read() as db:
        return work_out_sheet(db, first, last, members)


def register(
    workspace: Workspace, first: date = date.min, last: date = date.max, members: str | None = None
) -> Register:
    """The `sheet` by day, for the days on which a meeting took place. Each has the same people, in order of name."""
    return sheet(workspace, first, last, members).by_day()


def open_questions(workspace: Workspace, shown: Sheet) -> list[Question]:
    with workspace.library.read() as db:
        return questions.questions(db, shown)


def latest_day(workspace: Workspace) -> date | None:
    """The last day of which the register knows anything."""
    with workspace.library.read() as db:
        days = days_on_record(db)
    return days and days[1]


def tick(
    workspace: Workspace,
    name: Who | Sequence[Who],
    day: date,
    present: bool | None = None,
    *,
    status: str | None = None,
    note: str | None = None,
    arrived: time | None = None,
    left: time | None = None,
    reset: bool = False,
    members: str | None = None,
    at: time | None = None,
) -> str:
    """Say by hand whether someone was there. Saying what the sightings say leaves it to them again.

    What is not given stays as it is, unless the cell is `reset` first. It holds for all of their meetings on that day,
    or for those of the list `members`, or for the one that starts `at` a time.
    """
    if status is not None and status not in tuple(Presence):
        raise UsageError(f"A status is one of {', '.join(Presence)}.")
    correction = Correction(present, Presence(status) if status else None, note, arrived, left, reset)
    with editing(workspace.library, "") as edit:
        correct(edit, [name] if isinstance(name, Who) else name, day, members, at, correction)
    return edit.title


def clear_register(workspace: Workspace, first: date = date.min, last: date = date.max) -> None:
    """Delete the period's sightings, thumbnails, ticks and outages for good."""
    with workspace.library.write() as db:
        clear_days(db, first, last)
