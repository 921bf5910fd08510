"""Lists of members, such as a class or a team."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from sqlite3 import Connection

from facelens.errors import UsageError
from facelens.library.history import Edit
from facelens.library.people import ensure_person


@dataclass(frozen=True)
class Member:
    """`joined` and `left` are the first and the last day of the membership, where it has them."""

    name: str
    joined: date | None = None
    left: date | None = None

    def __post_init__(self) -> None:
        if self.joined and self.left and self.left < self.joined:
            raise UsageError(f"{self.name} cannot leave on {self.left}, before joining on {self.joined}.")

    def belongs(self, first: date, last: date) -> bool:
        """On any day of the period."""
        return (self.joined or date.min) <= last and first <= (self.left or date.max)


def member_lists(db: Connection) -> dict[str, list[Member]]:
    """Someone who left and came back is on a list twice."""
    lists: dict[str, list[Member]] = {}
    for title, name, *days in db.execute(
        """SELECT DISTINCT list, name, joined, left_on FROM memberships JOIN people ON people.id = person_id
        WHERE name NOT NULL"""
    ):
        lists.setdefault(title, []).append(Member(name, *(day and date.fromisoformat(day) for day in days)))
    return lists


def add_members(edit: Edit, title: str, members: Iterable[Member]) -> None:
    """A name that nobody has makes a person without a face."""
    for member in members:
        days = [day and day.isoformat() for day in (member.joined, member.left)]
        row = edit.db.execute("INSERT INTO memberships VALUES (NULL, NULL, ?, ?, ?)", (title, *days)).lastrowid
        edit.set("memberships.person_id", ensure_person(edit, member.name), [row or 0])


def remove_members(edit: Edit, title: str, names: Iterable[str]) -> None:
    query = "SELECT memberships.id FROM memberships JOIN people ON people.id = person_id WHERE list = ? AND name = ?"
    rows = [row for name in names for (row,) in edit.db.execute(query, (title, name))]
    edit.set("memberships.person_id", None, rows)
