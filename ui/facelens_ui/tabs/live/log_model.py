"""A day's sightings, as Qt's views want them."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QIcon, QImage

from facelens.video.clock import clock
from facelens.workflows.records import SightingRecord
from facelens_ui.phrases import duration
from facelens_ui.theme import colours, icon
from facelens_ui.widgets.basics import plain_tip
from facelens_ui.widgets.face_boxes import caption
from facelens_ui.widgets.images import rounded

THUMBNAIL_SIDE = 44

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
            length = duration((sighting.ended - sighting.started).total_seconds())
            return f"{who}\n{sighting.started:%H:%M}, for {length}"
        if role == Role.ToolTipRole:
            return plain_tip(f"{who}\n{sighting.started:%X} to {sighting.ended:%X}\n{place_of(sighting)}")
        if role == Role.SizeHintRole:
            return QSize(0, THUMBNAIL_SIDE + 10)
        if role == Role.DecorationRole and sighting.thumbnail:
            return QIcon(rounded(QImage.fromData(sighting.thumbnail), THUMBNAIL_SIDE))
        if role == Role.DecorationRole:
            return icon("account-box" if sighting.name else "help-box", colours().line)
        return None


def place_of(sighting: SightingRecord) -> str:
    return (
        f"{sighting.file.name} at {clock(sighting.trail[0].seconds)}"
        if sighting.file and sighting.trail
        else sighting.place
    )
