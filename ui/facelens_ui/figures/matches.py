"""A keypoint method's matches with its verdict: the Matches tab's picture, and `compare --plot`'s."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from facelens.explanation.keypoints.pair import PairMatches
from facelens.methods.keypoints.matches import Outcome
from facelens_ui.figures.drawing import write
from facelens_ui.figures.match_row import FACE, GRADES, KEYPOINT, RAMP, REJECTED, Layers, MatchRow
from facelens_ui.theme import NAMED, colours

OUTCOMES = {
    Outcome.ACCEPTED: "accepted",
    Outcome.MISPLACED: "failed the geometric check",
    Outcome.AMBIGUOUS: "failed the ratio test",
    Outcome.WEAK: "correlated weakly",
}

_CAPTION = 38
_LEGEND = 26


LegendLine = list[tuple[QPen | None, str]]


def legend(rows: Sequence[PairMatches], layers: Layers) -> list[LegendLine]:
    """A line for the face points, if there are any, and a line for the keypoints."""
    has_points = any(len(each.points) for each in rows)
    keypoints: LegendLine = []
    for outcome in layers.outcomes:
        if any(each.keypoints(outcome).size for each in rows):
            colour, dashes = REJECTED.get(outcome, (KEYPOINT if has_points else RAMP[2], Qt.PenStyle.SolidLine))
            keypoints.append((QPen(QColor(colour).darker(115), 2.2, dashes), OUTCOMES[outcome].capitalize()))
    if not has_points:
        return [keypoints]
    shade = QColor(RAMP[2]).darker(115)
    points: LegendLine = [
        (None, "Points at which strangers agree as well:"),
        (QPen(QColor(colours().muted), 0.6), "often"),
    ]
    points += [(QPen(shade, 1.5 * width), f"1 in {1 / chance:,.0f}") for chance, (width, _) in GRADES.items()]
    return [points, [(None, "Keypoints:" if keypoints else "No keypoints match."), *keypoints]]


def paint_legend_line(painter: QPainter, area: QRectF, entries: LegendLine, size: int) -> None:
    """It leaves `area` as the room that remains."""
    for pen, text in entries:
        if pen:
            painter.setPen(pen)
            painter.drawLine(QLineF(area.left() + 2, area.center().y(), area.left() + 28, area.center().y()))
            area.setLeft(area.left() + 36)
        area.setLeft(area.left() + write(painter, area, text, size, colours().muted) + 18)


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
        self._legend = legend(rows, self.layers)
        last = self.rows[-1].areas[1]
        self.size = (
            round(last.right()),
            round(last.bottom() + 8 + len(self._legend) * _LEGEND * self._text_scale) + below,
        )

    def match_at(self, point: QPointF, reach: float) -> tuple[int, int] | None:
        """The visible match whose line passes nearest to `point`, if within `reach`."""
        at = complex(point.x(), point.y())
        near = []
        for number, row in enumerate(self.rows):
            shown = row.shown(self.layers)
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
        last = self.rows[-1]
        size = round(14 * self._text_scale)
        height = _LEGEND * self._text_scale
        for number, entries in enumerate(self._legend):
            area = QRectF(0, last.areas[1].bottom() + 8 + number * height, self.size[0], height)
            paint_legend_line(painter, area, entries, size)
        write(painter, area, last.matches.comparison.note, size, colours().warning)

    def _paint_caption(self, painter: QPainter, row: MatchRow) -> None:
        matches = row.matches
        c = colours()
        scale = self._text_scale
        area = QRectF(0, row.areas[0].top() - _CAPTION * scale, row.areas[1].right(), (_CAPTION - 6) * scale)
        comparison = matches.comparison
        small = round(15 * scale)
        large = round(18 * scale)
        facts = f"{len(comparison.matches)} accepted  ·  {comparison.score:.3f}{comparison.needs}"
        width = write(painter, area, facts, small, c.muted, align=Qt.AlignmentFlag.AlignRight)
        area.setWidth(area.width() - 16 - width)
        area.setLeft(write(painter, area, matches.method.title, large, c.text, bold=True) + 14)
        write(painter, area, comparison.words, large, NAMED if comparison.same else c.warning)
