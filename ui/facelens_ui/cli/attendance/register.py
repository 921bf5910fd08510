"""register and tick."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from facelens.errors import UsageError
from facelens_ui.cli.days import DAY, FromOption, ToOption, day_option, period_of
from facelens_ui.cli.options import JsonOption, check_output, library_workspace
from facelens_ui.cli.output import print_json, print_line, print_table, report_edit, say
from facelens_ui.phrases import count

commands = typer.Typer()


@commands.command()
def register(
    context: typer.Context,
    first: FromOption = None,
    last: ToOption = None,
    week: Annotated[datetime | None, day_option(help="The week of this day.")] = None,
    month: Annotated[datetime | None, typer.Option(formats=["%Y-%m"], metavar="YYYY-MM", help="This month.")] = None,
    members: Annotated[str | None, typer.Option("--list", metavar="LIST", help="Expect this list's members.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the sheet as CSV.")] = None,
    page: Annotated[
        Path | None, typer.Option("--print", metavar="FILE", help="Write a page to print, .pdf or .html.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show who was at which meeting."""
    from facelens.workflows import register as workflow
    from facelens_ui.sheets import files, words

    if sum(map(bool, (first or last, week, month))) > 1:
        raise UsageError("Give --from and --to, or --week, or --month.")
    check_output(page, (".pdf", ".html"))
    period = words.week_of(week.date()) if week else words.month_of(month.date()) if month else period_of(first, last)
    workspace = library_workspace(context)
    sheet = workflow.sheet(workspace, *period, members)
    if csv:
        files.write_register_csv(csv, sheet)
    if page:
        if page.suffix.lower() == ".pdf":
            from facelens_ui.launch import application

            application()
        files.write_register_page(page, sheet)

    if as_json:
        for cells in sheet.by_day().values():
            for cell in cells:
                print_json(cell.as_json())
    elif sheet.counted():
        print_table(*words.sheet_table(sheet))
        print_line("\n".join([*words.footnotes(sheet), words.LEGEND]))
    elif sheet.passers_by or sheet.meetings:
        print("No meeting took place. “facelens meetings LIST” says when a list meets.")
    else:
        print("Nobody was seen. “facelens watch SOURCE” and the Live tab fill the register.")

    if sheet.passers_by:
        say(words.passers_by_text(sheet.passers_by))
    asked = [question.sighting for question in workflow.open_questions(workspace, sheet)]
    if misses := sum(not each.name for each in asked):
        say(f"{count(misses, 'stranger')} may have been someone who is absent. See “facelens sightings --near-misses”.")
    if pictures := len(asked) - misses:
        say(f"{count(pictures, 'sighting')} may have been of a picture. See “facelens sightings --pictures”.")


@commands.command()
def tick(
    context: typer.Context,
    name: str,
    day: Annotated[datetime, typer.Argument(formats=DAY, metavar="DATE")],
    present: Annotated[bool | None, typer.Option("--present/--absent", show_default=False)] = None,
    status: Annotated[
        Literal["present", "late", "absent", "excused", "unknown"] | None, typer.Option(help="Set the status.")
    ] = None,
    excused: Annotated[bool, typer.Option("--excused", help="The same as --status excused.")] = False,
    arrived: Annotated[str | None, typer.Option(metavar="TIME", help="When they came.")] = None,
    left: Annotated[str | None, typer.Option(metavar="TIME", help="When they went.")] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="A note for the cell; '' removes it.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to what the cameras saw.")] = False,
    members: Annotated[str | None, typer.Option("--list", metavar="LIST", help="Only at this list's meeting.")] = None,
    at: Annotated[str | None, typer.Option(metavar="TIME", help="Only at the meeting that starts then.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Overrule the register: say that someone was there on a day, or was not, or add a note or a time."""
    from facelens.workflows import register as workflow
    from facelens.workflows.records import parse_time

    if (present is not None) + bool(status) + excused > 1:
        raise UsageError("Give only one of --present, --absent, --excused and --status.")
    if present is None and not (status or excused or arrived or left or reset) and note is None:
        present = True
    workspace = library_workspace(context)
    title = workflow.tick(
        workspace,
        name,
        day.date(),
        present,
        status="excused" if excused else status,
        note=note,
        arrived=parse_time(arrived) if arrived else None,
        left=parse_time(left) if left else None,
        reset=reset,
        members=members,
        at=parse_time(at) if at else None,
    )
    report_edit(title, as_json)
    if not workflow.sheet(workspace, day.date(), day.date(), members).meetings:
        say(f"There is no meeting on {day.date()}, so the register shows nothing for that day.")
