"""A list of members in a CSV file."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Literal

from facelens.attendance.csv_table import DELIMITERS, Line, Text, filled_lines, likely_texts
from facelens.attendance.member_columns import Field, choose_columns, is_heading, known_headings
from facelens.errors import FaceLensError, UsageError
from facelens.library.members import Member
from facelens.names import clean_name, name_key

DateOrder = Literal["day-first", "month-first"]

_MOST_TITLE_LINES = 20
_NOTHING = ("", "-", "–", "n/a", "na", "null", "none")
_TIME = re.compile(r"[T ]\d{1,2}:\d\d.*")
_NUMBERS = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_SPELT = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_TOTAL = re.compile(r"(?:grand )?totals?[\s:\d]*", re.IGNORECASE)
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_TITLE_WORDS = re.compile(
    r"\b(?:list|members?|club|class|team|group|roster|register|attendance|juniors|seniors|choir|school|course|total)\b",
    re.IGNORECASE,
)


class AmbiguousDates(UsageError):
    """Nothing in the file says whether the day or the month comes first."""


class AmbiguousLetters(UsageError):
    """The file's bytes spell other names in other encodings."""


class AmbiguousTitle(UsageError):
    """The first line of a file without headings may be a title or a name."""


@dataclass(frozen=True)
class FileChoices:
    """What the user says of a file that leaves it open.

    `columns` gives a field's column by its heading or by its place from 1, and None if it has none. Whatever stands
    above the `first_line` is a title.
    """

    encoding: str | None = None
    dates: DateOrder | None = None
    columns: Mapping[Field, str | int | None] = field(default_factory=dict)
    first_line: int | None = None


@dataclass
class MembersFile:
    """A file as far as it could be read. It gives its `members` only if there is no `problem`.

    `columns` are counted from 0. There are several `encodings` if the file leaves its own open, and `spellings` then
    has the ways to read one name, each with its encoding.
    """

    encodings: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    columns: dict[Field, int] = field(default_factory=dict)
    members: list[Member] = field(default_factory=list)
    problem: FaceLensError | None = None
    spellings: dict[str, str] = field(default_factory=dict)


def read_members(path: Path, choices: FileChoices | None = None, title: str = "") -> list[Member]:
    """The `title` of the list helps to tell a title in the file from a name."""
    found = preview_members(path, choices or FileChoices(), title)
    if found.problem:
        raise found.problem
    return found.members


def preview_members(path: Path, choices: FileChoices, title: str = "") -> MembersFile:
    found = MembersFile()
    try:
        texts = likely_texts(path, choices.encoding)
        found.encodings = [each.encoding for each in texts]
    except FaceLensError as error:
        found.problem = error
        return found
    try:
        headed = _read_table(found, texts[0].text, choices)
        found.lines = [line for line in found.lines if not _TOTAL.fullmatch(next(filter(None, line.cells)))]
        rows = [line.cells for line in found.lines]
        if not rows:
            raise FaceLensError("it lists nobody.")
        chosen = choices.columns or ({} if headed or len(found.headings) > 1 else {"name": 1})
        found.columns = choose_columns(found.headings, rows, chosen)
        members = _members(found, choices.dates)
        _check_letters(found, texts, members)
        if not headed and choices.first_line is None:
            _check_for_title(found, (title, path.stem))
        found.members = members
    except FaceLensError as error:
        found.problem = type(error)(f"{path.name}{', ' if str(error).startswith('line') else ': '}{error}")
    return found


def _read_table(found: MembersFile, text: str, choices: FileChoices) -> bool:
    """Fill in its headings and lines, and return whether the headings are the file's own."""
    tables = []
    for delimiter in sorted(DELIMITERS, key=text.count, reverse=True):
        try:
            tables.append([line for line in filled_lines(text, delimiter) if line.number >= (choices.first_line or 0)])
        except UsageError:
            # The other delimiters would take each line for one cell.
            if not tables:
                raise
    named = {str(which).casefold() for which in choices.columns.values() if isinstance(which, str)}
    candidates = [
        (known_headings(line.cells), len(line.cells), -at, table)
        for table in tables
        for at, line in enumerate(table[:_MOST_TITLE_LINES])
        if is_heading(line.cells) or not named.isdisjoint(map(str.casefold, line.cells))
    ]
    if candidates:
        *_, at, table = max(candidates, key=lambda each: each[:3])
        found.headings = table[-at].cells
        found.lines = [line for line in table[1 - at :] if line.cells != found.headings]
        return True
    table = tables[0]
    if all(len(list(filter(None, line.cells))) == 1 for line in table):
        table = [Line(line.number, list(filter(None, line.cells))) for line in table]
    found.headings = [f"Column {at + 1}" for at in range(max((len(line.cells) for line in table), default=0))]
    found.lines = table
    return False


