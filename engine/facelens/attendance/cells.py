"""One cell of the register: a person at a meeting."""

from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from facelens.attendance.meetings import Basis, Meeting
from facelens.attendance.stays import Stay
from facelens.library.instants import with_zone
from facelens.library.register import THERE, Attendee, Mark, Presence

# Someone who passes the door once has arrived, and has not left again.
_SHORTEST_STAY = timedelta(minutes=1)


class Attendance(NamedTuple):
    """One person at one meeting. There is no `status` for someone who was neither expected nor there.

    `first_seen` and `last_seen` are what the doors saw. `arrived` and `left` are the times that count, which the user
    may have typed, and `stay` is the time that elapsed between them. `found` is the status by the sightings alone.
    Unless it is `timed`, they were seen only in a recording whose time of day is not known. The `doubted` sightings,
    on which the times rest, may be of pictures.
    """

    name: str
    person: int
    member_number: str | None
    meeting: Meeting
    expected: bool
    status: Presence | None = None
    found: Presence | None = None
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    arrived: datetime | None = None
    left: datetime | None = None
    stay: timedelta = timedelta()
    timed: bool = True
    doubted: tuple[int, ...] = ()
    mark: Mark | None = None

    @property
    def present(self) -> bool:
        return self.status in THERE

    @property
    def absent(self) -> bool:
        return self.status is Presence.ABSENT

    @property
    def guest(self) -> bool:
        return self.present and not self.expected and self.meeting.held

    @property
    def overruled(self) -> bool:
        """Whether the user has changed the status or typed a time."""
        return self.status != self.found or bool(self.present and self.mark and (self.mark.arrived or self.mark.left))

    @property
    def note(self) -> str:
        return self.mark.note if self.mark else ""

    def as_json(self) -> dict[str, Any]:
        meeting = self.meeting
        return {
            "date": meeting.day.isoformat(),
            "name": self.name,
            "present": self.present,
            "first_seen": _moment(self.first_seen),
            "last_seen": _moment(self.last_seen),
            "expected": self.expected,
            "overruled": self.overruled,
            "status": self.status,
            "number": self.member_number,
            "list": meeting.title,
            "meeting": meeting.starts and meeting.starts.isoformat("minutes"),
            "arrived": _moment(self.arrived),
            "left": _moment(self.left),
            "hours": round(self.stay / timedelta(hours=1), 2),
            "note": self.note or None,
            "may_be_picture": bool(self.doubted),
        }


def work_out_cell(
    person: int, who: Attendee, meeting: Meeting, expected: bool, stay: Stay | None, mark: Mark | None, late: timedelta
) -> Attendance:
    known = (who.name, person, who.member_number, meeting, expected)
    missing = None
    if expected and not meeting.upcoming:
        missing = Presence.ABSENT if meeting.watched else Presence.UNKNOWN
    if not stay:
        return _marked(Attendance(*known, missing, missing), mark, late)
    first = stay.first
    last = stay.last
    unseen_arrival = stay.stayed_on or not meeting.watched or not first.timed
    if first.start > meeting.end and not unseen_arrival and meeting.basis is Basis.PLANNED:
        # They came for something else.
        return _marked(Attendance(*known, missing, missing, first.start, last.end), mark, late)
    status = Presence.PRESENT if unseen_arrival or not expected else _punctuality(meeting, first.start, late)
    length = stay.length if first.timed else timedelta()
    stayed = length >= _SHORTEST_STAY
    cell = Attendance(
        *known,
        status,
        status,
        first.start,
        last.end,
        first.start if first.timed else None,
        last.end if stayed else None,
        length if stayed else timedelta(),
        bool(first.timed),
        tuple({visit.sighting for visit in (first, last) if visit.doubted}) if first.doubted or last.doubted else (),
    )
    return _marked(cell, mark, late)


def _marked(cell: Attendance, mark: Mark | None, late: timedelta) -> Attendance:
    if not mark:
        return cell
    if mark.says_away:
        return cell._replace(status=mark.status, arrived=None, left=None, stay=timedelta(), doubted=(), mark=mark)
    cell = cell._replace(mark=mark)
    if mark.arrived or mark.left:
        cell = _with_typed_times(cell, mark, late)
    return cell._replace(status=mark.status, doubted=()) if mark.status else cell


def _with_typed_times(cell: Attendance, mark: Mark, late: timedelta) -> Attendance:
    meeting = cell.meeting
    arrived = _nearest(mark.arrived, meeting) if mark.arrived else cell.arrived
    # Someone whose arrival was missed was first seen as they left.
    left = _nearest(mark.left, meeting) if mark.left else cell.last_seen if cell.timed else None
    if mark.left and left and arrived and left < arrived and not meeting.timed:
        left += timedelta(1)
    stay = with_zone(left) - with_zone(arrived) if arrived and left else timedelta()
    if stay < _SHORTEST_STAY:
        stay = timedelta()
        left = left if mark.left else None
    if mark.arrived and arrived and cell.expected:
        status = _punctuality(meeting, arrived, late)
    else:
        status = cell.status if cell.status and cell.present else Presence.PRESENT
    return cell._replace(status=status, arrived=arrived, left=left, stay=stay)


def _punctuality(meeting: Meeting, arrived: datetime, late: timedelta) -> Presence:
    """By the minute that the sheet shows. Only a timetable says when a meeting was to begin."""
    is_late = meeting.basis is Basis.PLANNED and arrived >= meeting.start + late + timedelta(minutes=1)
    return Presence.LATE if is_late else Presence.PRESENT


def _nearest(clock: time, meeting: Meeting) -> datetime:
    """That time of day on the day before, of or after the meeting, whichever is nearest to its middle."""
    middle = meeting.start + (meeting.end - meeting.start) / 2
    days = (datetime.combine(meeting.day + timedelta(offset), clock) for offset in (0, 1, -1))
    return min(days, key=lambda moment: abs(moment - middle))


def _moment(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
