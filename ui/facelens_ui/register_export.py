"""The register as a sheet of people by days: its words, a CSV file, and a page to print."""

from __future__ import annotations

import html
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from facelens.files import atomic_path
from facelens_ui.exports import write_csv

if TYPE_CHECKING:
    from facelens.workflows.records import Attendance, Register

Days = Sequence["Attendance"]

LEGEND = "* Overruled by hand. An empty cell means that the person was not expected."
TOTALS = ("Days", "Hours")

_DAYS_PER_TABLE = 7
# Someone who passes the door once has arrived, and has not left again.
_SHORTEST_STAY = timedelta(minutes=1)


def week_of(day: date) -> tuple[date, date]:
    monday = day - timedelta(day.weekday())
    return monday, monday + timedelta(6)


def month_of(day: date) -> tuple[date, date]:
    first = day.replace(day=1)
    return first, (first + timedelta(31)).replace(day=1) - timedelta(1)


def by_person(register: Register) -> list[Days]:
    return list(zip(*register.values(), strict=True))


def cell_text(entry: Attendance) -> str:
    came, went = _times(entry)
    text = f"{came}–{went}" if went else came or _state(entry)
    return f"{text} *" if entry.overruled else text


def headcount(entries: Days) -> str:
    """Of one day, or of one person's days. Empty where nobody was expected."""
    present, absent = sum(each.present for each in entries), sum(each.absent for each in entries)
    return f"{present} of {present + absent}" if present + absent else ""


def totals(days: Days) -> tuple[str, str]:
    minutes = round(_stayed(days) / timedelta(minutes=1))
    return headcount(days), f"{minutes // 60}:{minutes % 60:02}" if minutes else ""


def register_table(register: Register) -> tuple[list[str], list[list[str]]]:
    """The header, a row for each person, and one of each day's totals."""
    rows = [[days[0].name, *map(cell_text, days), *totals(days)] for days in by_person(register)]
    return ["Name", *map(str, register), *TOTALS], [*rows, ["Present", *map(headcount, register.values()), "", ""]]


def write_register_csv(path: Path, register: Register) -> None:
    header = ["name", *map(str, register), "days present", "days absent", "hours", "overruled"]
    header += [f"{day} {event}" for day in register for event in ("arrived", "left")]
    rows = [
        [
            days[0].name,
            *map(_state, days),
            sum(each.present for each in days),
            sum(each.absent for each in days),
            round(_stayed(days) / timedelta(hours=1), 2),
            " ".join(str(day) for day, each in zip(register, days, strict=True) if each.overruled),
            *(time for each in days for time in _times(each)),
        ]
        for days in by_person(register)
    ]
    write_csv(path, header, rows)


def write_register_page(path: Path, register: Register, title: str | None, period: tuple[date, date]) -> None:
    """As PDF, for which Qt must be running, or as HTML, whichever the suffix says."""
    page = _page(register, title, period)
    with atomic_path(path) as scratch:
        scratch.write_bytes(_as_pdf(page) if path.suffix.lower() == ".pdf" else page.encode())


def _page(register: Register, title: str | None, period: tuple[date, date]) -> str:
    first = min(register, default=date.today()) if period[0] == date.min else period[0]
    last = max(register, default=date.today()) if period[1] == date.max else period[1]
    heading = html.escape(f"{title or 'Attendance'}: {first.day} {first:%B %Y} to {last.day} {last:%B %Y}")
    (_, rows), days, tables = register_table(register), list(register), []
    for start in range(0, len(days), _DAYS_PER_TABLE):
        own = days[start : start + _DAYS_PER_TABLE]
        sums = slice(-len(TOTALS), None) if own[-1] == days[-1] else slice(0)
        head = _line("th", ["Name", *(f"{day:%a} {day.day} {day:%b}" for day in own), *TOTALS[sums]])
        body = "".join(_line("td", [row[0], *row[1 + start : 1 + start + len(own)], *row[sums]]) for row in rows)
        tables.append(f'<table width="100%" border="1" cellpadding="4"><thead>{head}</thead>{body}</table><br>')
    style = "body { font: 9pt sans-serif } table { border-collapse: collapse } td, th { border: 1px solid #999 }"
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{heading}</title><style>{style}</style></head>'
        f"<body><h2>{heading}</h2>{''.join(tables) or '<p>Nobody was seen.</p>'}<p>{LEGEND}</p></body></html>"
    )


def _line(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} align="left">{html.escape(cell)}</{tag}>' for cell in cells) + "</tr>"


def _as_pdf(page: str) -> bytes:
    from PySide6.QtCore import QBuffer, QLocale
    from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument

    written = QBuffer()
    written.open(QBuffer.OpenModeFlag.WriteOnly)
    writer, document = QPdfWriter(written), QTextDocument()
    letter = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4)
    writer.setPageOrientation(QPageLayout.Orientation.Landscape)
    document.setHtml(page)
    document.print_(writer)
    return bytes(written.data().data())


def _state(entry: Attendance) -> str:
    return "present" if entry.present else "absent" if entry.absent else ""


def _times(entry: Attendance) -> tuple[str, str]:
    """Of arrival and departure, where they are known."""
    came, went = (
        entry.first_seen if entry.present and entry.timed else None,
        entry.last_seen if entry.stay >= _SHORTEST_STAY else None,
    )
    return _clock(came), _clock(went)


def _clock(moment: datetime | None) -> str:
    return f"{moment:%H:%M}" if moment else ""


def _stayed(days: Days) -> timedelta:
    return sum((each.stay for each in days if each.stay >= _SHORTEST_STAY), timedelta())
