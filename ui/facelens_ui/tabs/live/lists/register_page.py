"""The register of a period and a list: showing it, correcting it, and answering its questions."""

import time
from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from facelens.progress import Progress
from facelens.workflows.records import Attendance, SightingRecord
from facelens.workflows.register import latest_day, open_questions, sheet, tick
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.sheets import words
from facelens_ui.tabs.live.lists.details import Details
from facelens_ui.tabs.live.lists.period_picker import PeriodPicker
from facelens_ui.tabs.live.lists.portraits import Portraits
from facelens_ui.tabs.live.lists.sheet import SheetView
from facelens_ui.tabs.live.lists.sheet_model import NOTHING, ShownSheet
from facelens_ui.tabs.live.lists.timetable_forms import ask_for_meeting
from facelens_ui.tabs.live.log_panel import POLL_MILLISECONDS
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, frame, label, row, set_caption
from facelens_ui.widgets.feedback import EmptyState

# A large sheet is read again so much more seldom than it takes, which leaves the cores to the cameras.
_REST_FACTOR = 30
_ROWS_WITHOUT_SEARCH = 20


class RegisterPage(QWidget):
    shown_changed = Signal()
    failed = Signal(object)
    recordings_wanted = Signal()
    timetable_wanted = Signal()
    list_wanted = Signal()

    def __init__(self, context: AppContext, faces: Portraits) -> None:
        super().__init__()
        self._context = context
        self.title: str | None = None
        self._latest: date | None = None
        self._question = 0
        self._meeting = 0
        self._reviewing = False
        self._reading = False
        self._outdated = False
        self._changes: list[Callable[[Workspace], str]] = []
        self.period = PeriodPicker(context)
        self.search = QLineEdit(placeholderText="Find a name or number", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a member")
        self.search.setFixedWidth(200)
        self.controls = frame("", row(self.search, self.period))
        self.sheet = SheetView(faces)
        self.details = Details(context)
        self._lay_out()

        self.search.textChanged.connect(self._find)
        self.sheet.opened.connect(self.open_cell)
        self.sheet.entered.connect(self._enter_cell)
        self.sheet.meeting_opened.connect(self.open_meeting)
        self.sheet.selectionModel().currentChanged.connect(self._follow_keyboard)
        for source in (self.sheet, self.details.cell):
            source.ticked.connect(self._tick)
        self.details.cell.meeting_wanted.connect(lambda: self.open_meeting(self.sheet.currentIndex().column()))
        self.details.cell.strangers.chosen.connect(self._ask_about_stranger)
        self.details.meeting.change_wanted.connect(self._change)
        self.details.question.answered.connect(self._answered)
        self.details.skipped.connect(lambda: self.open_questions(self._question + 1))
        self.details.closed.connect(self.sheet.setFocus)
        self.details.changed.connect(self._ring_cell)
        self.period.changed.connect(self.details.put_away)
        for signal in (self.period.changed, context.library_changed):
            signal.connect(self.reload)
        context.person_erased.connect(self.details.put_away)
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(lambda: None if self._reading else self.reload())
        self._poll.start()

    def _lay_out(self) -> None:
        self._go_to_latest = button("Latest", None, lambda: self.period.go_to(self._latest or date.today()), "primary")
        self._set_timetable = button("Set a timetable", "calendar-outline", self.timetable_wanted.emit)
        self._make_list = button("Make a list…", "plus", self.list_wanted.emit)
        self._empty = EmptyState(
            "calendar-blank-outline",
            "No meeting in this period",
            "",
            self._go_to_latest,
            self._make_list,
            self._set_timetable,
            button("Add recordings…", "filmstrip", self.recordings_wanted.emit),
        )
        self._passers_by = label(kind="caption", wrap=True)
        self._back_to_latest = button("Latest", None, self._go_to_latest.click, "link")
        self._was_meeting = button("Add a meeting…", None, self._add_meeting, "link")
        foot = row(self._passers_by, self._was_meeting, self._back_to_latest, gap=MARGIN)
        foot.setStretch(0, 1)
        self._stage = QStackedWidget()
        for page in (frame("", column(self.sheet, foot)), self._empty):
            self._stage.addWidget(page)
        self.setLayout(row(self._stage, self.details, gap=MARGIN))
        self.search.hide()

    @property
    def shown(self) -> ShownSheet:
        return self.sheet.cells.shown

    def show_list(self, title: str | None) -> None:
        if title != self.title:
            self.title = title
            self.details.put_away()
            self.search.clear()
            self.sheet.cells.show(NOTHING)
        self.reload()

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()

    def shut_down(self) -> None:
        self._poll.stop()

    def reload(self) -> None:
        if not (self._poll.isActive() and self.isVisible()):
            return
        # A large sheet takes a second, so one is read at a time, and only once the user's changes are in.
        self._outdated = self._reading or bool(self._changes)
        if self._outdated:
            return
        self._reading = True
        workspace = self._context.workspace
        period = self.period.days
        title = self.title

        def read(progress: Progress) -> tuple[ShownSheet, date | None, float]:
            began = time.monotonic()
            found = sheet(workspace, *period, title)
            shown = ShownSheet.of(found, open_questions(workspace, found))
            return shown, None if shown.filled else latest_day(workspace), time.monotonic() - began

        def show(found: tuple[ShownSheet, date | None, float]) -> None:
            if not (self._outdated or self._changes):
                self._show(*found)

        def ended() -> None:
            self._reading = False
            if self._outdated:
                self.reload()

        self._context.jobs.run(self, read, show, self.failed.emit).ended.connect(ended)

    def open_cell(self) -> None:
        self._show_cell()
        # The card takes room from the sheet.
        QTimer.singleShot(0, self, lambda: self.sheet.scrollTo(self.sheet.currentIndex()))

    def open_meeting(self, place: int) -> None:
        self._meeting = place
        meeting = self.shown.sheet.meetings[place]
        moves_on = self.details.current is self.details.cell and not self.sheet.hasFocus()
        self.details.meeting.show_meeting(meeting, self.shown.sheet.column(place))
        self.details.bring(self.details.meeting, words.period_text(meeting.day, meeting.day))
        if moves_on:
            self.details.meeting.take_focus()

    def open_questions(self, place: int = 0) -> None:
        questions = self.shown.questions
        if not questions:
            self.details.put_away()
            return
        self.search.clear()
        self._question = place % len(questions)
        sighting, cell = questions[self._question]
        first = self.details.current is not self.details.question
        if first or sighting != self.details.question.sighting:
            self.details.question.ask(sighting, about_picture=bool(sighting.name))
        self._reviewing = True
        self.details.bring(
            self.details.question, f"Question {self._question + 1} of {len(questions)}", len(questions) > 1
        )
        self.sheet.select(cell.person, self.shown.sheet.meetings.index(cell.meeting))
        if first:
            self.details.question.take_focus()

    def _find(self, text: str) -> None:
        if self.details.current is self.details.cell:
            self.details.hide_card()
        self.sheet.cells.keep_only(text)
        self.sheet.verticalScrollBar().setValue(0)

    def _enter_cell(self) -> None:
        """The first Enter opens it, and leaves the arrow keys to the sheet."""
        if self.details.current is self.details.cell:
            self.details.cell.take_focus()
        else:
            self.open_cell()

    def _add_meeting(self) -> None:
        """On the day on which most were seen outside the meetings."""
        days = Counter(each.seen.date() for each in self.shown.sheet.passers_by)
        if self.title and days:
            ask_for_meeting(self._context, self, self.title, days.most_common(1)[0][0])

    def _show_cell(self) -> None:
        cell = self.sheet.cell
        if cell is None:
            self.details.put_away()
            return
        self.details.cell.show_cell(cell, self.sheet.cells.rows[self.sheet.currentIndex().row()])
        self.details.bring(self.details.cell, cell.name)

    def _ring_cell(self) -> None:
        self.sheet.cell_is_open = self.details.current in (self.details.cell, self.details.question)
        self.sheet.viewport().update()

    def _follow_keyboard(self) -> None:
        if self.details.current is self.details.cell and self.sheet.cell:
            self._show_cell()

    def _ask_about_stranger(self, sighting: SightingRecord) -> None:
        if cell := self.sheet.cell:
            self._reviewing = False
            self.details.question.ask(sighting, guess=cell.name)
            self.details.bring(self.details.question, "Unknown face")
            self.details.question.take_focus()

    def _answered(self) -> None:
        if not self._reviewing:
            self._show_cell()

    def _show(self, shown: ShownSheet, latest: date | None, seconds: float) -> None:
        self._poll.setInterval(max(POLL_MILLISECONDS, round(1000 * _REST_FACTOR * seconds)))
        chosen = self.sheet.cell
        earlier = self.shown.sheet
        self.sheet.cells.show(shown)
        found = shown.sheet
        if chosen:
            same_day = [at for at, each in enumerate(found.meetings) if each.day == chosen.meeting.day]
            nearest = min(same_day, key=lambda at: abs(found.meetings[at].start - chosen.meeting.start), default=-1)
            self.sheet.select(chosen.person, nearest)
        if (earlier.title, earlier.first) != (found.title, found.first):
            self._scroll_to_latest()
        self.search.setVisible(len(found.rows) > _ROWS_WITHOUT_SEARCH)
        passers_by = words.passers_by_text(found.passers_by)
        self._passers_by.setText(passers_by)
        self._was_meeting.setVisible(bool(passers_by and self.title))
        self._show_empty(latest, passers_by)
        self._stage.setCurrentIndex(not found.meetings)

        if self.details.current is self.details.cell:
            self._show_cell()
        elif self.details.current is self.details.meeting:
            if len(found.meetings) == len(earlier.meetings):
                self.open_meeting(self._meeting)
            else:
                self.details.put_away()
        elif self.details.current and self._reviewing:
            self.open_questions(self._question)
        self.shown_changed.emit()

    def _show_empty(self, latest: date | None, passers_by: str) -> None:
        self._latest = latest if latest and not self.period.days[0] <= latest <= self.period.days[1] else None
        for each in (self._go_to_latest, self._back_to_latest):
            each.setVisible(bool(self._latest))
            if latest:
                set_caption(each, f"Go to {words.day_text(latest)} {latest.year}")
        self._set_timetable.setVisible(bool(self.title))
        self._make_list.setVisible(not self.title)
        rule = "Without a timetable, it is a meeting only when more than a quarter of the list come."
        self._empty.text.setText(f"{passers_by} {rule}" if passers_by else "Watch a door, or add its recordings.")

    def _scroll_to_latest(self) -> None:
        """With the meetings before it, as far as there is room."""
        filled = self.shown.filled
        self.sheet.doItemsLayout()
        room = self.sheet.viewport().width() // self.sheet.columnWidth(0) if filled else 0
        self.sheet.horizontalScrollBar().setValue(max(filled - room, 0))

    def _tick(self, cell: Attendance, options: dict) -> None:
        meeting = cell.meeting
        if not meeting.cancelled:
            self.sheet.cells.anticipate(cell, options)
            where = {"name": cell.person, "day": meeting.day, "members": meeting.title, "at": meeting.starts}
            self._change(partial(tick, **where, **options))  # type: ignore[arg-type]

    def _change(self, change: Callable[[Workspace], str]) -> None:
        """One after another, so that a quick typist's last word holds."""
        self._changes.append(change)
        if len(self._changes) == 1:
            self._make_next_change()

    def _make_next_change(self) -> None:
        def ended() -> None:
            self._changes.pop(0)
            if self._changes:
                self._make_next_change()
            else:
                self.reload()

        self._context.edit(self, self._changes[0], self._context.edited.emit, self.failed.emit).ended.connect(ended)
