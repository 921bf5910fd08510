"""Which meeting each pass through the door belongs to, and so how long each person stayed."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate, zip_longest

from facelens.attendance.meetings import Meeting
from facelens.library.register import Visit

# Where one meeting follows another, the next one's people come while the first one's leave.
_COMING_EARLY = timedelta(minutes=10)
_LEAVING_LATE = timedelta(minutes=5)
# Many stay in the room for a break that is no longer than this.
_SHORT_BREAK = timedelta(minutes=15)


@dataclass(slots=True)
class Stay:
    """A person's first and last visit at a meeting. They `stayed_on` from the one before, without passing the door."""

    first: Visit
    last: Visit
    stayed_on: bool = False

    @property
    def length(self) -> timedelta:
        """The time that elapsed, also when the clocks changed."""
        return timedelta(milliseconds=round(86_400_000 * (self.last.julian_end - self.first.julian_start)))


class Visits:
    """Visits in the order of their starts, looked up by time."""

    def __init__(self, visits: Sequence[Visit]) -> None:
        self._visits = visits
        self._starts = [visit.start for visit in visits]
        self._latest_ends = list(accumulate((visit.end for visit in visits), max))

    def between(self, start: datetime, end: datetime) -> list[Visit]:
        """Each is cut to this time."""
        found = self._visits[bisect_left(self._latest_ends, start) : bisect_right(self._starts, end)]
        return [_cut(visit, start, end) for visit in found if visit.end >= start]


def stays_at(meetings: Sequence[Meeting], visits: Visits) -> list[dict[int, Stay]]:
    """For each of a list's meetings, which are in order: who was at the door within its reach."""
    found = []
    claimed: dict[int, datetime] = {}
    inside: set[int] = set()
    for meeting, following in zip_longest(meetings, meetings[1:]):
        last_arrival = last_departure = meeting.closes
        if following and meeting.end <= following.start and following.opens < meeting.closes:
            halfway = meeting.end + (following.start - meeting.end) / 2
            last_arrival = max(meeting.start, min(halfway, following.start - _COMING_EARLY))
            last_departure = max(halfway, meeting.end + _LEAVING_LATE)

        stays: dict[int, Stay] = {}
        for visit in visits.between(meeting.opens, last_departure):
            if visit.person in claimed:
                if visit.end <= claimed[visit.person]:
                    continue
                visit = _cut(visit, claimed[visit.person], last_departure)
            if stay := stays.get(visit.person):
                # In the hour that the clocks repeat, the order of the clock is not that of time.
                if visit.julian_start < stay.first.julian_start:
                    stay.first = visit
                if visit.julian_end > stay.last.julian_end:
                    stay.last = visit
            elif visit.start <= last_arrival:
                stays[visit.person] = Stay(visit, visit, visit.person in inside)
        found.append(stays)

        claimed = dict.fromkeys(stays, last_departure) if last_departure != meeting.closes else {}
        short_break = following and following.start - meeting.end <= _SHORT_BREAK
        leaving = meeting.end - _COMING_EARLY
        inside = {person for person, stay in stays.items() if stay.last.end < leaving} if short_break else set()
    return found


def _cut(visit: Visit, start: datetime, end: datetime) -> Visit:
    if visit.start < start:
        visit = visit._replace(start=start, julian_start=visit.julian_start + (start - visit.start) / timedelta(1))
    if visit.end > end:
        visit = visit._replace(end=end, julian_end=visit.julian_end - (visit.end - end) / timedelta(1))
    return visit
