"""Two faces with their parts tinted and joined by how well they agree, and the list of those parts."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from facelens.explanation.parts import CANVAS, PARTS, PartAgreement, canvas_to_show
from facelens.vision.faces import Face
from facelens_ui.figures.drawing import paint_rounded, write
from facelens_ui.theme import colours
from facelens_ui.widgets.images import to_qimage

ROW = 28

_SHOWN = QRectF(14, 14, CANVAS - 28, CANVAS - 28)
_ZOOM = 3
# The line's pattern says what its colour says.
_LOOKS = {
    "alike": ("#2F9BFF", Qt.PenStyle.SolidLine),
    "somewhat alike": ("#A9B2C0", Qt.PenStyle.DashLine),
    "different": ("#F28C1E", Qt.PenStyle.DotLine),
    "not compared": ("#A9B2C0", Qt.PenStyle.NoPen),
}
# Where each part's line starts, in pixels of the canvas, and how far it bows down, so that no two lie on each other.
_LINES = {
    "brows": (88, 60, -16),
    "left eye": (70, 76, -13),
    "right eye": (106, 76, 9),
    "nose": (88, 94, 8),
    "mouth": (88, 117, 6),
    "outline": (88, 140, 8),
}


def face_image(face: Face) -> QImage:
    return to_qimage(canvas_to_show(face, CANVAS * _ZOOM))


def paint_face(painter: QPainter, area: QRectF, image: QImage) -> None:
    paint_rounded(painter, area, image.copy(QRectF(_SHOWN.topLeft() * _ZOOM, _SHOWN.size() * _ZOOM).toRect()), 12)


def paint_parts(painter: QPainter, areas: Sequence[QRectF], parts: Sequence[PartAgreement]) -> None:
    """Over the two faces that `paint_face` put in `areas`."""
    outlines = {part.name: part.outline for part in PARTS}
    for part in parts:
        tint = QColor(_LOOKS[part.words][0])
        painter.setPen(QPen(tint, 1.3))
        tint.setAlpha(200 if part.agreement is None else 30)
        painter.setBrush(QBrush(tint, Qt.BrushStyle.BDiagPattern) if part.agreement is None else tint)
        for area in areas:
            painter.drawPolygon(QPolygonF([_placed(area, point) for point in outlines[part.name]]))
    for part in parts:
        if part.agreement is not None:
            _paint_line(painter, areas, part)


def paint_list(painter: QPainter, area: QRectF, parts: Sequence[PartAgreement]) -> None:
    c = colours()
    for number, part in enumerate(parts):
        line = QRectF(area.left(), area.top() + number * ROW, area.width(), ROW)
        write(painter, line, part.name.capitalize(), 14, c.text)
        track = QRectF(line.left() + 80, line.center().y() - 4, line.width() - 200, 8)
        painter.setPen(Qt.PenStyle.NoPen)
        for share, colour in ((1, c.line), (part.agreement or 0, _LOOKS[part.words][0])):
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(
                QRectF(track.topLeft(), track.size()).adjusted(0, 0, (share - 1) * track.width(), 0), 4, 4
            )
        write(painter, line.adjusted(track.right() - line.left() + 12, 0, 0, 0), part.words, 14, c.muted)


def _paint_line(painter: QPainter, areas: Sequence[QRectF], part: PartAgreement) -> None:
    colour, pattern = _LOOKS[part.words]
    x, y, bow = _LINES[part.name]
    start, end = (_placed(area, np.array([x, y])) for area in areas)
    path = QPainterPath(start)
    path.quadTo((start + end) / 2 + QPointF(0, 2 * bow), end)
    painter.strokePath(path, QPen(QColor(0, 0, 0, 50), 3.6))
    painter.strokePath(path, QPen(QColor(colour), 2, pattern))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    for point in (start, end):
        painter.drawEllipse(point, 3, 3)


def _placed(area: QRectF, point: np.ndarray) -> QPointF:
    return area.topLeft() + (QPointF(*point.tolist()) - _SHOWN.topLeft()) * (area.width() / _SHOWN.width())
