"""The register as a grid of people against meetings."""

from datetime import date

from PySide6.QtCore import QModelIndex, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from facelens.workflows.records import Attendance, Presence
from facelens_ui.sheets import words
from facelens_ui.tabs.live.lists import portraits
from facelens_ui.tabs.live.lists.portraits import Portraits
from facelens_ui.tabs.live.lists.sheet_model import SheetModel
from facelens_ui.tabs.live.log_model import Index
from facelens_ui.tabs.live.painting import paint_line
from facelens_ui.theme import colours, font, icon

STATUS_ICONS = {
    Presence.PRESENT: "check",
    Presence.LATE: "clock-outline",
    Presence.ABSENT: "close",
    Presence.EXCUSED: "minus",
    Presence.UNKNOWN: "video-off-outline",
}

Key = Qt.Key
Weight = QFont.Weight
Align = Qt.AlignmentFlag

_KEYS = {Key.Key_P: Presence.PRESENT, Key.Key_L: Presence.LATE, Key.Key_A: Presence.ABSENT, Key.Key_E: Presence.EXCUSED}
_CELL = QSize(109, 46)
_NAMES_WIDTH = 236
_HEADS_HEIGHT = 66


class SheetView(QTableView):
    """A cell is `opened` by a click, and `entered` by Enter. Space ticks it, and P, L, A and E set its status."""

    opened = Signal()
    entered = Signal()
    meeting_opened = Signal(int)
    ticked = Signal(object, dict)
    """The cell, and the options of `tick`."""

    def __init__(self, faces: Portraits) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.cells = SheetModel()
        self.cell_is_open = False
        self.setModel(self.cells)
        self.setAccessibleName("Register")
        self.setProperty("kind", "sheet")
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalHeader(_Meetings(self.cells))
        self.setVerticalHeader(_People(self.cells, faces))
        self.setItemDelegate(_CellPainter(self))
        self.horizontalHeader().sectionPressed.disconnect()
        self.horizontalHeader().sectionClicked.connect(self.meeting_opened)
        self.clicked.connect(self.opened)
        self.doubleClicked.connect(self._toggle)
        faces.loaded.connect(self.verticalHeader().viewport().update)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            self.cells.layoutChanged.connect(header.viewport().update)

    @property
    def cell(self) -> Attendance | None:
        return self.cells.cell(self.currentIndex())

    def select(self, person: int, meeting: int) -> None:
        row = next((at for at, each in enumerate(self.cells.rows) if each.person == person), None)
        self.setCurrentIndex(QModelIndex() if row is None else self.cells.index(row, meeting))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        cell = self.cell
        key = Key(event.key())
        if not cell or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            super().keyPressEvent(event)
        elif key in (Key.Key_Return, Key.Key_Enter):
            self.entered.emit()
        elif key == Key.Key_Space:
            self._toggle()
        elif key in _KEYS:
            self.ticked.emit(cell, {"status": _KEYS[key]})
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            self.ticked.emit(cell, {"reset": True, "note": cell.note})
        else:
            super().keyPressEvent(event)

    def _toggle(self) -> None:
        if cell := self.cell:
            self.ticked.emit(cell, {"present": not cell.present})


class _Meetings(QHeaderView):
    def __init__(self, cells: SheetModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._cells = cells
        self.setDefaultSectionSize(_CELL.width())
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setSectionsClickable(True)
        self.setFixedHeight(_HEADS_HEIGHT)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        own = colours()
        meeting = self._cells.meetings[section]
        area = rect.adjusted(10, 4, -2, 0)
        ink = own.accent if meeting.day == date.today() else own.text if meeting.held else own.muted
        heading = font(weight=Weight.DemiBold)
        heading.setStrikeOut(meeting.cancelled)
        paint_line(painter, area, 0, words.day_text(meeting.day), heading, ink)
        when = words.meeting_times(meeting)
        if self._cells.several_lists:
            when = f"{words.clock_text(meeting.starts)} {meeting.title or ''}".strip()
        paint_line(painter, area, 20, when, font(12), own.muted)
        troubled = bool(words.watching_text(meeting))
        if troubled:
            icon("video-off-outline", own.warning).paint(painter, QRect(area.left(), area.top() + 39, 14, 14))
        summary = self._cells.shown.summaries[section]
        paint_line(
            painter,
            area.adjusted(18 * troubled, 0, 0, 0),
            37,
            summary,
            font(12),
            own.warning if troubled else own.muted,
        )
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(own.line))


class _People(QHeaderView):
    def __init__(self, cells: SheetModel, faces: Portraits) -> None:
        super().__init__(Qt.Orientation.Vertical)
        self._cells = cells
        self._faces = faces
        self.setDefaultSectionSize(_CELL.height())
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setFixedWidth(_NAMES_WIDTH)

    def sizeHint(self) -> QSize:
        return QSize(_NAMES_WIDTH, _CELL.height())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        own = colours()
        row = self._cells.rows[section]
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self._faces.paint(painter, QRect(0, rect.top() + 7, portraits.SIDE, portraits.SIDE), row.person, row.who.name)
        came, hours = words.totals(row.cells)
        remark = words.remark_on(row)
        details = " · ".join(filter(None, (row.who.member_number, remark.capitalize())))
        name = rect.adjusted(portraits.SIDE + 10, 5, -66, 0)
        paint_line(painter, name, 0 if details else 9, row.who.name, font(weight=Weight.Medium), own.text)
        paint_line(painter, name, 18, details, font(12), own.warning if remark == "no photo" else own.muted)
        sums = QRect(rect.right() - 76, name.top(), 66, name.height())
        paint_line(painter, sums, 0 if hours else 9, came, font(12), own.text, Align.AlignRight)
        paint_line(painter, sums, 18, hours and f"{hours} h", font(12), own.muted, Align.AlignRight)


class _CellPainter(QStyledItemDelegate):
    def __init__(self, view: SheetView) -> None:
        super().__init__(view)
        self._view = view
        self._cells = view.cells

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (cell := self._cells.cell(index)) is None:
            return
        own = colours()
        ground, ink = {
            Presence.PRESENT: (own.accent_soft, own.accent),
            Presence.LATE: (own.accent_soft, own.warning),
            Presence.ABSENT: (own.warning_soft, own.warning),
        }.get(cell.status or Presence.UNKNOWN, (own.surface, own.muted))
        area = option.rect.adjusted(2, 2, -2, -2)
        chosen = index == self._view.currentIndex() and (self._view.hasFocus() or self._view.cell_is_open)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        outline = QPen(QColor(own.canvas)) if not (cell.status or cell.meeting.cancelled) else Qt.PenStyle.NoPen
        painter.setPen(QPen(QColor(own.accent), 1.5) if chosen else outline)
        painter.setBrush(QColor(ground) if cell.status else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(QRectF(area), 8, 8)

        area.adjust(8, 3, -6, 0)
        below = words.times_text(cell)
        top = 0 if below else 9
        if cell.status:
            icon(STATUS_ICONS[cell.status], ink).paint(painter, QRect(area.left(), area.top() + top + 2, 14, 14))
            status = cell.status.capitalize() + " *" * cell.overruled
            paint_line(painter, area.adjusted(18, 0, 0, 0), top, status, font(13, Weight.Medium), ink)
            paint_line(painter, area, 18, below, font(12), own.muted)
        if self._cells.is_asked_about(cell):
            icon("help-circle", own.accent).paint(painter, QRect(area.right() - 11, area.top(), 14, 14))
        if cell.note:
            icon("note-text-outline", own.muted).paint(painter, QRect(area.right() - 9, area.bottom() - 15, 12, 12))
        painter.restore()
