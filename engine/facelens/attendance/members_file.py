"""A list of members in a CSV file, as spreadsheets save it."""

import csv
import io
import locale
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Literal

from facelens.errors import FaceLensError, UsageError
from facelens.library.members import Member
from facelens.names import clean_name

DateOrder = Literal["day-first", "month-first"]

MAX_BYTES = 2**20

# Of two columns that could be one field, the one whose heading comes first here is taken.
_HEADINGS = {
    "name": "fullname|name|names|membername|member|members|student|player|person",
    "first": "firstname|givenname|forename|vorname|first",
    "last": "lastname|surname|familyname|nachname|last",
    "joined": "joined|joinedon|joindate|datejoined|joiningdate|dateofjoining|membersince|since|startdate|start|from",
    "left": "left|lefton|dateleft|leavedate|leavingdate|dateofleaving|until|enddate|end|to",
}
_NO_DATE = ("", "-", "–", "n/a", "na", "null", "none")
_TIME = re.compile(r"[T ]\d{1,2}:\d\d.*")
_NUMBERS = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_SPELT = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class AmbiguousDates(UsageError):
    """Nothing in the file says whether the day or the month comes first."""


def read_members(path: Path, order: DateOrder | None = None) -> list[Member]:
    """It has a column of names, or of first and last names, and may have columns for joining and leaving."""
    rows = list(_rows(path))
    order = order or _order([row.get(field, "") for _, row in rows for field in ("joined", "left")])
    terms: dict[str, list[Member]] = defaultdict(list)
    for line, row in rows:
        try:
            name = " ".join(filter(None, (row.get("first") or row.get("name"), row.get("last"))))
            name = f"{name} {row.get('name', '')}" if row.get("first") and "last" not in row else name
            if name and not any(map(str.isalnum, name)):
                raise UsageError(f"“{name}” is not a name.")
            joined, left = (_day(row.get(field, ""), order) for field in ("joined", "left"))
            member = Member(clean_name(name), joined, left)
            if any(each.belongs(member.joined or date.min, member.left or date.max) for each in terms[member.name]):
                raise UsageError(f"{member.name} is listed twice. If they are two people, make their names differ.")
            terms[member.name].append(member)
        except UsageError as error:
            kind = AmbiguousDates if isinstance(error, AmbiguousDates) else FaceLensError
            raise kind(f"{path.name}, line {line}: {error}") from error
    if not terms:
        raise FaceLensError(f"{path.name} lists nobody.")
    return [member for own in terms.values() for member in own]


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The filled rows under the headings, each with its line. A file of nothing but names needs no heading."""
    text = _text(path)
    tables = [_table(path, text, delimiter) for delimiter in ",;\t|"]
    headed = [(table[at + 1 :], fields) for table in tables for at, fields in _headings(table)]
    if headed:
        body, fields = max(headed, key=lambda each: (len(set(each[1]) - {""}), len(each[1])))
    elif all(len(list(filter(None, cells))) == 1 for table in tables for _, cells in table):
        body, fields = [(line, list(filter(None, cells))) for line, cells in tables[0]], ["name"]
    else:
        raise FaceLensError(f"{path.name} has no column headed “Name”, or “First name” and “Last name”.")
    if twice := next((field for field in fields if field and fields.count(field) > 1), None):
        raise FaceLensError(f"{path.name} has two columns that could be “{twice}”. Rename or delete one.")
    for line, cells in body:
        if any(cells[len(fields) :]):
            raise FaceLensError(f"{path.name}, line {line}: it has more cells than there are headings.")
        if _fields(cells) != fields:
            yield line, {field: cell for field, cell in zip(fields, cells, strict=False) if field}


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise FaceLensError(f"{path.name} is larger than the limit of 1 MB for a list of members.")
    text = from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", locale.getencoding(), "cp1252"]).best()
    if text is None or "\0" in str(text):
        raise FaceLensError(f"{path.name} is not a CSV file. In the spreadsheet, save it as “CSV UTF-8”.")
    return str(text).lstrip("\ufeff").rstrip("\x1a")


def _table(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise FaceLensError(f"{path.name}, line {reader.line_num}: {error}.") from error
    return [(line, cells) for line, cells in lines if any(cells) and (any(cells[1:]) or cells[0][:2] != "# ")]


def _headings(table: Sequence[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    """A title may stand above them."""
    for at, (_, cells) in enumerate(table[:20]):
        if "name" in (fields := _fields(cells)) or {"first", "last"} <= set(fields):
            yield at, fields


def _fields(cells: list[str]) -> list[str]:
    """Which field each column is, or "" for none."""
    plain = [re.sub(r"[ _.:*-]", "", cell.casefold()) for cell in cells]
    # Without "To", it is a town.
    present = set(plain) - (set() if "to" in plain else {"from"})
    taken = {
        next((each for each in own.split("|") if each in present), None): field for field, own in _HEADINGS.items()
    }
    return [taken.get(heading, "") for heading in plain]


def _order(texts: Sequence[str]) -> DateOrder | None:
    """A number above twelve settles it, and so do full stops, which only day-first countries write."""
    found = [numbers for text in texts if (numbers := _NUMBERS.match(text))]
    day_first = any(int(each[1]) > 12 or each[2] == "." for each in found)
    month_first = any(int(each[3]) > 12 for each in found)
    return None if day_first == month_first else "day-first" if day_first else "month-first"


def _day(cell: str, order: DateOrder | None) -> date | None:
    text = _TIME.sub("", cell)
    if text.casefold() in _NO_DATE:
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
