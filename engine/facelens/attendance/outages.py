"""Whether the doors were watched while a meeting's people arrived, and when they were not."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from facelens.attendance.meetings import Meeting, Outage
from facelens.library.door_spans import DoorSpan

_COMING_AND_GOING = timedelta(minutes=15)
_LATE_ARRIVALS = timedelta(minutes=10)
# As long as a restart takes.
_FORGIVEN = timedelta(minutes=2)
# A watch that is going on notes its span only now and then.
_LAG = timedelta(minutes=1)
_SHORTEST_SHOWN = timedelta(seconds=2)
_SHORTEST_RECOVERY = timedelta(seconds=30)

_Span = tuple[datetime, datetime]


def with_outages(
    meeting: Meeting, spans: Sequence[DoorSpan], first_seen: datetime | None, late: timedelta, now: datetime
) -> Meeting:
    """The meeting with what is known of its doors. `first_seen` is when anybody was first seen at it."""
    if not meeting.timed:
        return meeting
    everybody_gone = meeting.end + _COMING_AND_GOING
    near = [span for span in spans if span.timed and span.end >= meeting.opens and span.start <= everybody_gone]
    live = [(span.start, span.end) for span in near if span.door and not span.outage]
    recorded = [(span.start, span.end) for span in near if not span.door and not span.outage]
    all_day = any(not span.timed and span.start.date() == meeting.day for span in spans)
    # A recording may be dated ahead of this computer's clock.
    known_until = max([now, first_seen or now, *(span.end for span in near)])
    if meeting.start > now and known_until <= now + _LAG and not all_day:
        return replace(meeting, upcoming=True)

    # Nobody is missed before the user opens the door and starts the camera, if that is by the start.
    since = max(meeting.start - _COMING_AND_GOING, min([meeting.start, *(span.start for span in near)]))
    until = min(meeting.end, now - _LAG) if meeting.start <= now else meeting.end
    deadline = min(meeting.start + max(late, _LATE_ARRIVALS), meeting.end)
    unwatched = _gaps(live + recorded, since, until)
    faults = [span for span in near if span.outage and span.end >= since]
    if all_day or any(start <= deadline for start, _ in recorded):
        # Many recorders store only the minutes in which something moves.
        damage = [(span.start, span.end) for span in faults if not span.door]
        unwatched = [part for start, end in damage for part in _gaps(live + recorded, start, end)]
        watched = _length(unwatched, since, deadline) <= _FORGIVEN
    elif near:
        watched = bool(live) and _length(unwatched, since, deadline) <= _FORGIVEN
        unwatched = unwatched if live else unwatched[:1]
    else:
        # An earlier format kept no spans, so a sighting is all the proof there is.
        watched = bool(first_seen and first_seen <= deadline)
        unwatched = []

    outages = [Outage(None, start, end) for start, end in unwatched]
    for fault in (span for span in faults if span.door):
        parts = _gaps(unwatched, max(fault.start, since), min(fault.end, everybody_gone))
        outages += [Outage(fault.door, start, end) for start, end in parts]
    shown = [each for each in _joined(outages) if each.end - each.start >= _SHORTEST_SHOWN]
    return replace(meeting, watched=watched, outages=tuple(sorted(shown, key=lambda each: each.start)))


def _joined(outages: Iterable[Outage]) -> list[Outage]:
    """A stream that comes and goes is told as one outage."""
    joined: list[Outage] = []
    for outage in sorted(outages, key=lambda each: (each.door or "", each.start)):
        if joined and joined[-1].door == outage.door and outage.start - joined[-1].end < _SHORTEST_RECOVERY:
            joined[-1] = joined[-1]._replace(end=outage.end)
        else:
            joined.append(outage)
    return joined


def _gaps(spans: Iterable[_Span], start: datetime, end: datetime) -> list[_Span]:
    """The parts of the time from `start` to `end` that no span covers."""
    gaps = []
    for span_start, span_end in [*sorted(spans), (end, end)]:
        if start < min(span_start, end):
            gaps.append((start, min(span_start, end)))
        start = max(start, span_end)
    return gaps


def _length(spans: Iterable[_Span], start: datetime, end: datetime) -> timedelta:
    """How much of them lies between the two times."""
    return sum((max(min(last, end) - max(first, start), timedelta()) for first, last in spans), timedelta())
