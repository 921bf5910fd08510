"""One list, or everybody: its heading and actions, above its register, members or timetable."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QWidget

from facelens.progress import Progress
from facelens.workflows.members import remove_members, rename_list
from facelens.workflows.records import ListSummary
from facelens.workflows.register import clear_register, sheet
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.phrases import count
from facelens_ui.sheets import files, words
from facelens_ui.tabs.live.fields import ask_for_text, edit_from_form
from facelens_ui.tabs.live.lists.importing import Importing
from facelens_ui.tabs.live.lists.members_page import MembersPage
from facelens_ui.tabs.live.lists.portraits import Portraits
from facelens_ui.tabs.live.lists.register_page import RegisterPage
from facelens_ui.tabs.live.lists.timetable_page import TimetablePage
from facelens_ui.tabs.live.recordings_dialog import RecordingsDialog
from facelens_ui.theme import MARGIN, PAGE_MARGIN
from facelens_ui.widgets.basics import Line, button, column, export_button, pills, row, set_caption, with_menu
from facelens_ui.widgets.feedback import Notice, confirm
from facelens_ui.widgets.pickers import VIDEOS, MethodPicker, pick_files, pick_save_path

REGISTER, MEMBERS, TIMETABLE = range(3)


class ListPage(QWidget):
    renamed = Signal(str)

    def __init__(self, context: AppContext, methods: MethodPicker) -> None:
        super().__init__()
        self._context = context
        self._methods = methods
        self.title: str | None = None
        faces = Portraits(context, self)
        self.register = RegisterPage(context, faces)
        self.members = MembersPage(context, faces)
        self.timetable = TimetablePage(context)
        self._parts = (self.register, self.members, self.timetable)
        self.notice = Notice()
        self.importing = Importing(context, self.notice)
        self.pages = pills("Register, members or timetable", ("Register", "Members", "Timetable"))
        self._lay_out()

        self.pages.currentChanged.connect(self._turn_to)
        self.register.shown_changed.connect(self._show_actions)
        self.register.recordings_wanted.connect(self.choose_recordings)
        self.register.timetable_wanted.connect(lambda: self.pages.setCurrentIndex(TIMETABLE))
        self.importing.photos_wanted.connect(self.members.choose_folder)
        self.members.import_wanted.connect(self.take_in)
        for source in (self.members, self.register.details.cell):
            source.photo_wanted.connect(self.importing.add_photos)
        for part in self._parts:
            part.failed.connect(self.notice.show_error)
        context.person_erased.connect(self.notice.hide)
        QShortcut(QKeySequence("Ctrl+L"), self, lambda: self.pages.setCurrentIndex(MEMBERS if self.title else REGISTER))
        self._turn_to(REGISTER)

    def _lay_out(self) -> None:
        self._heading = Line(kind="headline")
        self._summary = Line(kind="muted")
        self._questions = button("Questions", None, self.register.open_questions, "primary")
        self._export = with_menu(
            export_button(),
            ("As a spreadsheet (CSV)…", lambda: self._choose_export("register.csv", "CSV (*.csv)")),
            ("As a page to print…", lambda: self._choose_export("register.pdf", "PDF (*.pdf);;Web page (*.html)")),
        )
        self._more = with_menu(
            button("More", "dots-horizontal", show_text=False),
            ("Rename this list…", self._rename),
            ("Delete this list", self._delete),
            ("Clear the days shown…", lambda: self._clear(self.register.period.days)),
            ("Clear all days…", lambda: self._clear((date.min, date.max))),
        )
        recordings = button("Add recordings…", "filmstrip", self.choose_recordings)
        head = row(column(self._heading, self._summary, gap=2), self._questions, recordings, self._export, self._more)
        head.setStretch(0, 1)
        self._stage = QStackedWidget()
        for part in self._parts:
            self._stage.addWidget(part)
        bar = row(self.pages, None, self.register.controls, self.members.controls)
        bar.addStrut(36)
        body = column(head, bar, self._stage, gap=12)
        body.setContentsMargins(PAGE_MARGIN, 20, PAGE_MARGIN, MARGIN)
        self.setLayout(column(self.notice, self.importing, body, gap=0))

    def show_list(self, shown: ListSummary | None) -> None:
        """None stands for everybody in the library."""
        title = shown.title if shown else None
        if title != self.title:
            self.notice.hide()
            self.pages.setCurrentIndex(MEMBERS if shown and not shown.members else REGISTER)
        self.title = title
        self._heading.setText(title or "Everybody")
        self._summary.setText(_summary(shown))
        self.pages.setVisible(bool(shown))
        for action in self._more.menu().actions()[:2]:
            action.setVisible(bool(shown))
        self.register.show_list(title)
        if shown:
            self.members.show_list(shown.title)
            self.timetable.show_timetable(shown.title, shown.timetable)

    def take_in(self, path: Path) -> None:
        if self.title:
            self.pages.setCurrentIndex(MEMBERS)
            self.importing.take_in(path, self.title)

    def choose_files(self) -> None:
        (self.members.choose_file if self.members.isVisible() else self.choose_recordings)()

    def choose_recordings(self) -> None:
        if paths := pick_files(self, "Add recordings to the register", VIDEOS):
            self.add_recordings(paths)

    def add_recordings(self, paths: Sequence[Path]) -> None:
        dialog = RecordingsDialog(self._context, paths, self._methods.method, self)
        dialog.watched.connect(self.register.period.show_day)
        dialog.watched.connect(lambda: self.pages.setCurrentIndex(REGISTER))
        dialog.finished.connect(lambda: self.register.sheet.setFocus())
        dialog.open()

    def export(self, path: Path) -> None:
        """The period and the list that are shown."""
        workspace = self._context.workspace
        period = self.register.period.days
        title = self.title
        write = files.write_register_page if path.suffix.lower() in (".pdf", ".html") else files.write_register_csv

        def save(progress: Progress) -> None:
            write(path, sheet(workspace, *period, title))

        self._context.jobs.run(
            self, save, lambda _: self._context.status.emit(f"Saved {path.name}."), self.notice.show_error
        )

    def _turn_to(self, page: int) -> None:
        self._stage.setCurrentIndex(page)
        # A question or a problem waits for its answer.
        if self.notice.property("kind") == "info":
            self.notice.hide()
        self.register.controls.setVisible(page == REGISTER)
        self.members.controls.setVisible(page == MEMBERS)
        self._show_actions()

    def _show_actions(self) -> None:
        in_front = self.pages.currentIndex() == REGISTER
        shown = self.register.shown
        set_caption(self._questions, count(len(shown.questions), "question"))
        self._questions.setVisible(in_front and bool(shown.questions))
        self._export.setVisible(in_front and bool(shown.sheet.meetings))

    def _choose_export(self, name: str, filters: str) -> None:
        if path := pick_save_path(self, "Export the register", name, filters):
            self.export(path)

    def _rename(self) -> None:
        def rename(new_title: str) -> Job:
            job = edit_from_form(self._context, self, lambda workspace: rename_list(workspace, title, new_title))
            job.succeeded.connect(lambda: self.renamed.emit(new_title))
            return job

        title = self.title or ""
        ask_for_text(self, "Rename this list", "Its members, timetable and ticks stay.", rename, title)

    def _delete(self) -> None:
        title = self.title or ""
        context = self._context
        context.edit(self, lambda own: remove_members(own, title), context.edited.emit, self.notice.show_error)

    def _clear(self, period: tuple[date, date]) -> None:
        which = "every day" if period[0] == date.min else words.period_text(*period)
        question = f"Delete the sightings, ticks and notes of {which}, for every list? It cannot be undone."
        if confirm(self, "Clear the register", question, "Delete"):
            self._context.edit(self, lambda own: clear_register(own, *period), on_error=self.notice.show_error)


def _summary(shown: ListSummary | None) -> str:
    if not shown:
        return "Everybody in the library, at the meetings of every list"
    current = [group for group in words.weekly_groups(shown.timetable) if (group[0].last or date.max) >= date.today()]
    weekly = [", ".join(words.weekly_line(group)[:2]) for group in current] or ["No timetable"]
    return " · ".join([count(shown.members, "member"), *weekly[:2], *["…"] * (len(weekly) > 2)])
