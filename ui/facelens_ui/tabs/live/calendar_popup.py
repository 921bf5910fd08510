"""A calendar that drops from a field or a button."""

from collections.abc import Callable
from datetime import date
from string import Template

from PySide6.QtCore import QDate, QLocale, Qt
from PySide6.QtGui import QColor, QTextCharFormat
from PySide6.QtWidgets import QCalendarWidget, QMenu, QToolButton, QWidget, QWidgetAction

from facelens_ui.theme import colours, icon

_STYLE = Template("""
QCalendarWidget QWidget#qt_calendar_navigationbar { background: $panel; }
QCalendarWidget QAbstractItemView { background: $panel; alternate-background-color: $panel; border: none; }
QCalendarWidget QToolButton { color: $text; border: none; border-radius: 6px; padding: 6px; font-weight: 600; }
QCalendarWidget QToolButton:hover { background: $hover; }
QCalendarWidget QToolButton::menu-indicator { image: none; }
""")


def open_calendar(under: QWidget, day: date, picked: Callable[[date], object]) -> None:
    def pick(chosen: QDate) -> None:
        menu.close()
        picked(date(chosen.year(), chosen.month(), chosen.day()))

    menu = QMenu(under)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    calendar = _calendar()
    calendar.setSelectedDate(QDate(day.year, day.month, day.day))
    calendar.clicked.connect(pick)
    calendar.activated.connect(pick)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(calendar)
    menu.addAction(holder)
    menu.popup(under.mapToGlobal(under.rect().bottomLeft()))
    calendar.setFocus()


def _calendar() -> QCalendarWidget:
    calendar = QCalendarWidget()
    calendar.setAccessibleName("Calendar")
    calendar.setStyleSheet(_STYLE.substitute(vars(colours())))
    calendar.setMinimumHeight(240)
    calendar.setLocale(QLocale(QLocale.Language.English))
    calendar.setFirstDayOfWeek(Qt.DayOfWeek.Monday)
    calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
    muted = QTextCharFormat()
    muted.setForeground(QColor(colours().muted))
    calendar.setHeaderTextFormat(muted)
    for weekend in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
        calendar.setWeekdayTextFormat(weekend, QTextCharFormat())
    for name, picture in (("prevmonth", "chevron-left"), ("nextmonth", "chevron-right")):
        if arrow := calendar.findChild(QToolButton, f"qt_calendar_{name}"):
            arrow.setIcon(icon(picture))
    return calendar
