"""Drawing a `Chart` with pyqtgraph. It is a widget, so everything here belongs to the window's thread."""

import html
import math
import textwrap
from functools import cache
from pathlib import Path

import numpy as np
import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QCoreApplication, QEvent, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from facelens_ui.figures.charts import Chart, Series
from facelens_ui.figures.drawing import save_drawing
from facelens_ui.launch import application
from facelens_ui.theme import LIGHT, SERIES, Colours, colours

_SAVED_SIZE = (720, 460)
_MOST_POINTS = 600
# A letter's width in pixels, and that of a legend's sample in letters.
_LETTER = 7
_SAMPLE = 9
_TICK_LETTERS = 14
_REFIT_MILLISECONDS = 100
_SCALE = {"100% right": 1, "50% right": 0.5, "10% wrong": -0.1, "100% wrong": -1}
_SYMBOLS = "osdt+xph"
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine, Qt.PenStyle.DashDotLine)


class ChartView(pg.GraphicsLayoutWidget):
    """It follows the theme, unless it is given `fixed` colours. `density` overrides the screen's."""

    def __init__(self) -> None:
        self.chart: Chart | None = None
        self.fixed: Colours | None = None
        self.density: float | None = None
        super().__init__()
        # Labels are cut to the width, but building the chart again at every step of a resize would stall the window.
        self._refit = QTimer(self, singleShot=True, interval=_REFIT_MILLISECONDS)
        self._refit.timeout.connect(self._show_again)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self._plot = self.addPlot(0, 0, enableMenu=False, axisItems={side: _Axis(side) for side in ("left", "bottom")})
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._legend = pg.LegendItem(colCount=2, frame=False, verSpacing=-6, horSpacing=8)
        self._legend.setFlag(self._legend.GraphicsItemFlag.ItemIgnoresTransformations, False)
        self.ci.addItem(self._legend, 1, 0)
        self.ci.layout.setRowStretchFactor(0, 100)
        self.ci.setContentsMargins(8, 8, 18, 4)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        plot = self._plot
        c = self.fixed or colours()
        # pyqtgraph's pens are measured in the device's pixels.
        density = self.density or self.devicePixelRatioF()
        self.setAccessibleName(chart.title)
        self.setBackground(c.panel)
        # Left to Python's collector, they could be destroyed on any thread.
        for old in (*plot.items, *(part for entry in self._legend.items for part in entry)):
            old.deleteLater()
        plot.clear()
        self._legend.clear()
        longest = max((len(series.label) for series in chart.series), default=0)
        columns = 2 if 2 * (longest + _SAMPLE) * _LETTER < self.width() else 1
        self._legend.setColumnCount(columns if chart.matrix is None else len(_SCALE))
        self._legend.setLabelTextColor(c.text)
        plot.setTitle(html.escape(_shortened(chart.title, self.width() // 9)), color=c.text, bold=True, size="10pt")
        plot.setLogMode(chart.log_x, chart.log_y)
        plot.showGrid(chart.matrix is None and not chart.ticks, chart.matrix is None, 0.8)
        plot.invertY(chart.matrix is not None)
        for side, text in (("bottom", chart.x_label), ("left", chart.y_label)):
            axis = plot.getAxis(side)
            axis.setLabel(html.escape(text), color=c.muted)
            axis.setPen(c.line, width=density)
            axis.setTextPen(c.muted)
            axis.setZValue(-1000)  # The grid goes behind the data.
            axis.setTicks(_ticks(chart, side, self.height()))
        plot.getAxis("bottom").setHeight(60 if chart.ticks and chart.matrix is None else None)
        plot.getAxis("left").setWidth(64 if chart.matrix is None else 150)
        if chart.matrix is not None:
            plot.addItem(_matrix(chart.matrix, c))
            for text, strength in _SCALE.items():
                brush = _shades(c).map((1 + _strength(np.array(strength))) / 2, "qcolor")
                self._legend.addItem(pg.BarGraphItem(x=[], height=[], width=1, brush=brush, pen=None), text)
        bars = [series for series in chart.series if series.style == "bars"]
        for series in chart.series:
            item = _bars(series, bars, c) if series.style == "bars" else _line(series, chart, c, density)
            plot.addItem(item)
            if series.label:
                self._legend.addItem(
                    item, html.escape(_shortened(series.label, max(20, self.width() // _LETTER - _SAMPLE)))
                )
        plot.autoRange(padding=0.04 * (chart.matrix is None))
        # A hidden view would put this off until it is destroyed, when its items can no longer be resized.
        for item in (self.ci, plot, self._legend):
            item.layout.activate()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.chart:
            self._refit.start()

    def close(self) -> bool:
        """pyqtgraph's own also tears down the scene and the viewport, which can crash."""
        return QWidget.close(self)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._show_again()
        super().changeEvent(event)

    def _show_again(self) -> None:
        if self.chart:
            self.show_chart(self.chart)


class ChartDrawing:
    """Charts two by two, for a file."""

    def __init__(self, *charts: Chart, fixed: Colours | None = None) -> None:
        application()
        self.size = _SAVED_SIZE[0] * min(len(charts), 2), _SAVED_SIZE[1] * math.ceil(len(charts) / 2)
        self._charts = charts
        self._fixed = fixed

    def paint(self, painter: QPainter) -> None:
        for place, chart in enumerate(self._charts):
            view = _easel()
            view.fixed = self._fixed
            view.density = painter.transform().m11()
            view.show_chart(chart)
            # Axes learn how wide their numbers are only by drawing them.
            for _ in range(2):
                view.grab()
                view.ci.layout.activate()
            area = QRectF(place % 2 * _SAVED_SIZE[0], place // 2 * _SAVED_SIZE[1], *_SAVED_SIZE)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            view.scene().render(painter, area, QRectF(0, 0, *_SAVED_SIZE))
            painter.restore()
            view.show_chart(Chart("", "", ""))
            # Without an event loop these would wait until Qt shuts down, when Python can no longer answer them.
            QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@cache
def _easel() -> ChartView:
    """One hidden view draws every file."""
    view = ChartView()
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
    view.resize(*_SAVED_SIZE)
    view.show()
    return view


def save_charts(path: Path, *charts: Chart) -> None:
    """As PNG or SVG. It needs no display."""
    save_drawing(ChartDrawing(*charts), path)


def chart_image(chart: Chart) -> QImage:
    """On white, for a page that may be printed."""
    drawing = ChartDrawing(chart, fixed=LIGHT)
    image = QImage(QSize(*drawing.size) * 1.5, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.panel))
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(1.5, 1.5)
        drawing.paint(painter)
    return image


class _Axis(pg.AxisItem):
    """Plain numbers, and on a log scale only those that are easy to read."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0)
        self.setTickDensity(1.6)

    def resizeEvent(self, event: object = None) -> None:
        # Qt may resize an axis while destroying its scene, and an exception raised then crashes the process.
        if shiboken6.isValid(self) and shiboken6.isValid(self.label):
            super().resizeEvent(event)

    def logTickValues(self, low: float, high: float, size: float, usual: object) -> list[tuple[float, list[float]]]:
        steps = (1,) if high - low > 2.5 else (1, 2, 5) if high - low > 0.7 else np.arange(1, 10, 0.5)
        powers = range(int(np.floor(low)), int(np.ceil(high)) + 1, int((high - low) // 8) + 1)
        ticks = (power + np.log10(step) for power in powers for step in steps)
        return [(1.0, [tick for tick in ticks if low <= tick <= high])]

    def logTickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [f"{10**value:.3g}" for value in values]


def _shortened(text: str, most: int) -> str:
    """Text that is too long would widen the plot beyond its widget."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"


def _ticks(chart: Chart, side: str, height: int) -> list[list[tuple[int, str]]] | None:
    if chart.matrix is None:
        return (
            [[(at, textwrap.fill(name, _TICK_LETTERS)) for at, name in enumerate(chart.ticks)]]
            if chart.ticks and side == "bottom"
            else None
        )
    # Names fit beside the rows only, so the columns go by the rows' numbers.
    ticks = [(at, f"{name[:11]} ({at + 1})" if side == "left" else str(at + 1)) for at, name in enumerate(chart.ticks)]
    return [ticks[:: len(ticks) * 13 // max(height - 110, 100) + 1]]


def _matrix(shares: np.ndarray, c: Colours) -> pg.ImageItem:
    """The diagonal in one colour and the rest in another, in which even a small share shows."""
    strength = _strength(shares * (2 * np.eye(len(shares)) - 1))
    image = pg.ImageItem(strength.T, levels=(-1, 1), lut=_shades(c).getLookupTable(nPts=255))
    image.setPos(-0.5, -0.5)
    return image


def _strength(shares: np.ndarray) -> np.ndarray:
    """Of shares that are negative off the diagonal."""
    return 0.3 * np.sign(shares) + 0.7 * shares


def _shades(c: Colours) -> pg.ColorMap:
    return pg.ColorMap([0, 0.5, 1], [SERIES[5], c.window, SERIES[0]])


def _line(series: Series, chart: Chart, c: Colours, density: float) -> pg.PlotDataItem:
    x = np.asarray(series.x, float)
    y = np.asarray(series.y, float)
    kept = np.flatnonzero(np.isfinite(y) & ((y > 0) | (not chart.log_y)))
    if len(kept) > _MOST_POINTS:
        kept = kept[np.linspace(0, len(kept) - 1, _MOST_POINTS).round().astype(int)]
    colour = _colour(series, c)
    # Lines of one kind differ by their dashes as well as by their colour.
    alike = [each for each in chart.series if each.style == "line"]
    several = series.style == "line" and all(each.style != "dashed" and not each.faint for each in chart.series)
    place = next(index for index, each in enumerate(alike) if each is series) if several else series.style == "dashed"
    look: dict[str, object] = {
        "pen": pg.mkPen(colour, width=density * (1.3 if series.faint else 2), style=_DASHES[place % 4])
    }
    if series.style == "points":
        look |= {"symbol": _SYMBOLS[series.colour % len(_SYMBOLS)], "symbolBrush": colour, "symbolPen": colour}
        look["symbolSize"] = 8 * density
    if series.style == "area":
        look |= {"fillLevel": 0, "brush": QColor(colour.red(), colour.green(), colour.blue(), 70)}
    return pg.PlotDataItem(x[kept], y[kept], antialias=True, **look)


def _bars(series: Series, group: list[Series], c: Colours) -> pg.BarGraphItem:
    width = 0.7 / len(group)
    shift = (next(index for index, each in enumerate(group) if each is series) - (len(group) - 1) / 2) * width
    x = np.asarray(series.x, float) + shift
    return pg.BarGraphItem(
        x=x, height=np.asarray(series.y, float), width=width * 0.92, brush=_colour(series, c), pen=None
    )


def _colour(series: Series, c: Colours) -> QColor:
    colour = QColor(SERIES[series.colour % len(SERIES)]).lighter(100 if c is LIGHT else 125)
    colour.setAlpha(150 if series.faint else 255)
    return colour
