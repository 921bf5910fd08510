"""Labelled boxes round faces, the same on screen and in exported pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF, QTransform

from facelens.vision.faces import Detection
from facelens_ui.theme import NAMED, UNNAMED

UNKNOWN = "Unknown"


def caption(name: str | None, maybe: str | None, guess: str | None = None) -> str:
    return name or (f"Maybe {maybe}" if maybe else f"Best guess: {guess}" if guess else UNKNOWN)


@dataclass(frozen=True)
class FaceBox:
    """A face with a name has a solid blue box, and one without a dashed amber one, labelled `text` if given."""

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
    font.setBold(True)
    painter.setFont(font)
    shapes = [(box, transform.map(outline(box.detection))) for box in boxes]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for box, shape in shapes:
        width = (3.0 if box.selected else 2.0) * size
        halo = QColor("white") if box.selected else QColor(0, 0, 0, 90)
        dashes = Qt.PenStyle.SolidLine if box.name else Qt.PenStyle.DashLine
        for pen in (QPen(halo, width + 2.5 * size), QPen(QColor(NAMED if box.name else UNNAMED), width, dashes)):
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            painter.drawPolygon(shape)
    # In a crowd the labels that matter most are placed first, and one with no room is left out.
    taken: list[QRectF] = []
    for box, shape in sorted(shapes, key=lambda pair: (not pair[0].selected, not pair[0].name)):
        if box.name or box.selected or shape.boundingRect().width() > 36 * size:
            _paint_label(painter, box, shape.boundingRect(), taken, size)
    painter.restore()


def _paint_label(painter: QPainter, box: FaceBox, face: QRectF, taken: list[QRectF], size: float) -> None:
    inset = 3 * size
    view = QRectF(0, 0, painter.device().width(), painter.device().height()).adjusted(inset, inset, -inset, -inset)
    if not view.intersects(face):
        return
    metrics = QFontMetricsF(painter.font())
    text = metrics.elidedText(
        box.text or box.name or UNKNOWN, Qt.TextElideMode.ElideRight, max(200 * size, face.width())
    )
    width, height = metrics.horizontalAdvance(text) + 14 * size, metrics.height() + 5 * size
    left = min(max(face.center().x() - width / 2, view.left()), view.right() - width)
    for top in (face.bottom() + 5 * size, face.top() - height - 5 * size, face.bottom() - height):
        pill = QRectF(left, min(max(top, view.top()), view.bottom() - height), width, height)
        if not any(pill.intersects(other) for other in taken):
            taken.append(pill)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(NAMED).darker(112) if box.name else QColor(UNNAMED))
            painter.drawRoundedRect(pill, 5 * size, 5 * size)
            painter.setPen(QColor("white" if box.name else "black"))
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
            return
