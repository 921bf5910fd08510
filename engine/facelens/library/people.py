"""People and their names."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from facelens.errors import LibraryError, UsageError
from facelens.library.history import Edit, person_places
from facelens.names import clean_name

NAMED = "status IN ('enrolled', 'tagged')"
"""The SQL condition for a face that bears its person's name."""

# A face of format 1 has no quality until it is described again.
_PORTRAIT = (
    "iif(faces.id = portrait, 9, coalesce(quality, confidence / 2) * min(height / 96, 1) * (status = 'enrolled'))"
)
# These are about a person, but are no reason to keep one.
_REMARKS = ("suggestions", "rejections", "different_people", "former_names", "sightings.maybe_id")


@dataclass(frozen=True)
class Person:
    """`faces` counts the named ones, and `portrait` is the id of the one that best shows the person."""

    id: int
    name: str
    faces: int
    portrait: int | None


class NameTaken(LibraryError):
    """Another person already has the name."""


class UnknownPerson(LibraryError):
    """Nobody has the name."""


def as_known(name: str, known: Collection[str]) -> str:
    """As it is spelt among `known`, if it is there: "BYRON, ada" and Ada_Byron are Ada Byron."""

    def plain(text: str) -> list[str]:
        last, _, first = text.casefold().replace("_", " ").partition(",")
        return f"{first} {last}".split()

    if (name := clean_name(name)) in known:
        return name
    words = plain(name)
    return next((each for each in known if plain(each) == words), name)


def list_people(db: Connection) -> list[Person]:
    # With max(), SQLite takes the other columns from the row that has the maximum.
    rows = db.execute(
        f"""SELECT people.id, name, count(faces.id), faces.id, max({_PORTRAIT}) FROM people
        LEFT JOIN faces ON person_id = people.id AND {NAMED} WHERE name IS NOT NULL GROUP BY people.id"""
    )
    return [Person(*row[:4]) for row in rows]


def best_faces(db: Connection, name: str, count: int) -> list[int]:
    query = f"SELECT faces.id FROM faces JOIN people ON people.id = person_id WHERE name = ? AND {NAMED}"
    return [face for (face,) in db.execute(f"{query} ORDER BY {_PORTRAIT} DESC LIMIT ?", (name, count))]


def find_person(db: Connection, name: str) -> int | None:
    row = db.execute("SELECT id FROM people WHERE name = ?", (clean_name(name),)).fetchone()
    return row[0] if row else None


def require_person(db: Connection, name: str) -> int:
    person = find_person(db, name)
    if person is None:
        raise UnknownPerson(f"There is nobody called “{clean_name(name)}” in the library.")
    return person


def person_name(db: Connection, name: str) -> str:
    """The name as the library spells it."""
    return all_names(db, require_person(db, name))[0]


def all_names(db: Connection, person: int) -> list[str]:
    """The person's name, then their former ones that nobody else has now."""
    rows = db.execute(
        """SELECT name FROM people WHERE id = :person AND name NOT NULL UNION ALL SELECT DISTINCT name FROM former_names
        WHERE person_id = :person AND name NOT IN (SELECT name FROM people WHERE name NOT NULL)""",
        {"person": person},
    )
    return [name for (name,) in rows]


def ensure_person(edit: Edit, name: str) -> int:
    if person := find_person(edit.db, name):
        return person
    (person,) = edit.db.execute("INSERT INTO people DEFAULT VALUES RETURNING id").fetchone()
    rename_person(edit, person, name)
    return person


def rename_person(edit: Edit, person: int, name: str) -> None:
    if find_person(edit.db, name) not in (None, person):
        raise NameTaken(f"There is already someone called “{clean_name(name)}”.")
    _keep_name(edit.db, person)
    edit.set("people.name", clean_name(name), [person])


def merge_person(edit: Edit, person: int, into: int) -> None:
    """Everything of `person`'s, sightings and trained models included, passes to `into`."""
    if person == into:
        raise UsageError("A person cannot be merged with themselves.")
    _keep_name(edit.db, person)
    for place in person_places(edit.db):
        edit.set(place, into, [row for (row,) in _rows_of(edit.db, place, person)])
    edit.set("people.name", None, [person])


def drop_if_empty(edit: Edit, people: Iterable[int], heir: int) -> None:
    """A mistyped name goes when its last face is given to `heir`, and counts as a former name of theirs."""
    places = [place for place in person_places(edit.db) if not place.startswith(_REMARKS)]
    empty = [person for person in people if not any(any(_rows_of(edit.db, place, person)) for place in places)]
    for person in empty:
        _keep_name(edit.db, person)
        edit.set(
            "former_names.person_id", heir, [row for (row,) in _rows_of(edit.db, "former_names.person_id", person)]
        )
    edit.set("people.name", None, empty)


def mark_different(edit: Edit, first: int, second: int) -> None:
    (row,) = edit.db.execute("INSERT INTO different_people (other_id) VALUES (?) RETURNING id", (first,)).fetchone()
    edit.set("different_people.person_id", second, [row])


def different_pairs(db: Connection) -> set[frozenset[str]]:
    rows = db.execute(
        """SELECT a.name, b.name FROM different_people
        JOIN people AS a ON a.id = person_id JOIN people AS b ON b.id = other_id"""
    )
    return set(map(frozenset, rows))


def _keep_name(db: Connection, person: int) -> None:
    db.execute("INSERT INTO former_names SELECT NULL, id, name FROM people WHERE id = ? AND name NOT NULL", (person,))


def _rows_of(db: Connection, place: str, person: int) -> Iterable[tuple[int]]:
    table, column = place.split(".")
    return db.execute(f"SELECT rowid FROM {table} WHERE {column} = ?", (person,))
