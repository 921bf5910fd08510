"""Filling the register without any video."""

from datetime import datetime, timedelta

import facelens
from facelens.attendance.sightings import keep_sighting
from facelens.library.door_spans import DoorSpan, add_span
from facelens.library.sightings import SightingRecord


def march(text):
    """A day of March 2026 and a time. The 2nd is a Monday."""
    day, clock = text.split()
    return datetime.fromisoformat(f"2026-03-{day:0>2} {clock}")


def put_list(workspace, title, names):
    facelens.put_members(workspace, title, [facelens.Member(name) for name in names], new=True)


def seen(workspace, names, *times, seconds=2, **more):
    """Each of the people passes the door at each of the times. Returns the sightings' numbers."""
    moments = [march(each) if isinstance(each, str) else each for each in times]
    with workspace.library.write() as db:
        return [
            keep_sighting(db, None, SightingRecord(name, at, at + timedelta(seconds=seconds), 0.7, "Door", **more))
            for name in names or [None]
            for at in moments
        ]


def watched(workspace, start, end, door="Front", outage=False):
    with workspace.library.write() as db:
        add_span(db, DoorSpan(door, march(start), march(end), outage))


def statuses(workspace, title=None):
    """For each meeting's day and time, the first letter of each person's status, or a dot."""
    sheet = facelens.sheet(workspace, members=title)
    return {
        f"{meeting.day.day} {meeting.start:%H:%M}": "".join((cell.status or ".")[0] for cell in sheet.column(at))
        for at in sheet.counted()
        for meeting in [sheet.meetings[at]]
    }
