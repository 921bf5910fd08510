"""Keeping lists of members. Each edit returns the title of its undo step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from facelens.attendance.members_file import DateOrder, read_members
from facelens.errors import LibraryError
from facelens.library import members as stored
from facelens.library.history import editing, latest_step
from facelens.library.members import Member
from facelens.library.people import as_known, list_people
from facelens.names import clean_name
from facelens.progress import Progress, silent
from facelens.vision.photo_files import PICTURE_SUFFIXES, find_labelled_photos, name_in_file, natural_key
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class MembersImport:
    """Members who are `faceless` cannot be recognised yet. `problems` are the photos that were not enrolled."""

    members: list[Member]
    faceless: list[str]
    problems: list[str]


def member_lists(workspace: Workspace) -> dict[str, list[Member]]:
    with workspace.library.read() as db:
        lists = stored.member_lists(db)
    return {
        title: sorted(lists[title], key=lambda member: (natural_key(member.name), member.joined or date.min))
        for title in sorted(lists, key=natural_key)
    }


def members_of(workspace: Workspace, title: str) -> list[Member]:
    lists = member_lists(workspace)
    if (found := lists.get(as_known(title, list(lists)))) is None:
        raise LibraryError(f"There is no list called “{clean_name(title)}”.")
    return found


def put_members(workspace: Workspace, title: str, members: Sequence[Member]) -> str:
    """Put them on the list, which is made if it is new. Someone who is on it already gets these dates."""
    return _put(workspace, title, members, None)


def _put(workspace: Workspace, title: str, members: Sequence[Member], step: int | None) -> str:
    title = as_known(title, list(member_lists(workspace)))
    with editing(workspace.library, f"Change the list {title}", step) as edit:
        names = [person.name for person in list_people(edit.db)]
        members = [replace(member, name=as_known(member.name, names)) for member in members]
        stored.remove_members(edit, title, {member.name for member in members})
        stored.add_members(edit, title, members)
    return edit.title


def set_dates(workspace: Workspace, title: str, names: Sequence[str], joined: date | None, left: date | None) -> str:
    """Add the people, or change the given dates of their latest membership. Joining after they left starts another."""
    lists, changed = member_lists(workspace), []
    listed = lists.get(as_known(title, list(lists)), [])
    for name in (as_known(name, [member.name for member in listed]) for name in names):
        terms = [member for member in listed if member.name == name]
        back = terms and joined and terms[-1].left and joined > terms[-1].left
        latest = terms.pop() if terms and not back else Member(name)
        changed += [*terms, Member(name, joined or latest.joined, left or latest.left)]
    return put_members(workspace, title, changed)


def remove_members(workspace: Workspace, title: str, names: Sequence[str] | None = None) -> str:
    """As if they had never been on it. Without `names`, the whole list goes. The people stay in the library."""
    listed = [member.name for member in members_of(workspace, title)]
    title, gone = as_known(title, list(member_lists(workspace))), [as_known(name, listed) for name in names or listed]
    if strangers := [name for name in gone if name not in listed]:
        raise LibraryError(f"{strangers[0]} is not on the list {title}.")
    with editing(workspace.library, f"{'Change' if names else 'Delete'} the list {title}") as edit:
        stored.remove_members(edit, title, gone)
    return edit.title


def import_members(
    workspace: Workspace, title: str, path: str | Path, order: DateOrder | None = None, progress: Progress = silent
) -> MembersImport:
    """From a CSV file, or from a folder of photos or sub-folders that are named after people, which are enrolled."""
    path, title, problems = Path(path), clean_name(title), list[str]()
    before = _latest_step(workspace)
    if path.is_dir() or path.suffix.lower() in PICTURE_SUFFIXES:
        members, problems = _enrolled(workspace, path, progress)
    else:
        members = read_members(path, order)
    lists, everybody = member_lists(workspace), _faces_by_name(workspace)
    members = [replace(member, name=as_known(member.name, list(everybody))) for member in members]
    # A roster that gives no dates leaves those that are known alone.
    listed = {member.name for member in lists.get(as_known(title, list(lists)), [])}
    changed = [each for each in members if each.joined or each.left or each.name not in listed]
    # Enrolling the photos and listing their people are undone together.
    _put(workspace, title, changed, step if (step := _latest_step(workspace)) != before else None)
    return MembersImport(members, [member.name for member in members if not everybody.get(member.name)], problems)


def _enrolled(workspace: Workspace, folder: Path, progress: Progress) -> tuple[list[Member], list[str]]:
    from facelens.workflows.enroll import enroll_each

    known = list(_faces_by_name(workspace))
    found = find_labelled_photos(folder) if folder.is_dir() else [(folder, None)]
    photos: list[tuple[Path, str | None]] = [
        (path, as_known(name or name_in_file(path), known)) for path, name in found
    ]
    if not photos:
        raise LibraryError(f"{folder} holds no photos.")
    outcomes = list(enroll_each(workspace, photos, progress))
    problems = [f"{each.path.name}: {each.error}" for each in outcomes if each.error]
    return [Member(name) for name in dict.fromkeys(name for _, name in photos) if name], problems


def _latest_step(workspace: Workspace) -> int | None:
    with workspace.library.read() as db:
        return latest_step(db)


def _faces_by_name(workspace: Workspace) -> dict[str, int]:
    with workspace.library.read() as db:
        return {person.name: person.faces for person in list_people(db)}
