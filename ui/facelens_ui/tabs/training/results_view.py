"""An evaluation's table, its charts and its wrong cases."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import (
    QHeaderView,
    QListWidgetItem,
    QStackedWidget,
    QTabBar,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from facelens.evaluation.results import Evaluation, WrongCase, wrong_cases
from facelens.progress import Progress
from facelens_ui.context import AppContext
from facelens_ui.figures.chart_view import ChartView
from facelens_ui.figures.charts import Chart
from facelens_ui.figures.evaluation import MEANINGS, detail_charts, overview_charts, results_table
from facelens_ui.figures.report import CASE_SIDE, case_image
from facelens_ui.tabs.training.controls import named, picture_list
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import column, frame, label, plain_tip

_CASES = "Wrong cases"
_ROWS_SHOWN = 5


class ResultsView(QWidget):
    """The row that is selected in the table is the one whose scores, confusion and wrong cases are shown."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.evaluation: Evaluation | None = None
        self._wrong: list[WrongCase] = []
        self._protocol = label(kind="muted", wrap=True)
        self.table = table = named(QTableWidget(), "Results")
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setWordWrap(False)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(26)
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        table.horizontalHeader().setStyleSheet("QHeaderView::section { padding: 6px 3px }")
        self.views = named(QTabBar(expanding=False), "Plots")
        self.chart = ChartView()
        self.cases = cases = picture_list(_CASES, QSize(2 * CASE_SIDE, CASE_SIDE))
        cases.setGridSize(QSize(2 * CASE_SIDE + 24, CASE_SIDE + 52))
        self._hint = label(kind="muted")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.chart)
        self._pages.addWidget(frame("", column(self._hint, cases, margin=MARGIN)))
        top = column(self._protocol, table, self.views, gap=GAP // 2)
        top.setContentsMargins(MARGIN, GAP, MARGIN, 0)
        layout = column(top, gap=0)
        layout.addWidget(self._pages, 1)
        self.setLayout(layout)

        table.itemSelectionChanged.connect(self._show_view)
        self.views.currentChanged.connect(self._show_view)
        cases.itemActivated.connect(self._open_case)

    def show_evaluation(self, evaluation: Evaluation | None) -> None:
        shown = self.views.tabText(self.views.currentIndex())
        self.evaluation = None
        self.table.setRowCount(0)
        self._show_cases([])
        while self.views.count():
            self.views.removeTab(0)
        if evaluation is None:
            self.chart.show_chart(Chart("", "", ""))
            self._protocol.clear()
            return
        self._protocol.setText(
            f"On {evaluation.dataset.title}: {evaluation.protocol}. Point at a heading for its meaning."
        )
        header, rows = results_table(evaluation)
        self.table.setColumnCount(len(header))
        self.table.setRowCount(len(rows))
        self.table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place, title in enumerate(header):
            heading = QTableWidgetItem(title)
            heading.setToolTip(plain_tip(MEANINGS[title]) if title in MEANINGS else "")
            self.table.setHorizontalHeaderItem(place, heading)
            for line, cells in enumerate(rows):
                cell = QTableWidgetItem(cells[place])
                cell.setToolTip(plain_tip(cells[0]))
                self.table.setItem(line, place, cell)
        self.table.setFixedHeight(38 + 26 * min(len(rows), _ROWS_SHOWN))
        self.table.selectRow(0)
        names = [*overview_charts(evaluation), *detail_charts(evaluation.results[0]), _CASES]
        for name in names:
            self.views.addTab(name)
        self.views.setCurrentIndex(names.index(next(n for n in ("Sweep", "Cover", shown, "ROC") if n in names)))
        self.evaluation = evaluation
        self._show_view()

    def _show_view(self) -> None:
        if not (evaluation := self.evaluation):
            return
        name = self.views.tabText(self.views.currentIndex())
        result = evaluation.results[max(0, self.table.currentRow())]
        self._pages.setCurrentIndex(name == _CASES)
        if name != _CASES:
            self.chart.show_chart((overview_charts(evaluation) | detail_charts(result))[name])
            return

        def load(progress: Progress) -> list[tuple[WrongCase, QImage]]:
            return [(case, case_image(case)) for case in wrong_cases(evaluation.dataset, result, progress)]

        self._show_cases([])
        hint = f"Where {result.label} went wrong, with the probe on the left. Open a case to see it in Matches."
        self._hint.setText(hint if result.mistakes else f"{result.label} made no mistakes.")
        self._context.jobs.run(
            self, load, lambda found: self._show_cases(found if self.evaluation is evaluation else []), slot="cases"
        )

    def _show_cases(self, found: list[tuple[WrongCase, QImage]]) -> None:
        self.cases.clear()
        self._wrong = [case for case, _ in found]
        for case, image in found:
            item = QListWidgetItem(QIcon(QPixmap.fromImage(image)), case.mistake.words)
            item.setToolTip(plain_tip(case.mistake.words))
            self.cases.addItem(item)

    def _open_case(self, item: QListWidgetItem) -> None:
        case = self._wrong[self.cases.row(item)]
        if len(case.faces) == 2:
            self._context.show_matches.emit(*case.faces, case.mistake.words)
        else:
            self._context.status.emit("This case has no two faces to compare.")
