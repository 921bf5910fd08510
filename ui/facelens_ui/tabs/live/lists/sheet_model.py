"""The register as Qt's table wants it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt

from facelens.names import folded
from facelens.workflows.records import Attendance, Basis, Meeting, Presence, Question, Row, Sheet
from facelens_ui.sheets import words
from facelens_ui.tabs.live.log_model import ROOT, Index, Role
from facelens_ui.widgets.basics import plain_tip


@dataclass(frozen=True)
class ShownSheet:
    """With what takes too long to work out while painting: a summary for each meeting."""

    sheet: Sheet
    questions: list[Question]
    summaries: list[str]
    filled: int
    """How many meetings there are up to the last at which somebody was seen or marked."""

    @classmethod
    def of(cls, sheet: Sheet, questions: list[Question]) -> "ShownSheet":
        columns = [sheet.column(at) for at in range(len(sheet.meetings))]
        known = (at + 1 for at, cells in enumerate(columns) if any(cell.present or cell.absent for cell in cells))
        return cls(sheet, questions, list(map(_summary, sheet.meetings, columns)), max(known, default=0))


NOTHING = ShownSheet(Sheet(None, date.min, date.min, [], [], []), [], [], 0)


class SheetModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.shown = NOTHING
        self.rows: list[Row] = []
        self.several_lists = False
        self._asked: set[tuple[int, Meeting]] = set()
        self._wanted = ""

    @property
    def meetings(self) -> list[Meeting]:
        return self.shown.sheet.meetings

    def show(self, shown: ShownSheet) -> None:
        rows = shown.sheet.rows
        if self._wanted:
            rows = [row for row in rows if self._wanted in folded(f"{row.who.name} {row.who.member_number or ''}")]
        # Without a reset, the view keeps its place and the keyboard's.
        same = len(rows) == len(self.rows) and len(shown.sheet.meetings) == len(self.meetings)
        if not same:
            self.beginResetModel()
        self.shown = shown
        self.rows = rows
        self.several_lists = len({meeting.title for meeting in self.meetings} - {None}) > 1
        self._asked = {(question.cell.person, question.cell.meeting) for question in shown.questions}
        if same:
            self.layoutChanged.emit()
        else:
            self.endResetModel()

    def keep_only(self, text: str) -> None:
        """The people whose name or number holds the text."""
        self._wanted = folded(text)
        self.show(self.shown)

    def anticipate(self, cell: Attendance, options: Mapping[str, Any]) -> None:
        """Show at once the status that a `tick` with these options will give."""
        status = options.get("status")
        if "present" in options:
            status = Presence.PRESENT if options["present"] else Presence.ABSENT
        cells = next((row.cells for row in self.rows if row.person == cell.person), [])
        if status and cell in cells:
            cells[cells.index(cell)] = cell._replace(status=status)
            self.layoutChanged.emit()

    def cell(self, index: Index) -> Attendance | None:
        return self.rows[index.row()].cells[index.column()] if index.isValid() else None

    def is_asked_about(self, cell: Attendance) -> bool:
        return (cell.person, cell.meeting) in self._asked

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.meetings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            text = self.rows[section].who.name if section < len(self.rows) else ""
            return plain_tip(text) if role == Role.ToolTipRole else text if role == Role.DisplayRole else None
        if section >= len(self.meetings):
            return None
        meeting = self.meetings[section]
        if role == Role.ToolTipRole:
            return plain_tip(words.watching_text(meeting) or words.meeting_name(meeting, with_list=True))
        return f"{words.meeting_name(meeting)}: {self.shown.summaries[section]}" if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if (cell := self.cell(index)) is None:
            return None
        if role == Role.DisplayRole:
            return words.cell_text(cell)
        return plain_tip(cell.note) if role == Role.ToolTipRole and cell.note else None


def _summary(meeting: Meeting, cells: Sequence[Attendance]) -> str:
    if meeting.cancelled or meeting.upcoming or meeting.basis is Basis.NONE:
        return "Cancelled" if meeting.cancelled else "To come" if meeting.upcoming else "No meeting"
    return words.turnout(cells) or ("" if meeting.watched else "Not watched")
