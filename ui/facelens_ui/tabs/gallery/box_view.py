"""A photo on which a face can be chosen, or a box drawn round a missed one."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QTransform

from facelens.vision.faces import Box, Detection, detection_from_box
from facelens_ui.widgets.face_boxes import FaceBox, face_under, paint_boxes
from facelens_ui.widgets.photo_view import PhotoView

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_SMALLEST_SIDE = 8


class Marked(NamedTuple):
    detection: Detection
    name: str | None = None
    automatic: bool = False


class BoxView(PhotoView):
    """While drawing, a drag sets the box, the arrows move it, and with Shift they size it.

    A `quiet` one shows a face's box and name only when it is pointed at or chosen.
    """

    changed = Signal()
    entered = Signal()
    stepped = Signal(int)
    """Left or Right was pressed, with nothing to move."""

    def __init__(self, quiet: bool = False) -> None:
        super().__init__()
        self.quiet, self.boxes_shown = quiet, True
        self.faces: list[Marked] = []
        self.pointed: int | None = None
        self.setMouseTracking(True)
        self.chosen: int | None = None
        self.bounds = QRectF()
        self._drawn: QRectF | None = None
        self._corner = QPointF()
        self.overlay = self._paint
        self.clicked.connect(lambda point: self.choose(self._face_at(point)))

    @property
    def drawn(self) -> Box | None:
        box = self._drawn
        return None if box is None else (box.x(), box.y(), box.width(), box.height())

    def choose(self, index: int | None) -> None:
        self.chosen, self._drawn, self.pointed = index, None, None
        self.unsetCursor()
        self._changed()

    def start_drawing(self) -> None:
        side = min(self.bounds.width(), self.bounds.height()) / 4
        self.chosen, self._drawn = None, QRectF(QPointF(), QSizeF(side, 1.25 * side))
        self._drawn.moveCenter(self.to_photo(QRectF(self.rect()).center()))
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocus()
        self._changed()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._corner = self.to_photo(event.position())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawn is None:
            super().mouseMoveEvent(event)
            if (pointed := self._face_at(self.to_photo(event.position()))) != self.pointed:
                self.pointed = pointed
                self.update()
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self._draw(QRectF(self._corner, self.to_photo(event.position())).normalized())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drawn is None:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        arrow = _ARROWS.get(Qt.Key(event.key()))
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return self.entered.emit()
        if arrow and arrow[0] and self._drawn is None and not self.zoomed:
            return self.stepped.emit(arrow[0])
        if self._drawn is None or arrow is None:
            return super().keyPressEvent(event)
        step = QPointF(*arrow) * max(self._drawn.width(), self._drawn.height()) / 10
        sizing = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._draw(self._drawn.adjusted(0, 0, step.x(), step.y()) if sizing else self._drawn.translated(step))

    def _face_at(self, point: QPointF) -> int | None:
        return face_under([mark.detection for mark in self.faces], point) if self.boxes_shown else None

    def _draw(self, box: QRectF) -> None:
        box = box.intersected(self.bounds)
        if min(box.width(), box.height()) >= _SMALLEST_SIDE:
            self._drawn = box
            self.update()

    def _changed(self) -> None:
        self.update()
        self.changed.emit()

    def _paint(self, painter: QPainter, transform: QTransform) -> None:
        boxes = [
            FaceBox(found, name, index == self.chosen, f"{name} (auto)" if automatic else name or "No name")
            for index, (found, name, automatic) in enumerate(self.faces)
            if self.boxes_shown and (not self.quiet or index in (self.chosen, self.pointed))
        ]
        if box := self.drawn:
            boxes.append(FaceBox(detection_from_box(box), None, True, "New face"))
        paint_boxes(painter, transform, boxes)
