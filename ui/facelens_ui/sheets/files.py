"""The register as a CSV file, and as a page to print."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from facelens.files import atomic_path
from facelens_ui.exports import write_csv
from facelens_ui.sheets import words

if TYPE_CHECKING:
    from facelens.workflows.records import Meeting, Row, Sheet

_MEETINGS_PER_TABLE = 7
# In shades of grey, as most offices print it.
_STYLE = """
body { font-family: Inter, sans-serif; font-size: 9pt; color: black }
h1 { font-size: 18pt; margin: 0 }
p { margin: 3px 0 }
table.sheet { border-collapse: collapse; margin-top: 14px }
table.sheet td, table.sheet th { border-bottom: 1px solid lightgray; padding: 5px 6px }
table.sheet th { border-bottom: 1px solid black }
.quiet { color: dimgray; font-weight: normal }
.absent { background-color: gainsboro }
td.signature { border-top: 1px solid black; color: dimgray }
@page { size: landscape }
"""


def write_register_csv(path: Path, sheet: Sheet) -> None:
    places = sheet.counted()
    labels = words.meeting_labels([sheet.meetings[at] for at in places])
    header = ["name", *labels, "days present", "days absent", "hours", "overruled"]
    header += [f"{label} {event}" for label in labels for event in ("arrived", "left")]
    header += ["number", "guest", "days late", "days excused", "days unknown", "notes"]
    lines = []
    for row in sheet.rows:
        cells = [row.cells[at] for at in places]
        statuses = [str(cell.status) for cell in cells if cell.meeting.held]
        line: list[object] = [row.who.name, *(cell.status for cell in cells)]
        line += [statuses.count("present") + statuses.count("late"), statuses.count("absent")]
        line.append(round(words.time_stayed(cells) / timedelta(hours=1), 2))
        line.append(" ".join(label for label, cell in zip(labels, cells, strict=True) if cell.overruled))
        line += [words.clock_text(moment) for cell in cells for moment in (cell.arrived, cell.left)]
        line += [row.who.member_number, "yes" if row.guest else ""]
        line += map(statuses.count, ("late", "excused", "unknown"))
        line.append("; ".join(f"{label}: {cell.note}" for label, cell in zip(labels, cells, strict=True) if cell.note))
        lines.append(line)
    write_csv(path, header, lines)


def write_register_page(path: Path, sheet: Sheet) -> None:
    """As PDF, for which Qt must be running, or as HTML, whichever the suffix says."""
    page = _page(sheet)
    with atomic_path(path) as scratch:
        scratch.write_bytes(_as_pdf(page) if path.suffix.lower() == ".pdf" else page.encode())


def _page(sheet: Sheet) -> str:
    title = escape(sheet.title or "Attendance")
    period = words.period_text(sheet.first, sheet.last)
    # Meetings that are yet to come are left blank, to be filled in by hand.
    places = [at for at, meeting in enumerate(sheet.meetings) if not meeting.cancelled]
    tables = [
        _table(sheet, places[start : start + _MEETINGS_PER_TABLE], start + _MEETINGS_PER_TABLE >= len(places))
        for start in range(0, len(places), _MEETINGS_PER_TABLE)
    ]
    notes = "".join(f"<p>{escape(note)}</p>" for note in words.footnotes(sheet))
    signature = (
        '<br><br><br><table width="60%" cellspacing="0"><tr><td class="signature" width="60%">Signed</td>'
        '<td width="8%"></td><td class="signature">Date</td></tr></table>'
    )
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{title}: {period}</title><style>{_STYLE}</style>'
        f'</head><body><h1>{title}</h1><p class="quiet">{period}</p>{"".join(tables) or "<p>There was no meeting.</p>"}'
        f'<br>{notes}<p class="quiet">{words.LEGEND}</p>{signature}</body></html>'
    )


def _table(sheet: Sheet, places: Sequence[int], with_totals: bool) -> str:
    numbered = any(row.who.member_number for row in sheet.rows)
    several_lists = len({meeting.title for meeting in sheet.meetings}) > 1
    headings = ["Name", *["Number"] * numbered, *(_heading(sheet.meetings[at], several_lists) for at in places)]
    headings += words.TOTALS * with_totals
    lines = []
    for row in sheet.rows:
        cells = [f"<td>{_name(row)}</td>", *[f"<td>{escape(row.who.member_number or '')}</td>"] * numbered]
        for cell in (row.cells[at] for at in places):
            look = "absent" if cell.absent else "" if cell.present else "quiet"
            cells.append(f'<td class="{look}">{words.cell_text(cell)}</td>')
        lines.append("".join(cells + [f"<td>{total}</td>" for total in words.totals(row.cells) * with_totals]))
    sums = ["Present", *[""] * numbered, *(words.turnout(sheet.column(at)) for at in places), *["", ""] * with_totals]
    lines.append("".join(f"<td><b>{text}</b></td>" for text in sums))
    head = "".join(f'<th align="left" valign="bottom">{text}</th>' for text in headings)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f'<table class="sheet" width="100%"><thead><tr>{head}</tr></thead>{body}</table>'


def _heading(meeting: Meeting, with_list: bool) -> str:
    details = filter(None, (words.meeting_times(meeting), meeting.title if with_list else None))
    return words.day_text(meeting.day) + "".join(f'<br><span class="quiet">{escape(each)}</span>' for each in details)


def _name(row: Row) -> str:
    remark = words.remark_on(row)
    return escape(row.who.name) + (f' <span class="quiet">({remark})</span>' if remark else "")


def _as_pdf(page: str) -> bytes:
    from PySide6.QtCore import QBuffer, QLocale, QMarginsF
    from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument

    written = QBuffer()
    written.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(written)
    letter = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    writer.setPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4)
    writer.setPageOrientation(QPageLayout.Orientation.Landscape)
    # The document keeps a margin of its own.
    writer.setPageMargins(QMarginsF())
    document = QTextDocument()
    document.setHtml(page)
    document.print_(writer)
    return bytes(written.data().data())
