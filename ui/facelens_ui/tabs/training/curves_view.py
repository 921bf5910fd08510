"""The live curves of training, and what the model learnt."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QListWidgetItem, QProgressBar, QTabBar, QWidget

from facelens.features.occlusion import CELLS
from facelens.progress import Insight, Step
from facelens_ui.figures.chart_view import ChartView
from facelens_ui.figures.curves import Run, curve_charts
from facelens_ui.tabs.training.controls import named, picture_list
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import column, frame, label, row
from facelens_ui.widgets.cover_overlay import paint_regions
from facelens_ui.widgets.images import to_qimage

_KEPT_RUNS = 6
_REDRAW_MILLISECONDS = 120
_PICTURE = QSize(66, 84)
_MAP = QSize(112, 112)


class CurvesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Run] = []
        self._started = 0
        self.views = ChartView(), ChartView()
        self.units = named(QTabBar(expanding=False), "What the curves count")
        self.units.currentChanged.connect(self._draw)
        self.units.hide()
        self._insights = frame("", column(margin=MARGIN))
        self._insights.hide()
        bar = row(self.units, None)
        bar.setContentsMargins(MARGIN, GAP // 2, 0, 0)
        layout = column(bar, gap=0)
        layout.addLayout(row(*self.views, gap=0), 1)
        layout.addWidget(self._insights)
        self.setLayout(layout)
        # Points can arrive by the thousand each second, so drawing goes at its own pace.
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MILLISECONDS)
        self._redraw.timeout.connect(self._draw)

    def begin(self, title: str) -> None:
        self._started += 1
        earlier = [run for run in self.runs if run.axes][1 - _KEPT_RUNS :]
        self.runs = [*earlier, Run(f"{self._started}. {title}", colour=self._started - 1)]
        while self.units.count():
            self.units.removeTab(0)
        self.show_insights([])
        self._draw()

    def add(self, step: Step) -> None:
        if step.values and self.runs:
            self.runs[-1].add(step)
            if len(self.runs[-1].axes) > self.units.count():
                self.units.setCurrentIndex(self.units.addTab(f"{step.unit}s"))
            if step.insight:
                self.show_insights([step.insight])
            if not self._redraw.isActive():
                self._redraw.start()

    def drop_earlier(self) -> None:
        del self.runs[:-1]
        self._draw()

    def show_insights(self, insights: Sequence[Insight]) -> None:
        for old in self._insights.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            old.hide()
            old.deleteLater()
        layout = self._insights.layout()
        assert layout is not None
        for insight in insights:
            layout.addWidget(label(insight.title, "heading"))
            layout.addWidget(_pictures(insight) if insight.pictures else _shares(insight))
        self._insights.setVisible(bool(insights))

    def _draw(self) -> None:
        self.units.setVisible(self.units.count() > 1)
        charts = curve_charts(self.runs)[2 * max(self.units.currentIndex(), 0) :]
        for view, chart in zip(self.views, charts, strict=False):
            view.show_chart(chart)


def _pictures(insight: Insight) -> QWidget:
    size = _MAP if insight.maps else _PICTURE
    strip = picture_list(insight.title, size)
    strip.setWrapping(False)
    strip.setSpacing(2)
    strip.setFixedHeight(size.height() + 50)
    for caption, pixels in insight.pictures.items():
        smooth = Qt.TransformationMode.SmoothTransformation
        picture = to_qimage(pixels).scaled(size * 2, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        if caption in insight.maps:
            with QPainter(picture) as painter:
                painter.scale(picture.width() / CELLS, picture.height() / CELLS)
                painter.translate(0.5, 0.5)
                paint_regions(painter, insight.maps[caption])
        strip.addItem(QListWidgetItem(QIcon(QPixmap.fromImage(picture)), caption))
    return strip


def _shares(insight: Insight) -> QWidget:
    rows = []
    for name, share in insight.shares.items():
        title = label(name)
        amount = label(f"{share:.0%}")
        bar = QProgressBar(textVisible=False)
        title.setMinimumWidth(90)
        amount.setMinimumWidth(40)
        bar.setAccessibleName(name)
        bar.setValue(round(100 * share))
        rows.append(row(title, bar, amount))
    return frame("", column(*rows))
