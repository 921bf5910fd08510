"""A score among strangers' scores and a person's own, with the threshold."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from facelens.explanation.rarity import Rarity
from facelens_ui.figures.drawing import write
from facelens_ui.theme import NAMED, colours

_TEXT = 14
_LINE = 20
_STEPS = 120


def paint_rarity(painter: QPainter, area: QRectF, rarity: Rarity, name: str | None, runner_up: float | None) -> None:
    """`name` is the person asked about, or None for a plain pair."""
    c = colours()
    plot = area.adjusted(0, _LINE + 4, 0, -3 * _LINE - 4)
    marks = [each for each in (rarity.score, rarity.threshold, runner_up) if each is not None and math.isfinite(each)]
    everything = np.concatenate([np.sort(rarity.strangers)[len(rarity.strangers) // 200 :], rarity.own, marks])
    margin = 0.08 * max(np.ptp(everything), 0.05)
    low = everything.min() - margin
    high = everything.max() + margin

    def across(score: float) -> float:
        return plot.left() + plot.width() * (score - low) / (high - low)

    def caption(score: float, top: float, text: str, colour: str, bold: bool = False) -> None:
        left = min(max(across(score) - 110, area.left()), area.right() - 220)
        side = Qt.AlignmentFlag.AlignLeft if left == area.left() else Qt.AlignmentFlag.AlignRight
        align = Qt.AlignmentFlag.AlignHCenter if area.left() + 70 < across(score) < area.right() - 70 else side
        left = across(score) - 110 if align == Qt.AlignmentFlag.AlignHCenter else left
        write(painter, QRectF(left, top, 220, _LINE), text, _TEXT, colour, bold, align)

    if math.isfinite(rarity.threshold):
        needed = across(rarity.threshold)
        painter.fillRect(QRectF(QPointF(needed, plot.top()), plot.bottomRight()), QColor(c.accent_soft))
        painter.setPen(QPen(QColor(c.accent), 1.5, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(needed, plot.top(), needed, plot.bottom()))
        caption(
            rarity.threshold, area.top(), f"{'A name' if name else 'A match'} takes {rarity.threshold:.3f}", c.accent
        )

    painter.setPen(Qt.PenStyle.NoPen)
    if len(rarity.strangers):
        heights = _density(rarity.strangers, np.linspace(low, high, _STEPS)) * plot.height() * 0.85
        curve = map(
            QPointF, np.linspace(plot.left(), plot.right(), _STEPS).tolist(), (plot.bottom() - heights).tolist()
        )
        painter.setBrush(_strangers_colour())
        painter.drawPolygon(QPolygonF([plot.bottomLeft(), *curve, plot.bottomRight()]))
    painter.setBrush(QColor(NAMED))
    for number, score in enumerate(np.sort(rarity.own).tolist()):
        painter.drawEllipse(QPointF(across(score), plot.bottom() - 9 - 11 * (number % 4)), 4, 4)
    if runner_up is not None:
        _paint_diamond(painter, QPointF(across(runner_up), plot.bottom()))

    at = across(rarity.score)
    painter.setPen(QPen(QColor(c.muted), 1))
    painter.drawLine(QLineF(plot.bottomLeft(), plot.bottomRight()))
    painter.setPen(QPen(QColor(c.text), 2.5))
    painter.drawLine(QLineF(at, plot.top() + 12, at, plot.bottom() + 6))
    caption(
        rarity.score, plot.bottom() + 7, f"{'This face' if name else 'This pair'}: {rarity.score:.3f}", c.text, True
    )
    _paint_legend(painter, area.adjusted(0, area.height() - _LINE, 0, 0), rarity, runner_up is not None)


def _paint_legend(painter: QPainter, area: QRectF, rarity: Rarity, runner_up: bool) -> None:
    entries = (
        (len(rarity.strangers), "Other people here" if rarity.measured else "Typical strangers", _paint_square),
        (len(rarity.own), "Their own faces", _paint_dot),
        (runner_up, "Runner-up", _paint_diamond),
    )
    for shown, text, paint_mark in entries:
        if shown:
            painter.setPen(Qt.PenStyle.NoPen)
            paint_mark(painter, QPointF(area.left() + 6, area.center().y()))
            area.setLeft(area.left() + 18)
            area.setLeft(area.left() + write(painter, area, text, _TEXT - 1, colours().muted) + 16)


def _strangers_colour() -> QColor:
    colour = QColor(colours().muted)
    colour.setAlpha(110)
    return colour


def _paint_square(painter: QPainter, centre: QPointF) -> None:
    painter.fillRect(QRectF(centre.x() - 6, centre.y() - 6, 12, 12), _strangers_colour())


def _paint_dot(painter: QPainter, centre: QPointF) -> None:
    painter.setBrush(QColor(NAMED))
    painter.drawEllipse(centre, 4, 4)


def _paint_diamond(painter: QPainter, centre: QPointF) -> None:
    painter.setBrush(QColor(colours().warning))
    painter.drawPolygon([centre + QPointF(x, y) for x, y in ((0, -7), (6, 0), (0, 7), (-6, 0))])


def _density(scores: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Smoothed, with 1 at its peak."""
    scores = scores[:: len(scores) // 4000 + 1]
    width = max(scores.std() * len(scores) ** -0.2, places[1] - places[0])
    density = np.exp(-0.5 * ((places[:, None] - scores) / width) ** 2).sum(axis=1)
    return density / density.max()
