"""The terms of a search, each of which the field shows as a chip."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from facelens.dates import PartialDate

if TYPE_CHECKING:
    from facelens.vision.photos import Photo
    from facelens.workflows.records import Search


class TermKind(Enum):
    """Each one's value is its icon."""

    PERSON = "account-outline"
    WITHOUT = "account-off-outline"
    ANY = "call-split"
    AGE = "cake-variant-outline"
    PERIOD = "calendar-blank-outline"
    FOLDER = "folder-outline"
    FACE = "face-recognition"


@dataclass(frozen=True)
class Term:
    kind: TermKind
    value: Any
    title: str


ANY_OF_THEM = Term(TermKind.ANY, True, "Any of them")


def person_term(name: str) -> Term:
    return Term(TermKind.PERSON, name, name)


def without_term(name: str) -> Term:
    return Term(TermKind.WITHOUT, name, f"Without {name}")


def age_term(years: int) -> Term:
    return Term(TermKind.AGE, years, f"Age {years}")


def period_term(first: PartialDate | None, last: PartialDate | None) -> Term:
    """One of the two may be open."""
    start = first.in_words() if first else ""
    end = last.in_words() if last else ""
    if not end:
        title = f"From {start}"
    elif not start:
        title = f"Until {end}"
    else:
        title = start if start == end else f"{start} to {end}"
    return Term(TermKind.PERIOD, (first and first.start.date(), last and last.end.date()), title)


def folder_term(folder: str | Path) -> Term:
    """Text to look for in folders' names, or one folder."""
    return Term(TermKind.FOLDER, folder, folder if isinstance(folder, str) else folder.name or str(folder))


def face_term(face: "Path | Photo | int | str") -> Term:
    """A picture, the number of one of the library's faces, or the name of a person to find more of."""
    return Term(TermKind.FACE, face, f"May be {face}" if isinstance(face, str) else "This face")


def values(terms: Sequence[Term], kind: TermKind) -> list[Any]:
    return [term.value for term in terms if term.kind is kind]


def extended(terms: Sequence[Term], added: Sequence[Term]) -> list[Term]:
    """A search may have many people, but only one term of each other kind, and a face stands alone."""
    kept = list(terms)
    for new in added:
        kept = [old for old in kept if not _replaces(new, old)] + [new]
    return kept


def search_of(terms: Sequence[Term]) -> "Search":
    from facelens.workflows.records import Search

    single = {term.kind: term.value for term in terms}
    since, until = single.get(TermKind.PERIOD, (None, None))
    return Search(
        people=values(terms, TermKind.PERSON),
        any_of=TermKind.ANY in single,
        without=values(terms, TermKind.WITHOUT),
        age=single.get(TermKind.AGE),
        since=since,
        until=until,
        folder=single.get(TermKind.FOLDER),
    )


def _replaces(new: Term, old: Term) -> bool:
    about_people = (TermKind.PERSON, TermKind.WITHOUT)
    if new.kind in about_people and old.kind in about_people:
        return new.value == old.value
    return new.kind is old.kind or TermKind.FACE in (new.kind, old.kind)
