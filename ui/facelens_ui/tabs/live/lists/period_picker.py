"""Choosing a week, a fortnight, a month or any run of days."""

from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facelens.errors import UsageError
from facelens_ui.context import AppContext
from facelens_ui.sheets.words import month_of, period_text, week_of
from facelens_ui.tabs.live.fields import DayField, Form, captioned
from facelens_ui.widgets.basics import button, row, set_caption, with_menu


def _fortnight_from(day: date) -> tuple[date, date]:
    monday, sunday = week_of(day)
    return monday, sunday + timedelta(7)


_LENGTHS = {"Week": week_of, "Fortnight": _fortnight_from, "Month": month_of}
_LONGEST = timedelta(days=3 * 366)


class PeriodPicker(QWidget):
    changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._state = context.state
        self._length: str | None = str(context.state.value("live/period", "Month"))
        self._shown = with_menu(
            button("Period", "calendar-outline", kind="quiet"),
            *((length, partial(self.choose_length, length)) for length in _LENGTHS),
            ("Other dates…", self.ask_for_dates),
            ("Go to today", lambda: self.go_to(date.today())),
        )
        earlier = button("Earlier", "chevron-left", lambda: self._step(-1), "quiet", "Alt+Left", show_text=False)
        later = button("Later", "chevron-right", lambda: self._step(1), "quiet", "Alt+Right", show_text=False)
        self.setLayout(row(earlier, self._shown, later, gap=0))
        self.days: tuple[date, date] = month_of(date.today())
        self.go_to(date.today())

    def go_to(self, day: date) -> None:
        around = _LENGTHS.get(self._length or "")
        self._set(*(around(day) if around else (day, day + (self.days[1] - self.days[0]))))

    def show_day(self, day: date) -> None:
        if not self.days[0] <= day <= self.days[1]:
            self.go_to(day)

    def choose_length(self, length: str) -> None:
        self._length = length
        self._state.setValue("live/period", length)
        self.go_to(date.today() if self.days[0] <= date.today() <= self.days[1] else self.days[0])

    def ask_for_dates(self) -> None:
        first = DayField("First day", self.days[0])
        last = DayField("Last day", self.days[1], at_end=True)

        def show() -> None:
            days = first.required_day(), last.required_day()
            if days[1] < days[0]:
                raise UsageError("The period ends before it begins.")
            if days[1] - days[0] > _LONGEST:
                raise UsageError("The register shows at most three years at once.")
            self._length = None
            self._set(*days)

        fields = row(captioned("First day", first), captioned("Last day", last))
        first.selectAll()
        Form(self, "Which days?", fields, submit=show, action="Show").open()

    def _step(self, direction: int) -> None:
        first, last = self.days
        back = timedelta(1) if self._length == "Month" else last - first + timedelta(1)
        self.go_to(last + timedelta(1) if direction > 0 else first - back)

    def _set(self, first: date, last: date) -> None:
        self.days = first, last
        set_caption(self._shown, period_text(first, last))
        self.changed.emit()
