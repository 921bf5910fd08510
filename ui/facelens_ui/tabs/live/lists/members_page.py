"""A list's members, with their numbers and the days on which they joined and left."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeySequence, QPainter, QShortcut, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStackedWidget,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from facelens.errors import UsageError
from facelens.workflows import members as workflow
from facelens.workflows.records import Attendee, Member
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.tabs.live.fields import typed_day
from facelens_ui.tabs.live.lists import portraits
from facelens_ui.tabs.live.lists.portraits import Portraits
from facelens_ui.tabs.live.log_model import ROOT, Index, Role
from facelens_ui.tabs.live.painting import paint_line
from facelens_ui.theme import colours, font
from facelens_ui.widgets.basics import button, column, frame, label, row, with_menu
from facelens_ui.widgets.feedback import EmptyState
from facelens_ui.widgets.name_field import NameField
from facelens_ui.widgets.pickers import pick_file, pick_folder

_HEADINGS = ("Name", "Number", "Joined", "Left", "Photo")
_NAME, _NUMBER, _JOINED, _LEFT, _PHOTO = range(len(_HEADINGS))


class MembersModel(QAbstractTableModel):
    typed = Signal(object, int, str)
    """The member, the column and the text."""

    def __init__(self) -> None:
        super().__init__()
        self.members: list[Member] = []
        self.people: Mapping[int, Attendee] = {}

    def show(self, members: list[Member], people: Mapping[int, Attendee]) -> None:
        # Without a reset, the view keeps its place and the keyboard's.
        same = len(members) == len(self.members)
        if not same:
            self.beginResetModel()
        self.members = members
        self.people = people
        if same:
            self.layoutChanged.emit()
        else:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.members)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return _HEADINGS[section] if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() in (_NUMBER, _JOINED, _LEFT)
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if editable else super().flags(index)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        member = self.members[index.row()]
        who = self.people[member.person or 0]
        photo = "Ticked by hand" if who.opted_out else "" if who.recognisable else "No photo"
        value = (member.name, member.number, member.joined, member.left, photo)[index.column()]
        if role == Role.ForegroundRole and index.column() == _PHOTO:
            return QColor(colours().muted if who.opted_out else colours().warning)
        return str(value or "") if role in (Role.DisplayRole, Role.EditRole) else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self.data(index):
            self.typed.emit(self.members[index.row()], index.column(), value)
        return False


class _NamePainter(QStyledItemDelegate):
    def __init__(self, members: MembersModel, faces: Portraits, parent: QWidget) -> None:
        super().__init__(parent)
        self._members = members
        self._faces = faces

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        member = self._members.members[index.row()]
        painter.save()
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        circle = QRect(option.rect.left() + 4, option.rect.top() + 6, portraits.SIDE, portraits.SIDE)
        self._faces.paint(painter, circle, member.person or 0, member.name)
        area = option.rect.adjusted(portraits.SIDE + 14, 0, -4, 0)
        paint_line(painter, area, 13, member.name, font(weight=QFont.Weight.Medium), colours().text)
        painter.restore()


class MembersPage(QWidget):
    """Every change is made at once, and can be undone."""

    failed = Signal(object)
    import_wanted = Signal(object)
    photo_wanted = Signal(str)

    def __init__(self, context: AppContext, faces: Portraits) -> None:
        super().__init__()
        self._context = context
        self._title = ""
        self.members = MembersModel()
        self.name = NameField(context, "Add a member by name")
        self.name.setFixedWidth(220)
        imports = (("From a spreadsheet (CSV)…", self.choose_file), ("From a folder of photos…", self.choose_folder))
        self.controls = frame("", row(self.name, with_menu(button("Import", "import"), *imports)))
        self.table = self._table(faces)
        self._photo = button("Add a photo…", "camera-plus-outline", self._add_photo)
        self._remove = button("Take off the list", "account-minus-outline", self._take_off)
        hint = "Double-click a number or a date to change it. A member is expected from the first date to the second."
        foot = row(label(hint, "caption", wrap=True), self._photo, self._remove)
        foot.setStretch(0, 1)
        empty = EmptyState(
            "account-group-outline",
            "Who is on this list?",
            "Photos that are named after their people, such as “Bo Lind.jpg”, let FaceLens recognise them. "
            "A spreadsheet gives names, numbers and dates. You can use both.",
            button("Import photos…", "folder-open-outline", self.choose_folder, "primary"),
            button("Import a spreadsheet…", "table", self.choose_file),
        )
        self._stage = QStackedWidget()
        for page in (frame("", column(self.table, foot)), empty):
            self._stage.addWidget(page)
        self.setLayout(column(self._stage))

        self.name.entered.connect(self._add)
        self.members.typed.connect(self._typed)
        self.table.selectionModel().selectionChanged.connect(self._offer_actions)
        self.table.doubleClicked.connect(lambda index: self._add_photo() if index.column() == _PHOTO else None)
        delete = QShortcut(QKeySequence.StandardKey.Delete, self.table, self._take_off)
        delete.setContext(Qt.ShortcutContext.WidgetShortcut)
        faces.loaded.connect(self.table.viewport().update)
        context.library_changed.connect(self._reload)
        self._offer_actions()

    def _table(self, faces: Portraits) -> QTableView:
        table = QTableView(showGrid=False)
        table.setModel(self.members)
        table.setAccessibleName("Members")
        table.setProperty("kind", "sheet")
        table.setTabKeyNavigation(False)
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setItemDelegateForColumn(_NAME, _NamePainter(self.members, faces, table))
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(44)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setDefaultSectionSize(140)
        header.setHighlightSections(False)
        header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        return table

    def show_list(self, title: str) -> None:
        self._title = title
        self._reload()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        if not self.isVisible():
            return
        workspace = self._context.workspace
        title = self._title

        def read(_: object) -> tuple[list[Member], Mapping[int, Attendee]]:
            return workflow.members_with_photos(workspace, title)

        self._context.jobs.run(self, read, lambda found: self._show(*found), self.failed.emit, "members")

    def _show(self, members: list[Member], people: Mapping[int, Attendee]) -> None:
        self.members.show(members, people)
        self._stage.setCurrentIndex(not members)
        self._offer_actions()

    def _chosen(self) -> list[Member]:
        return [self.members.members[index.row()] for index in self.table.selectionModel().selectedRows()]

    def _offer_actions(self) -> None:
        chosen = self._chosen()
        self._remove.setVisible(bool(chosen))
        self._photo.setVisible(len(chosen) == 1 and not self.members.people[chosen[0].person or 0].opted_out)

    def choose_file(self) -> None:
        if path := pick_file(self, "Import members", "CSV (*.csv *.tsv *.txt)"):
            self.import_wanted.emit(path)

    def choose_folder(self) -> None:
        if path := pick_folder(self, "Photos that are named after people"):
            self.import_wanted.emit(path)

    def _change(self, change: Callable[[Workspace, str], str]) -> None:
        title = self._title
        self._context.edit(
            self, lambda workspace: change(workspace, title), self._context.edited.emit, self.failed.emit
        )

    def _add(self) -> None:
        if name := self.name.text().strip():
            self.name.clear()
            self._change(lambda workspace, title: workflow.set_dates(workspace, title, [name], None, None, new=True))

    def _add_photo(self) -> None:
        if self._photo.isVisible():
            self.photo_wanted.emit(self._chosen()[0].name)

    def _take_off(self) -> None:
        if names := [member.name for member in self._chosen()]:
            self._change(lambda workspace, title: workflow.remove_members(workspace, title, names))

    def _typed(self, member: Member, place: int, text: str) -> None:
        if place == _NUMBER:
            self._change(lambda workspace, _: workflow.set_member_number(workspace, member.name, text))
            return
        try:
            day = typed_day(text, at_end=place == _LEFT)
            changed = replace(member, joined=day) if place == _JOINED else replace(member, left=day)
        except UsageError as error:
            self.failed.emit(error)
            return
        terms = [changed if each is member else each for each in self.members.members if each.person == member.person]
        self._change(lambda workspace, title: workflow.put_members(workspace, title, terms))
