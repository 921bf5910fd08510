"""When each list meets: week by week, on single days, and with the meetings that were cancelled."""

from dataclasses import astuple, dataclass
from datetime import date, datetime, time, timedelta
from sqlite3 import Connection
from typing import Any

from facelens.library.history import Edit

LATE_MINUTES = 10


@dataclass(frozen=True)
class Weekly:
    """Monday is `weekday` 0. It holds from the `first` day to the `last`, where it has them."""

    weekday: int
    starts: time
    ends: time
    first: date | None = None
    last: date | None = None

    def holds_on(self, day: date) -> bool:
        return (self.first or date.min) <= day <= (self.last or date.max)


@dataclass(frozen=True)
class Single:
    day: date
    starts: time
    ends: time

    @property
    def span(self) -> tuple[datetime, datetime]:
        """One that ends no later than it starts runs past midnight."""
        last_day = self.day + timedelta(self.ends <= self.starts)
        return datetime.combine(self.day, self.starts), datetime.combine(last_day, self.ends)


@dataclass(frozen=True)
class Cancellation:
    """Of the meeting that `starts` then, or else of the whole day."""

    day: date
    starts: time | None = None


@dataclass(frozen=True)
class Timetable:
    """Whoever comes more than `late_minutes` after the start of a meeting is late."""

    weekly: tuple[Weekly, ...] = ()
    single: tuple[Single, ...] = ()
    cancelled: tuple[Cancellation, ...] = ()
    late_minutes: int = LATE_MINUTES

    def holds_on(self, day: date) -> bool:
        """Whether it says when the list meets in that day's week."""
        return any(each.holds_on(day) for each in self.weekly)


_COLUMNS = {
    "weekly_meetings": ("weekday", "starts", "ends", "first_day", "last_day"),
    "single_meetings": ("day", "starts", "ends"),
    "cancellations": ("day", "starts"),
    "lists": ("late_minutes",),
}
TABLES = tuple(_COLUMNS)


def read_timetable(db: Connection, title: str) -> Timetable:
    weekly, single, cancelled, settings = (
        [[_parsed(value) for value in row] for row in _rows(db, table, title)] for table in _COLUMNS
    )
    return Timetable(
        tuple(Weekly(*row) for row in weekly),
        tuple(Single(*row) for row in single),
        tuple(Cancellation(*row) for row in cancelled),
        settings[0][0] if settings else LATE_MINUTES,
    )


def write_timetable(edit: Edit, title: str, timetable: Timetable) -> None:
    """Only the rows that differ are touched. The list exists from then on, even without a member."""
    parts = (timetable.weekly, timetable.single, timetable.cancelled)
    wanted: list[set[tuple]] = [{tuple(map(clock_text, astuple(each))) for each in part} for part in parts]
    wanted.append({(timetable.late_minutes,)})
    for (table, columns), rows in zip(_COLUMNS.items(), wanted, strict=True):
        stored = set(_rows(edit.db, table, title))
        same = " AND ".join(f"{column} IS ?" for column in ("list", *columns))
        edit.db.executemany(f"DELETE FROM {table} WHERE {same}", [(title, *row) for row in stored - rows])
        insert = f"INSERT INTO {table} (list, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
        edit.db.executemany(insert, [(title, *row) for row in rows - stored])


def clock_text(value: object) -> object:
    """A day or a time of day as the library stores it. Anything else stays as it is."""
    if isinstance(value, time):
        return value.isoformat("minutes")
    return value.isoformat() if isinstance(value, date) else value


def _rows(db: Connection, table: str, title: str) -> list[tuple]:
    columns = ", ".join(_COLUMNS[table])
    return db.execute(f"SELECT {columns} FROM {table} WHERE list = ? ORDER BY {columns}", (title,)).fetchall()


def _parsed(value: object) -> Any:
    if not isinstance(value, str):
        return value
    return time.fromisoformat(value) if ":" in value else date.fromisoformat(value)
