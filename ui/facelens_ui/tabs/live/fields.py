"""Small controls and questions that the tab's parts share."""

from collections.abc import Callable
from datetime import date, datetime
from typing import cast

from PySide6.QtCore import QDate, QDateTime, QTime
from PySide6.QtWidgets import QComboBox, QDateEdit, QDateTimeEdit, QLineEdit, QWidget

from facelens.video.aspect import AS_STORED, USUAL_ASPECTS
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import Dialog, button, column, label, row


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


class DayField(QDateEdit):
    def __init__(self, name: str, layout: str = "ddd d MMM yyyy") -> None:
        super().__init__(QDate.currentDate())
        self.setCalendarPopup(True)
        self.setDisplayFormat(layout)
        self.setAccessibleName(name)

    @property
    def day(self) -> date:
        return cast(date, self.date().toPython())

    def set_day(self, day: date) -> None:
        self.setDate(QDate(day.year, day.month, day.day))


class TimeField(QDateTimeEdit):
    def __init__(self, moment: datetime) -> None:
        super().__init__(QDateTime(QDate(*moment.timetuple()[:3]), QTime(*moment.timetuple()[3:6])))
        self.setCalendarPopup(True)
        self.setDisplayFormat("yyyy-MM-dd HH:mm:ss")
        self.setAccessibleName("Time of the first frame")

    @property
    def moment(self) -> datetime:
        return cast(datetime, self.dateTime().toPython())


def ask_for_text(parent: QWidget, title: str, text: str, answered: Callable[[str], object]) -> None:
    field = QLineEdit()
    field.setAccessibleName("Name")
    _ask(parent, title, text, field, lambda: answered(field.text()))


def ask_for_time(parent: QWidget, text: str, moment: datetime, answered: Callable[[datetime], object]) -> None:
    field = TimeField(moment)
    _ask(parent, "When was it recorded?", text, field, lambda: answered(field.moment))


def _ask(parent: QWidget, title: str, text: str, field: QWidget, accepted: Callable[[], object]) -> None:
    dialog = Dialog(parent, title)
    save = button("Save", on_click=dialog.accept, kind="primary")
    buttons = row(None, button("Cancel", on_click=dialog.reject), save)
    dialog.setLayout(column(label(text, wrap=True), field, buttons, margin=MARGIN, gap=12))
    save.setDefault(True)
    dialog.accepted.connect(accepted)
    dialog.open()
