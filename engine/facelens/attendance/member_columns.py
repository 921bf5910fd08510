"""Which column of a list of members holds what."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, get_args

from facelens.errors import UsageError
from facelens.names import folded

Field = Literal["name", "first", "last", "number", "joined", "left"]
FIELDS: tuple[Field, ...] = get_args(Field)

_ROLE = "(?:members?|membership|students?|pupils?|players?|participants?|child|employees?|person|attendees?)"
# For each field, the headings that mean it, from the surest to the least sure.
_HEADINGS: dict[Field, tuple[str, ...]] = {
    "name": ("fullname", f"(?:{_ROLE}s?(?:full)?)?names?|nom|nombre|naam", _ROLE),
    "first": (f"{_ROLE}?(?:firstname|givenname|forename)|vorname|prenom|voornaam|imie", "first"),
    "last": (f"{_ROLE}?(?:lastname|surname|familyname)|nachname|achternaam|apellidos?|nazwisko", "last"),
    "number": (f"{_ROLE}(?:number|no|nr|id|#)|mitgliedsnummer|roll(?:number|no)", "id|number", _ROLE, "no|nr|#"),
    "joined": (
        "joined|joinedon|joindate|datejoined|joiningdate|dateofjoining|membersince",
        "since|startdate|start",
        "from",
    ),
    "left": ("left|lefton|dateleft|leavedate|leavingdate|dateofleaving", "until|enddate|end", "to"),
}
_FIELD_WORDS = {"first": "first name", "last": "last name", "number": "member’s number"}


class AmbiguousColumns(UsageError):
    """The headings do not say which column holds the names."""


def is_heading(cells: Sequence[str]) -> bool:
    """Whether a row names a column of names."""
    found = {field for field in ("name", "first", "last") for cell in cells if _rank(field, cell) is not None}
    return "name" in found or {"first", "last"} <= found


def known_headings(cells: Sequence[str]) -> int:
    return sum(any(_rank(field, cell) is not None for field in FIELDS) for cell in cells)


def choose_columns(
    headings: Sequence[str], rows: Sequence[Sequence[str]], chosen: Mapping[Field, str | int | None]
) -> dict[Field, int]:
    """Each field's column, counted from 0. The user has `chosen` some, by heading or from 1, and None for none."""
    columns = {field: _column_called(headings, which) for field, which in chosen.items() if which}
    settled = set(chosen)
    if "name" in columns or {"first", "last"} <= columns.keys():
        settled |= {"name", "first", "last"}
    values = [[row[at] for row in rows if at < len(row) and row[at]] for at in range(len(headings))]
    for field in (each for each in FIELDS if each not in settled):
        ranks = {
            at: rank
            for at, heading in enumerate(headings)
            if at not in columns.values() and (rank := _rank(field, heading)) is not None
            if _suits(field, rank, values[at], headings)
        }
        best = [at for at, rank in ranks.items() if rank == min(ranks.values())]
        if other := next((at for at in best if values[at] != values[best[0]]), None):
            raise AmbiguousColumns(
                f"either “{headings[best[0]]}” or “{headings[other]}” could be the {_FIELD_WORDS.get(field, field)}."
            )
        if best:
            columns[field] = best[0]
    return _with_whole_names(columns, headings, rows)


def _rank(field: Field, heading: str) -> int | None:
    plain = re.sub(r"\(.*\)|[\s_.:*'’-]", "", folded(heading.replace(",", " ")))
    return next((rank for rank, pattern in enumerate(_HEADINGS[field]) if re.fullmatch(pattern, plain)), None)


def _suits(field: Field, rank: int, values: Sequence[str], headings: Sequence[str]) -> bool:
    """A vague heading needs the right kind of cells under it."""
    vague = rank == len(_HEADINGS[field]) - 1
    are_codes = bool(values) and all(re.fullmatch(r"[A-Za-z#]{0,4}[-/]?\d[\w./-]*", value) for value in values)
    if field == "name":
        return not (vague and are_codes)
    if field == "number" and rank:
        counts_rows = [value.rstrip(".") for value in values] == [str(number + 1) for number in range(len(values))]
        return (are_codes or rank == 1) and not counts_rows
    # Without "To", "From" is a town.
    return not (field == "joined" and vague) or any(_rank("left", heading) == 2 for heading in headings)


def _with_whole_names(
    columns: dict[Field, int], headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> dict[Field, int]:
    """Beside "First name", "Name" may be the whole name or the rest of it. The cells say which."""
    parts: list[Field] = [field for field in ("first", "last") if field in columns]
    if len(parts) == 2:
        return {field: at for field, at in columns.items() if field != "name"}
    if "name" not in columns:
        raise AmbiguousColumns("no column is headed “Name”, or “First name” and “Last name”.")
    if not parts:
        return columns
    name = columns["name"]
    part = columns[parts[0]]
    pairs = [(row[name], row[part]) for row in rows if max(name, part) < len(row) and row[name] and row[part]]
    holds = {set(folded(short).split()) < set(folded(whole).split()) for whole, short in pairs}
    if len(holds) > 1:
        raise AmbiguousColumns(f"“{headings[name]}” is the whole name in some rows, and only a part of it in others.")
    if holds == {False}:
        rest: Field = "last" if parts == ["first"] else "first"
        return {rest if field == "name" else field: at for field, at in columns.items()}
    return {field: at for field, at in columns.items() if field not in parts}


def _column_called(headings: Sequence[str], which: str | int) -> int:
    called = [at for at, heading in enumerate(headings) if heading.casefold() == str(which).strip().casefold()]
    if isinstance(which, str) and called:
        return called[0]
    if str(which).isdecimal() and 1 <= int(which) <= len(headings):
        return int(which) - 1
    raise UsageError(f"it has no column “{which}”.")
