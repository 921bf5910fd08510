"""A day's sightings and register, as Qt's views want them."""

from datetime import datetime
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QLocale, QModelIndex, QPersistentModelIndex, QSize, Qt, QTime, Signal
from PySide6.QtGui import QColor, QIcon, QImage

from facelens.library.sightings import SightingRecord
from facelens.workflows.register import Attendance
from facelens_ui.phrases import duration
from facelens_ui.theme import colours, icon
from facelens_ui.widgets.basics import plain_tip
from facelens_ui.widgets.face_boxes import UNKNOWN
from facelens_ui.widgets.images import rounded

THUMBNAIL_SIDE = 44

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()


class _Rows(QAbstractTableModel):
    columns = 1

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Any] = []

    def show(self, rows: list[Any]) -> None:
        # Without a reset, the view keeps its place and the keyboard's.
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows != self.rows:
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, self.columns - 1))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.columns


class SightingsModel(_Rows):
    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        sighting: SightingRecord = self.rows[index.row()]
        if role == Role.DisplayRole:
            length = duration((sighting.ended - sighting.started).total_seconds())
            return f"{sighting.name or UNKNOWN}\n{_time_of_day(sighting.started)}, for {length}"
        if role == Role.ToolTipRole:
            return plain_tip(
                f"{sighting.name or UNKNOWN}\n{sighting.started:%X} to {sighting.ended:%X}\n{sighting.place}"
            )
        if role == Role.SizeHintRole:
            return QSize(0, THUMBNAIL_SIDE + 10)
        if role == Role.DecorationRole and sighting.thumbnail:
            return QIcon(rounded(QImage.fromData(sighting.thumbnail), THUMBNAIL_SIDE))
        if role == Role.DecorationRole:
            return icon("account-box" if sighting.name else "help-box", colours().line)
        return None


class RegisterModel(_Rows):
    columns = 2
    ticked = Signal(str, bool)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return ("Present", "First seen")[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        usual = super().flags(index)
        return usual | Qt.ItemFlag.ItemIsUserCheckable if index.column() == 0 else usual

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        person: Attendance = self.rows[index.row()]
        if role == Role.DisplayRole:
            return _standing(person) if index.column() else person.name
        if role == Role.CheckStateRole and not index.column():
            return Qt.CheckState.Checked if person.present else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and index.column():
            return QColor(colours().muted)
        return QSize(104, 30) if role == Role.SizeHintRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.ticked.emit(self.rows[index.row()].name, Qt.CheckState(value) == Qt.CheckState.Checked)
        return True


def _standing(person: Attendance) -> str:
    if not person.present:
        return "Marked absent" if person.first_seen else "Absent"
    return _time_of_day(person.first_seen) if person.first_seen else "Ticked by hand"


def _time_of_day(moment: datetime) -> str:
    return QLocale().toString(QTime(moment.hour, moment.minute), QLocale.FormatType.ShortFormat)
