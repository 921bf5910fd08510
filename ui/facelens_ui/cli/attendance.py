"""register, tick, members, sightings, assign and keep-pictures."""

from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from facelens.errors import UsageError
from facelens_ui.cli.archive.asking import NewOption
from facelens_ui.cli.archive.people import report_edit
from facelens_ui.cli.options import JsonOption, check_output, library_workspace, ready_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import count, faceless

commands = typer.Typer()

_DAY = ["%Y-%m-%d"]
FromOption = Annotated[datetime | None, typer.Option("--from", formats=_DAY, metavar="DATE", help="First day.")]
ToOption = Annotated[datetime | None, typer.Option("--to", formats=_DAY, metavar="DATE", help="Last day.")]


@commands.command()
def register(
    context: typer.Context,
    first: FromOption = None,
    last: ToOption = None,
    week: Annotated[datetime | None, typer.Option(formats=_DAY, metavar="DATE", help="The week of this day.")] = None,
    month: Annotated[datetime | None, typer.Option(formats=["%Y-%m"], metavar="YYYY-MM", help="This month.")] = None,
    members: Annotated[str | None, typer.Option("--list", metavar="LIST", help="Expect this list's members.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the sheet as CSV.")] = None,
    page: Annotated[
        Path | None, typer.Option("--print", metavar="FILE", help="Write a page to print, .pdf or .html.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show who was there on which day, as people by dates."""
    from facelens.workflows import register as workflow
    from facelens.workflows.sightings import near_misses
    from facelens_ui import register_export as sheet

    if sum(map(bool, (first or last, week, month))) > 1:
        raise UsageError("Give --from and --to, or --week, or --month.")
    check_output(page, (".pdf", ".html"))
    period = sheet.week_of(week.date()) if week else sheet.month_of(month.date()) if month else _period(first, last)
    workspace = library_workspace(context)
    days = workflow.register(workspace, *period, members)
    if csv:
        sheet.write_register_csv(csv, days)
    if page:
        if page.suffix.lower() == ".pdf":
            from facelens_ui.launch import application

            application()
        sheet.write_register_page(page, days, members, period)
    if as_json:
        for day, everybody in days.items():
            for each in everybody:
                seen = {"first_seen": _moment(each.first_seen), "last_seen": _moment(each.last_seen)}
                marks = {"expected": each.expected, "overruled": each.overruled}
                print_json({"date": day.isoformat(), "name": each.name, "present": each.present} | seen | marks)
    elif any(days.values()):
        print_table(*sheet.register_table(days))
        print(sheet.LEGEND)
    else:
        print("Nobody was seen. “facelens watch SOURCE” and the Live tab fill the register.")
    if doubts := near_misses(workspace, *period, members):
        say(
            f"{count(len(doubts), 'stranger')} may have been someone who is absent."
            " See “facelens sightings --near-misses”."
        )


@commands.command()
def tick(
    context: typer.Context,
    name: str,
    day: Annotated[datetime, typer.Argument(formats=_DAY, metavar="DATE")],
    present: Annotated[bool, typer.Option("--present/--absent")] = True,
    as_json: JsonOption = False,
) -> None:
    """Overrule the register: say that someone was there on a day, or was not."""
    from facelens.workflows import register as workflow

    report_edit(workflow.tick(library_workspace(context), name, day.date(), present), as_json)


@commands.command()
def members(
    context: typer.Context,
    title: Annotated[
        str | None, typer.Argument(metavar="[LIST]", help="A class or a team. It is made if it is new.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--import", metavar="PATH", help="A CSV file, or a folder of photos.")
    ] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How the file writes 01/02/2026.")
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Add a member, or change their dates.")] = None,
    joined: Annotated[
        datetime | None, typer.Option(formats=_DAY, metavar="DATE", help="With --add: their first day.")
    ] = None,
    left: Annotated[
        datetime | None, typer.Option(formats=_DAY, metavar="DATE", help="With --add: their last day.")
    ] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Take someone off the list.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the list. Its people stay.")] = False,
    meaning: Annotated[
        list[str] | None, typer.Option("--as", metavar="NAME=NAME", help="With --import: whom a name in it means.")
    ] = None,
    new: NewOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show or change the lists of members whom the register expects."""
    from facelens.workflows import members as workflow
    from facelens.workflows.records import AmbiguousDates

    if title is None and (source or add or remove or delete):
        raise UsageError("Name the list, as in: facelens members Juniors --import juniors.csv")
    if (joined or left) and not add:
        raise UsageError("--joined and --left go with --add NAME.")
    workspace = ready_workspace(context) if source and source.is_dir() else library_workspace(context)
    problems: list[str] = []
    if title and source:
        try:
            with progress_bar() as progress:
                found = workflow.import_members(workspace, title, source, dates, progress, _answers(meaning or []))
        except AmbiguousDates as error:
            raise UsageError(f"{error} Add --dates day-first or --dates month-first.") from error
        problems = found.problems + [
            f'{each.text} If so, add --as "{each.name}={each.known}". If not, add --as "{each.name}={each.other}".'
            for each in found.questions
        ]
        for note in filter(None, [*problems, faceless(found.faceless)]):
            say(note)
    if title and add:
        workflow.set_dates(workspace, title, add, joined and joined.date(), left and left.date(), new)
    if title and (remove or delete):
        say(f"Done: {workflow.remove_members(workspace, title, None if delete else remove)}.")
    lists = (
        workflow.member_lists(workspace)
        if not title or remove or delete
        else {title: workflow.members_of(workspace, title)}
    )
    rows = [
        (name, each.name, each.joined and str(each.joined), each.left and str(each.left))
        for name, own in lists.items()
        for each in own
    ]
    if as_json:
        for row in rows:
            print_json(dict(zip(("list", "name", "joined", "left"), row, strict=True)))
    elif rows:
        print_table(["List", "Name", "Joined", "Left"], rows)
    else:
        print("There is no list yet. Make one with “facelens members LIST --import FILE”.")
    raise typer.Exit(1 if problems else 0)


@commands.command()
def sightings(
    context: typer.Context,
    first: FromOption = None,
    last: ToOption = None,
    near_misses: Annotated[
        bool, typer.Option("--near-misses", help="Only strangers who may be someone absent.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """List the sightings, with the numbers that “assign” knows them by."""
    from facelens.video.clock import clock
    from facelens.workflows import sightings as workflow

    workspace, (since, until) = library_workspace(context), _period(first, last)
    found = (
        workflow.near_misses(workspace, since, until)
        if near_misses
        else workflow.sightings(workspace, since, last=until)[::-1]
    )
    rows = []
    for each in found:
        best = each.trail[0].seconds if each.trail else None
        if as_json:
            times = {"started": _moment(each.started), "ended": _moment(each.ended)}
            where = {"place": each.place, "file": each.file and str(each.file), "moment": best}
            print_json({"sighting": each.id, "name": each.name, "maybe": each.maybe} | times | where)
        who = each.name or (f"Was this {each.maybe}?" if each.maybe else "unknown")
        rows.append(
            (
                each.id,
                f"{each.started:%Y-%m-%d %H:%M:%S}",
                who,
                f"{each.file} at {clock(best or 0)}" if each.file else each.place,
            )
        )
    if not as_json:
        print_table(["Sighting", "When", "Who", "Where"], rows) if rows else print("There are none.")


@commands.command()
def assign(
    context: typer.Context,
    sighting: Annotated[int, typer.Argument(min=1)],
    name: Annotated[str | None, typer.Argument()] = None,
    enroll: Annotated[bool, typer.Option("--enroll", help="Also enrol its best frame.")] = False,
    stranger: Annotated[bool, typer.Option("--stranger", help="It was nobody in the library.")] = False,
    new: NewOption = False,
    as_json: JsonOption = False,
) -> None:
    """Say who was seen in a sighting."""
    from facelens.workflows.sightings import assign_sighting

    if stranger == (name is not None):
        raise UsageError("Give either a name or --stranger.")
    report_edit(assign_sighting(library_workspace(context), sighting, name, enroll, new), as_json)


@commands.command()
def keep_pictures(
    context: typer.Context,
    days: Annotated[int | None, typer.Option(help="For how long; 0 keeps none.")] = None,
    strangers: Annotated[bool | None, typer.Option(help="Whether strangers' pictures are kept too.")] = None,
) -> None:
    """Show or set which pictures of sightings the library keeps."""
    from facelens.workflows import sightings as workflow

    workspace = library_workspace(context)
    before = workflow.keeping(workspace)
    chosen = replace(
        before,
        days=before.days if days is None else days,
        strangers=before.strangers if strangers is None else strangers,
    )
    if chosen != before:
        workflow.keep_pictures(workspace, chosen)
    whose = "Pictures of all sightings" if chosen.strangers else "Pictures of named sightings, and of no stranger,"
    print(f"{whose} are kept for {count(chosen.days, 'day')}.")


def _answers(pairs: list[str]) -> dict[str, str]:
    if unpaired := [pair for pair in pairs if "=" not in pair]:
        raise UsageError(f"--as takes two names with = between them, and “{unpaired[0]}” has none.")
    return dict(pair.split("=", 1) for pair in pairs)


def _period(first: datetime | None, last: datetime | None) -> tuple[date, date]:
    return first.date() if first else date.min, last.date() if last else date.max


def _moment(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None
