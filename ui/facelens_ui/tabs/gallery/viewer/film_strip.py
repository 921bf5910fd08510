"""The photos before and after the one in the viewer."""

from collections.abc import Iterator

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from facelens_ui.tabs.gallery.page import Desk, Reel
from facelens_ui.theme import PAGE_MARGIN, colours
from facelens_ui.widgets.images import paint_picture

_HEIGHT = 62
_SPACING = 5


class FilmStrip(QWidget):
    chosen = Signal(int)
    """An index in the reel."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._reel = Reel([])
        self._index = 0
        self._pointed: int | None = None
        self.setAccessibleName("Film strip")
        self.setFixedHeight(_HEIGHT + 30)
        self.setMouseTracking(True)
        for pictures in (desk.small_photos, desk.faces):
            pictures.arrived.connect(self.update)

    def show_place(self, reel: Reel, index: int) -> None:
        self._reel = reel
        self._index = index
        self.update()

    def frames(self) -> Iterator[tuple[int, QRectF]]:
        """The current one is in the middle, unless an end of the reel is in sight."""
        width = _HEIGHT if self._reel.of_faces else 1.4 * _HEIGHT
        count = min(len(self._reel.keys), max(1, int((self.width() - 2 * PAGE_MARGIN) // (width + _SPACING))))
        first = min(max(self._index - count // 2, 0), len(self._reel.keys) - count)
        left = (self.width() - count * (width + _SPACING) + _SPACING) / 2
        for place in range(count):
            yield first + place, QRectF(round(left + place * (width + _SPACING)), 8, round(width), _HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        pictures = self._desk.faces if self._reel.of_faces else self._desk.small_photos
        with QPainter(self) as painter:
            for index, area in self.frames():
                painter.setOpacity(1 if index in (self._index, self._pointed) else 0.5)
                paint_picture(painter, area, pictures.get(self._reel.keys[index]), 5, colours(self).surface)
                if index == self._index:
                    painter.setPen(QPen(QColor("white"), 2))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(area, 5, 5)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointed = self._index_at(event)
        self.update()

    def leaveEvent(self, event: object) -> None:
        self._pointed = None
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._index_at(event)) is not None:
            self._pointed = None
            self.chosen.emit(index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.chosen.emit(self._index - round((event.angleDelta().x() + event.angleDelta().y()) / 120))

    def _index_at(self, event: QMouseEvent) -> int | None:
        return next((index for index, area in self.frames() if area.contains(event.position())), None)
