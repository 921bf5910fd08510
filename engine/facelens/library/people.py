"""People, and the one resolver that turns typed text into a person."""

from collections.abc import Iterable
from dataclasses import dataclass
from sqlite3 import Connection

from facelens.dates import PartialDate
from facelens.errors import LibraryError, NameTaken, NearName, UnknownPerson, UsageError
from facelens.library.history import Edit
from facelens.names import clean_name, name_key, near_key

Who = int | str
"""A person's number in the library, or their name or member's number as somebody typed it."""

NAMED = "status IN ('enrolled', 'tagged')"
"""The SQL condition for a face that bears its person's name."""

CLARITY = "coalesce(quality, confidence / 2) * min(faces.height / 96, 1)"
"""SQL for how well a face shows its person. A face of format 1 has no quality until it is described again."""

_GOOD = f"(status = 'enrolled' AND {CLARITY} >= 0.92)"
# The user's choice comes first. Then come the good faces that were named earliest, so that naming more changes
# nothing. Among those, a year later is worth a twentieth of clarity.
_BEST_FIRST = f"""SELECT faces.id FROM face_answers JOIN faces ON faces.id = face_id JOIN photos ON photos.id = photo_id
JOIN people AS owner ON owner.id = person_id WHERE person_id = {{person}} AND {NAMED}
ORDER BY faces.id IS owner.portrait DESC, status = 'enrolled' DESC, {_GOOD} DESC, {_GOOD} * step,
{CLARITY} + {_GOOD} * coalesce(substr(coalesce(dated, taken), 1, 4), 0) / 20.0 DESC, faces.id"""
# Rows that are about a person, but are no reason to keep one.
_REMARKS = ("suggestions", "rejections", "different_people", "former_names")


@dataclass(frozen=True)
class Person:
    """`faces` counts the named ones, and `portrait` is the id of the one that best shows the person."""

    id: int
    name: str
    faces: int
    portrait: int | None
    birthday: PartialDate | None = None
    member_number: str | None = None
    favourite: bool = False
    hidden: bool = False
    recognised: bool = True
    automatic_faces: int = 0


def find_person(db: Connection, who: Who) -> int | None:
    """Case, invisible marks and kinds of apostrophe or hyphen do not count, and a surname may come first."""
    if isinstance(who, int):
        return who if db.execute("SELECT 1 FROM people WHERE id = ?", (who,)).fetchone() else None
    name = clean_name(who)
    found = dict(db.execute("SELECT name, id FROM people WHERE name_key = ?", (name_key(name),)))
    if not found and any(map(str.isdigit, name)):
        found = dict(db.execute("SELECT name, id FROM people WHERE member_number = ?", (name,)))
    if len(found) < 2:
        return next(iter(found.values()), None)
    if exact := found.get(who) or found.get(name):
        return exact
    raise LibraryError(f"“{name}” could be {_either(found)}. Type one exactly, or merge them if they are one person.")


def require_person(db: Connection, who: Who) -> int:
    if person := find_person(db, who):
        return person
    if isinstance(who, int):
        raise UnknownPerson("This person is no longer in the library.")
    near = near_names(db, who)
    hint = f" Did you mean {_either(near)}?" if near else ""
    raise UnknownPerson(f"There is nobody called “{clean_name(who)}” in the library.{hint}")


def ensure_person(edit: Edit, who: Who, new: bool = False) -> int:
    """A name that nobody has makes a person. One that is nearly somebody's does so only if it is known to be `new`."""
    if isinstance(who, int):
        return require_person(edit.db, who)
    if person := find_person(edit.db, who):
        return person
    name = clean_name(who)
    if not new and (near := near_names(edit.db, name)):
        raise NearName(f"Is “{name}” the same person as {_either(near)}?", name, near)
    insert = "INSERT INTO people (name, name_key, near_key) VALUES (?, ?, ?) RETURNING id"
    return edit.db.execute(insert, (name, name_key(name), near_key(name))).fetchone()[0]


def near_names(db: Connection, name: str) -> list[str]:
    """The people's names that differ from this one at most in accents, punctuation and spaces."""
    return [each for (each,) in db.execute("SELECT name FROM people WHERE near_key = ?", (near_key(name),))]


def person_name(db: Connection, who: Who) -> str:
    """The name as the library spells it."""
    return db.execute("SELECT name FROM people WHERE id = ?", (require_person(db, who),)).fetchone()[0]


def respelt(db: Connection, name: str) -> str:
    """As the library spells it, if it is the name of exactly one person."""
    found = db.execute("SELECT name FROM people WHERE name_key = ?", (name_key(name),)).fetchall()
    return found[0][0] if len(found) == 1 else clean_name(name)


def is_recognised(db: Connection, person: int) -> bool:
    return db.execute("SELECT recognised FROM people WHERE id = ?", (person,)).fetchone() == (1,)


def require_recognised(db: Connection, person: int) -> None:
    if not is_recognised(db, person):
        raise LibraryError(
            f"{person_name(db, person)} is not to be recognised, so no face can be theirs. Allow it on their page, "
            "or with “facelens stop-recognising NAME --resume”."
        )


def present_number(db: Connection, person: int) -> int | None:
    """The number that someone has now, which is another's after a merge. None if they have gone."""
    query = "SELECT id FROM people WHERE id = ?1 UNION ALL SELECT person_id FROM former_names WHERE former_id = ?1"
    return next((found for (found,) in db.execute(query, (person,))), None)


def names_by_number(db: Connection) -> dict[int, str]:
    return dict(db.execute("SELECT id, name FROM people"))


