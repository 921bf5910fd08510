"""Choosing a week, a month or any run of days."""

from datetime import date, timedelta

from PySide6.QtCore import QSignalBlocker, Qt, Signal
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
        self.first, self.last = DayField("First day", "yyyy-MM-dd"), DayField("Last day", "yyyy-MM-dd")
        earlier = button("Earlier", "chevron-left", lambda: self._step(-1), "quiet", "Alt+Left", show_text=False)
        later = button("Later", "chevron-right", lambda: self._step(1), "quiet", "Alt+Right", show_text=False)
        self.setLayout(row(self.kind, earlier, self.first, label(" to ", "muted"), self.last, later, gap=2))
        self.kind.currentIndexChanged.connect(lambda: self.go_to(self.days[0]))
        # Not on each change, or a date that is being typed would jump to its Monday half way.
        for field in (self.first, self.last):
            field.editingFinished.connect(self._edited)
            field.calendarWidget().clicked.connect(self._edited, Qt.ConnectionType.QueuedConnection)
        self.days: tuple[date, date] = week_of(date.today())
        self._set(*self.days)

    def go_to(self, day: date) -> None:
        self._set(*self._around(day, day + (self.days[1] - self.days[0])))

    def _around(self, first: date, last: date) -> tuple[date, date]:
        around = _AROUND[self.kind.currentText()]
        return around(first) if around else (first, last)

    def _step(self, direction: int) -> None:
        first, last = self.days
        back = timedelta(1) if _AROUND[self.kind.currentText()] else last - first + timedelta(1)
        self.go_to(last + timedelta(1) if direction > 0 else first - back)

    def _edited(self) -> None:
        first, last = self.first.day, self.last.day
        if last != self.days[1]:
            with QSignalBlocker(self.kind):
                self.kind.setCurrentText("Range")
            self._set(min(first, last), last)
        elif first != self.days[0]:
            self._set(*self._around(first, max(first, last)))

    def _set(self, first: date, last: date) -> None:
        self.days = first, last
        self.first.set_day(first)
        self.last.set_day(last)
        self.changed.emit()
