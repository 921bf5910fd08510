"""The quiet marks on a photo of the library: a frame round one face, and names under the others."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QTransform

from facelens.vision.faces import Detection
from facelens_ui.widgets.face_boxes import outline
from facelens_ui.widgets.pills import paint_pill, pill_size

_WIDEST_NAME = 200


def frame_round(detection: Detection, transform: QTransform) -> QRectF:
    area = transform.map(outline(detection)).boundingRect()
    room = 0.08 * area.width()
    return area.adjusted(-room, -room, room, room)


def rounded_path(area: QRectF, radius: float) -> QPainterPath:
    path = QPainterPath()
    path.addRoundedRect(area, radius, radius)
    return path


def frame_path(frame: QRectF) -> QPainterPath:
    return rounded_path(frame, min(16, frame.width() / 6))


def paint_names(
    painter: QPainter, names: Iterable[tuple[QRectF, str]], within: QRectF, avoid: Iterable[QRectF] = ()
) -> list[QRectF | None]:
    """Each name goes under its frame, or else above it. One that finds no room is left out. Returns their places."""
    taken = list(avoid)
    places: list[QRectF | None] = []
    for frame, name in names:
        text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
        size = pill_size(text)
        left = min(max(frame.center().x() - size.width() / 2, within.left() + 4), within.right() - size.width() - 4)
        under = min(frame.bottom() + 4, within.bottom() - size.height() - 6)
        tops = (under, frame.top() - size.height() - 4, under + size.height() + 2)
        tries = (QRectF(QPointF(left, top), size) for top in tops if frame.intersects(within))
        pill = next((each for each in tries if within.contains(each) and not any(map(each.intersects, taken))), None)
        places.append(pill)
        if pill:
            taken.append(pill)
            paint_pill(painter, pill, text)
    return places
