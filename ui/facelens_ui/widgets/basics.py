"""Labels, buttons and layouts in the house style. They show users' text as text."""

import html
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QShortcut, QTextLayout, QTextOption
from PySide6.QtWidgets import (
    QBoxLayout,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from facelens_ui.theme import GAP, MARGIN, PANEL_WIDTH, colours, set_icon

Part = QWidget | QLayout | None
"""None is stretch."""

Action = tuple[str, Callable[[], object]]
"""A title, and what choosing it does."""

L = TypeVar("L", bound=QBoxLayout)


class Dialog(QDialog):
    """It is deleted once it is closed."""

    def __init__(self, parent: QWidget, title: str, least_width: int = 420) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(least_width)


def label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    """From the largest down, `kind` is "headline", "title", "subtitle" or "heading".

    Grey text is "muted", a small "caption" or the small heading of a "section". A "warning" is amber.
    """
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("kind", kind)
    widget.setWordWrap(wrap)
    return widget


class Line(QLabel):
    """One line of plain text, which ends in dots where there is no room for it."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("kind", kind)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width() + 1)
        with QPainter(self) as painter:
            painter.setPen(self.palette().color(self.foregroundRole()))
            painter.drawText(area, self.alignment() | Qt.TextFlag.TextSingleLine, shown)


class Paragraph(QLabel):
    """Grey plain text that wraps, with more room between its lines than a label gives."""

    _LINE_PIXELS = 21

    def __init__(self, text: str = "") -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setText(text)

    def heightForWidth(self, width: int) -> int:
        return self._laid_out(width).lineCount() * self._LINE_PIXELS

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QColor(colours(self).muted))
            self._laid_out(self.width()).draw(painter, QPointF(0, 2))

    def _laid_out(self, width: int) -> QTextLayout:
        layout = QTextLayout(self.text(), self.font())
        option = QTextOption(self.alignment())
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, line.lineNumber() * self._LINE_PIXELS))
        layout.endLayout()
        return layout


def plain_tip(text: str) -> str:
    """Tooltips guess whether their text is HTML, so make it HTML that shows the text."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def button(
    text: str,
    icon: str | None = None,
    on_click: Callable[[], object] | None = None,
    kind: str = "",
    shortcut: str | None = None,
    show_text: bool = True,
) -> QPushButton:
    """`kind` is "primary", "quiet" (no outline), "subtle" (grey too) or "link".

    Without `show_text`, the text is the tooltip and the accessible name.
    """
    widget = QPushButton((" " * bool(icon) + text.replace("&", "&&")) if show_text else "")
    widget.setProperty("kind", kind)
    widget.setAccessibleName(text)
    widget.setAutoDefault(False)
    if kind == "link":
        widget.setCursor(Qt.CursorShape.PointingHandCursor)
    # The focus ring is for the keyboard.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        widget.setIconSize(QSize(18, 18))
        set_icon(widget, icon)
    if shortcut:
        # The button's own shortcut would click a tenth of a second late, after a quick typist's next key.
        QShortcut(QKeySequence(shortcut), widget, widget.click)
        text += f" ({keys_in_words(shortcut)})"
    if shortcut or not show_text:
        widget.setToolTip(plain_tip(text))
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def keys_in_words(shortcut: str) -> str:
    return QKeySequence(shortcut).toString(QKeySequence.SequenceFormat.NativeText)


def set_caption(widget: QPushButton, text: str) -> None:
    widget.setText(" " * (not widget.icon().isNull()) + text.replace("&", "&&"))
    widget.setAccessibleName(text)


def with_menu(widget: QPushButton, *actions: Action) -> QPushButton:
    menu = QMenu(widget)
    for title, action in actions:
        menu.addAction(title, partial(action))
    # Qt never tells the button that the pointer left it for the menu, so it would stay lit.
    menu.aboutToHide.connect(lambda: widget.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    widget.setMenu(menu)
    return widget


def pills(name: str, titles: Sequence[str]) -> QTabBar:
    """One of a few choices."""
    bar = QTabBar(expanding=False, usesScrollButtons=False)
    bar.setAccessibleName(name)
    bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title in titles:
        bar.addTab(title)
    return bar


def page_bar(name: str, titles: Sequence[str]) -> QTabBar:
    """Chooses among a tab's pages, as Alt+1, Alt+2… do."""
    bar = pills(name, titles)
    for index in range(len(titles)):
        keys = f"Alt+{index + 1}"
        bar.setTabToolTip(index, keys_in_words(keys))
        QShortcut(QKeySequence(keys), bar, partial(bar.tabBarClicked.emit, index))
    bar.tabBarClicked.connect(bar.setCurrentIndex)
    return bar


def export_button(on_click: Callable[[], object] | None = None) -> QPushButton:
    """The same in every tab. Without `on_click`, give it a menu."""
    return button("Export…" if on_click else "Export", "export-variant", on_click, shortcut="Ctrl+E")


def row(*parts: Part, margin: int = 0, gap: int = GAP) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, gap)


def column(*parts: Part, margin: int = 0, gap: int = GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, gap)


def frame(kind: str, layout: QLayout) -> QFrame:
    """`kind` is "card", or empty for a plain container."""
    widget = QFrame()
    widget.setProperty("kind", kind)
    widget.setLayout(layout)
    return widget


def inset(layout: L, left: int, top: int, right: int, bottom: int) -> L:
    layout.setContentsMargins(left, top, right, bottom)
    return layout


def card(*parts: Part, gap: int = GAP) -> QFrame:
    return frame("card", column(*parts, margin=MARGIN + 2, gap=gap))


def clear(layout: QLayout) -> None:
    """Delete the widgets in `layout`."""
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()


def scrolling(layout: QLayout) -> QScrollArea:
    """Scrolls up and down where the window is too low for `layout`."""
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(frame("", layout))
    return area


def tool_bar(*parts: Part) -> QFrame:
    """The slim bar at the top of a tab."""
    layout = row(*parts)
    layout.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
    bar = frame("bar", layout)
    bar.setSizePolicy(bar.sizePolicy().horizontalPolicy(), bar.sizePolicy().Policy.Fixed)
    return bar


def side_panel(*parts: Part) -> QFrame:
    """The panel at the right of a tab."""
    panel = frame("panel", column(*parts, margin=MARGIN))
    panel.setFixedWidth(PANEL_WIDTH)
    return panel


def _filled(layout: L, parts: tuple[Part, ...], margin: int, gap: int) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
