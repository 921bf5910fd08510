"""What the register asks the user: near misses, possible pictures, and the unknown faces beside an absence."""

from collections import defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from facelens.attendance.cells import Attendance
from facelens.attendance.meetings import Meeting
from facelens.attendance.register import Sheet
from facelens.library.sightings import SightingRecord, list_near_misses, list_possible_pictures, list_strangers

_MOST_STRANGERS = 60


class Question(NamedTuple):
    """A sighting that may change a cell. Without a name it is a near miss, and with one it may be of a picture."""

    sighting: SightingRecord
    cell: Attendance


def questions(db: Connection, sheet: Sheet) -> list[Question]:
    """The oldest come first. Nothing is asked about a cell whose status the user has set."""
    if not sheet.meetings:
        return []
    first = min(meeting.opens for meeting in sheet.meetings).date()
    last = max(meeting.closes for meeting in sheet.meetings).date()
    sightings = defaultdict(list)
    for sighting in (*list_near_misses(db, first, last), *list_possible_pictures(db, first, last)):
        sightings[sighting.person].append(sighting)
    found = {
        sighting.id: Question(sighting, cell)
        for row in sheet.rows
        for sighting in sightings.get(row.person, ())
        for cell in reversed(row.cells)
        if _bears_on(sighting, cell)
    }
    return sorted(found.values(), key=lambda question: (question.sighting.started, question.sighting.id))


def unknown_faces(db: Connection, meeting: Meeting) -> list[SightingRecord]:
    """The strangers who passed the door at a meeting, in order."""
    return list_strangers(db, meeting.opens, meeting.closes, _MOST_STRANGERS)[::-1]


def _bears_on(sighting: SightingRecord, cell: Attendance) -> bool:
    if sighting.name and sighting.counts:
        return sighting.id in cell.doubted
    meeting = cell.meeting
    missed = cell.status and not cell.present and not (cell.mark and cell.mark.status)
    in_reach = sighting.ended >= meeting.opens and sighting.started <= meeting.closes
    return bool(missed) and in_reach
