"""Small controls and questions that the tab's parts share."""

from collections.abc import Callable
from datetime import date, datetime, time

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QLineEdit, QWidget

from facelens.dates import PartialDate
from facelens.errors import FaceLensError
from facelens.video.aspect import AS_STORED, USUAL_ASPECTS
from facelens.workflows.records import parse_time
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.phrases import explain
from facelens_ui.sheets.words import clock_text
from facelens_ui.tabs.live.calendar_popup import open_calendar
from facelens_ui.theme import MARGIN, colours, icon
from facelens_ui.widgets.basics import Dialog, Part, button, column, label, row


class AspectPicker(QComboBox):
    """With `remembered`, its first choice leaves each source the shape that was last chosen for it."""

    def __init__(self, remembered: bool = False) -> None:
        super().__init__()
        self.setAccessibleName("Shape of the picture")
        self.setToolTip("For recorders that squeeze the picture. It is remembered for the source.")
        if remembered:
            self.addItem("Usual shape", None)
        self.addItem("Stored shape", AS_STORED)
        for aspect in USUAL_ASPECTS:
            self.addItem(aspect, aspect)

    @property
    def aspect(self) -> str | None:
        return self.currentData()

    def show_aspect(self, aspect: str | None) -> None:
        if aspect and aspect != self.aspect:
            if self.findData(aspect) < 0:
                self.addItem(aspect, aspect)
            self.setCurrentIndex(self.findData(aspect))


def typed_day(text: str, at_end: bool = False) -> date | None:
    """None for an empty field. A year or a month stands for its first day, or `at_end` of a period for its last."""
    if not text.strip():
        return None
    typed = PartialDate.of(text)
    return (typed.end if at_end else typed.start).date()


class DayField(QLineEdit):
    """A day that is typed or picked from a calendar. Qt's own date field drops a year that is typed."""

    picked = Signal()

    def __init__(self, name: str, day: date | None = None, at_end: bool = False, empty: str = "") -> None:
        super().__init__(placeholderText=empty or str(date.today()))
        self._at_end = at_end
        self.setAccessibleName(name)
        self.setMinimumWidth(150)
        self._calendar = self.addAction(icon("calendar-outline", colours().muted), self.ActionPosition.TrailingPosition)
        self._calendar.setText("Calendar")
        self._calendar.triggered.connect(self._open_calendar)
        self.set_day(day)

    @property
    def day(self) -> date | None:
        """Raises `UsageError` if the text is no date."""
        return typed_day(self.text(), self._at_end)

    def required_day(self) -> date:
        if not (day := self.day):
            raise FaceLensError(f"“{self.accessibleName()}” needs a date, such as {date.today()}.")
        return day

    def set_day(self, day: date | None) -> None:
        self.setText(str(day or ""))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.actions():
            self.actions()[0].setIcon(icon("calendar-outline", colours().muted))
        super().changeEvent(event)

    def _open_calendar(self) -> None:
        def pick(day: date) -> None:
            self.set_day(day)
            self.picked.emit()

        try:
            shown = self.day
        except FaceLensError:
            shown = None
        open_calendar(self, shown or date.today(), pick)


class ClockField(QLineEdit):
    def __init__(self, name: str, moment: time | datetime | None = None, example: str = "18:00") -> None:
        super().__init__(clock_text(moment), placeholderText=example)
        self.setAccessibleName(name)

    @property
    def clock(self) -> time | None:
        """Raises `UsageError` if the text is no time of day."""
        return parse_time(self.text()) if self.text().strip() else None

    def required_clock(self) -> time:
        if (typed := self.clock) is None:
            raise FaceLensError(f"“{self.accessibleName()}” needs a time, such as {self.placeholderText()}.")
        return typed


class MomentField(QLineEdit):
    def __init__(self, moment: datetime) -> None:
        super().__init__(f"{moment:%Y-%m-%d %H:%M:%S}")
        self.setAccessibleName("Time of the first frame")
        self.setFixedWidth(176)

    @property
    def moment(self) -> datetime:
        """Raises `UsageError` if the text is no date."""
        return PartialDate.of(self.text()).start


def captioned(caption: str, field: Part) -> QLayout:
    return column(label(caption, "section"), field, gap=4)


def section(heading: str, *parts: Part) -> QLayout:
    return column(label(heading, "section"), *parts, gap=8)


def check_box(text: str, checked: bool = False) -> QCheckBox:
    box = QCheckBox(text.replace("&", "&&"))
    box.setAccessibleName(text)
    box.setChecked(checked)
    return box


class Form(Dialog):
    """A few fields and a button. It closes once `submit`, or the job that it returns, has gone well."""

    def __init__(
        self, parent: QWidget, title: str, *parts: Part, submit: Callable[[], object], action: str = "Save"
    ) -> None:
        super().__init__(parent, title)
        self._submit = submit
        self.problem = label(kind="warning", wrap=True)
        save = button(action, on_click=self._try, kind="primary")
        buttons = row(None, button("Cancel", on_click=self.reject), save)
        layout = column(label(title, "title", wrap=True), *parts, self.problem, buttons, margin=MARGIN + 8, gap=14)
        self.setLayout(layout)
        self.problem.hide()
        save.setDefault(True)

    def show_error(self, error: Exception) -> None:
        self.problem.setText(explain(error))
        self.problem.show()

    def _try(self) -> None:
        try:
            waiting = self._submit()
        except FaceLensError as error:
            self.show_error(error)
            return
        if isinstance(waiting, Job):
            waiting.failed.connect(self.show_error)
            waiting.succeeded.connect(self.accept)
        else:
            self.accept()


def ask_for_text(parent: QWidget, title: str, text: str, answered: Callable[[str], object], start: str = "") -> None:
    field = QLineEdit(start)
    field.setAccessibleName("Name")
    field.selectAll()
    Form(parent, title, label(text, "muted", wrap=True), field, submit=lambda: answered(field.text())).open()


def ask_for_time(parent: QWidget, text: str, moment: datetime, answered: Callable[[datetime], object]) -> None:
    field = MomentField(moment)
    parts = (label(text, "muted", wrap=True), row(field, None))
    Form(parent, "When was it recorded?", *parts, submit=lambda: answered(field.moment)).open()


def edit_from_form(context: AppContext, owner: QWidget, change: Callable[[Workspace], str]) -> Job:
    """For a form's `submit`, which shows the error. The window offers to undo it."""
    return context.edit(owner, change, context.edited.emit, lambda _: None)
