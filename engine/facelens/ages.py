"""Ages that are no surer than the dates that they come from."""

from datetime import date, timedelta
from typing import NamedTuple

from facelens.dates import PartialDate


class Age(NamedTuple):
    """Whole years. The two differ where a birthday or a photo is known only by its year or month."""

    youngest: int
    oldest: int

    def in_words(self) -> str:
        """Such as "5 years old", "4 or 5 years old" or "3 to 6 years old"."""
        if self.oldest == 0:
            return "under a year old"
        if self.youngest == 0:
            return f"under {self.oldest + 1} years old"
        return f"{self.in_prose()} year{'s' * (self.oldest != 1)} old"

    def in_prose(self) -> str:
        """Such as "5", "4 or 5" or "3 to 6", to follow "was" or "at"."""
        if self.youngest == 0:
            return f"under {self.oldest + 1}"
        if self.youngest == self.oldest:
            return str(self.oldest)
        return f"{self.youngest} {'or' if self.oldest == self.youngest + 1 else 'to'} {self.oldest}"

    def __str__(self) -> str:
        if self.oldest == 0:
            return "Baby"
        return str(self.oldest) if self.youngest == self.oldest else f"{self.youngest}–{self.oldest}"


def age_at(born: PartialDate | None, when: PartialDate | None, until: PartialDate | None = None) -> Age | None:
    """At `when`, or from then `until` a later date. None if either is unknown, or if that was before the birth."""
    if born is None or when is None:
        return None
    oldest = _whole_years(born.start.date(), (until or when).end.date())
    youngest = _whole_years(born.end.date(), when.start.date())
    return Age(max(youngest, 0), oldest) if oldest >= 0 else None


def days_at_age(born: PartialDate, age: int) -> tuple[date, date]:
    """The first and the last day on which they may have been so old."""
    return _anniversary(born.start.date(), age), _anniversary(born.end.date(), age + 1) - timedelta(days=1)


def _whole_years(born: date, day: date) -> int:
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def _anniversary(born: date, years: int) -> date:
    """That of 29 February is 1 March in other years."""
    return born.replace(year=born.year + years, day=1) + timedelta(days=born.day - 1)
