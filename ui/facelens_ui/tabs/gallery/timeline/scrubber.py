"""The years beside a timeline, which take its scroll bar's place."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from facelens_ui.tabs.gallery.timeline.layout import HEADING_HEIGHT
from facelens_ui.tabs.gallery.timeline.view import TimelineView
from facelens_ui.theme import colours, font

_WIDTH = 64
_END_MARGIN = 30
_LABEL_HEIGHT = 26


class _Year(NamedTuple):
    title: str
    top: float
    """In the timeline."""


class Scrubber(QWidget):
    """A click or a drag goes to that time, and Up and Down go a year at a time."""

    def __init__(self, view: TimelineView) -> None:
        super().__init__()
        self._view = view
        self._bar = view.verticalScrollBar()
        self.years: list[_Year] = []
        self._pointer: float | None = None
        self.setAccessibleName("Years")
        self.setFixedWidth(_WIDTH)
        self.setMouseTracking(True)
        view.laid_out.connect(self._list_years)
        self._bar.valueChanged.connect(self._scrolled)
        self._bar.rangeChanged.connect(self._scrolled)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._bar.maximum():
            return
        theme = colours()
        current = self._year_at(self._bar.value())
        pointed = None if self._pointer is None else self._year_at(self._target(self._pointer))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for year in self._labelled(pointed, current):
                area = QRectF(6, self._place(year.top) - 11, _WIDTH - 18, 22)
                if year is pointed or (year is current and self.hasFocus()):
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(QColor(theme.accent_soft if year is current else theme.hover))
                    painter.drawRoundedRect(area, 11, 11)
                painter.setFont(font(12, QFont.Weight.Bold if year is current else QFont.Weight.Normal))
                painter.setPen(QColor(theme.accent if year is current else theme.muted))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, year.title)
            self._paint_thumb(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._bar.setValue(round(self._target(event.position().y())))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position().y()
        if event.buttons():
            self._pointer = None
            self._bar.setValue(round(self._top_at(event.position().y())))
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self._view.viewport(), event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here = self._bar.value()
        if event.key() == Qt.Key.Key_Down:
            self._bar.setValue(round(next((year.top for year in self.years if year.top > here + 1), here)))
        elif event.key() == Qt.Key.Key_Up:
            self._bar.setValue(round(next((year.top for year in self.years[::-1] if year.top < here - 1), 0)))
        else:
            super().keyPressEvent(event)

    def _list_years(self) -> None:
        places = self._view.places
        self.years = []
        for start in places.year_starts:
            when = self._view.date_of(start)
            self.years.append(
                _Year(str(when.start.year) if when else "None", places.row_of(start).top - HEADING_HEIGHT)
            )
        self._scrolled()

    def _scrolled(self) -> None:
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus if self._bar.maximum() else Qt.FocusPolicy.NoFocus)
        year = self._year_at(self._bar.value())
        self.setAccessibleDescription(year.title if year else "")
        self.update()

    def _year_at(self, top: float) -> _Year | None:
        """Of several that begin in one row, the first."""
        return max((year for year in self.years if year.top <= top + 1), key=lambda year: year.top, default=None)

    def _labelled(self, *first: _Year | None) -> list[_Year]:
        """As many as have room. A year that gives way to one of the `first` frees none for others, so none jump."""
        usual: list[_Year] = []
        for year in self.years:
            if not usual or self._place(year.top) - self._place(usual[-1].top) >= _LABEL_HEIGHT:
                usual.append(year)
        shown: list[_Year] = []
        for year in [*filter(None, first), *usual]:
            if all(abs(self._place(year.top) - self._place(other.top)) >= 0.7 * _LABEL_HEIGHT for other in shown):
                shown.append(year)
        return shown

    def _target(self, y: float) -> float:
        """A year's start, if its label is there."""
        near = (year.top for year in self._labelled() if abs(self._place(year.top) - y) < _LABEL_HEIGHT / 2.5)
        return next(near, self._top_at(y))

    def _place(self, top: float) -> float:
        return _END_MARGIN + top / max(self._view.places.height, 1) * (self.height() - 2 * _END_MARGIN)

    def _top_at(self, y: float) -> float:
        return (y - _END_MARGIN) / max(self.height() - 2 * _END_MARGIN, 1) * self._view.places.height

    def _paint_thumb(self, painter: QPainter) -> None:
        start = self._place(self._bar.value())
        end = self._place(self._bar.value() + self._bar.pageStep())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().line))
        painter.drawRoundedRect(
            QRectF(QPointF(_WIDTH - 8, start - 10), QPointF(_WIDTH - 4, max(end - 10, start + 10))), 2, 2
        )
