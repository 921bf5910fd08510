"""Showing how a list of members will be read, before anything is stored."""

import codecs
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QHeaderView, QSpinBox, QTableWidget, QTableWidgetItem, QWidget

from facelens.workflows.members import preview_list
from facelens.workflows.records import (
    ENCODINGS,
    AmbiguousDates,
    AmbiguousLetters,
    AmbiguousTitle,
    Field,
    FileChoices,
    MembersFile,
)
from facelens_ui.context import AppContext
from facelens_ui.phrases import count
from facelens_ui.tabs.live.fields import captioned
from facelens_ui.theme import MARGIN, colours
from facelens_ui.widgets.basics import Action, Dialog, button, column, label, row, set_caption
from facelens_ui.widgets.feedback import Notice

_FIELDS: dict[Field, str] = {
    "name": "Whole name",
    "first": "First name",
    "last": "Last name",
    "number": "Number",
    "joined": "Joined",
    "left": "Left",
}
_SHOWN_ROWS = 200


class ImportDialog(Dialog):
    agreed = Signal(object)
    """The `FileChoices` with which the file reads as it was shown."""

    def __init__(self, context: AppContext, path: Path, title: str, parent: QWidget) -> None:
        super().__init__(parent, "Import members")
        self.resize(860, 600)
        self._context = context
        self._path = path
        self._title = title
        self._choices = FileChoices()
        self.notice = Notice()
        self.columns = {field: _picker(name) for field, name in _FIELDS.items()}
        self.encoding = _picker("Letters")
        for encoding, name in ENCODINGS.items():
            self.encoding.addItem(name, codecs.lookup(encoding).name)
        self.first_line = QSpinBox(minimum=1, maximum=99)
        self.first_line.setAccessibleName("First line")
        self.table = QTableWidget()
        self.table.setShowGrid(False)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setAccessibleName("Rows of the file")
        self.table.setProperty("kind", "sheet")
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self._import = button("Import", None, self._agree, "primary")
        self._import.setDefault(True)
        self._import.setEnabled(False)

        pickers = row(*(captioned(_FIELDS[field], picker) for field, picker in self.columns.items()))
        foot = row(label("Letters", "muted"), self.encoding, label("  Start at line", "muted"), self.first_line, None)
        for each in (button("Cancel", on_click=self.reject), self._import):
            foot.addWidget(each)
        head = column(label(path.name, "title", wrap=True), label("Check the columns and the rows.", "muted"), gap=4)
        self.setLayout(column(head, pickers, self.notice, self.table, foot, margin=MARGIN + 8, gap=14))
        for field, picker in self.columns.items():
            picker.activated.connect(lambda _, field=field: self._column_chosen(field))
        self.encoding.activated.connect(lambda: self._choose(encoding=self.encoding.currentData()))
        self.first_line.valueChanged.connect(lambda line: self._choose(first_line=line))
        self._choose()

    def _choose(self, **changes: Any) -> None:
        self._choices = choices = replace(self._choices, **changes)
        self._import.setEnabled(False)
        path = self._path
        title = self._title
        self._context.jobs.run(
            self, lambda _: preview_list(path, choices, title), self._show, self.notice.show_error, "read"
        )

    def _column_chosen(self, field: Field) -> None:
        chosen = {each: picker.currentIndex() or None for each, picker in self.columns.items()}
        others = ("first", "last") if field == "name" else ("name",) if field in ("first", "last") else ()
        for each, place in chosen.items():
            if each != field and chosen[field] and (place == chosen[field] or each in others):
                chosen[each] = None
        self._choose(columns=chosen)

    def _show(self, found: MembersFile) -> None:
        columns = found.columns or {field: int(at) - 1 for field, at in self._choices.columns.items() if at}
        for field, picker in self.columns.items():
            picker.clear()
            picker.addItems(["–", *(heading or f"Column {at + 1}" for at, heading in enumerate(found.headings))])
            picker.setCurrentIndex(columns.get(field, -1) + 1)
        self.encoding.setCurrentIndex(max(self.encoding.findData(next(iter(found.encodings), None)), 0))
        with QSignalBlocker(self.first_line):
            self.first_line.setValue(self._choices.first_line or 1)
        if found.problem:
            self._fill(found.headings, [line.cells for line in found.lines], set(columns.values()))
            problem = str(found.problem).removeprefix(self._path.name).lstrip(",: ")
            problem = "How is this name spelt? The file does not say." if found.spellings else problem
            self.notice.warn(problem[0].upper() + problem[1:], *self._remedies(found))
        else:
            rows = [[each.name, each.number, each.joined, each.left] for each in found.members]
            self._fill(["Name", "Number", "Joined", "Left"], rows, {0, 1, 2, 3})
            self.notice.hide()
        set_caption(self._import, f"Import {count(len(found.members), 'member')}" if found.members else "Import")
        self._import.setEnabled(bool(found.members))

    def _remedies(self, found: MembersFile) -> list[Action]:
        def choice(**changes: Any) -> Callable[[], None]:
            return lambda: self._choose(**changes)

        if isinstance(found.problem, AmbiguousDates):
            return [("Day first", choice(dates="day-first")), ("Month first", choice(dates="month-first"))]
        if isinstance(found.problem, AmbiguousTitle):
            first, second = (line.number for line in found.lines[:2])
            return [("A title", choice(first_line=second)), ("A name", choice(first_line=first))]
        if isinstance(found.problem, AmbiguousLetters):
            return [(word, choice(encoding=encoding)) for word, encoding in found.spellings.items()]
        return []

    def _fill(self, headings: list[str], rows: list[list[Any]], used: set[int]) -> None:
        self.table.clear()
        self.table.setColumnCount(len(headings))
        self.table.setHorizontalHeaderLabels(headings)
        self.table.setRowCount(min(len(rows), _SHOWN_ROWS))
        for line, cells in enumerate(rows[:_SHOWN_ROWS]):
            for at, cell in enumerate(cells[: len(headings)]):
                self.table.setItem(line, at, item := QTableWidgetItem(str(cell or "")))
                item.setForeground(QColor(colours().text if at in used else colours().muted))

    def _agree(self) -> None:
        self.agreed.emit(self._choices)
        self.accept()


def _picker(name: str) -> QComboBox:
    picker = QComboBox(minimumContentsLength=16 if name == "Letters" else 6)
    picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    picker.setAccessibleName(name)
    return picker
