"""One figure or table of a paper."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from facelens.evaluation.papers import FigureOrTable
from facelens.methods.registry import method_class
from facelens_ui.figures.chart_view import ChartView
from facelens_ui.figures.drawing import Drawing
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.figures.papers import QUICK, cell_texts, chart_of, note_of, title_of
from facelens_ui.tabs.training.controls import named
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import column, label, row

_ROW_HEIGHT = 38
_LEAST_COLUMN = 100
_TABLE_TEXT = 15


class PaperView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._paper = label(kind="muted")
        self._title = label(kind="title", wrap=True)
        self._note = label(kind="muted", wrap=True)
        self._warning = label(QUICK, "warning", wrap=True)
        self.chart = ChartView()
        self.picture = named(_FittedDrawing(), "The matches")
        self.table = table = named(QTableWidget(), "The table")
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setTabKeyNavigation(False)
        table.setShowGrid(False)
        table.setAlternatingRowColors(True)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(_ROW_HEIGHT)
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setMinimumSectionSize(_LEAST_COLUMN)
        table.setStyleSheet(f"QTableView {{ font-size: {_TABLE_TEXT}px }} QTableView::item {{ padding: 0 6px }}")
        body = row(gap=MARGIN)
        for part, stretch in ((self.chart, 1), (self.picture, 1), (table, 1)):
            body.addWidget(part, stretch)
        layout = column(self._paper, self._title, self._note, self._warning, margin=MARGIN + GAP, gap=GAP // 2)
        layout.addSpacing(MARGIN)
        layout.addLayout(body, 1000)
        layout.addStretch(1)
        self.setLayout(layout)

    def show_result(self, result: FigureOrTable, quick: bool) -> None:
        self._paper.setText(method_class(result.paper).title)
        self._title.setText(title_of(result))
        self._note.setText(note_of(result))
        self._warning.setVisible(quick and bool(result.rows))
        self.chart.setVisible(bool(result.plot))
        self.picture.show_drawing(MatchDrawing(result.matches) if result.matches else None)
        self.table.setVisible(bool(result.rows) and not result.plot)
        if result.plot:
            self.chart.show_chart(replace(chart_of(result), title=""))
            self.chart.setAccessibleName(title_of(result))
        elif result.rows:
            self._fill_table(result)

    def clear(self) -> None:
        self.picture.show_drawing(None)

    def _fill_table(self, result: FigureOrTable) -> None:
        table = self.table
        header = self.table.horizontalHeader()
        table.setRowCount(len(result.rows))
        table.setColumnCount(len(result.header))
        sides = [
            Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft for place in range(len(result.header))
        ]
        for place, (title, side) in enumerate(zip(result.header, sides, strict=True)):
            table.setHorizontalHeaderItem(place, _item(title, side))
            header.setSectionResizeMode(
                place, QHeaderView.ResizeMode.ResizeToContents if place else QHeaderView.ResizeMode.Stretch
            )
        for line, texts in enumerate(cell_texts(result)):
            for place, (text, side) in enumerate(zip(texts, sides, strict=True)):
                table.setItem(line, place, _item(text, side))


def _item(text: str, side: Qt.AlignmentFlag) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item


class _FittedDrawing(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.drawing: Drawing | None = None

    def show_drawing(self, drawing: Drawing | None) -> None:
        self.drawing = drawing
        self.setVisible(drawing is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawing:
            scale = min(self.width() / self.drawing.size[0], self.height() / self.drawing.size[1])
            with QPainter(self) as painter:
                painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
                painter.scale(scale, scale)
                self.drawing.paint(painter)
