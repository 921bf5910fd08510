"""The register's words."""

from __future__ import annotations

import calendar
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import TYPE_CHECKING

from facelens_ui.phrases import count

if TYPE_CHECKING:
    from facelens.workflows.records import (
        Attendance,
        Meeting,
        Outage,
        PasserBy,
        Row,
        Sheet,
        SightingRecord,
        Timetable,
        Weekly,
    )

LEGEND = "* Changed by hand. ? May be a picture. “unknown” means that no camera was watching."
TOTALS = ("Came", "Hours")

_MOST_DAYS_TOLD = 3


def week_of(day: date) -> tuple[date, date]:
    monday = day - timedelta(day.weekday())
    return monday, monday + min(timedelta(6), date.max - monday)


def month_of(day: date) -> tuple[date, date]:
    return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])


def day_text(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b}"


def period_text(first: date, last: date) -> str:
    if first == last:
        return f"{first:%A} {first.day} {first:%B %Y}"
    if (first, last) == month_of(first):
        return f"{first:%B %Y}"
    start = f"{first.day} {first:%B %Y}" if first.year != last.year else f"{first.day} {first:%B}"
    return f"{first.day if month_of(first) == month_of(last) else start} to {last.day} {last:%B %Y}"


def clock_text(moment: datetime | time | None) -> str:
    return f"{moment:%H:%M}" if moment is not None else ""


def span_text(start: datetime | time, end: datetime | time) -> str:
    return "–".join(dict.fromkeys(map(clock_text, (start, end))))


def meeting_times(meeting: Meeting) -> str:
    return span_text(meeting.start, meeting.end) if meeting.timed else ""


def meeting_labels(meetings: Sequence[Meeting]) -> list[str]:
    """Each one's day, with its time and its list where others share that."""

    def parts(meeting: Meeting) -> tuple[str, ...]:
        return str(meeting.day), clock_text(meeting.starts), meeting.title or ""

    shared = Counter(parts(meeting)[:length] for meeting in meetings for length in (1, 2))
    lengths = (1 + sum(shared[parts(each)[:length]] > 1 for length in (1, 2)) for each in meetings)
    return [" ".join(filter(None, parts(each)[:length])) for each, length in zip(meetings, lengths, strict=True)]


def times_text(cell: Attendance) -> str:
    """Of arrival and departure, where they are known."""
    return clock_text(cell.arrived) + (f"–{clock_text(cell.left)}" if cell.left else "")


def cell_text(cell: Attendance) -> str:
    times = times_text(cell)
    word = "" if times and cell.status == "present" else cell.status
    return " ".join(filter(None, (times, word, "*" * cell.overruled, "?" * bool(cell.doubted))))


def remark_on(row: Row) -> str:
    """Why somebody was not expected, or cannot be seen."""
    if row.guest:
        return "guest"
    return "ticked by hand" if row.who.opted_out else "" if row.who.recognisable else "no photo"


def headcount(cells: Iterable[Attendance]) -> str:
    """Of one person's meetings, or of one meeting. Empty where nothing is known."""
    known = [cell for cell in cells if cell.meeting.held and cell.status and cell.status != "unknown"]
    return f"{sum(cell.present for cell in known):,} of {len(known):,}" if known else ""


def turnout(cells: Sequence[Attendance]) -> str:
    """Of one meeting. While somebody is unknown, only those who were seen can be counted."""
    if not any(cell.status == "unknown" for cell in cells):
        return headcount(cells)
    came = sum(cell.present for cell in cells)
    return f"{came:,} seen" if came else ""


def time_stayed(cells: Iterable[Attendance]) -> timedelta:
    return sum((cell.stay for cell in cells), timedelta())


def totals(cells: Sequence[Attendance]) -> tuple[str, str]:
    minutes = round(time_stayed(cells) / timedelta(minutes=1))
    return headcount(cells), f"{minutes // 60}:{minutes % 60:02}" if minutes else ""


