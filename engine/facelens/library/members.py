"""Lists of members, such as a class or a team."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from sqlite3 import Connection

from facelens.errors import UsageError
from facelens.library import timetables
from facelens.library.history import Edit

_TABLES = ("memberships", "marks", *timetables.TABLES)


@dataclass(frozen=True)
class Member:
    """`joined` and `left` are the first and the last day of the membership, where it has them.

    `number` is what the club or school knows them by, and `person` their number in the library, once they are in it.
    """

    name: str
    joined: date | None = None
    left: date | None = None
    number: str | None = None
    person: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.joined and self.left and self.left < self.joined:
            raise UsageError(f"{self.name} cannot leave on {self.left}, before joining on {self.joined}.")

    def belongs(self, first: date, last: date) -> bool:
        """On any day of the period."""
        return (self.joined or date.min) <= last and first <= (self.left or date.max)


def member_lists(db: Connection) -> dict[str, list[Member]]:
    """Someone who left and came back is on a list twice."""
    lists: dict[str, list[Member]] = {title: [] for (title,) in db.execute("SELECT list FROM lists")}
    rows = db.execute(
        """SELECT DISTINCT list, name, joined, left_on, member_number, person_id
        FROM memberships JOIN people ON people.id = person_id"""
    )
    for title, name, joined, left, number, person in rows:
        member = Member(name, joined and date.fromisoformat(joined), left and date.fromisoformat(left), number, person)
        lists.setdefault(title, []).append(member)
    return lists


def add_membership(edit: Edit, title: str, person: int, joined: date | None, left: date | None) -> None:
    days = [day and day.isoformat() for day in (joined, left)]
    edit.db.execute("INSERT INTO memberships VALUES (NULL, ?, ?, ?, ?)", (person, title, *days))


def remove_memberships(edit: Edit, title: str, people: Iterable[int]) -> None:
    edit.db.executemany("DELETE FROM memberships WHERE list = ? AND person_id = ?", [(title, each) for each in people])


def rename_list(edit: Edit, title: str, new_title: str) -> None:
    for table in _TABLES:
        edit.db.execute(f"UPDATE {table} SET list = ? WHERE list = ?", (new_title, title))


def delete_list(edit: Edit, title: str) -> None:
    """With its timetable and the marks at its meetings."""
    for table in _TABLES:
        edit.db.execute(f"DELETE FROM {table} WHERE list = ?", (title,))


def list_titles(db: Connection) -> list[str]:
    return [title for (title,) in db.execute("SELECT list FROM lists UNION SELECT list FROM memberships")]


def member_number(db: Connection, person: int) -> str | None:
    return db.execute("SELECT member_number FROM people WHERE id = ?", (person,)).fetchone()[0]


def member_numbers(db: Connection) -> dict[str, str]:
    """By name, for those who have one."""
    return dict(db.execute("SELECT name, member_number FROM people WHERE member_number NOT NULL"))


def member_counts(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT list, count(DISTINCT person_id) FROM memberships GROUP BY list"))
