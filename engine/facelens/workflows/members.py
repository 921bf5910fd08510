"""Keeping lists of members. Each edit returns the title of its undo step."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from facelens.archive import rosters
from facelens.archive.rosters import MembersImport, holds_photos
from facelens.attendance import members as rules
from facelens.attendance.members import ListSummary
from facelens.attendance.members_file import FileChoices, MembersFile, preview_members
from facelens.library.history import editing
from facelens.library.members import Member
from facelens.library.people import Who
from facelens.library.register import Attendee, attendees
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace


def member_lists(workspace: Workspace) -> dict[str, list[Member]]:
    with workspace.library.read() as db:
        return rules.member_lists(db)


def members_of(workspace: Workspace, title: str) -> list[Member]:
    with workspace.library.read() as db:
        return rules.find_list(db, rules.require_list(db, title))[1]


def members_with_photos(workspace: Workspace, title: str) -> tuple[list[Member], dict[int, Attendee]]:
    """The list's members, and by their `person` whether FaceLens can recognise each."""
    with workspace.library.read() as db:
        return rules.find_list(db, title)[1], attendees(db)


def list_summaries(workspace: Workspace) -> list[ListSummary]:
    with workspace.library.read() as db:
        return rules.list_summaries(db)


def make_list(workspace: Workspace, title: str) -> str:
    """An empty list. Adding members makes their list too."""
    with editing(workspace.library, "") as edit:
        rules.make_list(edit, title)
    return edit.title


def rename_list(workspace: Workspace, title: str, new_title: str) -> str:
    with editing(workspace.library, "") as edit:
        rules.rename_list(edit, title, new_title)
    return edit.title


def set_member_number(workspace: Workspace, name: Who, number: str | None) -> str:
    with editing(workspace.library, "") as edit:
        rules.set_number(edit, name, number)
    return edit.title


def put_members(workspace: Workspace, title: str, members: Sequence[Member], new: bool = False) -> str:
    """Put them on the list, which is made if it is new. Someone who is on it already gets these dates.

    A name that is nearly somebody's raises `NearName`, unless it is known to be a `new` person's.
    """
    with editing(workspace.library, "") as edit:
        rules.put_members(edit, title, members, new)
    return edit.title


def set_dates(
    workspace: Workspace, title: str, names: Sequence[str], joined: date | None, left: date | None, new: bool = False
) -> str:
    """Add the people, or change the given dates of their latest membership. Joining after they left starts another."""
    with editing(workspace.library, "") as edit:
        terms = [term for name in names for term in rules.with_dates(edit.db, title, name, joined, left)]
        rules.put_members(edit, title, terms, new)
    return edit.title


def remove_members(workspace: Workspace, title: str, names: Sequence[str] | None = None) -> str:
    """As if they had never been on it. Without `names`, the list goes with its timetable. The people stay."""
    with editing(workspace.library, "") as edit:
        rules.remove_members(edit, title, names)
    return edit.title


def preview_list(path: str | Path, choices: FileChoices | None = None, title: str = "") -> MembersFile | None:
    """How a CSV file would be read for the list `title`. Nothing is stored. There is no preview of photos."""
    return None if holds_photos(Path(path)) else preview_members(Path(path), choices or FileChoices(), title)


def import_members(
    workspace: Workspace,
    title: str,
    path: str | Path,
    choices: FileChoices | None = None,
    progress: Progress = silent,
    answers: Mapping[str, str] | None = None,
) -> MembersImport:
    """From a CSV file, or from a folder of photos or sub-folders that are named after people, which are enrolled.

    Someone about whom there is a question is left out. `answers` gives, by a question's `name`, the name to use,
    or "" to leave them out.
    """
    return rosters.import_members(workspace.index, title, Path(path), choices or FileChoices(), answers or {}, progress)
