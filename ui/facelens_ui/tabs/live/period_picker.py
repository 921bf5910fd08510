"""Choosing a week, a month or any run of days."""

from datetime import date, timedelta

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from facelens_ui.register_export import month_of, week_of
from facelens_ui.tabs.live.fields import DayField
from facelens_ui.widgets.basics import button, label, row

_AROUND = {"Week": week_of, "Month": month_of, "Range": None}


class PeriodPicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.kind = QComboBox()
        self.kind.addItems(list(_AROUND))
        self.kind.setAccessibleName("Length of the period")
        self.first, self.last = DayField("First day", "d MMM yyyy"), DayField("Last day", "d MMM yyyy")
        earlier = button("Earlier", "chevron-left", lambda: self._step(-1), "quiet", "Alt+Left", show_text=False)
        later = button("Later", "chevron-right", lambda: self._step(1), "quiet", "Alt+Right", show_text=False)
        self.setLayout(row(self.kind, earlier, self.first, label(" to ", "muted"), self.last, later, gap=2))
        self.kind.currentIndexChanged.connect(lambda: self.go_to(self.first.day))
        self.first.dateChanged.connect(lambda: self._set(*self._around(self.first.day, max(self.days))))
        self.last.dateChanged.connect(self._end_chosen)
        self.go_to(date.today())

    @property
    def days(self) -> tuple[date, date]:
        return self.first.day, self.last.day

    def go_to(self, day: date) -> None:
        self._set(*self._around(day, day + (self.last.day - self.first.day)))

    def _around(self, first: date, last: date) -> tuple[date, date]:
        around = _AROUND[self.kind.currentText()]
        return around(first) if around else (first, last)

    def _step(self, direction: int) -> None:
        first, last = self.days
        back = timedelta(1) if _AROUND[self.kind.currentText()] else last - first + timedelta(1)
        self.go_to(last + timedelta(1) if direction > 0 else first - back)

    def _end_chosen(self) -> None:
        with QSignalBlocker(self.kind):
            self.kind.setCurrentText("Range")
        self._set(min(self.days), self.last.day)

    def _set(self, first: date, last: date) -> None:
        for field, day in ((self.first, first), (self.last, last)):
            with QSignalBlocker(field):
                field.set_day(day)
        self.changed.emit()
