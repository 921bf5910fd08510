"""MSIFT's matches above a histogram of their correlations, beside what two different people get."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from facelens.explanation.keypoints.correlations import EDGES, STRANGERS, correlation_counts
from facelens.explanation.keypoints.pair import PairMatches
from facelens.methods.msift import STRONG
from facelens_ui.figures.drawing import write
from facelens_ui.figures.match_row import Layers
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.theme import NAMED, colours

_HEIGHT = 210
_TEXT = 16


class CorrelationDrawing(MatchDrawing):
    def __init__(self, matches: PairMatches, layers: Layers) -> None:
        super().__init__([matches], layers, _HEIGHT)
        self.series = {"These two faces": correlation_counts(matches)}
        if matches.method.settings == matches.method.resolve(None, {}):
            self.series["Two different people"] = STRANGERS
        self._plot = QRectF(16, self.size[1] - _HEIGHT + 66, self.size[0] - 32, _HEIGHT - 96)

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        c = colours()
        plot = self._plot
        centre = Qt.AlignmentFlag.AlignHCenter
        most = max(1, *(counts.max() for counts in self.series.values()))
        width = plot.width() / (len(EDGES) - 1)
        heading = QRectF(0, plot.top() - 58, self.size[0], 28)
        heading.setLeft(write(painter, heading, "Matches by correlation", _TEXT, c.text, bold=True) + 30)
        for number, ((title, counts), colour) in enumerate(zip(self.series.items(), (NAMED, c.muted), strict=False)):
            painter.fillRect(QRectF(heading.left(), heading.center().y() - 7, 14, 14), QColor(colour))
            heading.setLeft(heading.left() + 20)
            heading.setLeft(heading.left() + write(painter, heading, title, _TEXT, c.text) + 20)
            for place, count in enumerate(counts.tolist()):
                height = plot.height() * count / most
                left = plot.left() + width * (place + 0.1 + 0.4 * number)
                bar = QRectF(left, plot.bottom() - height, width * 0.38, height)
                painter.fillRect(bar, QColor(colour))
                write(painter, QRectF(left, bar.top() - 18, bar.width(), 18), f"{count:.0f}", 13, colour, align=centre)
        for edge in EDGES.tolist():
            area = QRectF(plot.left() + edge * plot.width() - 20, plot.bottom() + 4, 40, 22)
            write(painter, area, f"{edge:.1f}", _TEXT - 2, c.muted, align=centre)
        strong = plot.bottomLeft() + QPointF(STRONG * plot.width(), 0)
        painter.setPen(QPen(QColor(c.text), 1.2, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(strong, QPointF(strong.x(), heading.top())))
        write(painter, QRectF(strong.x() + 8, heading.top(), 160, 28), "Accepted", _TEXT, c.text)
