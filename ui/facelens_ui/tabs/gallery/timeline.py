"""Photos in justified rows under years and months. Only the rows in view cost anything."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from facelens.video.clock import clock
from facelens.workflows.find import previews
from facelens.workflows.records import StoredPhoto
from facelens_ui.context import AppContext
from facelens_ui.figures.drawing import write
from facelens_ui.tabs.gallery.thumbnails import Thumbnails
from facelens_ui.tabs.gallery.timeline_layout import ROW_HEIGHT, Heading, TimelineLayout
from facelens_ui.theme import MARGIN, colours

_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_STEPS |= {Qt.Key.Key_PageUp: (0, -3), Qt.Key.Key_PageDown: (0, 3)}
_RESIZE_MILLISECONDS = 60


class Timeline(QAbstractScrollArea):
    opened = Signal(int)
    """The index of a photo, on Enter or a double click."""
    selection_changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.photos: Sequence[StoredPhoto] = []
        self.current: int | None = None
        self.thumbnails = Thumbnails(context, previews, ROW_HEIGHT, batch=6, square=False)
        self._layout = TimelineLayout([], 1)
        self._chosen: set[int] = set()
        self._anchor = 0
        self._resized = QTimer(self, singleShot=True, interval=_RESIZE_MILLISECONDS)
        self._resized.timeout.connect(lambda: self.show_photos(self.photos))
        self.setAccessibleName("Photos")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.verticalScrollBar().setSingleStep(40)
        self.thumbnails.arrived.connect(self.viewport().update)

    @property
    def selected(self) -> list[StoredPhoto]:
        return [photo for photo in self.photos if photo.id in self._chosen] if self._chosen else []

    def show_photos(self, photos: Sequence[StoredPhoto]) -> None:
        """Keeps the selection, and the photo at the top in its place."""
        self.photos, width = photos, max(self.viewport().width() - 2 * MARGIN, ROW_HEIGHT)
        self._context.jobs.run(self, lambda _: TimelineLayout(photos, width), self._lay_out, slot="layout")

    def go_to(self, index: int, select: bool = True) -> None:
        if not 0 <= index < len(self._layout.photos):
            return
        self.current = self._anchor = index
        photo, (_, top, _, height), bar = self._layout.photos[index], self._layout.area(index), self.verticalScrollBar()
        bar.setValue(round(min(max(bar.value(), top + height + MARGIN - self.viewport().height()), top - MARGIN)))
        self.setAccessibleDescription(f"{photo.path.name if photo.path else 'No file'}, {photo.taken or 'no date'}")
        self.choose({photo.id} if select else self._chosen)

    def paintEvent(self, event: QPaintEvent) -> None:
        c, scrolled = colours(), self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(c.window))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(MARGIN, -scrolled)
            rows = self._layout.between(scrolled, scrolled + self.viewport().height())
            for top, height, content in rows:
                if isinstance(content, Heading):
                    area = QRectF(0, top + 8 * content.is_year, self._layout.width, height)
                    write(painter, area, content.text, 26 if content.is_year else 15, c.text, bold=True)
                else:
                    for index, left, width in self._layout.cells(height, content):
                        self._paint_photo(painter, index, QRectF(left, top, width, height))
            if rows and isinstance(first := rows[0][2], range) and (taken := self._layout.photos[first[0]].taken):
                _paint_badge(painter, QRectF(4, scrolled + 8, 200, 26), f"{taken:%B %Y}", 14)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized.start()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index, keys = self._photo_at(event.position().toPoint()), event.modifiers()
        if index is None:
            self.choose(set())
        elif event.button() == Qt.MouseButton.LeftButton or self._layout.photos[index].id not in self._chosen:
            self._move(index, keys)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self._photo_at(event.position().toPoint())) is not None:
            self.opened.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = Qt.Key(event.key()), len(self._layout.photos) - 1
        if event.matches(QKeySequence.StandardKey.SelectAll) or key == Qt.Key.Key_Escape:
            self.choose(set() if key == Qt.Key.Key_Escape else {photo.id for photo in self.photos})
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current is not None:
            self.opened.emit(self.current)
        elif last >= 0 and key in (Qt.Key.Key_Home, Qt.Key.Key_End, *_STEPS):
            across, down = _STEPS.get(key, (last if key == Qt.Key.Key_End else -last, 0))
            index = 0 if self.current is None else self._layout.beside(self.current, down)
            index += across * (self.current is not None or key == Qt.Key.Key_End)
            self._move(min(max(index, 0), last), event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        else:
            super().keyPressEvent(event)

    def _lay_out(self, layout: TimelineLayout) -> None:
        old, bar = self._layout, self.verticalScrollBar()
        shown = next(
            ((top, own[0]) for top, _, own in old.between(bar.value(), bar.value() + 400) if isinstance(own, range)),
            None,
        )
        places = {photo.id: index for index, photo in enumerate(layout.photos)}
        self._layout, offset = layout, shown and shown[0] - bar.value()
        self.current = None if self.current is None else places.get(old.photos[self.current].id)
        self._anchor, was_scrolled = self.current or 0, bar.value()
        bar.setPageStep(self.viewport().height())
        bar.setRange(0, max(0, round(layout.height) + MARGIN - self.viewport().height()))
        index = places.get(old.photos[shown[1]].id) if shown and was_scrolled else None
        bar.setValue(0 if index is None else round(layout.area(index)[1] - (offset or 0)))
        self.choose(self._chosen & places.keys())

    def _photo_at(self, point: QPoint) -> int | None:
        return self._layout.photo_at(point.x() - MARGIN, point.y() + self.verticalScrollBar().value())

    def _move(self, index: int, keys: Qt.KeyboardModifier) -> None:
        photos, anchor, chosen = self._layout.photos, self._anchor, self._chosen
        self.go_to(index, select=False)
        if keys & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = anchor
            self.choose({photo.id for photo in photos[min(anchor, index) : max(anchor, index) + 1]})
        else:
            self.choose({photos[index].id} ^ (chosen if keys & Qt.KeyboardModifier.ControlModifier else set()))

    def choose(self, photos: set[int]) -> None:
        self._chosen = photos
        self.viewport().update()
        self.selection_changed.emit()

    def _paint_photo(self, painter: QPainter, index: int, area: QRectF) -> None:
        c, photo = colours(), self._layout.photos[index]
        chosen = photo.id in self._chosen
        painter.fillRect(area, QColor(c.accent if chosen else c.canvas))
        inner = area.adjusted(5, 5, -5, -5) if chosen else area
        if pixmap := self.thumbnails.get(photo.id, (photo.files, photo.missing)):
            source = QRectF(QPoint(), area.size().scaled(pixmap.size().toSizeF(), Qt.AspectRatioMode.KeepAspectRatio))
            source.moveCenter(QRectF(pixmap.rect()).center())
            painter.drawPixmap(inner, pixmap, source)
        marks = [f"▶ {clock(photo.duration)}" if photo.duration is not None else "", "Missing" * photo.missing]
        if text := "  ".join(filter(None, [*marks, "Auto" * (not photo.confirmed)])):
            _paint_badge(painter, QRectF(inner.left() + 5, inner.bottom() - 25, inner.width() - 10, 20), text, 12)
        if index == self.current and self.hasFocus():
            painter.setPen(QPen(QColor(c.text), 1, Qt.PenStyle.DotLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area.adjusted(-1, -1, 1, 1))


def _paint_badge(painter: QPainter, area: QRectF, text: str, size: int) -> None:
    inner = area.adjusted(7, 0, 0, 0)
    width = write(painter, inner, text, size, "transparent", bold=True)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 160))
    painter.drawRoundedRect(QRectF(area.left(), area.top(), width + 14, area.height()), 6, 6)
    write(painter, inner, text, size, "white", bold=True)
