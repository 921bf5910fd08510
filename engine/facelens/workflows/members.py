"""Keeping lists of members. Each edit returns the title of its undo step."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from facelens.archive import rosters
from facelens.archive.rosters import MembersImport
from facelens.attendance import members as rules
from facelens.attendance.members_file import DateOrder
from facelens.library.history import editing
from facelens.library.members import Member
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace


def member_lists(workspace: Workspace) -> dict[str, list[Member]]:
    with workspace.library.read() as db:
        return rules.member_lists(db)


def members_of(workspace: Workspace, title: str) -> list[Member]:
    with workspace.library.read() as db:
        return rules.require_list(db, title)[1]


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
    """As if they had never been on it. Without `names`, the whole list goes. The people stay in the library."""
    with editing(workspace.library, "") as edit:
        rules.remove_members(edit, title, names)
    return edit.title


def import_members(
    workspace: Workspace,
    title: str,
    path: str | Path,
    order: DateOrder | None = None,
    progress: Progress = silent,
    answers: Mapping[str, str] | None = None,
) -> MembersImport:
    """From a CSV file, or from a folder of photos or sub-folders that are named after people, which are enrolled.

    Someone about whom there is a question is left out. `answers` gives, by a question's `name`, the name to use.
    """
    return rosters.import_members(workspace.index, title, Path(path), order, answers or {}, progress)
