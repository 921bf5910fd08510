"""The rules of lists of members: who is meant by a name, and what a change does to their dates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library import members as stored
from facelens.library.history import Edit
from facelens.library.members import Member
from facelens.library.people import ensure_person, find_person, near_names, person_name
from facelens.names import clean_name, name_key, natural_key


@dataclass(frozen=True)
class NameQuestion:
    """An import is not sure whether `name` is the person `known`. As somebody else, they would be called `other`."""

    name: str
    known: str
    other: str

    @property
    def text(self) -> str:
        if self.name == self.other:
            return f"Is “{self.name}” the same person as “{self.known}”?"
        return f"The photo of {self.name} does not look like the {self.known} in the library. Are they one person?"


def member_lists(db: Connection) -> dict[str, list[Member]]:
    """Lists and members are in the order of their names."""
    lists = stored.member_lists(db)
    return {
        title: sorted(lists[title], key=lambda member: (natural_key(member.name), member.joined or date.min))
        for title in sorted(lists, key=natural_key)
    }


def find_list(db: Connection, title: str) -> tuple[str, list[Member]]:
    """The title as the library spells it, and its members. A list that does not exist has none."""
    lists = member_lists(db)
    title = clean_name(title)
    if title not in lists:
        title = next((each for each in lists if name_key(each) == name_key(title)), title)
    return title, lists.get(title, [])


def require_list(db: Connection, title: str) -> tuple[str, list[Member]]:
    title, members = find_list(db, title)
    if not members:
        raise LibraryError(f"There is no list called “{title}”.")
    return title, members


def put_members(edit: Edit, title: str, members: Sequence[Member], new: bool = False) -> None:
    """A name that nobody has makes a person without a face. `new` is as for `ensure_person`."""
    title, _ = find_list(edit.db, title)
    edit.title = f"Change the list {title}"
    people = [ensure_person(edit, member.name, new) for member in members]
    stored.remove_memberships(edit, title, set(people))
    for person, member in zip(people, members, strict=True):
        stored.add_membership(edit, title, person, member.joined, member.left)


def with_dates(db: Connection, title: str, name: str, joined: date | None, left: date | None) -> list[Member]:
    """A person's memberships, with these dates in the latest. Joining after they left starts another."""
    person = find_person(db, name)
    terms = [member for member in find_list(db, title)[1] if member.person == person]
    came_back = terms and joined and terms[-1].left and joined > terms[-1].left
    latest = terms.pop() if terms and not came_back else Member(name)
    return [*terms, Member(latest.name, joined or latest.joined, left or latest.left)]


def remove_members(edit: Edit, title: str, names: Sequence[str] | None) -> None:
    title, members = require_list(edit.db, title)
    edit.title = f"{'Change' if names else 'Delete'} the list {title}"
    listed = {member.person for member in members if member.person}
    gone = set()
    for name in names or ():
        if (person := find_person(edit.db, name)) not in listed:
            raise LibraryError(f"{clean_name(name)} is not on the list {title}.")
        gone.add(person)
    stored.remove_memberships(edit, title, gone or listed)


def add_imported(edit: Edit, title: str, members: Sequence[Member]) -> None:
    """A file that gives no dates leaves those that are known alone. Names that are near another's were asked about."""
    listed = {member.person for member in find_list(edit.db, title)[1]}
    changed = [each for each in members if each.joined or each.left or find_person(edit.db, each.name) not in listed]
    put_members(edit, title, changed, new=True)


def near_name_questions(db: Connection, names: Collection[str]) -> list[NameQuestion]:
    """One for each of the names that is nobody's, but nearly somebody's who is not among them."""
    found = {name: find_person(db, name) for name in names}
    among_them = {person_name(db, person) for person in found.values() if person}
    questions = []
    for name in (name for name, person in found.items() if not person):
        if near := [each for each in near_names(db, name) if each not in among_them]:
            questions.append(NameQuestion(name, near[0], name))
    return questions
