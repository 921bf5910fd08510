"""Wording that the window and the command line share."""

import calendar
import os
import re
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from facelens.dates import PartialDate
from facelens.errors import FaceLensError

if TYPE_CHECKING:
    from facelens.workflows.models import OwnCheck

UNSEARCHED = "The library was not searched, so unnamed faces of theirs may be left."
BUILT_IN_LIMITS = "The built-in recognition suits only photos taken in like conditions."


def own_check(check: "OwnCheck", embedder: str) -> str:
    shares = (f"{number / check.faces:.1%}" for number in (check.named, check.misnamed, check.strangers_named))
    return (
        f"Of {count(check.faces, 'face')} of {count(check.people, 'person', 'people')}, {embedder} named "
        f"{next(shares)} rightly and {next(shares)} wrongly. With their own person left out, as if they were "
        f"strangers, {next(shares)} got a name."
    )


def count(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"


def left_out(undated: int, hidden: int) -> str:
    """What a search did not list. Empty if there is nothing."""
    reasons = ((undated, "no date"), (hidden, "somebody hidden"))
    parts = [f"{count(number, 'photo')} with {reason}" for number, reason in reasons if number]
    return f"Left out: {' and '.join(parts)}." if parts else ""


def faceless(names: Sequence[str]) -> str:
    some = ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
    return f"There is no photo yet of {some}, so FaceLens cannot recognise them." if names else ""


def passed_over(kinds: Mapping[Any, int]) -> str:
    return f"Passed over: {'; '.join(f'{kind}: {number:,}' for kind, number in kinds.items())}." if kinds else ""


def spelt_date(text: str) -> PartialDate | None:
    """One whose month is a word, such as July 2019, 14 Jul 2019 or July 14, 2019."""
    if not (spelt := re.fullmatch(r"(?:(\d\d?) )?([a-z]{3,})(?: (\d\d?))?,? (\d{4})", text.lower())):
        return None
    day_before, word, day_after, year = spelt.groups()
    month = next((number for number, name in enumerate(calendar.month_name) if name.lower().startswith(word)), 0)
    try:
        return PartialDate.from_fields([int(year), month, *map(int, filter(None, [day_before or day_after]))])
    except ValueError:
        return None


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """Such as "Ada, Bo and Cy"."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def erasure_report(name: str, faces: int, unnamed: int, stays: bool) -> str:
    more = f", and {count(unnamed, 'unnamed face')} that may have been theirs" if unnamed else ""
    if stays:
        return f"Erased {count(faces, 'face')} of {name}{more}. They stay in the register, to be ticked by hand."
    return f"Erased {name} and {count(faces, 'face')}{more}."


def erased_again(names: Sequence[str]) -> str:
    """After a restore."""
    return f"{count(len(names), 'person was', 'people were')} erased again: {', '.join(names)}." if names else ""


def explain(error: BaseException) -> str:
    """An error in plain words."""
    if isinstance(error, FaceLensError):
        return str(error)
    # Windows says only "Access denied" of a file that a spreadsheet has open.
    if isinstance(error, PermissionError) and sys.platform == "win32" and os.path.isfile(error.filename or ""):  # noqa: PTH113
        return f"{error.filename} is open in another program, or is read-only. Close it there, and try again."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory."
    return f"Something unexpected went wrong ({type(error).__name__}: {error})."
