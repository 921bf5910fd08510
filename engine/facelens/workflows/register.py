"""The register: who was there on which day."""

from datetime import date

from facelens.attendance import register as rules
from facelens.attendance.register import Register
from facelens.library.history import editing
from facelens.library.people import Who
from facelens.library.register import clear_days
from facelens.workflows.workspace import Workspace


def register(
    workspace: Workspace,
    first: date = date.min,
    last: date = date.max,
    members: str | None = None,
    every_day: bool = False,
) -> Register:
    """The same people, by name, for each day on which one of them was seen or ticked. A single day always counts.

    They are those on the list `members` and any guests who are on no other, or else everybody in the library. With
    `every_day`, the other days are there too, and nobody is expected on them.
    """
    with workspace.library.read() as db:
        return rules.register(db, first, last, members, every_day)


def tick(workspace: Workspace, name: Who, day: date, present: bool) -> str:
    """Say by hand whether someone was there. Saying what the sightings say leaves it to them again."""
    with editing(workspace.library, "") as edit:
        rules.tick(edit, name, day, present)
    return edit.title


def clear_register(workspace: Workspace, first: date = date.min, last: date = date.max) -> None:
    """Delete the period's sightings, thumbnails and ticks for good."""
    with workspace.library.write() as db:
        clear_days(db, first, last)
