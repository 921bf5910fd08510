"""Photos in rows under their years or months. Only the rows in view cost anything."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QFont,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QMenu

from facelens.ages import age_at
from facelens.dates import PartialDate
from facelens.video.clock import clock
from facelens.workflows.records import PHOTO_ROW
from facelens_ui.context import AppContext
from facelens_ui.tabs.gallery.thumbnails import Thumbnails
from facelens_ui.tabs.gallery.timeline.layout import HEADING_HEIGHT, Row, TimelineLayout, layout_filling
from facelens_ui.theme import MARGIN, PAGE_MARGIN, colours, font
from facelens_ui.widgets.images import paint_picture
from facelens_ui.widgets.pills import paint_pill, paint_tick, pill_size

_STEPS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}
_STEPS |= {Qt.Key.Key_PageUp: (0, -3), Qt.Key.Key_PageDown: (0, 3)}
_ZOOMS = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
_RESIZE_MILLISECONDS = 40
_RIGHT_MARGIN = 4
_TICK_REACH = 38


class TimelineView(QAbstractScrollArea):
    """A click opens a photo, unless it falls on the ring in its corner or others are already selected."""

    opened = Signal(int)
    """The index of a photo."""
    selection_changed = Signal()
    laid_out = Signal()
    zoom_asked = Signal(int)
    """1 for larger photos, and -1 for smaller ones."""

    def __init__(self, context: AppContext, thumbnails: Thumbnails, row_height: int) -> None:
        super().__init__()
        self._context = context
        self._thumbnails = thumbnails
        self._row_height = row_height
        self._photos = np.empty(0, PHOTO_ROW)
        self.places = TimelineLayout(self._photos, 1, row_height)
        self.born: PartialDate | None = None
        """The birthday by which headings give an age."""
        self.current: int | None = None
        self._chosen: set[int] = set()
        self._anchor = 0
        self._pointed: int | None = None
        self._by_keyboard = False
        self._resized = QTimer(self, singleShot=True, interval=_RESIZE_MILLISECONDS)
        self._resized.timeout.connect(self._arrange)
        self.setAccessibleName("Photos")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(40)
        self.viewport().setMouseTracking(True)
        thumbnails.arrived.connect(self.viewport().update)

    @property
    def ids(self) -> list[int]:
        return self.places.photos["id"].tolist()

    @property
    def selected(self) -> list[int]:
        """Their ids, in the order shown."""
        return [photo for photo in self.ids if photo in self._chosen] if self._chosen else []

    def show_photos(self, photos: np.ndarray) -> None:
        """Keeps the selection, and the photo at the top in its place."""
        self._photos = photos
        self._arrange()

    def clear(self) -> None:
        self._context.jobs.silence(self, "layout")
        self._photos = self._photos[:0]
        self._lay_out(TimelineLayout(self._photos, 1, self._row_height))

    def set_row_height(self, height: int) -> None:
        self._row_height = height
        self._arrange()

    def choose(self, photos: set[int]) -> None:
        self._chosen = photos
        self.viewport().update()
        self.selection_changed.emit()

    def go_to(self, index: int) -> None:
        if not 0 <= index < len(self.places.photos):
            return
        self.current = index
        row = self.places.row_of(index)
        bar = self.verticalScrollBar()
        lowest = row.top + row.height + MARGIN - self.viewport().height()
        bar.setValue(round(min(max(bar.value(), lowest), row.top - HEADING_HEIGHT)))
        when = self.date_of(index)
        self.setAccessibleDescription(f"Photo {index + 1:,}, {when.in_words() if when else 'no date'}")
        self.viewport().update()

    def date_of(self, index: int, digits: int | None = None) -> PartialDate | None:
        text = self.places.photos["date"][index].decode()[:digits]
        return PartialDate.parse(text) if text else None

    def heading(self, group: range) -> tuple[str, str]:
        """The year or month, and how old the person was."""
        newest = self.date_of(group[0])
        oldest = self.date_of(group[-1])
        period = self.date_of(group[0], self.places.date_digits)
        if not (newest and oldest and period):
            return "No date", ""
        age = age_at(self.born, oldest, max(newest, oldest, key=lambda each: each.end))
        return period.in_words(), age.in_words() if age else ""

    def paintEvent(self, event: QPaintEvent) -> None:
        scrolled = self.verticalScrollBar().value()
        if self.places.rows:
            # A row grows to fill the width.
            self._thumbnails.side = round(1.25 * self.places.row_height)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(colours().window))
            painter.translate(PAGE_MARGIN, -scrolled)
            for row in self.places.between(scrolled, scrolled + self.viewport().height()):
                self._paint_headings(painter, row)
                for cell in self.places.cells(row):
                    area = QRectF(cell.left, row.top, cell.width, row.height)
                    self._paint_photo(painter, cell.photo, QRectF(area.toRect()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_range()
        if self._room() != self.places.width:
            self._resized.start()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._by_keyboard = True
            self.go_to(self._first_in_sight() if self.current is None else self.current)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point_at(None)
        return super().viewportEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._photo_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._by_keyboard = False
        index = self._photo_at(event.position())
        if index is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self.current = index
        within = self._to_content(event.position()) - QPointF(*self.places.area(index)[:2])
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._extend_to(index)
        elif self._chosen or event.modifiers() or max(within.x(), within.y()) < _TICK_REACH:
            self._toggle(index)
        else:
            self.opened.emit(index)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        if (index := self._photo_at(QPointF(event.pos())) if by_mouse else self.current) is None:
            return
        self.current = index
        if (photo := self._id(index)) not in self._chosen:
            self.choose({photo})
        QMenu.exec(self.actions(), event.globalPos(), None, self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_asked.emit(int(np.sign(event.angleDelta().y())))
        else:
            super().wheelEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if event.matches(QKeySequence.StandardKey.SelectAll):
            self.choose(set(self.ids))
        elif key == Qt.Key.Key_Escape and self._chosen:
            self.choose(set())
        elif key in _ZOOMS:
            self.zoom_asked.emit(_ZOOMS[key])
        elif not self.places.rows:
            event.ignore()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit(self._first_in_sight() if self.current is None else self.current)
        elif key == Qt.Key.Key_Space and self.current is not None:
            self._toggle(self.current)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End, *_STEPS):
            self._step(key, extend=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        else:
            event.ignore()

    def _step(self, key: Qt.Key, extend: bool) -> None:
        last = len(self.places.photos) - 1
        if key not in _STEPS:
            index = last if key == Qt.Key.Key_End else 0
        elif self.current is None:
            index = self._first_in_sight()
        else:
            across, down = _STEPS[key]
            index = min(max(self.places.beside(self.current, down) + across, 0), last)
        if not self._chosen:
            self._anchor = index if self.current is None else self.current
        self._by_keyboard = True
        self.go_to(index)
        if extend:
            self._extend_to(index)

    def _toggle(self, index: int) -> None:
        self._anchor = index
        self.choose(self._chosen ^ {self._id(index)})

    def _extend_to(self, index: int) -> None:
        first, last = sorted((self._anchor, index))
        self.choose(set(self.places.photos["id"][first : last + 1].tolist()))

    def _id(self, index: int) -> int:
        return int(self.places.photos["id"][index])

    def _first_in_sight(self) -> int:
        top = self.verticalScrollBar().value()
        return next((row.start for row in self.places.between(top, top) if row.top + row.height > top), 0)

    def _to_content(self, point: QPointF) -> QPointF:
        return point + QPointF(-PAGE_MARGIN, self.verticalScrollBar().value())

    def _photo_at(self, point: QPointF) -> int | None:
        place = self._to_content(point)
        return self.places.photo_at(place.x(), place.y())

    def _point_at(self, index: int | None) -> None:
        if index != self._pointed:
            self._pointed = index
            self.viewport().update()

    def _room(self) -> int:
        return max(self.viewport().width() - PAGE_MARGIN - _RIGHT_MARGIN, self._row_height)

    def _arrange(self) -> None:
        arguments = (self._photos, self._room(), self._row_height, self.viewport().height())
        self._context.jobs.run(self, lambda _: layout_filling(*arguments), self._lay_out, slot="layout")

    def _lay_out(self, places: TimelineLayout) -> None:
        def index_now(old: int | None) -> int | None:
            if old is None:
                return None
            return next(iter(np.flatnonzero(places.photos["id"] == self._id(old)).tolist()), None)

        bar = self.verticalScrollBar()
        first = self._first_in_sight() if bar.value() else None
        offset = 0 if first is None else self.places.row_of(first).top - bar.value()
        first = index_now(first)
        self.current = index_now(self.current)
        self._anchor = self.current or 0
        self._pointed = None
        self.places = places
        self._set_range()
        bar.setValue(0 if first is None else round(places.row_of(first).top - offset))
        self.choose(self._chosen.intersection(self.ids) if self._chosen else set())
        self.laid_out.emit()

    def _set_range(self) -> None:
        bar = self.verticalScrollBar()
        bar.setPageStep(self.viewport().height())
        bar.setRange(0, max(0, round(self.places.height) + MARGIN - self.viewport().height()))

    def _paint_headings(self, painter: QPainter, row: Row) -> None:
        if not (groups := self.places.groups_in(row)):
            return
        lefts = {cell.photo: cell.left for cell in self.places.cells(row)}
        edges = [lefts[group.start] for group in groups] + [self.places.width]
        for group, left, right in zip(groups, edges, edges[1:], strict=False):
            title, age = self.heading(group)
            painter.setFont(font(16, QFont.Weight.Bold))
            painter.setPen(QColor(colours().text))
            title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, int(right - left))
            painter.drawText(QPointF(left, row.top - 12), title)
            left += painter.fontMetrics().horizontalAdvance(title) + 9
            painter.setFont(font())
            painter.setPen(QColor(colours().muted))
            for words in (age, f"at {age.partition(' year')[0]}" if age[:1].isdigit() else ""):
                if painter.fontMetrics().horizontalAdvance(words) < right - left - 8:
                    painter.drawText(QPointF(left, row.top - 12), words)
                    break

    def _paint_photo(self, painter: QPainter, index: int, area: QRectF) -> None:
        theme = colours()
        photo, _, _, duration, missing, version = self.places.photos[index].item()
        chosen = photo in self._chosen
        if chosen:
            paint_picture(painter, area, None, 4, theme.accent_soft)
        inner = area.adjusted(10, 10, -10, -10) if chosen else area
        paint_picture(painter, inner, self._thumbnails.get(photo, (version, missing)), 4, theme.surface)
        marks = [f"▶ {clock(duration)}" if duration >= 0 else "", "Missing" if missing else ""]
        if text := "  ".join(filter(None, marks)):
            badge = QRectF(QPointF(), pill_size(text, 11))
            badge.moveBottomLeft(inner.bottomLeft() + QPointF(6, -6))
            paint_pill(painter, badge, text, 11)
        if self._chosen or index == self._pointed:
            paint_tick(painter, area.topLeft() + QPointF(7, 7), chosen)
        if index == self.current and self._by_keyboard and self.hasFocus():
            painter.setPen(QPen(QColor(theme.accent), 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(area.adjusted(-0.5, -0.5, 0.5, 0.5), 5, 5)
