"""When a list meets."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QPushButton, QSpinBox, QWidget

from facelens.workflows import timetables
from facelens.workflows.records import MAX_LATE_MINUTES, Timetable
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.sheets import words
from facelens_ui.tabs.live.lists.timetable_forms import ask_for_break, ask_for_meeting, ask_for_weekly
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, clear, column, frame, label, row, scrolling

_WIDTH = 680
_NO_TIMETABLE = (
    "There are no weekly meetings. Until you add some, it counts as a meeting when more than a quarter of the list "
    "come, and nobody is late."
)


class TimetablePage(QWidget):
    failed = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._title = ""
        self._shown: Timetable | None = None
        self._weekly = column(gap=6)
        self._exceptions = column(gap=6)
        self.late = QSpinBox(maximum=MAX_LATE_MINUTES, suffix=" minutes")
        self.late.setAccessibleName("Limit for being late")
        self.late.editingFinished.connect(self._set_late)
        add_weekly = button("Add weekly meetings…", "plus", lambda: ask_for_weekly(context, self, self._title), "link")
        add = button(
            "Add a meeting…", "plus", lambda: ask_for_meeting(context, self, self._title, date.today()), "link"
        )
        cancel = button(
            "Cancel days…", "calendar-remove-outline", lambda: ask_for_break(context, self, self._title), "link"
        )
        sections = (
            column(label("Every week", "subtitle"), self._weekly, row(add_weekly, None), gap=10),
            column(label("Single days", "subtitle"), self._exceptions, row(add, cancel, None, gap=20), gap=10),
            column(
                label("Lateness", "subtitle"),
                row(label("Someone is late who comes more than"), self.late, label("after the start."), None),
                gap=10,
            ),
        )
        content = frame("", column(*sections, None, gap=28))
        content.setFixedWidth(_WIDTH)
        self.setLayout(column(scrolling(row(content, None))))

    def show_timetable(self, title: str, timetable: Timetable) -> None:
        if (title, timetable) == (self._title, self._shown):
            return
        self._title = title
        self._shown = timetable
        with QSignalBlocker(self.late):
            self.late.setValue(timetable.late_minutes)
        clear(self._weekly)
        for group in words.weekly_groups(timetable):
            days, times, validity = words.weekly_line(group)
            change = button("Change…", None, partial(ask_for_weekly, self._context, self, title, group), "quiet")
            remove = self._button("Remove", lambda own, group=group: timetables.drop_weekly(own, title, group))  # type: ignore[misc]
            self._weekly.addWidget(_entry(days, " ".join((times, validity)), change, remove))
        if not timetable.weekly:
            self._weekly.addWidget(label(_NO_TIMETABLE, "muted", wrap=True))

        entries = []
        for single in timetable.single:
            remove = self._button(
                "Remove", partial(timetables.cancel_meetings, title=title, day=single.day, at=single.starts)
            )
            entries.append((single.day, f"Added, {words.span_text(single.starts, single.ends)}", remove))
        for off in timetable.cancelled:
            restore = self._button(
                "Restore", partial(timetables.restore_meetings, title=title, day=off.day, at=off.starts)
            )
            entries.append((off.day, ", ".join(filter(None, ("Cancelled", words.clock_text(off.starts)))), restore))
        clear(self._exceptions)
        for day, text, action in sorted(entries, key=lambda entry: entry[0], reverse=True):
            self._exceptions.addWidget(_entry(words.period_text(day, day), text, action))

    def _button(self, text: str, change: Callable[[Workspace], str]) -> QPushButton:
        return button(text, None, partial(self._change, change), "quiet")

    def _change(self, change: Callable[[Workspace], str]) -> None:
        self._context.edit(self, change, self._context.edited.emit, self.failed.emit)

    def _set_late(self) -> None:
        if self._shown and self.late.value() != self._shown.late_minutes:
            self._change(partial(timetables.set_late_limit, title=self._title, minutes=self.late.value()))


def _entry(heading: str, text: str, *actions: QPushButton) -> QWidget:
    line = row(label(heading, "heading"), label(text, "muted"), None, *actions, gap=12)
    line.setContentsMargins(MARGIN, 8, 8, 8)
    return frame("card", line)
