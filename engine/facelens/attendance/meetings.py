"""A meeting, and the meetings that a timetable plans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from typing import NamedTuple

from facelens.errors import UsageError
from facelens.library.timetables import Single, Timetable

_YEARS = range(1900, 2200)
_SHORTEST_REACH = timedelta(hours=1)


class Basis(Enum):
    """Why a meeting is on the sheet."""

    PLANNED = auto()
    INFERRED = auto()
    """A fair part of the list came, or the user has ticked a member."""
    NONE = auto()
    """It is no meeting, but a day on which somebody is to be shown. Nobody is expected."""


class Outage(NamedTuple):
    """A time in which a door gave no picture. Without a `door`, no camera was watching."""

    door: str | None
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Meeting:
    """A meeting of the list `title`, dated by its start. Times are by the clock at the door.

    One that is not `timed` stands for its whole day. Unless the arrivals were `watched`, nobody can be called absent or
    late. An `upcoming` one has not begun.
    """

    title: str | None
    start: datetime
    end: datetime
    basis: Basis
    timed: bool = True
    cancelled: bool = False
    watched: bool = True
    upcoming: bool = False
    outages: tuple[Outage, ...] = ()

    @classmethod
    def all_day(cls, title: str | None, day: date, basis: Basis) -> "Meeting":
        return cls(title, datetime.combine(day, time.min), datetime.combine(day, time.max), basis, timed=False)

    @property
    def day(self) -> date:
        return self.start.date()

    @property
    def starts(self) -> time | None:
        """To the minute."""
        return time(self.start.hour, self.start.minute) if self.timed else None

    @property
    def held(self) -> bool:
        return self.basis is not Basis.NONE and not (self.cancelled or self.upcoming)

    @property
    def reach(self) -> timedelta:
        """How long before and after it someone at the door is taken to be coming or going."""
        if not self.timed:
            return timedelta()
        return max(_SHORTEST_REACH, (self.end - self.start) / 2) if self.basis is Basis.PLANNED else _SHORTEST_REACH

    @property
    def opens(self) -> datetime:
        """The first moment at which someone at the door is taken to be coming to it."""
        return self.start - self.reach

    @property
    def closes(self) -> datetime:
        """The last moment at which someone at the door is taken to be leaving it."""
        return self.end + self.reach

    def overlaps(self, other: "Meeting") -> bool:
        return self.start < other.end and other.start < self.end


def check_days(*days: date | None) -> None:
    """A mistyped year would stretch a timetable over centuries."""
    if wrong := [day for day in days if day and day.year not in _YEARS]:
        raise UsageError(f"The register knows the years {_YEARS[0]} to {_YEARS[-1]}, and not {wrong[0].year}.")


def planned_meetings(title: str, timetable: Timetable, first: date, last: date) -> list[Meeting]:
    """In order, with the cancelled ones. A single meeting takes the place of a weekly one that it overlaps."""

    def planned(single: Single) -> Meeting:
        return Meeting(title, *single.span, Basis.PLANNED)

    singles = [planned(each) for each in timetable.single if first <= each.day <= last]
    weekly = [
        planned(Single(day, each.starts, each.ends))
        for each in timetable.weekly
        for day in _weekdays(each.weekday, max(first, each.first or first), min(last, each.last or last))
    ]
    weekly = [each for each in with_cancellations(weekly, timetable) if not any(map(each.overlaps, singles))]
    return sorted(weekly + singles, key=lambda meeting: meeting.start)


def with_cancellations(meetings: Sequence[Meeting], timetable: Timetable) -> list[Meeting]:
    days = by_day(meetings)
    cancelled = {each for own in timetable.cancelled for each in meant(days.get(own.day, ()), own.day, own.starts)}
    return [replace(meeting, cancelled=True) if meeting in cancelled else meeting for meeting in meetings]


def meant(meetings: Sequence[Meeting], day: date, starts: time | None) -> Sequence[Meeting]:
    """Those of the day's meetings that a time stands for: all without one, and else the nearest.

    So the user's answers stay with a meeting whose start moves a little.
    """
    if starts is None:
        return meetings
    moment = datetime.combine(day, starts)
    near = [each for each in meetings if each.opens <= moment <= each.closes]
    return sorted(near, key=lambda each: abs(each.start - moment))[:1]


def by_day(meetings: Iterable[Meeting]) -> dict[date, list[Meeting]]:
    days: dict[date, list[Meeting]] = {}
    for meeting in meetings:
        days.setdefault(meeting.day, []).append(meeting)
    return days


def _weekdays(weekday: int, first: date, last: date) -> list[date]:
    offsets = range((weekday - first.weekday()) % 7, (last - first).days + 1, 7)
    return [first + timedelta(offset) for offset in offsets]
