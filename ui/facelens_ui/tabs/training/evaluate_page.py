"""Comparing methods on the same photos."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu, QPushButton

from facelens.errors import FaceLensError
from facelens.evaluation.results import Evaluation
from facelens_ui.figures.chart_view import save_charts
from facelens_ui.figures.evaluation import write_evaluation_csv
from facelens_ui.figures.report import case_pictures, write_plots, write_report
from facelens_ui.tabs.training.evaluate_panel import EvaluatePanel
from facelens_ui.tabs.training.page import Bench, Page
from facelens_ui.tabs.training.results_view import ResultsView
from facelens_ui.widgets.basics import button
from facelens_ui.widgets.feedback import EmptyState
from facelens_ui.widgets.pickers import pick_folder, pick_save_path


class EvaluatePage(Page):
    def __init__(self, bench: Bench, *offers: QPushButton) -> None:
        super().__init__(bench)
        self.panel = EvaluatePanel(bench)
        self.results = ResultsView(bench.context)
        words = (
            "Tick some methods and press Evaluate. Each is given the same photos to learn from and is tested on the "
            "rest. Your library and its trained models stay as they are."
        )
        self.stage.addWidget(EmptyState("scale-balance", "Compare methods on equal terms", words, *offers))
        self.stage.addWidget(self.results)
        self.lay_out([self.panel], [button("Evaluate", "play", self.start, "primary", "Ctrl+Return")])

    def forget_faces(self) -> None:
        self._show(None)

    def start(self) -> None:
        if self.bench.free():
            try:
                work = self.panel.work()
            except FaceLensError as error:
                self.bench.notice.show_error(error)
            else:
                self.bench.bar.follow(self.bench.context.jobs.run(self, work, self._show, self.bench.notice.show_error))

    def fill_exports(self, menu: QMenu) -> None:
        evaluation = self.results.evaluation
        chart = self.results.chart.chart
        if not evaluation or not chart:
            menu.addAction("Evaluate something first").setEnabled(False)
            return
        menu.addAction("&Report as a web page…", self._export_report)
        table = partial(write_evaluation_csv, evaluation=evaluation)
        menu.addAction("Figures as &CSV…", lambda: self.export("evaluation.csv", "CSV (*.csv)", table))
        this = menu.addAction(
            "&This plot…", lambda: self.export("plot.png", "Pictures (*.png *.svg)", lambda to: save_charts(to, chart))
        )
        menu.addAction("&All plots…", self._export_plots)
        this.setEnabled(self.results.chart.isVisible())

    def _show(self, evaluation: Evaluation | None) -> None:
        self.stage.setCurrentIndex(evaluation is not None)
        self.results.show_evaluation(evaluation)
        if evaluation and evaluation.notes:
            self.bench.notice.inform(" ".join(evaluation.notes))

    def _export_report(self) -> None:
        bench = self.bench
        evaluation = self.results.evaluation
        if evaluation and bench.free() and (path := pick_save_path(self, "Export", "report.html", "Web page (*.html)")):
            job = bench.context.jobs.run(
                self,
                lambda progress: case_pictures(evaluation, progress),
                lambda cases: self._draw_on(write_report(evaluation, cases, path), f"Saved {path.name}."),
                bench.notice.show_error,
            )
            bench.bar.follow(job, "Preparing the report")

    def _export_plots(self) -> None:
        if self.results.evaluation and (parent := pick_folder(self, "Choose where to make the folder of plots")):
            folder = parent / "FaceLens plots"
            self._draw_on(write_plots(self.results.evaluation, folder), f"Saved {folder.name}.")

    def _draw_on(self, drawing: Iterator[None], done: str) -> None:
        """Charts are widgets, so they are drawn on this thread: one at a time, between the window's events."""
        try:
            next(drawing)
        except StopIteration:
            self.bench.context.status.emit(done)
        except (FaceLensError, OSError) as error:
            self.bench.notice.show_error(error)
        else:
            self.bench.context.status.emit("Drawing the plots…")
            QTimer.singleShot(0, self, lambda: self._draw_on(drawing, done))
