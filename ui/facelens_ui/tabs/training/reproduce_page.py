"""Running the papers' experiments, and reading their figures and tables as they come."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QTreeWidget, QTreeWidgetItem

from facelens.errors import FaceLensError
from facelens.evaluation.papers import PAPERS, FigureOrTable, PaperData, run_experiments
from facelens.methods.registry import method_class
from facelens_ui.figures.papers import PaperBook, title_of
from facelens_ui.tabs.training.controls import named
from facelens_ui.tabs.training.page import Bench, Page
from facelens_ui.tabs.training.paper_view import PaperView
from facelens_ui.theme import MARGIN, colours
from facelens_ui.widgets.basics import button, label, plain_tip, row, side_panel
from facelens_ui.widgets.feedback import EmptyState
from facelens_ui.widgets.pickers import pick_folder

_SETS = {"orl": "ORL", "yale": "Yale", "jaffe": "JAFFE", "lfw": "LFW", "families": "families", "mfr2": "MFR2"}
_DATA = f"Choose a folder that holds any of the data sets {', '.join(_SETS)}."
_RESULT = Qt.ItemDataRole.UserRole


class ReproducePage(Page):
    """Each paper is ticked in the `list`, and its figures and tables appear under it."""

    def __init__(self, bench: Bench, *offers: QPushButton) -> None:
        super().__init__(bench)
        self.results: list[FigureOrTable] = []
        self._was_quick = False
        self.list = named(QTreeWidget(), "Papers, with their figures and tables")
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setStyleSheet("QTreeView::item { padding: 4px 0 }")
        self.papers = {name: self._paper_item(name) for name in PAPERS}
        self.list.currentItemChanged.connect(self._show)
        self.quick = named(QCheckBox("Only a quick run"), "Only a quick run")
        self.quick.setToolTip(plain_tip("A few minutes. A full run on all data sets takes most of an hour."))
        self.quick.setChecked(True)
        self._data = label(kind="muted", wrap=True)
        self._start = button("Reproduce", "play", self.start, "primary", "Ctrl+Return")
        self.view = PaperView()

        words = "FaceLens repeats each paper's experiments, and draws its figures and tables under their own numbers."
        self._offers = offers
        self.stage.addWidget(EmptyState("book-open-variant", "Reproduce the five papers", words, *offers))
        self.stage.addWidget(self.view)
        panel = side_panel(label("Papers", "heading"), self.list, self._data, self.quick, self._start)
        panel.setFixedWidth(panel.width() + MARGIN)
        self.setLayout(row(self.stage, panel, gap=0))

    def refresh(self) -> None:
        try:
            data = vars(PaperData.find(self.bench.folder)) if self.bench.folder else {}
        except FaceLensError:
            data = {}
        found = [title for name, title in _SETS.items() if data.get(name)]
        self._data.setText(f"Data sets: {', '.join(found)}." if found else _DATA)
        self._start.setEnabled(bool(found))
        for offer in self._offers:
            offer.setVisible(not found)

    def forget_faces(self) -> None:
        self.results = []
        self.list.setCurrentIndex(self.list.rootIndex())
        for paper in self.papers.values():
            paper.takeChildren()
        self.view.clear()
        self.stage.setCurrentIndex(0)

    def start(self) -> None:
        bench = self.bench
        folder = self.bench.folder
        papers = [name for name, item in self.papers.items() if item.checkState(0) == Qt.CheckState.Checked]
        if not bench.free() or folder is None:
            return
        if not papers:
            return bench.notice.warn("Tick at least one paper.")
        self.forget_faces()
        workspace = bench.context.workspace
        quick = self.quick.isChecked()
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

    def _paper_item(self, name: str) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.list, [method_class(name).title])
        item.setCheckState(0, Qt.CheckState.Checked)
        bold = item.font(0)
        bold.setBold(True)
        item.setFont(0, bold)
        return item

    def _add(self, results: list[FigureOrTable]) -> None:
        for result in results:
            item = QTreeWidgetItem(self.papers[result.paper], [title_of(result)])
            item.setData(0, _RESULT, len(self.results))
            item.setToolTip(0, plain_tip(title_of(result)))
            if not result.rows:
                item.setForeground(0, QColor(colours().muted))
            self.results.append(result)
            self.papers[result.paper].setExpanded(True)
            if result.rows and self.stage.currentWidget() is not self.view:
                self.list.setCurrentItem(item)

    def _show(self, item: QTreeWidgetItem | None) -> None:
        if item and self.results and (place := item.data(0, _RESULT)) is not None:
            self.stage.setCurrentWidget(self.view)
            self.view.show_result(self.results[place], self._was_quick)

    def _export(self) -> None:
        if parent := pick_folder(self, "Choose where to make the folder of results"):
            self.save(parent / "FaceLens papers", self._write)

    def _write(self, folder: Path) -> None:
        book = PaperBook(folder, self._was_quick)
        for result in self.results:
            book.add(result)
