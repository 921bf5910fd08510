"""The register: people against meetings. It is worked out whenever it is asked for, and no cell is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from facelens.attendance.cells import Attendance
from facelens.attendance.meetings import Meeting, check_days
from facelens.attendance.members import member_lists, require_list
from facelens.attendance.roll import Column, Evidence, Roll, day_columns
from facelens.errors import UsageError
from facelens.library import register as stored
from facelens.library.door_spans import door_spans
from facelens.library.register import Attendee, Visit
from facelens.library.timetables import Timetable, read_timetable
from facelens.names import natural_key

# A meeting may begin on the day before the period, or end on the day after it.
_MARGIN = timedelta(days=2)
_LONGEST_PERIOD = timedelta(days=3653)

Register = dict[date, list[Attendance]]


class Row(NamedTuple):
    """A person with a cell for each meeting. A `guest` was not on the list at any time of the period."""

    person: int
    who: Attendee
    guest: bool
    cells: list[Attendance]


class PasserBy(NamedTuple):
    """Somebody's first sighting of a day that belongs to no meeting."""

    name: str
    seen: datetime


@dataclass(frozen=True)
class Sheet:
    """The list `title`, or everybody, from the `first` day to the `last`. Guests come after the members."""

    title: str | None
    first: date
    last: date
    meetings: list[Meeting]
    rows: list[Row]
    passers_by: list[PasserBy]

    def column(self, at: int) -> list[Attendance]:
        return [row.cells[at] for row in self.rows]

    def counted(self) -> list[int]:
        """The places of the meetings that have taken place, and of any other that has a status in a cell."""
        return [at for at in range(len(self.meetings)) if any(row.cells[at].status for row in self.rows)]

    def by_day(self) -> Register:
        """Everybody has an entry on each day, and one for each meeting if several of that day concern them."""
        places = defaultdict(list)
        for at in self.counted():
            places[self.meetings[at].day].append(at)
        rows = sorted(self.rows, key=lambda row: natural_key(row.who.name))
        return {day: [cell for row in rows for cell in _telling(row, own)] for day, own in places.items()}


def work_out_sheet(db: Connection, first: date, last: date, title: str | None) -> Sheet:
    """An open end of the period stops at the first or the last day of which anything is known."""
    if first > last:
        raise UsageError("The period ends before it begins.")
    lists = member_lists(db)
    title = require_list(db, title) if title else None
    first, last = _bounded(db, first, last)
    evidence = _evidence(db, first - _MARGIN, last + _MARGIN)
    listed = {member.person for members in lists.values() for member in members}
    unlisted = {person for person in evidence.people if person not in listed}

    columns: list[Column] = []
    passing: list[Visit] = []
    titles: Sequence[str | None] = [title] if title or not lists else list(lists)
    for each in titles:
        timetable = read_timetable(db, each) if each else Timetable()
        roll = Roll(evidence, each, lists[each] if each else (), timetable, unlisted, expected=not title)
        own_columns, own_passing = roll.columns()
        columns += own_columns
        passing += own_passing
    passing = _at_no_meeting(passing, columns)
    if not title:
        # Without a list, the register is also a log of who was there on which day.
        columns += _unlisted_days(evidence, columns, passing, unlisted)
        passing = _at_no_meeting(passing, columns)

    columns = [column for column in columns if first <= column.meeting.day <= last]
    columns.sort(key=lambda column: (column.meeting.day, not column.meeting.timed, column.meeting.start))
    if title:
        members = {member.person for member in lists[title] if member.person and member.belongs(first, last)}
    else:
        members = set(evidence.people)
    rows = _rows(evidence, columns, members)
    passers_by = _passers_by(evidence, [visit for visit in passing if first <= visit.start.date() <= last])
    return Sheet(title, first, last, [column.meeting for column in columns], rows, passers_by)


def _bounded(db: Connection, first: date, last: date) -> tuple[date, date]:
    if last - first > _LONGEST_PERIOD:
        earliest, latest = stored.days_on_record(db) or (date.today(), date.today())
        first = max(first, min(earliest, last))
        last = min(last, max(latest, first))
    check_days(first, last)
    return first, last


def _evidence(db: Connection, first: date, last: date) -> Evidence:
    visits = stored.visits(db, first, last)
    places = defaultdict(list)
    for place, visit in enumerate(visits):
        places[visit.person].append(place)
    marks = stored.marks(db, first, last)
    spans = door_spans(db, first, last)
    return Evidence(first, last, stored.attendees(db), visits, places, marks, spans, datetime.now())


def _at_no_meeting(visits: Iterable[Visit], columns: Sequence[Column]) -> list[Visit]:
    """Of the visits that one list has no use for, those that no other has either."""
    stays = defaultdict(list)
    if visits := sorted(set(visits)):
        people = {visit.person for visit in visits}
        for column in columns:
            for person in people & column.cells.keys():
                if (cell := column.cells[person]).first_seen and cell.last_seen:
                    stays[person].append((cell.first_seen, cell.last_seen))
    return [each for each in visits if not any(start <= each.start <= end for start, end in stays[each.person])]


def _unlisted_days(
    evidence: Evidence, columns: Sequence[Column], passing: Sequence[Visit], unlisted: Collection[int]
) -> Iterable[Column]:
    met = {column.meeting.day for column in columns if not column.meeting.cancelled}
    marks = [mark for mark in evidence.marks if mark.person in unlisted and mark.day not in met]
    visits = [visit for visit in passing if visit.person in unlisted and visit.start.date() not in met]
    return day_columns(evidence, sorted(visits, key=lambda visit: not visit.timed), marks)


def _rows(evidence: Evidence, columns: Sequence[Column], members: set[int]) -> list[Row]:
    others = {person for column in columns for person, cell in column.cells.items() if cell.status or cell.mark}
    rows = []
    for person in members | others:
        who = evidence.people[person]
        cells = [
            column.cells.get(person) or Attendance(who.name, person, who.member_number, column.meeting, False)
            for column in columns
        ]
        rows.append(Row(person, who, person not in members, cells))
    return sorted(rows, key=lambda row: (row.guest, natural_key(row.who.name)))


def _passers_by(evidence: Evidence, visits: Sequence[Visit]) -> list[PasserBy]:
    struck = {(mark.person, mark.day) for mark in evidence.marks if mark.says_away}
    firsts = {(visit.person, visit.start.date()): visit for visit in reversed(visits)}
    kept = sorted(visit for key, visit in firsts.items() if key not in struck)
    return [PasserBy(evidence.people[visit.person].name, visit.start) for visit in kept]


def _telling(row: Row, places: Sequence[int]) -> list[Attendance]:
    return [row.cells[at] for at in places if row.cells[at].status] or [row.cells[places[0]]]
