"""Labelled boxes round faces, the same on screen and in exported pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from facelens.vision.faces import Detection
from facelens_ui.theme import NAMED

UNKNOWN = "Unknown"

_CORNER_SHARE = 0.14


def caption(name: str | None, maybe: str | None, guess: str | None = None) -> str:
    return name or (f"Maybe {maybe}" if maybe else f"Best guess: {guess}" if guess else UNKNOWN)


@dataclass(frozen=True)
class FaceBox:
    """A face with a name has a solid blue box, and one without a dashed white one, labelled `text` if given."""

    detection: Detection
    name: str | None
    selected: bool = False
    text: str | None = None


def outline(detection: Detection) -> QPolygonF:
    # Few heads are quite straight, and boxes that all lean a little look like a fault.
    squared = round(detection.angle / 90) * 90
    drawn = replace(detection, angle=squared) if abs(detection.angle - squared) < 15 else detection
    return QPolygonF([QPointF(x, y) for x, y in drawn.corners.tolist()])


def face_under(detections: Sequence[Detection], point: QPointF) -> int | None:
    """The index of the smallest face whose box holds `point`."""
    hits = [i for i, found in enumerate(detections) if outline(found).containsPoint(point, Qt.FillRule.OddEvenFill)]
    return min(hits, key=lambda index: detections[index].side, default=None)


def paint_boxes(painter: QPainter, transform: QTransform, boxes: Sequence[FaceBox], size: float = 1.0) -> None:
    """`transform` maps the photo's pixels to the painter's, and `size` scales lines and text."""
    painter.save()
    font = painter.font()
    font.setPixelSize(round(13 * size))
    font.setWeight(QFont.Weight.Medium)
    painter.setFont(font)
    shapes = [(box, transform.map(outline(box.detection))) for box in boxes]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for box, shape in shapes:
        width = (3.0 if box.selected else 2.0) * size
        path = _with_round_corners(shape)
        dashes = Qt.PenStyle.SolidLine if box.name or box.selected else Qt.PenStyle.DashLine
        painter.strokePath(path, QPen(QColor(0, 0, 0, 70), width + 2 * size))
        painter.strokePath(path, QPen(QColor(NAMED if box.name else "white"), width, dashes))
    # In a crowd the labels that matter most are placed first, and one with no room is left out.
    taken: list[QRectF] = []
    for box, shape in sorted(shapes, key=lambda pair: (not pair[0].selected, not pair[0].name)):
        if box.name or box.selected or shape.boundingRect().width() > 36 * size:
            _paint_label(painter, box, shape.boundingRect(), taken, size)
    painter.restore()


def _with_round_corners(shape: QPolygonF) -> QPainterPath:
    corners = shape.toList()
    path = QPainterPath((corners[0] + corners[-1]) / 2)
    for before, corner, after in zip([corners[-1], *corners], corners, [*corners[1:], corners[0]], strict=False):
        path.lineTo(corner + (before - corner) * _CORNER_SHARE)
        path.quadTo(corner, corner + (after - corner) * _CORNER_SHARE)
    path.closeSubpath()
    return path


def _paint_label(painter: QPainter, box: FaceBox, face: QRectF, taken: list[QRectF], size: float) -> None:
    inset = 3 * size
    view = QRectF(0, 0, painter.device().width(), painter.device().height()).adjusted(inset, inset, -inset, -inset)
    if not view.intersects(face):
        return
    metrics = QFontMetricsF(painter.font())
    text = metrics.elidedText(
        box.text or box.name or UNKNOWN, Qt.TextElideMode.ElideRight, max(200 * size, face.width())
    )
    width = metrics.horizontalAdvance(text) + 20 * size
    height = metrics.height() + 7 * size
    left = min(max(face.center().x() - width / 2, view.left()), view.right() - width)
    for top in (face.bottom() + 5 * size, face.top() - height - 5 * size, face.bottom() - height):
        pill = QRectF(left, min(max(top, view.top()), view.bottom() - height), width, height)
        if not any(pill.intersects(other) for other in taken):
            taken.append(pill)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(NAMED).darker(112) if box.name else QColor(0, 0, 0, 165))
            painter.drawRoundedRect(pill, height / 2, height / 2)
            painter.setPen(QColor("white"))
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
            return
