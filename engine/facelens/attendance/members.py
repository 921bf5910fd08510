"""The rules of lists of members: who is meant by a name, and what a change does to their dates."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from sqlite3 import Connection
from typing import NamedTuple

from facelens.errors import LibraryError
from facelens.library import members as stored
from facelens.library.history import Edit
from facelens.library.members import Member
from facelens.library.people import Who, describe_person, ensure_person, find_person, person_name, require_person
from facelens.library.timetables import Timetable, read_timetable, write_timetable
from facelens.names import clean_name, name_key, natural_key


class ListSummary(NamedTuple):
    """`members` counts the people on the list, with those who have left."""

    title: str
    members: int
    timetable: Timetable


def list_summaries(db: Connection) -> list[ListSummary]:
    counts = stored.member_counts(db)
    titles = sorted(stored.list_titles(db), key=natural_key)
    return [ListSummary(title, counts.get(title, 0), read_timetable(db, title)) for title in titles]


def member_lists(db: Connection) -> dict[str, list[Member]]:
    """Lists and members are in the order of their names."""
    lists = stored.member_lists(db)
    return {
        title: sorted(lists[title], key=lambda member: (natural_key(member.name), member.joined or date.min))
        for title in sorted(lists, key=natural_key)
    }


def list_title(db: Connection, title: str) -> str:
    """As the library spells it, if there is such a list."""
    titles = stored.list_titles(db)
    title = clean_name(title)
    return title if title in titles else next((each for each in titles if name_key(each) == name_key(title)), title)


def find_list(db: Connection, title: str) -> tuple[str, list[Member]]:
    """The title as the library spells it, and its members. A list that does not exist has none."""
    title = list_title(db, title)
    return title, member_lists(db).get(title, [])


def require_list(db: Connection, title: str) -> str:
    """The title as the library spells it."""
    title = list_title(db, title)
    if title not in stored.list_titles(db):
        raise LibraryError(f"There is no list called “{title}”.")
    return title


def make_list(edit: Edit, title: str) -> None:
    title = list_title(edit.db, title)
    edit.title = f"Make the list {title}"
    write_timetable(edit, title, read_timetable(edit.db, title))


def rename_list(edit: Edit, title: str, new_title: str) -> None:
    title = require_list(edit.db, title)
    if (taken := list_title(edit.db, new_title)) != title and taken in stored.list_titles(edit.db):
        raise LibraryError(f"There is already a list called “{taken}”.")
    edit.title = f"Rename the list {title} to {clean_name(new_title)}"
    stored.rename_list(edit, title, clean_name(new_title))


def put_members(edit: Edit, title: str, members: Sequence[Member], new: bool = False) -> None:
    """A name that nobody has makes a person without a face. `new` is as for `ensure_person`."""
    title = list_title(edit.db, title)
    edit.title = f"Change the list {title}"
    people = [_person_of(edit, member, new) for member in members]
    stored.remove_memberships(edit, title, set(people))
    for person, member in zip(people, members, strict=True):
        stored.add_membership(edit, title, person, member.joined, member.left)


def numbered_name(name: str, number: str) -> str:
    """Names are unique, so a namesake is called by their number too."""
    return f"{name} ({number})"


def number_key(number: str) -> str:
    """Equal for spellings of one member's number. Spreadsheets drop leading zeros."""
    return number.casefold().lstrip("0")


def same_number(first: str, second: str) -> bool:
    return number_key(first) == number_key(second)


def own_name(db: Connection, member: Member) -> str:
    """Two members with one name and different numbers are two people."""
    if not member.number:
        return member.name
    with_number = numbered_name(member.name, member.number)
    namesake = find_person(db, member.name)
    their_number = namesake and stored.member_number(db, namesake)
    is_another = their_number and not same_number(their_number, member.number)
    return with_number if is_another or find_person(db, with_number) else member.name


def set_number(edit: Edit, who: Who, number: str | None) -> None:
    person = require_person(edit.db, who)
    edit.title = f"Change the number of {person_name(edit.db, person)}"
    describe_person(edit, person, member_number=clean_name(number) if number and number.strip() else None)


def with_dates(db: Connection, title: str, name: str, joined: date | None, left: date | None) -> list[Member]:
    """A person's memberships, with these dates in the latest. Joining after they left starts another."""
    person = find_person(db, name)
    terms = [member for member in find_list(db, title)[1] if member.person == person]
    came_back = terms and joined and terms[-1].left and joined > terms[-1].left
    latest = terms.pop() if terms and not came_back else Member(name)
    return [*terms, replace(latest, joined=joined or latest.joined, left=left or latest.left)]


def remove_members(edit: Edit, title: str, names: Sequence[str] | None) -> None:
    title, members = find_list(edit.db, require_list(edit.db, title))
    edit.title = f"{'Change' if names else 'Delete'} the list {title}"
    if not names:
        stored.delete_list(edit, title)
        return
    listed = {member.person for member in members if member.person}
    gone = set()
    for name in names:
        if (person := find_person(edit.db, name)) not in listed:
            raise LibraryError(f"{clean_name(name)} is not on the list {title}.")
        gone.add(person)
    stored.remove_memberships(edit, title, gone)


def add_imported(edit: Edit, title: str, members: Sequence[Member]) -> None:
    """Whom each name means is settled. A file that gives no dates leaves those that are known alone."""
    listed = {member.person for member in find_list(edit.db, title)[1]}
    changed = []
    for member in members:
        person = ensure_person(edit, member.name, new=True)
        _give_number(edit, person, member.number)
        if member.joined or member.left or person not in listed:
            changed.append(replace(member, number=None))
    put_members(edit, title, changed)


def _person_of(edit: Edit, member: Member, new: bool) -> int:
    person = ensure_person(edit, own_name(edit.db, member), new)
    _give_number(edit, person, member.number)
    return person


def _give_number(edit: Edit, person: int, number: str | None) -> None:
    if number and not same_number(stored.member_number(edit.db, person) or "", number):
        describe_person(edit, person, member_number=clean_name(number))
