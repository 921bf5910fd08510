"""The register of a period and a list: showing, overruling and exporting it."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from facelens.progress import Progress
from facelens.workflows.members import member_lists
from facelens.workflows.records import Register, SightingRecord
from facelens.workflows.register import clear_register, register, tick
from facelens.workflows.sightings import near_misses
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.register_export import LEGEND, write_register_csv, write_register_page
from facelens_ui.tabs.live.log_panel import POLL_MILLISECONDS
from facelens_ui.tabs.live.members_dialog import MembersDialog
from facelens_ui.tabs.live.near_misses import NearMisses
from facelens_ui.tabs.live.period_picker import PeriodPicker
from facelens_ui.tabs.live.recordings_dialog import RecordingsDialog
from facelens_ui.tabs.live.sheet import Sheet
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, export_button, frame, label, row, side_panel, with_menu
from facelens_ui.widgets.feedback import EmptyState, Notice, confirm
from facelens_ui.widgets.pickers import VIDEOS, MethodPicker, pick_files, pick_save_path


class RegisterPage(QWidget):
    def __init__(self, context: AppContext, methods: MethodPicker) -> None:
        super().__init__()
        self._context, self._methods = context, methods
        self._titles: list[str] | None = None
        self.notice, self.sheet, self.period, self.questions = Notice(), Sheet(), PeriodPicker(), NearMisses(context)
        self.lists = QComboBox(minimumContentsLength=9)
        self.lists.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.lists.setAccessibleName("List of members")
        self._lay_out()
        self.sheet.ticked.connect(lambda name, day, present: self._change(lambda own: tick(own, name, day, present)))
        for signal in (self.period.changed, self.lists.activated, context.library_changed):
            signal.connect(lambda *_: self.reload())
        context.person_erased.connect(self.notice.hide)
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(lambda: self.reload() if self.isVisible() else None)
        self._poll.start()

    def _lay_out(self) -> None:
        export = with_menu(
            export_button(),
            ("As CSV…", lambda: self._choose_export("register.csv", "CSV (*.csv)")),
            ("As a page to print…", lambda: self._choose_export("register.pdf", "PDF (*.pdf);;Web page (*.html)")),
        )
        clear = with_menu(
            button("Clear", "delete-outline", kind="quiet", show_text=False),
            ("Clear the days shown…", lambda: self._clear(self.period.days, "the days shown")),
            ("Clear all days…", lambda: self._clear((date.min, date.max), "every day")),
        )
        members = button("Members…", None, self.edit_members, shortcut="Ctrl+L")
        recordings = button("Recordings…", "plus", self.choose_recordings)
        self.controls = frame("", row(self.period, self.lists, None, members, recordings, export, clear))
        empty = EmptyState(
            "calendar-check-outline",
            "Take attendance",
            "Make a list of members from their photos or from a spreadsheet. Then watch a camera, or add recordings.",
            button("Make a list…", "account-group-outline", self.edit_members, "primary"),
        )
        hint = label(f"Click a cell to overrule it. {LEGEND}", "muted", wrap=True)
        self._stage = QStackedWidget()
        for page in (empty, frame("", column(self.sheet, hint, margin=MARGIN))):
            self._stage.addWidget(page)
        self._side = side_panel(self.questions)
        self.setLayout(row(column(self.notice, self._stage, gap=0), self._side, gap=0))
        self._side.hide()

    def showEvent(self, event: QShowEvent) -> None:
        self.sheet.setFocus()
        self.reload()

    def shut_down(self) -> None:
        self._poll.stop()

    def reload(self) -> None:
        if not self._poll.isActive():
            return
        workspace, (first, last), chosen, known = self._context.workspace, self.period.days, self._title, self._titles

        def read(progress: Progress) -> tuple[list[str], str | None, Register, list[SightingRecord]]:
            titles = list(member_lists(workspace))
            # A list that has just been made is the one that the user wants to see.
            title = next((each for each in titles if each not in (known or ())), chosen if chosen in titles else None)
            return (
                titles,
                title,
                register(workspace, first, last, title, every_day=True),
                near_misses(workspace, first, last, title),
            )

        self._context.jobs.run(self, read, lambda found: self._show(*found), self.notice.show_error, "reload")

    def edit_members(self) -> MembersDialog:
        dialog = MembersDialog(self._context, self._title, self)
        dialog.open()
        return dialog

    def choose_recordings(self) -> None:
        if paths := pick_files(self, "Add recordings to the register", VIDEOS):
            self.add_recordings(paths)

    def add_recordings(self, paths: Sequence[Path]) -> None:
        dialog = RecordingsDialog(self._context, paths, self._methods.method, self)
        dialog.watched.connect(self.period.go_to)
        dialog.open()

    def export(self, path: Path) -> None:
        """The period and the list that are shown, without the days on which nobody came."""
        workspace, period, title = self._context.workspace, self.period.days, self._title

        def write(progress: Progress) -> None:
            days = register(workspace, *period, title)
            if path.suffix.lower() in (".pdf", ".html"):
                write_register_page(path, days, title, period)
            else:
                write_register_csv(path, days)

        self._context.jobs.run(
            self, write, lambda _: self._context.status.emit(f"Saved {path.name}."), self.notice.show_error
        )

    @property
    def _title(self) -> str | None:
        return self.lists.currentData()

    def _show(self, titles: list[str], title: str | None, days: Register, doubts: list[SightingRecord]) -> None:
        if titles != self._titles:
            self._titles = titles
            self.lists.clear()
            for each in (*titles, None):
                self.lists.addItem(each or "Everybody", each)
        self.lists.setCurrentIndex(titles.index(title) if title else len(titles))
        self.sheet.show_register(days, {(each.maybe, each.started.date()) for each in doubts})
        self._stage.setCurrentIndex(bool(titles or self.sheet.rows.people))
        self.questions.show_sightings(doubts)
        self._side.setVisible(bool(doubts))

    def _change(self, change: Callable[[Workspace], object]) -> None:
        self.notice.hide()
        self._context.edit(self, change, on_error=self.notice.show_error)

    def _clear(self, period: tuple[date, date], which: str) -> None:
        if confirm(
            self, "Clear the register", f"Delete everybody's sightings and ticks of {which} for good?", "Delete"
        ):
            self._change(lambda workspace: clear_register(workspace, *period))

    def _choose_export(self, name: str, filters: str) -> None:
        if path := pick_save_path(self, "Export the register", name, filters):
            self.export(path)
