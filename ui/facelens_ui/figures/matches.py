"""Two faces side by side with their matches: the Matches tab's picture, and `compare --plot`'s."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from facelens.explanation.keypoints.evidence import evidence_of
from facelens.explanation.keypoints.pair import PairMatches
from facelens.methods.keypoints.matches import Outcome
from facelens.workflows.compare import ComparedFaces
from facelens_ui.figures.drawing import save_drawing, write
from facelens_ui.launch import application
from facelens_ui.theme import NAMED, UNNAMED, colours
from facelens_ui.widgets.cover_overlay import paint_cover
from facelens_ui.widgets.images import to_qimage

OUTCOMES = {
    Outcome.ACCEPTED: "accepted",
    Outcome.MISPLACED: "failed the geometric check",
    Outcome.AMBIGUOUS: "failed the ratio test",
}

_FACE, _BETWEEN, _CAPTION, _LEGEND = 420, 24, 38, 34
# Accepted matches run through these from forehead to chin, so that the eye can follow one among many.
_RAMP = ("#7FF0D8", "#5EE0EC", "#4CC9FF", "#62B0FF", "#8FA2FF")
_BEYOND = "#2A2D34"
_BRIGHTEST = 175
_REJECTED = {
    Outcome.MISPLACED: (UNNAMED, Qt.PenStyle.DashLine),
    Outcome.AMBIGUOUS: ("#B0B4B9C2", Qt.PenStyle.DotLine),
}


@dataclass(frozen=True)
class Layers:
    """What is drawn besides the accepted matches."""

    keypoints: bool = True
    misplaced: bool = True
    ambiguous: bool = False
    cover: bool = False

    @property
    def outcomes(self) -> list[Outcome]:
        return [each for each, shown in zip(OUTCOMES, (True, self.misplaced, self.ambiguous), strict=True) if shown]


def save_comparison(result: ComparedFaces, path: Path) -> None:
    """Draw any method's verdict and evidence, as PNG or SVG. It needs no display."""
    application()
    save_drawing(MatchDrawing([evidence_of(result.method, (result.first, result.second), result.comparison)]), path)


class MatchDrawing:
    """A row for each of `rows`. A match is known by its row and its keypoint in the first face."""

    def __init__(self, rows: Sequence[PairMatches], layers: Layers | None = None) -> None:
        self.rows = [_Row(matches, number * (_CAPTION + _FACE + 8)) for number, matches in enumerate(rows)]
        self.layers = layers or Layers()
        self.highlighted: tuple[int, int] | None = None
        last = self.rows[-1].areas[1]
        self.size = round(last.right()), round(last.bottom()) + _LEGEND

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
            row.paint(painter, self.layers, weight)
            if self.highlighted and self.highlighted[0] == number:
                row.highlight(painter, self.highlighted[1], weight)
        self._paint_legend(painter)

    def _paint_legend(self, painter: QPainter) -> None:
        area = QRectF(0, self.rows[-1].areas[1].bottom() + 10, self.size[0], _LEGEND - 10)
        note = self.rows[-1].matches.comparison.note
        if any(row.matches.having(*OUTCOMES).size for row in self.rows):
            for outcome in self.layers.outcomes:
                colour, dashes = _REJECTED.get(outcome, (_RAMP[2], Qt.PenStyle.SolidLine))
                painter.setPen(QPen(QColor(colour).darker(115), 2.2, dashes))
                painter.drawLine(QLineF(area.left() + 2, area.center().y(), area.left() + 28, area.center().y()))
                area.setLeft(area.left() + 36)
                width = write(painter, area, OUTCOMES[outcome].capitalize(), 14, colours().muted)
                area.setLeft(area.left() + width + 24)
        elif not note and not any(len(side.frames) for row in self.rows for side in row.matches.sides):
            write(painter, area, "This method compares whole faces, so it has no matches to show.", 14, colours().muted)
        if note:
            write(painter, area, note, 14, colours().warning)