def sheet_table(sheet: Sheet) -> tuple[list[str], list[list[str]]]:
    """The header, a row for each person, and one of each meeting's totals."""
    places = sheet.counted()
    numbered = any(row.who.member_number for row in sheet.rows)
    rows = []
    for row in sheet.rows:
        name = f"{row.who.name} ({remark})" if (remark := remark_on(row)) else row.who.name
        cells = [cell_text(row.cells[at]) for at in places]
        rows.append([name, *[row.who.member_number or ""] * numbered, *cells, *totals(row.cells)])
    header = ["Name", *["Number"] * numbered, *meeting_labels([sheet.meetings[at] for at in places]), *TOTALS]
    return header, [*rows, ["Present", *[""] * numbered, *(turnout(sheet.column(at)) for at in places), "", ""]]


def outage_times(outage: Outage) -> str:
    if outage.end - outage.start < timedelta(minutes=1):
        return f"from {outage.start:%H:%M:%S} to {outage.end:%H:%M:%S}"
    return f"from {clock_text(outage.start)} to {clock_text(outage.end + timedelta(seconds=59))}"


def watching_text(meeting: Meeting) -> str:
    """Empty if nothing was missed."""
    if not (meeting.outages or meeting.watched):
        return "No camera was watching."
    times = defaultdict(list)
    for outage in meeting.outages:
        times[f"{outage.door} sent no picture" if outage.door else "No camera was watching"].append(
            outage_times(outage)
        )
    return " ".join(f"{what} {', '.join(own)}." for what, own in times.items())


def meeting_name(meeting: Meeting, with_list: bool = False) -> str:
    parts = (day_text(meeting.day), clock_text(meeting.starts), meeting.title if with_list else "")
    return ", ".join(filter(None, parts))


def footnotes(sheet: Sheet) -> list[str]:
    """Cancelled meetings, outages and the user's notes."""
    notes = []
    several_lists = len({meeting.title for meeting in sheet.meetings}) > 1
    for at, meeting in enumerate(sheet.meetings):
        remarks = ["Cancelled." if meeting.cancelled else watching_text(meeting) if meeting.outages else ""]
        remarks += [f"{cell.name}: {cell.note}" for cell in sheet.column(at) if cell.mark and cell.note]
        notes += [f"{meeting_name(meeting, several_lists)}: {remark}" for remark in remarks if remark]
    return notes


def passers_by_text(passers_by: Sequence[PasserBy]) -> str:
    days = []
    for day, group in groupby(passers_by, lambda each: each.seen.date()):
        first, *others = group
        who = f"{1 + len(others):,} people" if len(others) > 1 else " and ".join(each.name for each in (first, *others))
        days.append(f"{who} on {day_text(day)} {'from' if others else 'at'} {clock_text(first.seen)}")
    more = [count(len(days) - _MOST_DAYS_TOLD, "more day")] * (len(days) > _MOST_DAYS_TOLD)
    return f"Seen outside the meetings: {'; '.join(days[:_MOST_DAYS_TOLD] + more)}." if days else ""


def weekly_groups(timetable: Timetable) -> list[list[Weekly]]:
    """The weekly meetings that differ only in their weekday."""
    groups = defaultdict(list)
    for each in sorted(timetable.weekly, key=lambda each: (each.first or date.min, each.weekday, each.starts)):
        groups[each.starts, each.ends, each.first, each.last].append(each)
    return list(groups.values())


def weekly_line(group: Sequence[Weekly]) -> tuple[str, str, str]:
    """Its days, its times and the dates between which it holds."""
    one = group[0]
    days = weekdays_text([each.weekday for each in group])
    return days, span_text(one.starts, one.ends), validity_text(one.first, one.last)


def weekdays_text(weekdays: Sequence[int]) -> str:
    if len(weekdays) > 2 and list(weekdays) == list(range(weekdays[0], weekdays[-1] + 1)):
        return f"{calendar.day_name[weekdays[0]]} to {calendar.day_name[weekdays[-1]]}"
    *others, last = (f"{calendar.day_name[weekday]}s" for weekday in weekdays)
    return f"{', '.join(others)} and {last}" if others else last


def validity_text(first: date | None, last: date | None) -> str:
    return " ".join(f"{word} {day.day} {day:%B %Y}" for word, day in (("from", first), ("until", last)) if day)


def late_text(minutes: int) -> str:
    return f"Whoever comes more than {count(minutes, 'minute')} after the start is late."


def picture_doubt(sighting: SightingRecord) -> str:
    """Empty for a sighting that counts beyond doubt."""
    if sighting.picture:
        return "A picture" if sighting.picture == "still" else "May be a picture"
    return "Not counted" if sighting.name and not sighting.counts else ""