def _members(found: MembersFile, order: DateOrder | None) -> list[Member]:
    rows = [{field: "".join(line.cells[at : at + 1]) for field, at in found.columns.items()} for line in found.lines]
    order = order or _order([row.get(field, "") for row in rows for field in ("joined", "left")])
    terms: dict[str, list[Member]] = defaultdict(list)
    numbered: dict[str, str] = {}
    for line, row in zip(found.lines, rows, strict=True):
        try:
            if any(line.cells[len(found.headings) :]):
                raise UsageError("it has more cells than there are headings.")
            member = _member(row, order)
            own = terms[name_key(member.name)]
            same = [each for each in own if not (each.number and member.number) or each.number == member.number]
            if any(each.belongs(member.joined or date.min, member.left or date.max) for each in same):
                raise UsageError(
                    f"{member.name} is listed twice. If they are two people, give them different numbers or names."
                )
            holder = numbered.setdefault(member.number, member.name) if member.number else member.name
            if name_key(holder) != name_key(member.name):
                raise UsageError(f"{member.name} has the number {member.number}, as {holder} has.")
            own.append(member)
        except UsageError as error:
            raise type(error)(f"line {line.number}: {error}") from error
    return [member for own in terms.values() for member in own]


def _member(row: Mapping[Field, str], order: DateOrder | None) -> Member:
    name = row.get("name") or f"{row.get('first', '')} {row.get('last', '')}".strip()
    if "\n" in name and any(delimiter in name for delimiter in DELIMITERS):
        raise UsageError("a quotation mark is not closed.")
    if name and not any(map(str.isalpha, name)):
        raise UsageError(f"“{name}” is not a name.")
    # Spreadsheets mark text with an apostrophe, and give whole numbers a decimal.
    number = row.get("number", "").removeprefix("'").removesuffix(".0")
    joined = _day(row.get("joined", ""), order)
    left = _day(row.get("left", ""), order)
    return Member(clean_name(name), joined, left, None if number.casefold() in _NOTHING else clean_name(number))


def _check_letters(found: MembersFile, texts: Sequence[Text], members: Sequence[Member]) -> None:
    """It does not matter how a column is spelt that is not read."""
    likeliest = texts[0]
    for word in (word for member in members for word in member.name.split() if not word.isascii() and texts[1:]):
        written = word.encode(likeliest.encoding, "replace")
        spellings = {written.decode(each.encoding, "replace"): each.encoding for each in reversed(texts)}
        if len(spellings) > 1:
            found.spellings = dict(sorted(spellings.items(), key=lambda each: found.encodings.index(each[1])))
            readings = " or ".join(f"“{each}” ({encoding})" for each, encoding in found.spellings.items())
            raise AmbiguousLetters(f"it does not say how its letters are encoded. A name in it may read {readings}.")


def _check_for_title(found: MembersFile, titles: Sequence[str]) -> None:
    """Without headings, the first line is doubtful if it stands apart from the others or does not look like them."""
    if len(found.lines) < 2:
        return

    def looks(line: Line) -> tuple[bool, ...]:
        text = " ".join(line.cells)
        words = len(text.split())
        signs = (re.search(r"\d", text), re.search(r"[:=–]", text), _TITLE_WORDS.search(text), words > 3, words == 1)
        return *map(bool, signs), text.isupper(), name_key(text) in map(name_key, titles)

    first, *others = found.lines
    usual = [any(signs) for signs in zip(*map(looks, others), strict=True)]
    unusual = any(sign and not seen for sign, seen in zip(looks(first), usual, strict=True))
    gaps = [later.number - earlier.number > 1 for earlier, later in pairwise(found.lines)]
    if unusual or (gaps[0] and not all(gaps)):
        raise AmbiguousTitle(f"line {first.number}: “{' '.join(filter(None, first.cells))}” may be a title or a name.")


def _order(texts: Sequence[str]) -> DateOrder | None:
    """A number above twelve settles it, and so do full stops, which only day-first countries write."""
    found = [numbers for text in texts if (numbers := _NUMBERS.match(text))]
    day_first = any(int(each[1]) > 12 or each[2] == "." for each in found)
    month_first = any(int(each[3]) > 12 for each in found)
    return None if day_first == month_first else "day-first" if day_first else "month-first"


def _day(cell: str, order: DateOrder | None) -> date | None:
    text = _TIME.sub("", cell)
    if text.casefold() in _NOTHING:
        return None
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(int(float(text)))
    layouts: Sequence[str] = _SPELT
    if numbers := _NUMBERS.fullmatch(text):
        if not order and int(numbers[1]) != int(numbers[3]):
            raise AmbiguousDates(f"“{cell}” may have the day or the month first.")
        layouts = [f"{'%m %d' if order == 'month-first' else '%d %m'} {'%Y' if len(numbers[4]) == 4 else '%y'}"]
    for layout in layouts:
        with suppress(ValueError):
            return datetime.strptime(re.sub(r"[-/., ]+", " ", text), layout).date()
    with suppress(ValueError):
        return date.fromisoformat(text)
    raise UsageError(f"“{cell}” is not a date. Write it as 2026-03-02.")