def all_names(db: Connection, person: int) -> list[str]:
    """The person's name, then their former ones that nobody else has now."""
    rows = db.execute(
        """SELECT name FROM people WHERE id = :person UNION ALL SELECT DISTINCT name FROM former_names
        WHERE person_id = :person AND name NOT IN (SELECT name FROM people)""",
        {"person": person},
    )
    return [name for (name,) in rows]


def list_people(db: Connection, only: int | None = None) -> list[Person]:
    """Everybody, or `only` the person with that number."""
    rows = db.execute(
        f"""SELECT id, name, (SELECT count(*) FROM face_answers WHERE person_id = people.id AND {NAMED}),
        ({_BEST_FIRST.format(person="people.id")} LIMIT 1), birthday, member_number,
        (SELECT count(*) FROM valid_suggestions WHERE person_id = people.id AND automatic),
        favourite, hidden, recognised FROM people WHERE ?1 IS NULL OR id = ?1""",
        (only,),
    )
    found = []
    for person, name, faces, portrait, birthday, number, automatic, *flags in rows:
        born = birthday and PartialDate.parse(birthday)
        favourite, hidden, recognised = map(bool, flags)
        found.append(Person(person, name, faces, portrait, born, number, favourite, hidden, recognised, automatic))
    return found


def hidden_by_name(db: Connection) -> dict[str, bool]:
    """Everybody's name, with whether they are hidden."""
    return {name: bool(hidden) for name, hidden in db.execute("SELECT name, hidden FROM people")}


def birthdays(db: Connection) -> dict[int, PartialDate]:
    """Those that are known, by person."""
    rows = db.execute("SELECT id, birthday FROM people WHERE birthday NOT NULL")
    return {person: PartialDate.parse(birthday) for person, birthday in rows}


def best_faces(db: Connection, person: int, count: int) -> list[int]:
    """Their portrait, and the faces that would be next."""
    return [face for (face,) in db.execute(f"{_BEST_FIRST.format(person='?')} LIMIT ?", (person, count))]


def describe_person(edit: Edit, person: int, **values: object) -> None:
    """Set columns of `people` other than the name."""
    assignments = ", ".join(f"{column} = ?" for column in values)
    edit.db.execute(f"UPDATE people SET {assignments} WHERE id = ?", (*values.values(), person))


def rename_person(edit: Edit, person: int, name: str) -> None:
    name = clean_name(name)
    if name == person_name(edit.db, person):
        return
    query = "SELECT name FROM people WHERE name_key = ? AND id != ?"
    if taken := edit.db.execute(query, (name_key(name), person)).fetchone():
        raise NameTaken(f"There is already someone called “{taken[0]}”.", taken[0])
    _keep_name(edit.db, person)
    describe_person(edit, person, name=name, name_key=name_key(name), near_key=near_key(name))


def merge_person(edit: Edit, person: int, into: int) -> None:
    """Everything of `person`'s, sightings and trained models included, passes to `into`."""
    if person == into:
        raise UsageError("A person cannot be merged with themselves.")
    db = edit.db
    for one, other in ((person, into), (into, person)):
        if db.execute("SELECT 1 FROM face_answers WHERE person_id = ?", (other,)).fetchone():
            require_recognised(db, one)
    for table, column in _references(db):
        db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (into, person))
    db.execute("DELETE FROM different_people WHERE person_id = other_id")
    db.execute(
        """UPDATE people SET birthday = coalesce(people.birthday, other.birthday),
        member_number = coalesce(people.member_number, other.member_number),
        favourite = people.favourite OR other.favourite, hidden = people.hidden OR other.hidden,
        recognised = people.recognised AND other.recognised
        FROM people AS other WHERE people.id = ? AND other.id = ?""",
        (into, person),
    )
    _give_way(db, person, into)


def drop_if_empty(edit: Edit, people: Iterable[int], heir: int) -> None:
    """A mistyped name goes when its last face is given to `heir`, and counts as a former name of theirs."""
    db = edit.db
    places = [(table, column) for table, column in _references(db) if table not in _REMARKS and column != "maybe_id"]
    for person in people:
        rows = (db.execute(f"SELECT 1 FROM {table} WHERE {column} = ?", (person,)) for table, column in places)
        if not any(found.fetchone() for found in rows):
            _give_way(db, person, heir)


def mark_different(edit: Edit, first: int, second: int) -> None:
    edit.db.execute("INSERT INTO different_people (person_id, other_id) VALUES (?, ?)", (first, second))


def different_pairs(db: Connection) -> set[frozenset[int]]:
    return set(map(frozenset, db.execute("SELECT person_id, other_id FROM different_people")))


def people_spelt_alike(db: Connection) -> list[tuple[int, int]]:
    """Pairs whose names are spellings of one, which an earlier format allowed. The newer person comes first."""
    query = "SELECT a.id, b.id FROM people AS a JOIN people AS b ON a.name_key = b.name_key AND a.id > b.id"
    return db.execute(query).fetchall()


def _give_way(db: Connection, person: int, heir: int) -> None:
    _keep_name(db, person)
    db.execute("UPDATE former_names SET person_id = ? WHERE person_id = ?", (heir, person))
    db.execute("DELETE FROM people WHERE id = ?", (person,))


def _keep_name(db: Connection, person: int) -> None:
    db.execute("INSERT INTO former_names SELECT NULL, id, name, id FROM people WHERE id = ?", (person,))


def _references(db: Connection) -> list[tuple[str, str]]:
    """Every table and column that refers to a person."""
    return db.execute(
        """SELECT tables.name, "from" FROM sqlite_master AS tables, pragma_foreign_key_list(tables.name)
        WHERE tables.type = 'table' AND "table" = 'people'"""
    ).fetchall()


def _either(names: Iterable[str]) -> str:
    return " or ".join(f"“{name}”" for name in names)
