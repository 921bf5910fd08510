"""A keypoint method's matches with its verdict: the Matches tab's picture, and `compare --plot`'s."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from facelens.explanation.keypoints.pair import PairMatches
from facelens.methods.keypoints.matches import Outcome
from facelens_ui.figures.drawing import write
from facelens_ui.figures.match_row import FACE, RAMP, REJECTED, Layers, MatchRow
from facelens_ui.theme import NAMED, colours

OUTCOMES = {
    Outcome.ACCEPTED: "accepted",
    Outcome.MISPLACED: "failed the geometric check",
    Outcome.AMBIGUOUS: "failed the ratio test",
    Outcome.WEAK: "correlated weakly",
}

_CAPTION, _LEGEND = 38, 34


class MatchDrawing:
    """A row for each of `rows`. A match is known by its row and its keypoint in the first face.

    A tall drawing is shown smaller, so its text is larger. It may leave room `below` itself.
    """

    def __init__(self, rows: Sequence[PairMatches], layers: Layers | None = None, below: int = 0) -> None:
        self._text_scale = 1.35 if len(rows) > 1 else 1.2 if below else 1
        caption = _CAPTION * self._text_scale
        self.rows = [MatchRow(each, caption + number * (caption + FACE + 8)) for number, each in enumerate(rows)]
        self.layers = layers or Layers()
        self.highlighted: tuple[int, int] | None = None
        last = self.rows[-1].areas[1]
        self.size = round(last.right()), round(last.bottom() + _LEGEND * self._text_scale) + below

    def match_at(self, point: QPointF, reach: float) -> tuple[int, int] | None:
        """The visible match whose line passes nearest to `point`, if within `reach`."""
        at, near = complex(point.x(), point.y()), []
        for number, row in enumerate(self.rows):
            shown = row.matches.having(*self.layers.outcomes)
            start, end = (points @ (1, 1j) for points in row.ends(shown))
            along = ((at - start) / (end - start)).real.clip(0, 1)
            gaps = np.abs(start + along * (end - start) - at)
            near += [(gap, number, index) for gap, index in zip(gaps, shown.tolist(), strict=True) if gap < reach]
        return min(near)[1:] if near else None

    def paint(self, painter: QPainter) -> None:
        # Lines keep their weight when the drawing is zoomed into, but thin a little when it is shrunk.
        zoom = painter.transform().m11()
        weight = 1 / zoom**0.6
        for number, row in enumerate(self.rows):
            self._paint_caption(painter, row)
            row.paint(painter, self.layers, weight)
            if self.highlighted and self.highlighted[0] == number:
                row.highlight(painter, self.highlighted[1], weight)
        self._paint_legend(painter)

    def _paint_legend(self, painter: QPainter) -> None:
        last, size = self.rows[-1], round(14 * self._text_scale)
        area = QRectF(0, last.areas[1].bottom() + 10, self.size[0], _LEGEND * self._text_scale - 10)
        for outcome in self.layers.outcomes:
            if any(row.matches.having(outcome).size for row in self.rows):
                colour, dashes = REJECTED.get(outcome, (RAMP[2], Qt.PenStyle.SolidLine))
                painter.setPen(QPen(QColor(colour).darker(115), 2.2, dashes))
                painter.drawLine(QLineF(area.left() + 2, area.center().y(), area.left() + 28, area.center().y()))
                area.setLeft(area.left() + 36)
                width = write(painter, area, OUTCOMES[outcome].capitalize(), size, colours().muted)
                area.setLeft(area.left() + width + 24)
        write(painter, area, last.matches.comparison.note, size, colours().warning)

    def _paint_caption(self, painter: QPainter, row: MatchRow) -> None:
        matches, c, scale = row.matches, colours(), self._text_scale
        area = QRectF(0, row.areas[0].top() - _CAPTION * scale, row.areas[1].right(), (_CAPTION - 6) * scale)
        comparison, small, large = matches.comparison, round(15 * scale), round(18 * scale)
        facts = f"{len(matches.having(Outcome.ACCEPTED))} accepted  ·  {comparison.score:.3f}{comparison.needs}"
        width = write(painter, area, facts, small, c.muted, align=Qt.AlignmentFlag.AlignRight)
        area.setWidth(area.width() - 16 - width)
        area.setLeft(write(painter, area, matches.method.title, large, c.text, bold=True) + 14)
        write(painter, area, comparison.words, large, NAMED if comparison.same else c.warning)
