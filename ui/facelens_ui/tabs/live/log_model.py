"""A day's sightings, as Qt's views want them."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from facelens.video.clock import clock
from facelens.workflows.records import SightingRecord
from facelens_ui.phrases import duration
from facelens_ui.sheets.words import clock_text, picture_doubt
from facelens_ui.tabs.live.painting import paint_line
from facelens_ui.theme import colours, font, icon
from facelens_ui.widgets.basics import plain_tip
from facelens_ui.widgets.face_boxes import caption
from facelens_ui.widgets.images import paint_picture

_SIDE = 40

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class SightingsModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[SightingRecord] = []

    def show(self, rows: list[SightingRecord]) -> None:
        # Without a reset, the view keeps its place and the keyboard's.
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows != self.rows:
            self.rows = rows
            self.dataChanged.emit(self.index(0), self.index(len(rows) - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        sighting = self.rows[index.row()]
        who = caption(sighting.name, sighting.maybe)
        if role == Role.DisplayRole:
            return f"{who}, {_details(sighting)}"
        if role == Role.ToolTipRole:
            return plain_tip(f"{who}\n{sighting.started:%X} to {sighting.ended:%X}\n{place_of(sighting)}")
        return None


class SightingPainter(QStyledItemDelegate):
    def __init__(self, sightings: SightingsModel) -> None:
        super().__init__(sightings)
        self._sightings = sightings

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, _SIDE + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        own = colours()
        sighting = self._sightings.rows[index.row()]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(QPen(QColor(own.accent)) if focused else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(own.accent_soft))
            painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        circle = QRect(option.rect.left() + 6, option.rect.top() + 6, _SIDE, _SIDE)
        picture = QPixmap(QImage.fromData(sighting.thumbnail)) if sighting.thumbnail else None
        paint_picture(painter, QRectF(circle), picture, _SIDE / 2, own.hover)
        if picture is None:
            icon("account" if sighting.name else "help", own.muted).paint(painter, circle.adjusted(10, 10, -10, -10))
        area = option.rect.adjusted(_SIDE + 16, 7, -6, 0)
        ink = own.text if sighting.name and sighting.counts else own.muted
        paint_line(painter, area, 0, caption(sighting.name, sighting.maybe), font(weight=QFont.Weight.Medium), ink)
        paint_line(
            painter, area, 19, _details(sighting), font(12), own.warning if sighting.picture == "maybe" else own.muted
        )
        painter.restore()


def place_of(sighting: SightingRecord) -> str:
    if sighting.file and sighting.trail:
        return f"{sighting.file.name} at {clock(sighting.trail[0].seconds)}"
    return sighting.place


def _details(sighting: SightingRecord) -> str:
    length = duration((sighting.ended - sighting.started).total_seconds())
    return f"{clock_text(sighting.started)} · {picture_doubt(sighting) or f'for {length}'}"
