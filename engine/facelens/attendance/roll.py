"""The meetings of one list in a period, and who was at each."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

from facelens.attendance.cells import Attendance, work_out_cell
from facelens.attendance.meetings import Basis, Meeting, by_day, meant, planned_meetings, with_cancellations
from facelens.attendance.outages import with_outages
from facelens.attendance.stays import Stay, Visits, stays_at
from facelens.attendance.stretches import Stretch, busy_stretches, is_fair_part
from facelens.library.door_spans import DoorSpan
from facelens.library.members import Member
from facelens.library.register import Attendee, Mark, Visit
from facelens.library.timetables import Timetable


@dataclass(frozen=True)
class Evidence:
    """What the library has of the days from `first` to `last`. `visits` are in order, with each person's `places`."""

    first: date
    last: date
    people: Mapping[int, Attendee]
    visits: Sequence[Visit]
    places: Mapping[int, Sequence[int]]
    marks: Sequence[Mark]
    spans: Sequence[DoorSpan]
    now: datetime


class Column(NamedTuple):
    """A meeting, with a cell for each person who was expected, seen or marked."""

    meeting: Meeting
    cells: dict[int, Attendance]


class Roll:
    """Without a `title`, the list is whoever was in the library at the time.

    Only the members make a meeting. The `unlisted` people may be at it as guests. If they are `expected`, they are also
    missed at meetings that no timetable planned.
    """

    def __init__(
        self,
        evidence: Evidence,
        title: str | None,
        members: Sequence[Member],
        timetable: Timetable,
        unlisted: Collection[int],
        expected: bool,
    ) -> None:
        self._evidence = evidence
        self._title = title
        self._members = members
        self._timetable = timetable
        self._unlisted_expected = unlisted if expected else ()
        self._own = {member.person for member in members if member.person} if title else set(unlisted)
        concerned = self._own.union(unlisted)
        places = sorted(place for person in concerned for place in evidence.places.get(person, ()))
        self._visits = [evidence.visits[place] for place in places]
        self._marks = [
            mark for mark in evidence.marks if (mark.title == title if mark.title else mark.person in concerned)
        ]
        self._belonging: dict[date, set[int]] = {}
        self._late = timedelta(minutes=timetable.late_minutes)

    def columns(self) -> tuple[list[Column], list[Visit]]:
        """The meetings in order, and the visits that belong to none."""
        evidence = self._evidence
        timed = [visit for visit in self._visits if visit.timed]
        planned = planned_meetings(self._title, self._timetable, evidence.first, evidence.last) if self._title else []
        meetings = sorted([*planned, *self._inferred(_outside(timed, planned))], key=lambda meeting: meeting.start)
        held = [meeting for meeting in meetings if not meeting.cancelled]
        stays = dict(zip(held, stays_at(held, Visits(timed)), strict=True))
        others = _outside(timed, held) + [visit for visit in self._visits if not visit.timed]

        meetings += self._whole_days(by_day(meetings), others)
        meetings.sort(key=lambda meeting: meeting.start)
        days = by_day(meeting for meeting in meetings if not meeting.cancelled)
        passing = []
        for visit in others:
            first = days.get(visit.start.date(), [None])[0]
            if first and not (first.timed and visit.timed):
                _add_to(stays.setdefault(first, {}), visit)
            else:
                passing.append(visit)
        marks = self._marks_by_meeting(days)
        return [self._column(each, stays.get(each, {}), marks[each]) for each in meetings], passing

    def _belongs_on(self, day: date) -> set[int]:
        if day not in self._belonging:
            self._belonging[day] = {each.person for each in self._members if each.person and each.belongs(day, day)}
        return self._belonging[day]

    def _inferred(self, visits: Sequence[Visit]) -> list[Meeting]:
        struck = {(mark.person, mark.day) for mark in self._marks if mark.says_away and not mark.starts}
        struck_at = defaultdict(list)
        for mark in self._marks:
            if mark.says_away and mark.starts:
                struck_at[mark.day].append(mark)
        newest = _newest_by_day(visits)

        def meeting_of(stretch: Stretch) -> Meeting:
            return Meeting(self._title, stretch.start, stretch.end, Basis.INFERRED)

        def is_meeting(stretch: Stretch) -> bool:
            day = stretch.start.date()
            overruled = {mark.person for mark in struck_at[day] if meant([meeting_of(stretch)], day, mark.starts)}
            came = {person for person in stretch.seen if (person, day) not in struck} - overruled
            return self._is_fair(came, day, newest.get(day))

        own = [each for each in visits if each.person in self._own and not self._timetable.holds_on(each.start.date())]
        return with_cancellations([meeting_of(each) for each in busy_stretches(own, is_meeting)], self._timetable)

    def _is_fair(self, came: set[int], day: date, newest: int | None) -> bool:
        expected = self._belongs_on(day) if self._title else _up_to(newest, self._own)
        came = came & expected if self._title else came
        return bool(came) and is_fair_part(len(came), len(expected))

    def _whole_days(self, days: Mapping[date, Sequence[Meeting]], others: Sequence[Visit]) -> list[Meeting]:
        """For ticks on days without a meeting, and for recordings whose time of day is not known."""
        ticked = defaultdict(set)
        struck = defaultdict(set)
        for mark in self._marks:
            if mark.says_there and not days.get(mark.day):
                ticked[mark.day].add(mark.person)
            elif mark.says_away:
                struck[mark.day].add(mark.person)
        untimed = defaultdict(set)
        for visit in others:
            if not visit.timed and visit.person in self._own and not days.get(visit.start.date()):
                untimed[visit.start.date()].add(visit.person)
        newest = _newest_by_day(others)
        meetings = []
        for day in {*ticked, *untimed}:
            met = ticked[day] & self._own or self._is_fair(untimed[day] - struck[day], day, newest.get(day))
            if met and not self._timetable.holds_on(day):
                meetings.append(Meeting.all_day(self._title, day, Basis.INFERRED))
            elif ticked[day] & self._own:
                meetings.append(Meeting.all_day(self._title, day, Basis.NONE))
        return with_cancellations(meetings, self._timetable)

    def _marks_by_meeting(self, days: Mapping[date, Sequence[Meeting]]) -> dict[Meeting, dict[int, Mark]]:
        """A mark for one meeting outranks one for the whole day."""
        found: dict[Meeting, dict[int, Mark]] = defaultdict(dict)
        for mark in sorted(self._marks, key=lambda mark: bool(mark.title or mark.starts)):
            for meeting in meant(days.get(mark.day, ()), mark.day, mark.starts):
                found[meeting][mark.person] = mark
        return found

    def _column(self, meeting: Meeting, stays: Mapping[int, Stay], marks: Mapping[int, Mark]) -> Column:
        evidence = self._evidence
        if meeting.cancelled:
            return Column(meeting, {})
        first_seen = min((stay.first.start for stay in stays.values()), default=None)
        meeting = with_outages(meeting, evidence.spans, first_seen, self._late, evidence.now)
        expected = set(self._belongs_on(meeting.day)) if meeting.basis is not Basis.NONE else set()
        if meeting.basis is Basis.INFERRED:
            newest = _newest_by_day([stay.first for stay in stays.values()])
            expected |= _up_to(min(newest.values(), default=None), self._unlisted_expected)
        cells = {}
        for person in {*expected, *stays, *marks}:
            who = evidence.people[person]
            stay = stays.get(person)
            cells[person] = work_out_cell(person, who, meeting, person in expected, stay, marks.get(person), self._late)
        return Column(meeting, cells)


