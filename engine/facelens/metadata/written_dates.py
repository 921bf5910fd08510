"""Dates as metadata, file names and folder names write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from facelens.dates import PartialDate, Precision

_WRITTEN = re.compile(
    r"\s*(\d{4})(?:[:/.-](\d\d)(?:[:/.-](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*(Z|[+-]\d\d:?\d\d)?)?)?)?"
)
_DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?:(?!\d)|(?=\d{4}))")
# What follows the day. Digits that run on into a letter, as in 1920x1080 or 1440p, are no time.
_TIME_IN_NAME = re.compile(
    r"(?:[-_T ]| at )?(\d\d)([-_.:h]?)(\d\d)(?:[-_.:m]?(\d\d)\d{0,3}s?)?(?:(Z|[+]\d\d:?\d\d)|(?![^\W_]))"
)
_TWELVE_HOURS = re.compile(r"(?<=[-_ T])(\d\d?)([.:]\d\d(?:[.:]\d\d)?|(?:-\d\d){2})[\s_]?([AP])M\b", re.IGNORECASE)
_YEAR = r"(1[89]\d\d|20\d\d)"
_FOLDER_STARTS = re.compile(rf"{_YEAR}(?:([-_. ]?)(\d\d)(?:\2(\d\d))?)?(?![^\W_]|\s*[-–]\s*\d{{4}})")
_FOLDER_ENDS = re.compile(rf"\D*[^\W\d][,.]? \(?{_YEAR}(?:([-_.])(\d\d)(?:\2(\d\d))?)?\)?")
# Clocks that were never set begin on these days.
_EPOCHS = {(year, 1, 1) for year in (1904, 1970, 1980)} | {(1969, 12, 31)}
_FIRST_PHOTOGRAPH = 1826


def written_date(text: object) -> PartialDate | None:
    """As EXIF and ISO 8601 write it, with its zone if it has one."""
    found = _WRITTEN.match(text) if isinstance(text, str) else None
    return _plausible(found.groups()[:6], found[7]) if found else None


def on_this_clock(date: PartialDate) -> PartialDate:
    """A moment in UTC, as this computer's clock showed it. Nothing says where it really was."""
    if date.precision is not Precision.SECOND:
        return date
    try:
        return PartialDate.of(date.start.replace(tzinfo=UTC).astimezone())
    except OSError:  # Windows knows no zones before 1970.
        return date._replace(utc_offset=timedelta())


def date_in_name(name: str) -> PartialDate | None:
    """As in IMG_20190714_103000, IMG-20190714-WA0001 or “Screenshot 2019-07-14 at 10.30.00”."""
    name = _TWELVE_HOURS.sub(lambda found: f"{int(found[1]) % 12 + 12 * (found[3] in 'Pp'):02}{found[2]}", name)
    for found in _DAY_IN_NAME.finditer(name):
        day = (found[1], found[3], found[4])
        if (time := _TIME_IN_NAME.match(name, found.end())) and not _is_counter(found, time):
            # Google's Pixel phones name their files by UTC.
            zone = "Z" if name.startswith("PXL_") else time[5]
            if moment := _plausible((*day, time[1], time[3], time[4]), zone):
                return on_this_clock(moment) if zone == "Z" else moment
        if not name[found.end() :][:1].isdigit() and (whole_day := _plausible(day)):
            return whole_day
    return None


def date_in_folders(folder: Path) -> PartialDate | None:
    """From the nearest folder that is named like “1966-12-13 Christmas”, “Christmas 1966” or 1966/12/13."""
    below: list[str] = []
    for each in (folder, *folder.parents):
        if each == Path.home():
            break
        if found := _FOLDER_STARTS.match(each.name) or _FOLDER_ENDS.fullmatch(each.name):
            fields = [field for field in (found[1], found[3], found[4]) if field]
            with_folders_below = [*fields, *below] if each.name == found[0] else fields
            readings = (with_folders_below[:count] for count in (3, 2, 1))
            return next(filter(None, map(_plausible, readings)), None)
        number = re.match(r"\d\d(?!\d)", each.name)
        below = [number[0], *below] if number else []
    return None


def _is_counter(day: re.Match[str], time: re.Match[str]) -> bool:
    """After a bare day, as in 20090614-0001, four digits below 0600 count the files and do not tell the small hours."""
    return not day[2] and not time[2] and not time[4] and not time[5] and int(time[1]) < 6


def _plausible(fields: Sequence[str | None], zone: str | None = None) -> PartialDate | None:
    numbers = [int(field) for field in fields if field]
    if not _FIRST_PHOTOGRAPH <= numbers[0] <= datetime.now().year + 1 or tuple(numbers[:3]) in _EPOCHS:
        return None
    with suppress(ValueError):
        return PartialDate.from_fields(numbers, datetime.strptime(zone, "%z").utcoffset() if zone else None)
    return None
