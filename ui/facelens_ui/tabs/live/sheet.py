"""The register as a grid of people against days."""

from collections.abc import Collection
from datetime import date
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from facelens.workflows.records import Attendance, Register
from facelens_ui.register_export import TOTALS, Days, by_person, cell_text, headcount, totals
from facelens_ui.tabs.live.log_model import ROOT, Index, Role
from facelens_ui.theme import colours
from facelens_ui.widgets.basics import plain_tip

# Of a day on which somebody came, of any other, and of a total.
_WIDTHS = (108, 42, 68)
_LONGEST_NAME = 190


class SheetModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.register: Register = {}
        self.days: list[date] = []
        self.people: list[Days] = []
        self._doubts: Collection[tuple[str | None, date]] = ()

    def show(self, register: Register, doubts: Collection[tuple[str | None, date]]) -> None:
        """`doubts` are the cells for which there is a near miss."""
        people = by_person(register)
        # Without a reset, the view keeps its place and the keyboard's.
        same = list(register) == self.days and len(people) == len(self.people)
        if not same:
            self.beginResetModel()
        self.register, self.days, self.people, self._doubts = register, list(register), people, doubts
        self.layoutChanged.emit() if same else self.endResetModel()

    def entry(self, index: Index) -> Attendance | None:
        return self.people[index.row()][index.column()] if 0 <= index.column() < len(self.days) else None

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.people)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.days) + len(TOTALS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return self.people[section][0].name
        if section >= len(self.days):
            return TOTALS[section - len(self.days)]
        day = self.days[section]
        count = headcount(self.register[day])
        return f"{day:%a} {day.day} {day:%b}\n{count}" if count else f"{day:%a}\n{day.day}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if (entry := self.entry(index)) is None:
            return (
                totals(self.people[index.row()])[index.column() - len(self.days)] if role == Role.DisplayRole else None
            )
        doubted = (entry.name, self.days[index.column()]) in self._doubts
        if role == Role.DisplayRole:
            return f"{cell_text(entry)}{'?' * doubted}"
        if role == Role.BackgroundRole and (entry.present or entry.absent):
            return QColor(colours().accent_soft if entry.present else colours().warning_soft)
        if role == Role.FontRole and entry.overruled:
            font = QFont()
            font.setItalic(True)
            return font
        if role == Role.ToolTipRole:
            seen = f"Seen from {entry.first_seen:%X} to {entry.last_seen:%X}." if entry.first_seen else "Not seen."
            seen = seen if entry.timed else "Seen in a recording whose time of day is not known."
            return plain_tip(f"{seen} Click to mark {entry.name} {'absent' if entry.present else 'present'}.")
        return None


class Sheet(QTableView):
    """A click or Space overrules a cell."""

    ticked = Signal(str, object, bool)

    def __init__(self) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setTabKeyNavigation(False)
        self.rows = SheetModel()
        self.setModel(self.rows)
        self.setAccessibleName("Register")
        self.setProperty("kind", "sheet")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(34)
        self.verticalHeader().setMaximumWidth(_LONGEST_NAME)
        self.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        for header in (self.verticalHeader(), self.horizontalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.clicked.connect(self._overrule)

    def show_register(self, register: Register, doubts: Collection[tuple[str | None, date]]) -> None:
        self.rows.show(register, doubts)
        widths = [_WIDTHS[not headcount(entries)] for entries in register.values()] + [_WIDTHS[2]] * len(TOTALS)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._overrule(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _overrule(self, index: Index) -> None:
        if entry := self.rows.entry(index):
            self.ticked.emit(entry.name, self.rows.days[index.column()], not entry.present)
