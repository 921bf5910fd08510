"""Dates that say no more than is known."""

import re
from datetime import date, datetime, timedelta, timezone
from enum import StrEnum
from typing import NamedTuple

from facelens.errors import UsageError


class Precision(StrEnum):
    YEAR = "year"
    MONTH = "month"
    DAY = "day"
    SECOND = "second"


# How long the ISO 8601 text of each precision is, without a zone.
_LENGTHS = {Precision.YEAR: 4, Precision.MONTH: 7, Precision.DAY: 10, Precision.SECOND: 19}
_PRECISIONS = {length: precision for precision, length in _LENGTHS.items()}
_FIRST_OF_JANUARY = "0000-01-01"


class PartialDate(NamedTuple):
    """A year, a month, a day or a second. `start` is its first moment, by the clock of the place where it was.

    `utc_offset` is that clock's, if it is known. As text it is ISO 8601, such as 1966 or 2009-06-14T10:30:00+02:00.
    """

    start: datetime
    precision: Precision = Precision.SECOND
    utc_offset: timedelta | None = None

    @classmethod
    def parse(cls, text: str) -> "PartialDate":
        """From what `str` gave."""
        moment = datetime.fromisoformat(text + _FIRST_OF_JANUARY[len(text) :])
        return cls(moment.replace(tzinfo=None), _PRECISIONS.get(len(text), Precision.SECOND), moment.utcoffset())

    @classmethod
    def of(cls, when: "PartialDate | datetime | date | str") -> "PartialDate":
        """From whatever a caller has. Text is read as people type it, with the year first."""
        if isinstance(when, PartialDate):
            return when
        if isinstance(when, datetime):
            return cls(when.replace(tzinfo=None, microsecond=0), Precision.SECOND, when.utcoffset())
        if isinstance(when, date):
            return cls(datetime(when.year, when.month, when.day), Precision.DAY)
        try:
            fields = [int(field) for field in re.split(r"[-/.:T ]+", when.strip())]
            if fields[0] > 999:
                return cls.from_fields(fields)
        except (ValueError, OverflowError, TypeError):
            pass
        raise UsageError(f"“{when}” is not a date. Write the year first, as in 1987 or 1987-06-14.")

    @classmethod
    def from_fields(cls, fields: list[int], utc_offset: timedelta | None = None) -> "PartialDate":
        """From the year and as many smaller fields as are known. Raises ValueError if there is no such date."""
        start = datetime(*fields, *[1] * (3 - len(fields)))  # type: ignore[arg-type]
        return cls(start, list(Precision)[min(len(fields), len(Precision)) - 1], utc_offset)

    @property
    def end(self) -> datetime:
        """Its last second."""
        if self.precision is Precision.SECOND:
            return self.start
        last_day = self.start
        if self.precision is Precision.YEAR or (self.precision is Precision.MONTH and self.start.month == 12):
            last_day = self.start.replace(month=12, day=31)
        elif self.precision is Precision.MONTH:
            last_day = self.start.replace(month=self.start.month + 1) - timedelta(days=1)
        return last_day.replace(hour=23, minute=59, second=59)

    def in_words(self) -> str:
        """Such as "1966", "December 1966", "13 December 1966" or "13 December 1966, 10:30"."""
        if self.precision is Precision.YEAR:
            return str(self.start.year)
        month = f"{self.start:%B} {self.start.year}"
        if self.precision is Precision.MONTH:
            return month
        day = f"{self.start.day} {month}"
        return day if self.precision is Precision.DAY else f"{day}, {self.start:%H:%M}"

    def __str__(self) -> str:
        if self.precision is Precision.SECOND and self.utc_offset is not None:
            return self.start.replace(tzinfo=timezone(self.utc_offset)).isoformat(timespec="seconds")
        return self.start.isoformat()[: _LENGTHS[self.precision]]


class DateSource(StrEnum):
    """What gave a photo or a recording its date. The library stores these words."""

    USER = "user"
    METADATA = "metadata"
    SIDECAR = "sidecar"
    TAKEOUT = "takeout"
    FILE_NAME = "name"
    FOLDER_NAME = "folder"
    LAST_EDIT = "edit"


_SOURCE_WORDS = {
    DateSource.USER: "as you said",
    DateSource.METADATA: "as its metadata say",
    DateSource.SIDECAR: "as its sidecar says",
    DateSource.TAKEOUT: "as its Google Takeout file says",
    DateSource.FILE_NAME: "as its name says",
    DateSource.FOLDER_NAME: "as its folder’s name says",
    DateSource.LAST_EDIT: "when it was last edited",
}


class Dating(NamedTuple):
    """A date and its source. A `rival` is what another source says, if that differs by more than a time zone could."""

    date: PartialDate
    source: DateSource
    rival: "Dating | None" = None

    def in_words(self) -> str:
        """Such as "14 June 2009, as its name says, or 2011, as its folder’s name says"."""
        own = f"{self.date.in_words()}, {_SOURCE_WORDS[self.source]}"
        return f"{own}, or {self.rival.in_words()}" if self.rival else own
