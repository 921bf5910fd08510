"""meetings."""

from collections.abc import Iterator
from datetime import date, datetime, time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from facelens.errors import UsageError
from facelens_ui.cli.days import day_option
from facelens_ui.cli.options import JsonOption, library_workspace
from facelens_ui.cli.output import print_json, print_line, print_table

if TYPE_CHECKING:
    from facelens.workflows.records import Timetable

commands = typer.Typer()


@commands.command()
def meetings(
    context: typer.Context,
    title: Annotated[str, typer.Argument(metavar="LIST", help="A class or a team.")],
    every: Annotated[str | None, typer.Option(metavar="DAYS", help="It meets weekly, as on mon,wed.")] = None,
    add: Annotated[list[datetime] | None, day_option(help="It meets on this day too.")] = None,
    cancel: Annotated[list[datetime] | None, day_option(help="It does not meet on this day.")] = None,
    restore: Annotated[list[datetime] | None, day_option(help="Take back --cancel.")] = None,
    stop: Annotated[str | None, typer.Option(metavar="DAYS", help="Remove the weekly meetings of these days.")] = None,
    at: Annotated[
        list[str] | None, typer.Option(metavar="START-END", help="As 18:00-19:30. Repeat it for several in a day.")
    ] = None,
    first: Annotated[datetime | None, day_option("--from", help="With --every or --stop: from this day on.")] = None,
    last: Annotated[datetime | None, day_option("--to", help="With --every, --cancel or --restore: last day.")] = None,
    late: Annotated[int | None, typer.Option(metavar="MINUTES", help="How late someone may come; 10 at first.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show or change a list's timetable."""
    from facelens.workflows import timetables as workflow
    from facelens.workflows.records import parse_start, parse_times, parse_weekdays

    if (every or add) and not at:
        raise UsageError("Give the times too, as in: --at 18:00-19:30")
    if (at or first or last) and not (every or add or cancel or restore or stop):
        raise UsageError("Give the days too, as in: --every mon,wed")
    if (every or add) and (cancel or restore or stop):
        raise UsageError("Add meetings and take them away in separate commands, since --at would hold for both.")
    workspace = library_workspace(context)
    since = first.date() if first else None
    until = last.date() if last else None
    spans = [parse_times(text) for text in at or ()] if every or add else []
    starts: list[time | None] = [*map(parse_start, at)] if at else [None]
    for span in spans:
        if every:
            workflow.add_weekly(workspace, title, parse_weekdays(every), *span, since, until)
        for day in add or ():
            workflow.add_meeting(workspace, title, day.date(), *span)
    for start in starts:
        if stop:
            workflow.remove_weekly(workspace, title, parse_weekdays(stop), start, since)
        for day in cancel or ():
            workflow.cancel_meetings(workspace, title, day.date(), until, start)
        for day in restore or ():
            workflow.restore_meetings(workspace, title, day.date(), until, start)
    if late is not None:
        workflow.set_late_limit(workspace, title, late)

    timetable = workflow.timetable(workspace, title)
    if as_json:
        for record in _records(timetable):
            print_json({key: _text(value) for key, value in record.items()} | {"late": timetable.late_minutes})
    else:
        _print(timetable)


def _records(timetable: "Timetable") -> Iterator[dict[str, Any]]:
    for weekly in timetable.weekly:
        times = {"start": weekly.starts, "end": weekly.ends, "from": weekly.first, "to": weekly.last}
        yield {"kind": "weekly", "weekday": weekly.weekday + 1} | times
    for single in timetable.single:
        yield {"kind": "single", "date": single.day, "start": single.starts, "end": single.ends}
    for cancelled in timetable.cancelled:
        yield {"kind": "cancelled", "date": cancelled.day, "start": cancelled.starts}


def _text(value: object) -> object:
    return f"{value:%H:%M}" if isinstance(value, time) else str(value) if isinstance(value, date) else value


def _print(timetable: "Timetable") -> None:
    from facelens_ui.sheets import words

    rows = list(map(words.weekly_line, words.weekly_groups(timetable)))
    rows += [(str(each.day), words.span_text(each.starts, each.ends), "added") for each in timetable.single]
    rows += [(str(each.day), words.clock_text(each.starts), "cancelled") for each in timetable.cancelled]
    if rows:
        print_table(["Days", "Time", ""], rows)
    if timetable.weekly or timetable.single:
        print_line(words.late_text(timetable.late_minutes))
    if not timetable.weekly:
        print_line("There are no weekly meetings, so it is a meeting whenever more than a quarter of the list come.")
