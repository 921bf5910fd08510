"""Running the papers' experiments, and reading their figures and tables as they come."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QListWidget,
    QMenu,
    QPushButton,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
)

from facelens.evaluation.papers import PAPERS, FigureOrTable, PaperData, run_experiments
from facelens.methods.registry import method_class
from facelens_ui.figures.chart_view import ChartView
from facelens_ui.figures.papers import QUICK, PaperBook, chart_of, note_of, title_of
from facelens_ui.tabs.training.controls import named
from facelens_ui.tabs.training.page import Bench, Page
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, frame, label
from facelens_ui.widgets.feedback import EmptyState
from facelens_ui.widgets.pickers import pick_folder

_DATA = "Choose a folder that holds any of the data sets orl, yale, jaffe, lfw and families."


class ReproducePage(Page):
    def __init__(self, bench: Bench, offer: QPushButton) -> None:
        super().__init__(bench)
        self.results: list[FigureOrTable] = []
        self._was_quick = False
        self.papers = {name: named(QCheckBox(method_class(name).title), method_class(name).title) for name in PAPERS}
        self.quick = named(QCheckBox("Only a quick trial"), "Only a quick trial")
        for box in (*self.papers.values(), self.quick):
            box.setChecked(True)
        self.list = named(QListWidget(), "Figures and tables")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustToContents)
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.list.currentRowChanged.connect(self._show)
        self._title, self._note = label(kind="title", wrap=True), label(kind="muted", wrap=True)
        self._warning = label(QUICK, "warning", wrap=True)
        self.chart, self.table = ChartView(), named(QTableWidget(), "The table")
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        body = column(self._title, self._note, self._warning, margin=MARGIN)
        for part in (self.chart, self.table):
            body.addWidget(part, 1)
        words = f"{_DATA} FaceLens repeats each paper's experiments on them. A full run takes about half an hour."
        self.stage.addWidget(EmptyState("book-open-variant", "Reproduce the five papers", words, offer))
        self.stage.addWidget(frame("", body))
        start = button("Reproduce", "play", self.start, "primary", "Ctrl+Return")
        self.lay_out([label("Papers", "heading"), *self.papers.values(), self.list], [self.quick, start])

    def forget_faces(self) -> None:
        self.results = []
        self.list.clear()
        self.stage.setCurrentIndex(0)

    def start(self) -> None:
        bench, papers = self.bench, [name for name, box in self.papers.items() if box.isChecked()]
        if not bench.free():
            return
        if (folder := bench.folder) is None or not papers:
            return bench.notice.warn("Tick at least one paper." if folder else _DATA)
        self.forget_faces()
        workspace, quick = bench.context.workspace, self.quick.isChecked()
        self._was_quick = quick
        job = bench.context.jobs.run(
            self,
            lambda progress: run_experiments(workspace.models, PaperData.find(folder), papers, quick, progress),
            on_error=bench.notice.show_error,
        )
        job.produced.connect(self._add)
        bench.bar.follow(job)

    def fill_exports(self, menu: QMenu) -> None:
        menu.addAction("&Everything, as a web page with its files…", self._export).setEnabled(bool(self.results))

    def _add(self, results: list[FigureOrTable]) -> None:
        self.results += results
        self.list.addItems([title_of(result) for result in results])
        if self.list.currentRow() < 0:
            self.list.setCurrentRow(0)

    def _show(self, row: int) -> None:
        if not 0 <= row < len(self.results):
            return
        result = self.results[row]
        self.stage.setCurrentIndex(1)
        self._title.setText(title_of(result))
        self._note.setText(note_of(result))
        self._warning.setVisible(self._was_quick and bool(result.rows))
        self.chart.setVisible(bool(result.plot))
        self.table.setVisible(not result.plot)
        if result.plot:
            return self.chart.show_chart(chart_of(result))
        self.table.setRowCount(len(result.rows))
        self.table.setColumnCount(len(result.header))
        self.table.setHorizontalHeaderLabels(list(result.header))
        for line, cells in enumerate(result.rows):
            for place, cell in enumerate(cells):
                self.table.setItem(line, place, QTableWidgetItem(str(cell)))

    def _export(self) -> None:
        if parent := pick_folder(self, "Choose where to make the folder of results"):
            self.save(parent / "FaceLens papers", self._write)

    def _write(self, folder: Path) -> None:
        book = PaperBook(folder, self._was_quick)
        for result in self.results:
            book.add(result)
