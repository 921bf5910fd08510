"""A photo on which a face can be chosen, or a box drawn round a missed one."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QTransform

from facelens.vision.faces import Box, Detection
from facelens_ui.tabs.gallery.face_marks import frame_path, frame_round, paint_names, rounded_path
from facelens_ui.theme import colours
from facelens_ui.widgets.face_boxes import face_under
from facelens_ui.widgets.photo_view import PhotoView

DRAWING_HINT = "Drag round the face. The arrows move the box, and with Shift they size it."

_ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_SMALLEST_SIDE = 8


class Marked(NamedTuple):
    """A face with its `caption`, which a `shy` one shows only when it is pointed at or chosen."""

    detection: Detection
    caption: str = ""
    shy: bool = False


class BoxView(PhotoView):
    """While drawing, a drag sets the box, the arrows move it, and with Shift they size it.

    Unless all are `framed`, a face has a frame only when it is pointed at or chosen.
    """

    changed = Signal()
    entered = Signal()
    stepped = Signal(int)
    """Left or Right was pressed, with nothing to move."""

    def __init__(self, framed: bool = True) -> None:
        super().__init__()
        self.marks_shown = True
        self.faces: list[Marked] = []
        self.pointed: int | None = None
        self.chosen: int | None = None
        self.bounds = QRectF()
        self._framed = framed
        self._drawn: QRectF | None = None
        self._corner = QPointF()
        self._captions: dict[int, QRectF | None] = {}
        self.setMouseTracking(True)
        self.overlay = self._paint
        self.clicked.connect(lambda point: self.choose(self._face_at(point)))

    @property
    def drawn(self) -> Box | None:
        box = self._drawn
        return None if box is None else (box.x(), box.y(), box.width(), box.height())

    def choose(self, index: int | None) -> None:
        self.chosen = index
        self.pointed = None
        self._drawn = None
        self.unsetCursor()
        self._changed()

    def choose_next(self) -> None:
        if self.faces:
            self.choose(0 if self.chosen is None else (self.chosen + 1) % len(self.faces))

    def point_at(self, index: int | None) -> None:
        if index != self.pointed:
            self.pointed = index
            self.update()

    def start_drawing(self) -> None:
        side = min(self.bounds.width(), self.bounds.height()) / 4
        self.chosen = None
        self._drawn = QRectF(QPointF(), QSizeF(side, 1.25 * side))
        self._drawn.moveCenter(self.to_photo(QRectF(self.rect()).center()))
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._changed()
        self.setFocus()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._corner = self.to_photo(event.position())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawn is None:
            super().mouseMoveEvent(event)
            self.point_at(self._face_at(self.to_photo(event.position())))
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
        """A click on its caption counts too."""
        if not self.marks_shown:
            return None
        on_screen = self.transform().map(point)
        captioned = (index for index, area in self._captions.items() if area and area.contains(on_screen))
        found = next(captioned, face_under([mark.detection for mark in self.faces], point))
        return found if found is not None and found < len(self.faces) else None

    def _draw(self, box: QRectF) -> None:
        box = box.intersected(self.bounds)
        if min(box.width(), box.height()) >= _SMALLEST_SIDE:
            self._drawn = box
            self.update()

    def _changed(self) -> None:
        self.update()
        self.changed.emit()

    def _paint(self, painter: QPainter, transform: QTransform) -> None:
        photo = transform.mapRect(self.bounds)
        corners = rounded_path(photo.adjusted(-1, -1, 1, 1), 0) - rounded_path(photo, 10)
        painter.fillPath(corners, QColor(colours(self).canvas))
        frames = [frame_round(mark.detection, transform) for mark in self.faces] if self.marks_shown else []
        marked = [index for index in (self.chosen, self.pointed) if index is not None and frames]
        for index, frame in enumerate(frames):
            if self._framed or index in marked:
                _paint_frame(painter, frame, strong=index == self.chosen)
        if self._drawn:
            _paint_frame(painter, transform.mapRect(self._drawn), strong=True)
        always = (index for index in range(len(frames)) if not self.faces[index].shy)
        captioned = [index for index in dict.fromkeys([*marked, *always]) if self.faces[index].caption]
        names = [(frames[index], self.faces[index].caption) for index in captioned]
        places = paint_names(painter, names, photo.intersected(QRectF(self.rect())))
        self._captions = dict(zip(captioned, places, strict=True))


def _paint_frame(painter: QPainter, frame: QRectF, strong: bool) -> None:
    painter.strokePath(frame_path(frame), QPen(QColor(0, 0, 0, 80), 5 if strong else 3))
    painter.strokePath(frame_path(frame), QPen(QColor(255, 255, 255, 255 if strong else 190), 3 if strong else 1.5))
