"""Changing a list's timetable. Each function gives the timetable as it is after the change."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date, time, timedelta

from facelens.attendance.meetings import check_days, meant, planned_meetings
from facelens.errors import LibraryError, UsageError
from facelens.library.timetables import Cancellation, Single, Timetable, Weekly

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MAX_LATE_MINUTES = 240

_TIME = re.compile(r"(\d\d?)(?:[:.h]?(\d\d))?\s*(?:([ap])\.?m?\.?|h)?", re.IGNORECASE)
_RANGE = re.compile(r"\s*(?:[-–—]|\bto\b)\s*")
_LONGEST_BREAK = timedelta(days=366)
_DAY = timedelta(days=1)


def parse_time(text: str) -> time:
    """As people type it: 18:00, 18.00, 1800, 18 or 6 pm."""
    if found := _TIME.fullmatch(text.strip()):
        hour = int(found[1])
        minute = int(found[2] or 0)
        half = (found[3] or "").lower()
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24 or (hour, minute) == (24, 0)):
            return time(hour % 12 + 12 * (half == "p") if half else hour % 24, minute)
    raise UsageError(f"“{text}” is not a time of day. Write it as 18:30.")


def parse_times(text: str) -> tuple[time, time]:
    """A start and an end, such as 18:00-19:30."""
    parts = _RANGE.split(text.strip())
    if len(parts) != 2:
        raise UsageError(f"“{text}” is not a start and an end. Write them as 18:00-19:30.")
    if "m" in parts[1].lower() and "m" not in parts[0].lower():
        raise UsageError(f"“{text}” does not say whether it starts before or after noon. Write it as 18:00-19:30.")
    return parse_time(parts[0]), parse_time(parts[1])


def parse_start(text: str) -> time:
    """Of a time, or of a start and an end."""
    return parse_times(text)[0] if _RANGE.search(text) else parse_time(text)


def parse_weekdays(text: str) -> list[int]:
    """Such as "mon,wed", "mon-fri" or "day". Monday is 0."""
    if text.strip().casefold() in ("day", "daily"):
        return list(range(7))
    days = set()
    for part in filter(None, re.split(r"[,;\s]+", _RANGE.sub("-", text))):
        first, _, last = part.partition("-")
        start = _weekday(first)
        days |= {(start + step) % 7 for step in range((_weekday(last or first) - start) % 7 + 1)}
    return sorted(days) or [_weekday(text)]


def with_weekly(timetable: Timetable, new: Sequence[Weekly], replaced: Collection[Weekly]) -> Timetable:
    """From their first day on, the `new` ones take the place of those `replaced` and of any that they overlap."""
    if not new or not all(0 <= each.weekday < len(WEEKDAYS) for each in new):
        raise UsageError("The days of the week are 0 for Monday to 6 for Sunday.")
    first = new[0].first
    check_days(first)
    _check_times(new[0].starts, new[0].ends)
    if first and first > (new[0].last or date.max):
        raise UsageError("The timetable ends before it begins.")
    kept = [
        part
        for old in timetable.weekly
        for part in (_ended_before(old, first) if old in replaced or any(_clash(old, each) for each in new) else [old])
    ]
    return replace(timetable, weekly=(*kept, *new))


def without_weekly(
    timetable: Timetable, weekdays: Collection[int], starts: time | None, first: date | None
) -> Timetable:
    """From the `first` day on, or else as if they had never been. Without `starts`, all of those weekdays go."""
    check_days(first)
    gone = [each for each in timetable.weekly if each.weekday in weekdays and starts in (None, each.starts)]
    if not gone:
        raise LibraryError("The timetable has no such weekly meeting.")
    kept = [part for old in timetable.weekly for part in (_ended_before(old, first) if old in gone else [old])]
    return replace(timetable, weekly=tuple(kept))


def with_single(timetable: Timetable, day: date, starts: time, ends: time) -> Timetable:
    check_days(day)
    _check_times(starts, ends)
    new = Single(day, starts, ends)
    kept = [each for each in timetable.single if not _overlap(each, new)]
    return replace(timetable, single=(*kept, new))


def with_cancelled(timetable: Timetable, first: date, last: date, starts: time | None) -> Timetable:
    """A single meeting is removed. Any other stays on the sheet, as cancelled."""
    single = set(timetable.single)
    cancelled = set(timetable.cancelled)
    for day in _days(first, last):
        planned = planned_meetings("", timetable, day, day)
        chosen = {meeting.start for meeting in meant(planned, day, starts)}
        added = {each for each in single if each.span[0] in chosen}
        single -= added
        weekly = meant(planned_meetings("", replace(timetable, single=()), day, day), day, starts)
        if weekly or not (added or timetable.holds_on(day)):
            cancelled.add(Cancellation(day, starts))
        elif first == last and not added:
            raise LibraryError(f"The timetable has no meeting on {day}{f' at {starts:%H:%M}' if starts else ''}.")
    return replace(timetable, single=tuple(single), cancelled=tuple(cancelled))


def without_cancelled(timetable: Timetable, first: date, last: date, starts: time | None) -> Timetable:
    """With `starts`, the day's other meetings stay cancelled."""
    cancelled = {each for each in timetable.cancelled if not first <= each.day <= last}
    if len(cancelled) == len(timetable.cancelled):
        raise LibraryError("No meeting was cancelled then.")
    for day in _days(first, last) if starts else ():
        off = [meeting for meeting in planned_meetings("", timetable, day, day) if meeting.cancelled]
        cancelled |= {Cancellation(day, each.starts) for each in off if each not in meant(off, day, starts)}
    return replace(timetable, cancelled=tuple(cancelled))


def with_late_limit(timetable: Timetable, minutes: int) -> Timetable:
    if not 0 <= minutes <= MAX_LATE_MINUTES:
        raise UsageError(f"The limit for being late lies between 0 and {MAX_LATE_MINUTES} minutes.")
    return replace(timetable, late_minutes=minutes)


def _weekday(text: str) -> int:
    typed = text.strip().casefold().rstrip(".")
    for number, name in enumerate(WEEKDAYS):
        if len(typed) > 1 and f"{name}s".casefold().startswith(typed):
            return number
    raise UsageError(f"“{text}” is not a day of the week. Write the days as mon,wed or mon-fri.")


def _check_times(starts: time, ends: time) -> None:
    if starts == ends:
        raise UsageError("A meeting cannot end at the time at which it starts.")


def _days(first: date, last: date) -> Iterator[date]:
    check_days(first, last)
    if not timedelta() <= last - first <= _LONGEST_BREAK:
        raise UsageError("The last day must lie within a year after the first.")
    return (first + timedelta(offset) for offset in range((last - first).days + 1))


def _clash(old: Weekly, new: Weekly) -> bool:
    same_weeks = (old.first or date.min) <= (new.last or date.max) and (new.first or date.min) <= (old.last or date.max)
    any_day = date(2001, 1, 1)
    same_hours = _overlap(Single(any_day, old.starts, old.ends), Single(any_day, new.starts, new.ends))
    return old.weekday == new.weekday and same_weeks and same_hours


def _overlap(one: Single, other: Single) -> bool:
    return one.span[0] < other.span[1] and other.span[0] < one.span[1]


def _ended_before(weekly: Weekly, day: date | None) -> list[Weekly]:
    """What is left of it, so that the weeks before keep their meetings."""
    if day is None or (weekly.first and weekly.first >= day):
        return []
    return [replace(weekly, last=min(weekly.last or date.max, day - _DAY))]
