"""A pair's keypoint matches, and the controls that change them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from facelens.explanation.keypoints.details import COLUMNS, match_detail, match_rows
from facelens.explanation.keypoints.pair import FacePair, PairMatches, keypoint_methods
from facelens.explanation.keypoints.turning import correct_by_angle
from facelens.methods.keypoints import SiftRitf
from facelens.methods.registry import method_class
from facelens_ui.context import AppContext
from facelens_ui.exports import write_csv
from facelens_ui.figures.drawing import Drawing, save_drawing
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.jobs import Job
from facelens_ui.tabs.matches.controls import ControlPanel
from facelens_ui.tabs.matches.view import DrawingView
from facelens_ui.tabs.matches.views import KEYPOINT_VIEWS, STACKED, TURNING, VIEWS, Request, draw
from facelens_ui.widgets.basics import button, frame, row


class KeypointPage(QWidget):
    """`controls` go in the tab's bar. Nothing is matched while the page is out of sight."""

    failed = Signal(object)

    exports = (("png", "Picture as PNG"), ("svg", "Picture as SVG"), ("csv", "Matches as CSV"))

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.matches: PairMatches | None = None
        self._pair: FacePair | None = None
        self._drawing_job: Job | None = None
        self._stale = False
        self._curves: Mapping[str, Sequence[int]] = {}
        self._curves_for: object = None

        self.view = DrawingView("The two faces and their matches")
        self.panel = ControlPanel(context.state)
        self.method = self._combo("Method", {each.title: each.name for each in keypoint_methods()}, SiftRitf.name)
        self.mode = self._combo("View", dict(zip(VIEWS, VIEWS, strict=True)), VIEWS[0])
        reset = button("Reset the sliders", "restore", self.panel.reset, "quiet", show_text=False)
        self.controls = frame("", row(self.method, self.mode, reset))
        self.setLayout(row(self.view, self.panel, gap=0))
        self.setFocusProxy(self.view)

        self.panel.changed.connect(self._redraw)
        self.panel.stepped.connect(self.view.step)
        self.view.pointed.connect(self._show_detail)
        self._follow_method()

    def show_pair(self, pair: FacePair | None) -> None:
        self._pair = pair
        self.matches = None
        self._curves = {}
        self._curves_for = None
        self.view.show_drawing(None)
        self.panel.start_afresh()
        self._redraw()

    def export(self, path: Path, kind: str) -> None:
        if self.view.drawing and self.matches:
            if kind == "csv":
                write_csv(path, COLUMNS, match_rows(self.matches))
            else:
                save_drawing(self.view.drawing, path)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def _follow_method(self) -> None:
        stacked = self.mode.currentData() == STACKED
        self.method.setEnabled(not stacked)
        self._chosen = SiftRitf.name if stacked else self.method.currentData()
        self.panel.follow(method_class(self._chosen), self.mode.currentData() not in KEYPOINT_VIEWS)
        self._redraw()

    def _redraw(self) -> None:
        """While a slider moves, one drawing is finished before the next is begun, so that the picture keeps up."""
        self._stale = self._drawing_job is not None
        if self._stale or self._pair is None or not self.isVisible():
            return
        panel = self.panel
        jobs = self._context.jobs
        settings = {each.name: panel.settings(each) for each in keypoint_methods()}
        request = Request(
            self.mode.currentData(), self._chosen, panel.preset, settings, panel.turn.number, panel.layers
        )
        workspace = self._context.workspace
        pair = self._pair
        curves = self._curves
        self._drawing_job = jobs.run(
            self, lambda _: draw(workspace, pair, request, curves), partial(self._show, pair), self.failed.emit
        )
        self._drawing_job.ended.connect(self._drawn)
        if request.view == TURNING and self._curves_for != (panel.preset, settings):
            self._curves_for = panel.preset, settings
            jobs.run(
                self,
                lambda progress: correct_by_angle(pair, list(request.methods(workspace).values()), progress),
                partial(self._show_curves, pair),
                self.failed.emit,
                "curves",
            )

    def _drawn(self) -> None:
        self._drawing_job = None
        if self._stale:
            self._redraw()

    def _show(self, pair: FacePair, result: tuple[Drawing, PairMatches]) -> None:
        if pair is self._pair:
            drawing, self.matches = result
            self.view.show_drawing(drawing)
            self.panel.show_matches(self.matches)

    def _show_curves(self, pair: FacePair, curves: Mapping[str, Sequence[int]]) -> None:
        if pair is self._pair:
            self._curves = curves
            self._redraw()

    def _show_detail(self, match: tuple[int, int] | None) -> None:
        drawing = self.view.drawing
        if match and isinstance(drawing, MatchDrawing):
            self.panel.show_detail(match_detail(drawing.rows[match[0]].matches, match[1]))
        else:
            self.panel.show_detail(None)

    def _combo(self, name: str, items: Mapping[str, str], default: str) -> QComboBox:
        """Its choice is remembered."""
        box = QComboBox()
        state = self._context.state
        key = f"matches/{name.lower()}"
        box.setAccessibleName(name)
        for text, value in items.items():
            box.addItem(text, value)
        remembered = box.findData(state.value(key))
        box.setCurrentIndex(remembered if remembered >= 0 else box.findData(default))
        box.currentIndexChanged.connect(lambda: state.setValue(key, box.currentData()))
        box.currentIndexChanged.connect(self._follow_method)
        return box
