"""Keeping the lists of members."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from facelens.errors import UsageError
from facelens.workflows import members as workflow
from facelens.workflows.records import AmbiguousDates, DateOrder, Member, NameQuestion
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count, faceless, typed_date
from facelens_ui.tabs.live.fields import ask_for_text
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import Dialog, button, column, label, row, with_menu
from facelens_ui.widgets.feedback import JobBar, Notice
from facelens_ui.widgets.name_field import NameField
from facelens_ui.widgets.pickers import pick_file, pick_folder

_FIRST_LIST = "Members"


class MembersDialog(Dialog):
    """Every change is made at once, and Edit > Undo takes it back."""

    def __init__(self, context: AppContext, title: str | None, parent: QWidget) -> None:
        super().__init__(parent, "Members")
        self.resize(620, 540)
        self._context, self._title = context, title
        self._members: list[Member] = []
        self.lists, self.name = QComboBox(), NameField(context, "Add a member by name")
        self.lists.setAccessibleName("List of members")
        self.notice, self._progress = Notice(), JobBar(300)
        self.table = table = QTableWidget(0, 3)
        table.setTabKeyNavigation(False)
        table.setProperty("kind", "sheet")
        table.setAccessibleName("Members")
        table.setHorizontalHeaderLabels(["Name", "Joined", "Left"])
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().hide()
        take_in = with_menu(
            button("Import", "import", kind="primary"),
            ("From a CSV file…", lambda: self.take_in(pick_file(self, "Import members", "CSV (*.csv *.tsv *.txt)"))),
            ("From a folder of photos…", lambda: self.take_in(pick_folder(self, "Photos that are named after people"))),
        )
        top = row(
            self.lists, button("New list…", "plus", self._new), button("Delete list", None, self._delete), take_in
        )
        top.setStretch(0, 1)
        hint = label(
            "Type a date as 2026-03-02. A member is expected from the first date to the second.", "muted", wrap=True
        )
        bottom = row(self.name, button("Add", None, self._add), button("Take off the list", None, self._remove))
        done = row(None, button("Close", on_click=self.accept))
        self.setLayout(column(top, self.notice, self._progress, table, hint, bottom, done, margin=MARGIN))
        self.lists.textActivated.connect(self._choose)
        self.name.entered.connect(self._add)
        table.cellChanged.connect(self._date_typed)
        context.person_erased.connect(self.notice.hide)
        context.library_changed.connect(self._reload)
        self._reload()

    def take_in(self, path: Path | None, order: DateOrder | None = None, answers: dict[str, str] | None = None) -> None:
        answers = answers or {}

        def imported(found: workflow.MembersImport) -> None:
            if found.questions:
                ask(found.questions)
                return
            remarks = [f"{count(len(found.members), 'member')} read.", faceless(found.faceless), *found.problems[:5]]
            (self.notice.warn if found.problems else self.notice.inform)(" ".join(remarks))

        def ask(questions: list[NameQuestion]) -> None:
            def answer(name: str) -> None:
                answers[questions[0].name] = name
                if questions[1:]:
                    ask(questions[1:])
                else:
                    self.take_in(path, order, answers)

            same = ("One person", lambda: answer(questions[0].known))
            self.notice.warn(
                questions[0].text, same, (f"Add as “{questions[0].other}”", lambda: answer(questions[0].other))
            )

        def failed(error: Exception) -> None:
            if isinstance(error, AmbiguousDates):
                day, month = (lambda: self.take_in(path, "day-first")), (lambda: self.take_in(path, "month-first"))
                self.notice.warn(str(error), ("Day first", day), ("Month first", month))
            else:
                self.notice.show_error(error)

        if path:
            workspace, title = self._context.workspace, self._title or _FIRST_LIST
            job = self._context.jobs.run(
                self,
                lambda progress: workflow.import_members(workspace, title, path, order, progress, answers),
                imported,
                failed,
            )
            job.ended.connect(self._context.library_edited)
            self._progress.follow(job)

    def _reload(self) -> None:
        workspace = self._context.workspace
        self._context.jobs.run(
            self, lambda _: workflow.member_lists(workspace), self._show, self.notice.show_error, "lists"
        )

    def _show(self, lists: dict[str, list[Member]]) -> None:
        wanted = self._title or next(iter(lists), _FIRST_LIST)
        self._title = title = next((each for each in lists if each.casefold() == wanted.casefold()), wanted)
        self._members = lists.get(title, [])
        self.lists.clear()
        self.lists.addItems(list(dict.fromkeys([*lists, title])))
        self.lists.setCurrentText(title)
        with QSignalBlocker(self.table):
            self.table.setRowCount(len(self._members))
            for at, member in enumerate(self._members):
                for place, value in enumerate((member.name, member.joined, member.left)):
                    self.table.setItem(at, place, cell := QTableWidgetItem(str(value or "")))
                    if not place:
                        cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)

    def _choose(self, title: str) -> None:
        self._title = " ".join(title.split()) or self._title
        self._reload()

    def _new(self) -> None:
        ask_for_text(self, "New list", "Name the class or the team.", self._choose)

    def _change(self, change: Callable[[Workspace, str], str]) -> None:
        self.notice.hide()
        title = self._title or _FIRST_LIST
        self._context.edit(self, lambda workspace: change(workspace, title), on_error=self.notice.show_error)

    def _add(self) -> None:
        if name := self.name.text().strip():
            self.name.clear()
            self._change(lambda workspace, title: workflow.set_dates(workspace, title, [name], None, None, new=True))

    def _remove(self) -> None:
        if names := [self._members[index.row()].name for index in self.table.selectedIndexes()]:
            self._change(lambda workspace, title: workflow.remove_members(workspace, title, names))

    def _delete(self) -> None:
        if self._members:
            self._change(workflow.remove_members)
        self._title = None
        self._reload()

    def _date_typed(self, at: int, place: int) -> None:
        cell, member = self.table.item(at, place), self._members[at]
        try:
            day = typed_date(cell.text()).date() if cell and cell.text().strip() else None
            changed = replace(member, joined=day) if place == 1 else replace(member, left=day)
        except UsageError as error:
            self.notice.show_error(error)
            self._reload()
            return
        terms = [changed if each is member else each for each in self._members if each.name == member.name]
        self._change(lambda workspace, title: workflow.put_members(workspace, title, terms))