def day_columns(evidence: Evidence, visits: Sequence[Visit], marks: Sequence[Mark]) -> Iterator[Column]:
    """Days that were no meeting, for the sake of these visits and ticks."""
    stays: dict[date, dict[int, Stay]] = defaultdict(dict)
    for visit in visits:
        _add_to(stays[visit.start.date()], visit)
    marked: dict[date, dict[int, Mark]] = defaultdict(dict)
    for mark in marks:
        marked[mark.day][mark.person] = mark
    for day in {*stays, *marked}:
        meeting = Meeting.all_day(None, day, Basis.NONE)
        cells = {
            person: work_out_cell(
                person,
                evidence.people[person],
                meeting,
                False,
                stays[day].get(person),
                marked[day].get(person),
                timedelta(),
            )
            for person in {*stays[day], *marked[day]}
        }
        if any(cell.present for cell in cells.values()):
            yield Column(meeting, cells)


def _outside(visits: Sequence[Visit], meetings: Sequence[Meeting]) -> list[Visit]:
    lookup = Visits(visits)
    inside = {visit.sighting for each in meetings for visit in lookup.between(each.opens, each.closes)}
    return [visit for visit in visits if visit.sighting not in inside]


def _add_to(stays: dict[int, Stay], visit: Visit) -> None:
    """Visits come in order, and those without a time of day after all others."""
    stay = stays.setdefault(visit.person, Stay(visit, visit))
    if visit.timed and visit.julian_end > stay.last.julian_end:
        stay.last = visit


def _newest_by_day(visits: Sequence[Visit]) -> dict[date, int]:
    """The highest number that a person had when the day was first watched."""
    newest: dict[date, int] = {}
    for visit in visits:
        if visit.newest_person:
            day = visit.start.date()
            newest[day] = min(newest.get(day, visit.newest_person), visit.newest_person)
    return newest


def _up_to(newest: int | None, people: Collection[int]) -> set[int]:
    return {person for person in people if newest is None or person <= newest}
