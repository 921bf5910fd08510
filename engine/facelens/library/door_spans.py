"""When each door was watched, and when it was to be watched and gave no picture."""

from datetime import date, datetime, timedelta
from sqlite3 import Connection
from typing import NamedTuple

from facelens.library.instants import clock_time, day_bounds, instant_text, with_zone
from facelens.library.recordings import DatedBy


class DoorSpan(NamedTuple):
    """By the clock at the door. A span of a recording has no `door`, and is not `timed` if only its day is known."""

    door: str | None
    start: datetime
    end: datetime
    outage: bool = False
    timed: bool = True


def add_span(db: Connection, span: DoorSpan, recording: int | None = None) -> None:
    """It joins the spans of its kind that it overlaps, so one that is growing can be added again and again."""
    times = [with_zone(span.start), with_zone(span.end)]
    start, end = map(instant_text, times)
    overlapped = db.execute(
        """DELETE FROM door_spans WHERE ended >= date(:start, '-1 day')
        AND door IS :door AND recording_id IS :recording AND outage = :outage
        AND julianday(ended) >= julianday(:start) AND julianday(started) <= julianday(:end) RETURNING started, ended""",
        {"door": span.door, "recording": recording, "outage": span.outage, "start": start, "end": end},
    )
    times += [datetime.fromisoformat(text) for row in overlapped for text in row]
    row = (span.door, recording, instant_text(min(times)), instant_text(max(times)), span.outage)
    db.execute("INSERT INTO door_spans VALUES (NULL, ?, ?, ?, ?, ?)", row)


def door_spans(db: Connection, first: date, last: date) -> list[DoorSpan]:
    """Those that touch these days, in order."""
    rows = db.execute(
        """SELECT door, span.started, ended, outage, dated_by IS NOT :untimed FROM door_spans AS span
        LEFT JOIN recordings ON recordings.id = recording_id
        WHERE ended >= :first AND span.started < :beyond ORDER BY span.started""",
        day_bounds(first, last) | {"untimed": DatedBy.DAY_IN_NAME},
    )
    return [DoorSpan(door, clock_time(start), clock_time(end), *map(bool, flags)) for door, start, end, *flags in rows]


def clear_spans(db: Connection, first: date, last: date) -> None:
    """A span that reaches beyond these days keeps that part."""
    rows = db.execute(
        """DELETE FROM door_spans WHERE ended >= :first AND started < :beyond
        RETURNING door, recording_id, started, ended, outage""",
        day_bounds(first, last),
    ).fetchall()
    for door, recording, started, ended, outage in rows:
        start = datetime.fromisoformat(started)
        end = datetime.fromisoformat(ended)
        if start.date() < first:
            midnight = datetime.combine(first, datetime.min.time(), start.tzinfo)
            add_span(db, DoorSpan(door, start, midnight - timedelta(milliseconds=1), outage), recording)
        if end.date() > last:
            midnight = datetime.combine(last + timedelta(1), datetime.min.time(), end.tzinfo)
            add_span(db, DoorSpan(door, midnight, end, outage), recording)
