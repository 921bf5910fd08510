"""The forms that change a timetable."""

import calendar
from collections.abc import Sequence
from datetime import date
from functools import partial

from PySide6.QtWidgets import QWidget

from facelens.errors import UsageError
from facelens.workflows import timetables
from facelens.workflows.records import Weekly
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.tabs.live.fields import ClockField, DayField, Form, captioned, edit_from_form
from facelens_ui.widgets.basics import Part, button, label, row


def ask_for_weekly(context: AppContext, parent: QWidget, title: str, old: Sequence[Weekly] = ()) -> None:
    """New weekly meetings, or a change to the `old` ones, which share their times."""
    days = [button(name) for name in calendar.day_abbr]
    for weekday, day in enumerate(days):
        day.setCheckable(True)
        day.setChecked(any(each.weekday == weekday for each in old))
    starts = ClockField("Starts", old[0].starts if old else None)
    ends = ClockField("Ends", old[0].ends if old else None, "19:30")
    first = DayField("First day", old[0].first if old else None, empty="Always")
    last = DayField("Last day", old[0].last if old else None, at_end=True, empty="No end")

    def save() -> Job:
        weekdays = [weekday for weekday, day in enumerate(days) if day.isChecked()]
        if not weekdays:
            raise UsageError("Choose the days of the week.")
        times = starts.required_clock(), ends.required_clock()
        period = first.day, last.day
        return edit_from_form(
            context, parent, lambda own: timetables.add_weekly(own, title, weekdays, *times, *period, old)
        )

    hint = "To change the meetings only from now on, give a first day. The weeks before it stay as they are."
    parts: list[Part] = [
        captioned("Days", row(*days, gap=4)),
        row(captioned("Starts", starts), captioned("Ends", ends)),
        row(captioned("First day", first), captioned("Last day", last)),
        *[label(hint, "caption", wrap=True) for _ in old[:1]],
    ]
    Form(parent, "Weekly meetings", *parts, submit=save).open()
    starts.setFocus()


def ask_for_meeting(context: AppContext, parent: QWidget, title: str, day: date) -> None:
    when = DayField("Day", day)
    starts = ClockField("Starts")
    ends = ClockField("Ends", example="19:30")

    def save() -> Job:
        meeting = when.required_day(), starts.required_clock(), ends.required_clock()
        return edit_from_form(context, parent, lambda workspace: timetables.add_meeting(workspace, title, *meeting))

    fields = row(captioned("Day", when), captioned("Starts", starts), captioned("Ends", ends))
    when.selectAll()
    Form(parent, "Add a single meeting", fields, submit=save, action="Add").open()


def ask_for_break(context: AppContext, parent: QWidget, title: str) -> None:
    first = DayField("First day", date.today())
    last = DayField("Last day", at_end=True, empty="The same day")

    def save() -> Job:
        change = partial(timetables.cancel_meetings, title=title, day=first.required_day(), last=last.day)
        return edit_from_form(context, parent, change)

    hint = label("Nobody is expected at the meetings of these days.", "muted", wrap=True)
    fields = row(captioned("First day", first), captioned("Last day", last))
    first.selectAll()
    Form(parent, "Days without meetings", hint, fields, submit=save).open()
