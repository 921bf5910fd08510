"""A pair's matches above a plot of how many are correct at each angle."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from facelens.explanation.keypoints.pair import PairMatches
from facelens.explanation.keypoints.turning import ANGLES
from facelens_ui.figures.drawing import write
from facelens_ui.figures.match_row import Layers
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.theme import SERIES, colours

_HEIGHT = 270
_TEXT = 17
_DASHES = (Qt.PenStyle.DashLine, Qt.PenStyle.SolidLine, Qt.PenStyle.DotLine)


class TurnDrawing(MatchDrawing):
    """`curves` are counts at `ANGLES` by the method's title, and are empty until they have been measured."""

    def __init__(self, matches: PairMatches, layers: Layers, curves: Mapping[str, Sequence[int]]) -> None:
        super().__init__([matches], layers, _HEIGHT)
        self.curves = curves
        self._turn = matches.sides[1].crop.turn
        self._plot = QRectF(44, self.size[1] - _HEIGHT + 56, self.size[0] - 70, _HEIGHT - 88)

    def paint(self, painter: QPainter) -> None:
        super().paint(painter)
        c = colours()
        plot = self._plot
        step = 5 * max(1, math.ceil(max((max(curve) for curve in self.curves.values()), default=0) / 20))

        def place(angle: float, count: float) -> QPointF:
            return plot.bottomLeft() + QPointF((angle + 180) / 360 * plot.width(), -count / (4 * step) * plot.height())

        for count in range(0, 4 * step + 1, step):
            painter.setPen(QPen(QColor(c.line), 1.2))
            painter.drawLine(QLineF(place(-180, count), place(180, count)))
            area = QRectF(0, place(0, count).y() - 12, plot.left() - 8, 24)
            write(painter, area, str(count), _TEXT, c.muted, align=Qt.AlignmentFlag.AlignRight)
        for angle in range(-180, 181, 45):
            area = QRectF(place(angle, 0) + QPointF(-32, 6), place(angle, 0) + QPointF(32, 30))
            write(painter, area, f"{angle}°", _TEXT, c.muted, align=Qt.AlignmentFlag.AlignHCenter)
        painter.setPen(QPen(QColor(c.text), 1.5))
        painter.drawLine(QLineF(place(self._turn, 0), place(self._turn, 4 * step)))

        heading = QRectF(0, plot.top() - 44, self.size[0], 28)
        heading.setLeft(write(painter, heading, "Correct matches against the turn", _TEXT, c.text, bold=True) + 36)
        for number, (title, curve) in enumerate(self.curves.items()):
            painter.setPen(QPen(QColor(SERIES[number % len(SERIES)]), 3, _DASHES[number % len(_DASHES)]))
            painter.drawPolyline([place(angle, count) for angle, count in zip(ANGLES, curve, strict=True)])
            painter.drawLine(QLineF(heading.left(), heading.center().y(), heading.left() + 34, heading.center().y()))
            heading.setLeft(heading.left() + 42)
            heading.setLeft(heading.left() + write(painter, heading, title, _TEXT, c.text) + 24)
