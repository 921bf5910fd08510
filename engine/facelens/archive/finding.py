"""Which photos a search means."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from sqlite3 import Connection

import numpy as np

from facelens.ages import days_at_age
from facelens.errors import UsageError
from facelens.library import finding
from facelens.library.finding import Appearance
from facelens.library.folders import scanned_folders
from facelens.library.people import Who, birthdays, person_name, require_person
from facelens.library.photos import StoredPhoto, photos_with_ids
from facelens.names import folded

_OLDEST_AGE = 130


@dataclass(frozen=True)
class Search:
    """Photos with all of `people`, or with `any_of` them, and with none of those `without`.

    `age` is the first person's, or with `any_of` each one's own. With no people, it is anybody's whose birthday is
    known. `folder` is a folder's whole path, or text that the name of a photo's folder or of one above it holds.
    The photos of hidden people are left out, unless they are searched for or `with_hidden` is set.
    """

    people: Sequence[Who] = ()
    any_of: bool = False
    without: Sequence[Who] = ()
    age: int | None = None
    since: date | None = None
    until: date | None = None
    folder: str | Path | None = None
    with_hidden: bool = False


@dataclass(frozen=True)
class Timeline:
    """The photos that a search found, as `library.finding.PHOTO_ROW`s, oldest first and undated last.

    `seen` says by photo how the people who were searched for appear in it. So many more photos are left out because
    they show somebody `hidden`, or because they are `undated` and a date was asked for.
    """

    rows: np.ndarray
    seen: dict[int, Appearance]
    hidden: int = 0
    undated: int = 0


def timeline(db: Connection, search: Search) -> Timeline:
    if search.since and search.until and search.since > search.until:
        raise UsageError("The period ends before it begins.")
    people = [require_person(db, who) for who in search.people]
    seen = _appearances(db, people, search)
    among = None if seen is None else set(seen)
    if search.folder is not None:
        within = _photos_in(db, search.folder)
        among = within if among is None else among & within
    rows = finding.photo_rows(db, among, (search.since, search.until))
    for who in search.without:
        rows = _less(rows, finding.appearances(db, require_person(db, who)))
    shown = rows if search.with_hidden else _less(rows, finding.photos_of_hidden(db, but=people))
    return Timeline(shown, seen or {}, len(rows) - len(shown), _count_undated(db, search))


def photos_found(db: Connection, found: Timeline) -> list[StoredPhoto]:
    ids = found.rows["id"].tolist()
    photos = photos_with_ids(db, ids)
    return [replace(photos[each], **found.seen[each]._asdict()) if found.seen else photos[each] for each in ids]


def folder_names(db: Connection) -> list[str]:
    """The names that a search for a folder can match."""
    roots = scanned_folders(db)
    return sorted({name for folder in finding.photos_by_folder(db) for name in _own_names(folder, roots)})


def _appearances(db: Connection, people: list[int], search: Search) -> dict[int, Appearance] | None:
    """None if the search asks for nobody."""
    if not people and search.age is None:
        return None
    any_of = search.any_of or not people
    periods = {} if search.age is None else _periods_at_age(db, people if any_of else people[:1], search.age)
    each = [finding.appearances(db, person, periods.get(person, (None, None))) for person in people or periods]
    if any_of:
        everybody = sorted((pair for own in reversed(each) for pair in own.items()), key=lambda pair: pair[1].confirmed)
        return dict(everybody)
    return {
        photo: first._replace(confirmed=all(own[photo].confirmed for own in each))
        for photo, first in each[0].items()
        if all(photo in own for own in each)
    }


def _periods_at_age(db: Connection, people: list[int], age: int) -> dict[int, finding.Period]:
    """With no people, for everybody who has a birthday."""
    if not 0 <= age <= _OLDEST_AGE:
        raise UsageError(f"An age lies between 0 and {_OLDEST_AGE}.")
    born = birthdays(db)
    if unknown := [person_name(db, person) for person in people if person not in born]:
        raise UsageError(f"To search by age, first give {unknown[0]} a birthday.")
    if not born:
        raise UsageError("To search by age, first give somebody a birthday.")
    return {person: days_at_age(born[person], age) for person in people or born}


def _photos_in(db: Connection, wanted: str | Path) -> set[int]:
    folders = finding.photos_by_folder(db)
    if Path(wanted).is_absolute():
        top = Path(os.path.realpath(wanted))
        chosen = [folder for folder in folders if folder.is_relative_to(top)]
    else:
        roots = scanned_folders(db)
        text = _searchable(Path(wanted).parts)
        chosen = [folder for folder in folders if text in _searchable(_own_names(folder, roots))]
    return {photo for folder in chosen for photo in folders[folder]}


def _own_names(folder: Path, roots: Sequence[Path]) -> tuple[str, ...]:
    """From the scanned folder down. What lies above, such as the user's name, would match every photo."""
    depths = [len(root.parts) for root in roots if folder.parts[: len(root.parts)] == root.parts]
    return folder.parts[min(depths, default=len(folder.parts)) - 1 :]


def _searchable(names: Iterable[str]) -> str:
    # To `folded`, a comma would mean that a surname comes first.
    return "/".join(folded(name.replace(",", " ")) for name in names)


def _less(rows: np.ndarray, photos: Iterable[int]) -> np.ndarray:
    return rows[~np.isin(rows["id"], list(photos))]


def _count_undated(db: Connection, search: Search) -> int:
    if not (search.since or search.until or (search.age is not None and search.people)):
        return 0
    whenever = timeline(db, replace(search, age=None, since=None, until=None))
    return int(np.count_nonzero(whenever.rows["date"] == b""))
