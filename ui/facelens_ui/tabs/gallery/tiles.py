"""A grid of pictures with captions, which stays quick with a hundred thousand of them."""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPointF,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QGuiApplication,
    QHelpEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QToolTip

from facelens_ui.tabs.gallery.thumbnails import Thumbnails
from facelens_ui.theme import colours, font, icon
from facelens_ui.widgets.basics import plain_tip
from facelens_ui.widgets.images import paint_picture
from facelens_ui.widgets.pills import paint_pill, paint_tick, pill_size

TILE_INSET = 5
"""The room round each picture, for the ring that marks it."""

_CAPTION_HEIGHTS = (0, 22, 46)
_SCROLL_BAR_WIDTH = 13


class Tile(NamedTuple):
    """`key` stays the same across reloads, and `picture` is what the grid's thumbnails know it by.

    A `badge` is written on the picture.
    """

    key: Hashable
    picture: int | None
    title: str
    detail: str = ""
    flagged: bool = False
    badge: str = ""
    starred: bool = False


class TileGrid(QListView):
    """Each tile has `lines` of caption: none, its title, or its detail too.

    Square pictures grow from `side` to fill the rows. `round` ones keep it, and have more room between them. A
    `strip` is one row, which scrolls sideways. Its square pictures grow narrow before it comes to that.
    """

    entered = Signal(object)
    """The key of the current tile, when Enter is pressed."""
    tapped = Signal(object)
    """The key of a tile that was clicked with no key held."""
    double_clicked = Signal(object)
    pointed = Signal(object)
    """The key of the tile that the pointer or the keyboard has come to."""
    selection_changed = Signal()

    def __init__(
        self, name: str, thumbnails: Thumbnails, lines: int, side: int = 112, round: bool = False, strip: bool = False
    ) -> None:
        super().__init__()
        self.tiles: Sequence[Tile] = []
        self.thumbnails = thumbnails
        self.lines = lines
        self.side = side
        self.round = round
        self.strip = strip
        self.rows_wanted = 1
        self.by_keyboard = False
        """Whether the current tile is marked, which would only puzzle someone who uses the mouse."""
        self._under_pointer = -1
        # Qt's own model counts rows without calling Python, which a layout does once for every row.
        self._titles = QStringListModel(self)
        self.setModel(self._titles)
        self.setItemDelegate(_TilePainter(self))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(not strip)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(32)
        self._fit_cells()
        if strip:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._tap)
        self.doubleClicked.connect(lambda index: self.double_clicked.emit(self.tiles[index.row()].key))
        self.selectionModel().selectionChanged.connect(self.selection_changed)
        thumbnails.arrived.connect(self.viewport().update)

    @property
    def selected(self) -> list[Any]:
        selection = self.selectionModel().selection()
        spans = sorted((span.top(), span.bottom() + 1) for span in map(selection.at, range(selection.size())))
        return [tile.key for start, end in spans for tile in self.tiles[start:end]]

    @property
    def keys(self) -> list[Any]:
        return [tile.key for tile in self.tiles]

    @property
    def current(self) -> Any:
        index = self.currentIndex()
        return self.tiles[index.row()].key if index.isValid() else None

    def cell(self, width: int) -> QSize:
        """The room that each tile has in a grid so wide."""
        between = 2 * TILE_INSET + (0 if not self.round else 6 if self.strip else self.side // 5)
        across = self.side + between
        if not self.strip:
            room = max(width - _SCROLL_BAR_WIDTH, across)
            across = room // (room // across)
        picture = self.side if self.round or self.strip else across - between
        height = picture + 2 * TILE_INSET + _CAPTION_HEIGHTS[self.lines] + (0 if self.strip else 10 * bool(self.lines))
        if self.strip and not self.round:
            across = min(across, max(width // max(len(self.tiles), 1), across // 2))
        return QSize(across, height)

    def rows_needed(self, width: int) -> int:
        return math.ceil(len(self.tiles) / max(1, (width - _SCROLL_BAR_WIDTH) // self.cell(width).width()))

    def show_tiles(self, tiles: Sequence[Tile]) -> None:
        """Keeps the scroll position and the selection. If the current tile has gone, the next takes its place."""
        if tiles == self.tiles:
            return
        selected = set(self.selected)
        current = self.current
        row = self.currentIndex().row()
        bar = self.horizontalScrollBar() if self.strip else self.verticalScrollBar()
        scrolled = bar.value()
        self.tiles = tiles
        was_blocked = self.blockSignals(True)
        self._titles.setStringList([f"{tile.title}, {tile.detail}" if tile.detail else tile.title for tile in tiles])
        self._fit_cells()
        self.doItemsLayout()
        if row >= 0 and tiles:
            row = next((i for i, tile in enumerate(tiles) if tile.key == current), min(row, len(tiles) - 1))
            self.selectionModel().setCurrentIndex(self._titles.index(row), QItemSelectionModel.SelectionFlag.NoUpdate)
            self._select([i for i, tile in enumerate(tiles) if tile.key in selected] if selected else [])
        bar.setValue(scrolled)
        self.blockSignals(was_blocked)
        self.selection_changed.emit()

    def add_action(self, title: str, shortcut: str, act: Callable[[Any], object]) -> None:
        """For the context menu and the keyboard. `act` is given the current tile's key."""
        action = self.addAction(title, QKeySequence(shortcut))
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: self.current is not None and act(self.current))

    def open_on_tap(self, act: Callable[[Any], object]) -> None:
        """A click or Enter calls `act` with the tile's key, and leaves it unselected."""
        for signal in (self.tapped, self.entered):
            signal.connect(self.clearSelection)
            signal.connect(act)

    def go_to(self, row: int) -> None:
        if 0 <= row < len(self.tiles):
            flags = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().setCurrentIndex(self._titles.index(row), flags)

    def sizeHint(self) -> QSize:
        return QSize(self.gridSize().width(), self.rows_wanted * self.gridSize().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_cells()
        super().resizeEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.by_keyboard |= event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.by_keyboard = True
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current is not None:
            self.entered.emit(self.current)
        elif event.key() == Qt.Key.Key_Escape and self.selectionModel().hasSelection() and not self.strip:
            self.clearSelection()
        else:
            super().keyPressEvent(event)
            self.viewport().update()
            self._point_at_current()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.by_keyboard = False
        super().mousePressEvent(event)
        self._point_at_current()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        row = self.indexAt(event.position().toPoint()).row()
        if row not in (-1, self._under_pointer):
            self.pointed.emit(self.tiles[row].key)
        self._under_pointer = row

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar = self.horizontalScrollBar()
        if self.strip and bar.maximum():
            bar.setValue(bar.value() - event.angleDelta().x() - event.angleDelta().y())
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.lines and (index := self.indexAt(event.pos())).isValid():
            QToolTip.showText(event.globalPos(), plain_tip(index.data()), self, self.visualRect(index))
            return True
        return super().viewportEvent(event)

    def _point_at_current(self) -> None:
        if self.current is not None:
            self.pointed.emit(self.current)

    def _tap(self, index: QModelIndex) -> None:
        if self.selected == [key := self.tiles[index.row()].key] and not _keys_held():
            self.tapped.emit(key)

    def _fit_cells(self) -> None:
        cell = self.cell(self.width())
        if cell != self.gridSize():
            self.setGridSize(cell)
            self.doItemsLayout()
        if self.strip:
            self.setFixedHeight(cell.height())

    def _select(self, rows: list[int]) -> None:
        """As runs of rows, because Qt is slow with thousands of separate ranges."""
        selection = QItemSelection()
        chosen = set(rows)
        starts = (row for row in rows if row - 1 not in chosen)
        ends = (row for row in rows if row + 1 not in chosen)
        for start, end in zip(starts, ends, strict=True):
            selection.select(self._titles.index(start), self._titles.index(end))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)


def _keys_held() -> bool:
    return QGuiApplication.keyboardModifiers() != Qt.KeyboardModifier.NoModifier


class _TilePainter(QStyledItemDelegate):
    def __init__(self, grid: TileGrid) -> None:
        super().__init__(grid)
        self._grid = grid

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return self._grid.gridSize()

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        grid = self._grid
        theme = colours()
        tile = grid.tiles[index.row()]
        cell = QRectF(option.rect)
        side = grid.side if grid.round else cell.width() - 2 * TILE_INSET
        area = QRectF(cell.center().x() - side / 2, cell.top() + TILE_INSET, side, grid.side if grid.strip else side)
        radius = side / 2 if grid.round else 10
        painter.save()
        paint_picture(painter, area, grid.thumbnails.get(tile.picture), radius, theme.hover)
        if tile.picture is None:
            reach = side // 4
            icon("account", theme.muted).paint(painter, area.adjusted(reach, reach, -reach, -reach).toRect())
        self._paint_state(painter, area, radius, option.state)
        if tile.badge:
            badge = QRectF(QPointF(), pill_size(tile.badge, 11))
            badge.moveBottomRight(area.bottomRight() + (QPointF(3, 0) if grid.round else QPointF(-6, -6)))
            paint_pill(painter, badge, tile.badge, 11)
        if tile.starred:
            self._paint_star(painter, QRectF(area.right() - 28, area.bottom() - 28, 26, 26))
        line = QRectF(cell.left() + 1, area.bottom() + 7, cell.width() - 2, 19)
        quiet = theme.warning if tile.flagged else theme.muted
        if grid.lines == 2:
            _paint_line(painter, line.translated(0, 2), tile.title, theme.text, font(weight=QFont.Weight.DemiBold))
            _paint_line(painter, line.translated(0, 21), tile.detail, quiet, font(12))
        elif grid.lines:
            _paint_line(painter, line, tile.title, quiet, font(12))
        painter.restore()

    def _paint_state(self, painter: QPainter, area: QRectF, radius: float, state: QStyle.StateFlag) -> None:
        theme = colours()
        selected = state & QStyle.StateFlag.State_Selected
        focused = self._grid.by_keyboard and state & QStyle.StateFlag.State_HasFocus
        if not (selected or focused or state & QStyle.StateFlag.State_MouseOver):
            return
        painter.setPen(QPen(QColor(theme.accent if selected else theme.text if focused else theme.line), 2.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(area.adjusted(-3, -3, 3, 3), radius + 3, radius + 3)
        if selected and not self._grid.strip:
            paint_tick(painter, area.topLeft() + QPointF(6, 6), True)

    def _paint_star(self, painter: QPainter, area: QRectF) -> None:
        theme = colours()
        painter.setPen(QPen(QColor(theme.window), 2))
        painter.setBrush(QColor(theme.accent))
        painter.drawEllipse(area)
        icon("star", theme.on_accent).paint(painter, area.adjusted(6, 6, -6, -6).toRect())


def _paint_line(painter: QPainter, area: QRectF, text: str, colour: str, typeface: QFont) -> None:
    painter.setFont(typeface)
    painter.setPen(QColor(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
    painter.drawText(area, Qt.AlignmentFlag.AlignHCenter, shown)
