"""Times of the register as the library stores them: what the clock at the door showed, and that clock's UTC offset.

As text, such as "2026-03-02 18:00:00.000+01:00", they sort by the clock, so a day stays the day it was.
"""

from datetime import UTC, date, datetime, timedelta

_CLOCK_LETTERS = len("2026-03-02 18:00:00.000")


def with_zone(moment: datetime) -> datetime:
    """A time without a zone is by this computer's clock."""
    if moment.tzinfo:
        return moment
    try:
        return moment.astimezone()
    except (OSError, ValueError):  # Windows knows no zones before 1970.
        return moment.replace(tzinfo=UTC)


def later(moment: datetime, seconds: float) -> datetime:
    """So many seconds on. If the moment is in this computer's zone, the result follows a change of its clocks."""
    moment = with_zone(moment)
    result = moment + timedelta(seconds=seconds)
    return result.astimezone() if _is_local(moment) else result


def instant_text(moment: datetime) -> str:
    return with_zone(moment).isoformat(" ", "milliseconds")


def clock_time(text: str) -> datetime:
    """What the clock showed, without a zone."""
    return datetime.fromisoformat(text[:_CLOCK_LETTERS])


def day_bounds(first: date, last: date) -> dict[str, str]:
    """For `ended >= :first AND started < :beyond`, which holds for whatever touches these days."""
    return {"first": first.isoformat(), "beyond": f"{last.isoformat()}~"}


def _is_local(moment: datetime) -> bool:
    return moment.year > 1970 and moment.astimezone().utcoffset() == moment.utcoffset()
