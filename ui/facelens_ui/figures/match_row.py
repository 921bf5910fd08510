"""Two faces side by side, joined by their matches."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from facelens.explanation.keypoints.pair import PairMatches
from facelens.methods.keypoints.matches import Outcome
from facelens_ui.figures.drawing import round_corners
from facelens_ui.theme import SERIES, UNNAMED
from facelens_ui.widgets.cover_overlay import paint_cover
from facelens_ui.widgets.images import to_qimage

FACE = 420
_BETWEEN = 24
RAMP = ("#7FF0D8", "#5EE0EC", "#4CC9FF", "#62B0FF", "#8FA2FF")
"""Accepted matches run through these from forehead to chin, so that the eye can follow one among many."""
KEYPOINT = SERIES[3]
"""Of accepted keypoints, where they are drawn among face points."""
REJECTED = {
    Outcome.MISPLACED: (UNNAMED, Qt.PenStyle.DashLine),
    Outcome.AMBIGUOUS: ("#B0B4B9C2", Qt.PenStyle.DotLine),
    Outcome.WEAK: ("#B0B4B9C2", Qt.PenStyle.DotLine),
}
GRADES = {0.05: (1.1, 235), 0.01: (1.6, 255), 0.001: (2.2, 255)}
"""The width and the opacity of a face point's line, by how often two different people agree as well there."""
_KEYPOINT_LOOK = (0.9, 225)
_ORDINARY_LOOK = (0.7, 45)
_BRIGHTEST = 175


@dataclass(frozen=True)
class Layers:
    """What is drawn besides the accepted matches."""

    keypoints: bool = False
    misplaced: bool = True
    weak: bool = False
    cover: bool = False

    @property
    def outcomes(self) -> list[Outcome]:
        return [Outcome.ACCEPTED, *[Outcome.MISPLACED] * self.misplaced, *[Outcome.AMBIGUOUS, Outcome.WEAK] * self.weak]


class MatchRow:
    """`areas` hold the two faces, `FACE` high."""

    def __init__(self, matches: PairMatches, top: float) -> None:
        self.matches = matches
        width, height = matches.sides[0].crop.size
        self._zoom = FACE / height
        across = width * self._zoom
        self.areas = [QRectF(left, top, across, FACE) for left in (0, across + _BETWEEN)]
        self._images = [to_qimage(side.picture) for side in matches.sides]
        # Fine lines are lost on bright skin, so a picture is dimmed by as much as it needs.
        brightest = [max(np.quantile(side.picture[::8, ::8], 0.9), _BRIGHTEST) for side in matches.sides]
        self._veils = [QColor(0, 0, 0, round(255 * (1 - _BRIGHTEST / level))) for level in brightest]

    def ends(self, matches: np.ndarray) -> list[np.ndarray]:
        """The two ends of `matches` in the drawing."""
        return [self._placed(index, frames) for index, frames in enumerate(self.matches.ends(matches))]

    def shown(self, layers: Layers) -> np.ndarray:
        """The matches that are drawn. Face points always are."""
        return np.union1d(self.matches.having(*layers.outcomes), self.matches.points)

    def paint(self, painter: QPainter, layers: Layers, weight: float) -> None:
        for index, side in enumerate(self.matches.sides):
            painter.save()
            painter.drawImage(self.areas[index], self._images[index])
            painter.setClipRect(self.areas[index])
            painter.fillRect(self.areas[index], self._veils[index])
            if layers.keypoints and len(side.frames):
                self._paint_keypoints(painter, index, side.frames, _pen("white", (0, 100), weight))
            if layers.cover:
                origin, x, y = self._placed(index, side.crop.from_photo(np.array([[0, 0], [1, 0], [0, 1]])))
                painter.setTransform(QTransform(*(x - origin), *(y - origin), *origin), combine=True)
                paint_cover(painter, side.crop.face)
            painter.restore()
            round_corners(painter, self.areas[index], 12)

        for outcome in reversed(layers.outcomes[1:]):
            colour, dashes = REJECTED[outcome]
            self._paint_matches(painter, self.matches.keypoints(outcome), QPen(QColor(colour), 1.2 * weight, dashes))
        grades = np.sum([self.matches.chance <= chance for chance in GRADES], axis=0)
        points = self.matches.points
        self._paint_matches(painter, points[grades[points] == 0], _pen("white", _ORDINARY_LOOK, weight))
        self._paint_ends(painter, points[grades[points] == 0], _pen("white", (0.9, 150), weight), filled=False)
        look = _KEYPOINT_LOOK if len(points) else (1.3, 255)
        self._paint_accepted(
            painter, self.matches.keypoints(Outcome.ACCEPTED), look, weight, KEYPOINT if len(points) else None
        )
        for grade, look in enumerate(GRADES.values(), 1):
            self._paint_accepted(painter, points[grades[points] == grade], look, weight)

    def _paint_accepted(
        self, painter: QPainter, matches: np.ndarray, look: tuple[float, int], weight: float, colour: str | None = None
    ) -> None:
        heights = self.matches.sides[0].frames[matches, 1] * self._zoom / FACE
        bands = ((heights - 0.15) / 0.7 * len(RAMP)).astype(int).clip(0, len(RAMP) - 1)
        for band, shade in enumerate(RAMP):
            pen = _pen(colour or shade, look, weight)
            self._paint_matches(painter, matches[bands == band], pen)
            self._paint_ends(painter, matches[bands == band], pen, filled=True)

    def highlight(self, painter: QPainter, match: int, weight: float) -> None:
        chosen = np.array([match])
        for pen in (QPen(QColor(0, 0, 0, 170), 5 * weight), QPen(QColor("white"), 2.2 * weight)):
            self._paint_matches(painter, chosen, pen)
            for side, frames in enumerate(self.matches.ends(chosen)):
                self._paint_keypoints(painter, side, frames, pen)

    def _placed(self, side: int, frames: np.ndarray) -> np.ndarray:
        return frames[:, :2].astype(float) * self._zoom + self.areas[side].topLeft().toTuple()

    def _paint_keypoints(self, painter: QPainter, side: int, frames: np.ndarray, pen: QPen) -> None:
        """A circle of twice the scale, and its radius in the keypoint's direction."""
        painter.setPen(pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        centres = self._placed(side, frames)
        radii = frames[:, 2] * 2 * self._zoom
        tips = centres + radii[:, None] * np.column_stack([np.cos(frames[:, 3]), np.sin(frames[:, 3])])
        for (x, y), radius in zip(centres.tolist(), radii.tolist(), strict=True):
            painter.drawEllipse(QPointF(x, y), radius, radius)
        painter.drawLines([QLineF(*line) for line in np.hstack([centres, tips]).tolist()])

    def _paint_matches(self, painter: QPainter, matches: np.ndarray, pen: QPen) -> None:
        if len(matches):
            painter.setPen(pen)
            painter.drawLines([QLineF(*line) for line in np.hstack(self.ends(matches)).tolist()])

    def _paint_ends(self, painter: QPainter, matches: np.ndarray, pen: QPen, filled: bool) -> None:
        painter.setPen(pen)
        painter.setBrush(pen.color() if filled else Qt.BrushStyle.NoBrush)
        radius = pen.widthF() * (1.3 if filled else 2.6)
        for x, y in np.vstack(self.ends(matches)).tolist():
            painter.drawEllipse(QPointF(x, y), radius, radius)


def _pen(colour: str, look: tuple[float, int], weight: float) -> QPen:
    width, opacity = look
    shade = QColor(colour)
    shade.setAlpha(opacity)
    return QPen(shade, width * weight)
