"""Small painted things with round ends: the rows of a side bar, chips, and labels on pictures."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QFrame, QLabel, QSizePolicy

from facelens_ui.theme import LIGHT, colours, font, icon
from facelens_ui.widgets.basics import Part, column, frame, label
from facelens_ui.widgets.images import paint_picture

SIDE_BAR_WIDTH = 208
Weight = QFont.Weight


class PaintedButton(QAbstractButton):
    """A button that paints itself. Enter presses it, as Space does, and only the keyboard gives it the focus."""

    def __init__(self, text: str, on_click: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.title = text
        self.setAccessibleName(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paint_ground(self, painter: QPainter, colour: str | None, radius: float) -> None:
        """With a ring while it has the focus."""
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        painter.setPen(QPen(QColor(colours(self).accent), 1.5) if self.hasFocus() else Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour) if colour else Qt.BrushStyle.NoBrush)
        inset = 0.75 * self.hasFocus()
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), radius, radius)

    def paint_title(self, painter: QPainter, area: QRect, colour: str, typeface: QFont) -> None:
        painter.setFont(typeface)
        painter.setPen(QColor(colour))
        shown = QFontMetrics(typeface).elidedText(self.title, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)


class Place(PaintedButton):
    """A row of a side bar or a tab of the top bar: an icon or a portrait, a title, and perhaps a count.

    Its owner says which one is current, with `setChecked`. A `subtle` one is grey until then.
    """

    def __init__(self, text: str, icon_name: str, on_click: Callable[[], object], subtle: bool = False) -> None:
        super().__init__(text, on_click)
        self._icon_name = icon_name
        self._subtle = subtle
        self.portrait: Callable[[], QPixmap | None] | None = None
        """Asked at each painting for a picture to show in the icon's place."""
        self.count = 0
        self.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def nextCheckState(self) -> None:
        pass

    def set_count(self, count: int) -> None:
        self.count = count
        self.setAccessibleDescription(f"{count:,} waiting" if count else "")
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(QFontMetrics(font(weight=Weight.DemiBold)).horizontalAdvance(self.title) + 52, 34)

    def paintEvent(self, event: QPaintEvent) -> None:
        own = colours(self)
        current = self.isChecked()
        ink = own.accent if current else own.muted if self._subtle and not self.underMouse() else own.text
        weight = Weight.DemiBold if current else Weight.Medium if self._subtle else Weight.Normal
        with QPainter(self) as painter:
            self.paint_ground(painter, own.accent_soft if current else own.hover if self.underMouse() else None, 8)
            if self.portrait:
                paint_picture(painter, QRectF(8, 5, 24, 24), self.portrait(), 12, own.line)
            else:
                icon(self._icon_name, ink).paint(painter, QRect(11, 8, 18, 18))
            right = self._paint_count(painter) if self.count else self.width() - 8
            self.paint_title(painter, QRect(39, 0, right - 39, self.height()), ink, font(weight=weight))

    def _paint_count(self, painter: QPainter) -> int:
        """Returns where the title must end."""
        own = colours(self)
        text = f"{self.count:,}"
        painter.setFont(font(11, Weight.DemiBold))
        width = max(22, painter.fontMetrics().horizontalAdvance(text) + 12)
        badge = QRect(self.width() - width - 10, 8, width, 18)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(own.accent))
        painter.drawRoundedRect(badge, 9, 9)
        painter.setPen(QColor(own.on_accent))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)
        return badge.left() - 4


class Chip(PaintedButton):
    """A term of a search or a filter. A click removes it."""

    _HEIGHT = 24
    _WIDEST_TITLE = 190

    def __init__(self, text: str, icon_name: str, on_remove: Callable[[], object]) -> None:
        super().__init__(text, on_remove)
        self._icon_name = icon_name
        self.setAccessibleName(f"Remove {text}")
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        title = QFontMetrics(font(13, Weight.Medium)).horizontalAdvance(self.title) + 1
        return QSize(min(title, self._WIDEST_TITLE) + 48, self._HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(64, self._HEIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        own = colours(self)
        with QPainter(self) as painter:
            self.paint_ground(painter, own.accent_soft, self._HEIGHT / 2)
            icon(self._icon_name, own.accent).paint(painter, QRect(8, 5, 14, 14))
            self.paint_title(
                painter, QRect(26, 0, self.width() - 48, self._HEIGHT), own.accent, font(13, Weight.Medium)
            )
            cross = icon("close-circle" if self.underMouse() else "close", own.accent)
            cross.paint(painter, QRect(self.width() - 20, 5, 14, 14))


def pill_size(text: str, pixels: int = 13) -> QSizeF:
    return QSizeF(QFontMetrics(font(pixels, Weight.Medium)).horizontalAdvance(text) + 1.5 * pixels, 1.85 * pixels)


def paint_pill(painter: QPainter, area: QRectF, text: str, pixels: int = 13, marked: bool = False) -> None:
    """A label that can be read on any picture. `pill_size` gives the room that it needs."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(LIGHT.accent) if marked else QColor(0, 0, 0, 165))
    painter.drawRoundedRect(area, area.height() / 2, area.height() / 2)
    painter.setFont(font(pixels, Weight.Medium))
    painter.setPen(QColor("white"))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)


def paint_tick(painter: QPainter, corner: QPointF, ticked: bool) -> None:
    """The mark of a selected picture, or the empty ring that selects one."""
    area = QRectF(corner, QSizeF(22, 22))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor("white"), 1.5))
    painter.setBrush(QColor(LIGHT.accent) if ticked else QColor(0, 0, 0, 70))
    painter.drawEllipse(area)
    if ticked:
        icon("check-bold", "white").paint(painter, area.adjusted(5, 5, -5, -5).toRect())


def side_bar(*parts: Part) -> QFrame:
    """The bar at the left of a tab, with `Place`s under `side_heading`s."""
    layout = column(*parts, gap=2)
    layout.setContentsMargins(10, 12, 10, 12)
    bar = frame("sidebar", layout)
    bar.setFixedWidth(SIDE_BAR_WIDTH)
    return bar


def side_heading(text: str, margin: int = 16) -> QLabel:
    """`margin` is the room above it."""
    heading = label(text, "section")
    heading.setContentsMargins(10, margin, 0, margin // 3)
    return heading