class _Row:
    def __init__(self, matches: PairMatches, top: float) -> None:
        self.matches = matches
        width, height = matches.sides[0].crop.size
        self._zoom = _FACE / height
        across = width * self._zoom
        self.areas = [QRectF(left, top + _CAPTION, across, _FACE) for left in (0, across + _BETWEEN)]
        self._images = [to_qimage(side.picture) for side in matches.sides]
        # Fine lines are lost on bright skin, so a picture is dimmed by as much as it needs.
        brightest = [max(np.quantile(side.picture[::8, ::8], 0.9), _BRIGHTEST) for side in matches.sides]
        self._veils = [QColor(0, 0, 0, round(255 * (1 - _BRIGHTEST / level))) for level in brightest]

    def ends(self, matches: np.ndarray) -> list[np.ndarray]:
        """The two ends of `matches` in the drawing."""
        return [self._placed(index, frames) for index, frames in enumerate(self.matches.ends(matches))]

    def paint(self, painter: QPainter, layers: Layers, weight: float) -> None:
        self._paint_caption(painter)
        for index, side in enumerate(self.matches.sides):
            painter.save()
            painter.drawImage(self.areas[index], self._images[index])
            painter.setClipRect(self.areas[index])
            self._hide_beyond_photo(painter, index)
            if layers.keypoints and len(side.frames):
                painter.fillRect(self.areas[index], self._veils[index])
                self._paint_keypoints(painter, index, side.frames, QPen(QColor(255, 255, 255, 100), 0))
            if layers.cover:
                origin, x, y = self._placed(index, side.crop.from_photo(np.array([[0, 0], [1, 0], [0, 1]])))
                painter.setTransform(QTransform(*(x - origin), *(y - origin), *origin), combine=True)
                paint_cover(painter, side.crop.face)
            painter.restore()

        for outcome in reversed(layers.outcomes[1:]):
            colour, dashes = _REJECTED[outcome]
            self._paint_matches(painter, self.matches.having(outcome), QPen(QColor(colour), 1.2 * weight, dashes))
        accepted = self.matches.having(Outcome.ACCEPTED)
        heights = self.matches.sides[0].frames[accepted, 1] * self._zoom / _FACE
        bands = ((heights - 0.15) / 0.7 * len(_RAMP)).astype(int).clip(0, len(_RAMP) - 1)
        for band, colour in enumerate(_RAMP):
            self._paint_matches(painter, accepted[bands == band], QPen(QColor(colour), 1.3 * weight), dots=True)

    def highlight(self, painter: QPainter, match: int, weight: float) -> None:
        chosen = np.array([match])
        for pen in (QPen(QColor(0, 0, 0, 170), 5 * weight), QPen(QColor("white"), 2.2 * weight)):
            self._paint_matches(painter, chosen, pen)
            for side, frames in enumerate(self.matches.ends(chosen)):
                self._paint_keypoints(painter, side, frames, pen)

    def _placed(self, side: int, frames: np.ndarray) -> np.ndarray:
        return frames[:, :2].astype(float) * self._zoom + self.areas[side].topLeft().toTuple()

    def _hide_beyond_photo(self, painter: QPainter, side: int) -> None:
        corners = self._placed(side, self.matches.sides[side].crop.photo_outline())
        crop, photo = QPainterPath(), QPainterPath()
        crop.addRect(self.areas[side])
        photo.addPolygon([QPointF(x, y) for x, y in corners.tolist()])
        painter.fillPath(crop.subtracted(photo), QColor(_BEYOND))

    def _paint_keypoints(self, painter: QPainter, side: int, frames: np.ndarray, pen: QPen) -> None:
        """A circle of twice the scale, and its radius in the keypoint's direction."""
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        centres, radii = self._placed(side, frames), frames[:, 2] * 2 * self._zoom
        tips = centres + radii[:, None] * np.column_stack([np.cos(frames[:, 3]), np.sin(frames[:, 3])])
        for (x, y), radius in zip(centres.tolist(), radii.tolist(), strict=True):
            painter.drawEllipse(QPointF(x, y), radius, radius)
        painter.drawLines([QLineF(*line) for line in np.hstack([centres, tips]).tolist()])

    def _paint_matches(self, painter: QPainter, matches: np.ndarray, pen: QPen, dots: bool = False) -> None:
        if not len(matches):
            return
        ends = self.ends(matches)
        painter.setPen(pen)
        painter.drawLines([QLineF(*line) for line in np.hstack(ends).tolist()])
        if dots:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(pen.color())
            for x, y in np.vstack(ends).tolist():
                painter.drawEllipse(QPointF(x, y), 2 * pen.widthF(), 2 * pen.widthF())

    def _paint_caption(self, painter: QPainter) -> None:
        matches, c = self.matches, colours()
        area = QRectF(0, self.areas[0].top() - _CAPTION, self.areas[1].right(), _CAPTION - 6)
        facts = f"Score {matches.comparison.score:.3f}{matches.comparison.needs}"
        if len(matches.outcome):
            facts = f"{len(matches.having(Outcome.ACCEPTED))} accepted  ·  {facts}"
        area.setWidth(area.width() - 16 - write(painter, area, facts, 15, c.muted, align=Qt.AlignmentFlag.AlignRight))
        area.setLeft(write(painter, area, matches.title, 18, c.text, bold=True) + 14)
        words = matches.comparison.words
        write(painter, area, words, 18, NAMED if matches.comparison.same else c.warning)
