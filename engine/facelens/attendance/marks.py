"""The user's own word on a cell: a status, a note and typed times."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, time

from facelens.attendance.cells import Attendance
from facelens.attendance.meetings import Meeting, meant
from facelens.attendance.register import Sheet, work_out_sheet
from facelens.errors import LibraryError, UsageError
from facelens.library import register as stored
from facelens.library.history import Edit
from facelens.library.people import Who, person_name, require_person
from facelens.library.register import Mark, Presence

MAX_NOTE_LENGTH = 500


@dataclass(frozen=True)
class Correction:
    """What is given changes, and the rest of the cell stays. With `reset`, it starts from what the doors saw.

    `present` is a plain tick, which leaves it to the times whether they were late.
    """

    present: bool | None = None
    status: Presence | None = None
    note: str | None = None
    arrived: time | None = None
    left: time | None = None
    reset: bool = False


def correct(
    edit: Edit, people: Sequence[Who], day: date, title: str | None, starts: time | None, correction: Correction
) -> None:
    """At the meeting of the list `title` that `starts` then, or else at each of their meetings of that day."""
    db = edit.db
    persons = [require_person(db, who) for who in people]
    if correction.note and len(correction.note) > MAX_NOTE_LENGTH:
        raise UsageError(f"A note has at most {MAX_NOTE_LENGTH} characters.")
    sheet = work_out_sheet(db, day, day, title)
    if starts and not meant(_open_meetings(sheet), day, starts):
        raise LibraryError(f"There is no meeting at {starts:%H:%M} on {day}.")
    rows = {row.person: row.cells for row in sheet.rows}
    earlier = stored.marks(db, day, day)
    seen = {visit.person for visit in stored.visits(db, day, day)}
    for person in persons:
        cells = _cells_meant(rows.get(person, []), day, starts)
        if (correction.arrived or correction.left) and len(cells) > 1:
            raise UsageError(f"{cells[0].name} has several meetings on {day}. Say which one the time is for.")
        own = [mark for mark in earlier if mark.person == person]
        # A mark for the whole day stays whatever becomes of the day's meetings.
        meeting = cells[0].meeting if starts and cells else None
        blank = Mark(person, day, meeting.title if meeting else sheet.title, meeting.starts if meeting else starts)
        replaced = [mark for mark in own if _is_replaced(mark, blank, cells)]
        for mark in replaced:
            stored.remove_mark(edit, mark)
        base = next((cell.mark for cell in cells if cell.mark), replaced[-1] if replaced else blank)
        found = {cell.found for cell in cells} or {None}
        mark = _corrected(blank, base, correction, found, person in seen)
        # Even an empty mark hides one for the whole day.
        if mark != blank or any(cell.mark and cell.mark not in replaced for cell in cells):
            stored.add_mark(edit, mark)
    who = person_name(db, persons[0]) if len(persons) == 1 else f"{len(persons)} people"
    edit.title = _title(who, day, correction)


def _open_meetings(sheet: Sheet) -> list[Meeting]:
    return [meeting for meeting in sheet.meetings if not meeting.cancelled]


def _cells_meant(cells: Sequence[Attendance], day: date, starts: time | None) -> list[Attendance]:
    """Where several lists meet, the person's own comes first."""
    cells = [cell for cell in cells if not cell.meeting.cancelled]
    own = [cell for cell in cells if cell.expected or cell.status or cell.mark]
    for candidates in (own, cells) if starts else (own,):
        if meetings := meant([cell.meeting for cell in candidates], day, starts):
            return [cell for cell in candidates if cell.meeting in meetings]
    return []


def _is_replaced(mark: Mark, new: Mark, cells: Sequence[Attendance]) -> bool:
    if new.starts:
        return bool(mark.starts) and any(cell.mark == mark for cell in cells)
    return not new.title or mark.title == new.title


def _corrected(blank: Mark, base: Mark, correction: Correction, found: set[Presence | None], seen: bool) -> Mark:
    """`found` are the statuses that the sightings give. Saying the same leaves it to them again."""
    base = blank if correction.reset else base
    arrived = base.arrived if correction.arrived is None else correction.arrived
    left = base.left if correction.left is None else correction.left
    status = correction.status or base.status
    if correction.status is None and (correction.arrived or correction.left or correction.present):
        known_there = arrived or left or found <= set(stored.THERE)
        status = None if known_there else Presence.PRESENT
    elif correction.status is None and correction.present is False:
        status = None if found <= {None, Presence.ABSENT} and not seen else Presence.ABSENT
    if (status and status not in stored.THERE) or correction.present is False:
        arrived = left = None
    if found == {status} and not (arrived or left):
        status = None
    note = base.note if correction.note is None else " ".join(correction.note.split())
    return replace(blank, status=status, note=note, arrived=arrived, left=left)


def _title(who: str, day: date, correction: Correction) -> str:
    if correction.status or correction.present is not None:
        return f"Mark {who} {correction.status or ('present' if correction.present else 'absent')} on {day}"
    return f"Change the entry of {who} on {day}"
