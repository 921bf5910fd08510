"""sightings, assign and keep-pictures."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import UsageError
from facelens_ui.cli.asking import NewOption
from facelens_ui.cli.days import FromOption, ToOption, period_of
from facelens_ui.cli.options import JsonOption, library_workspace
from facelens_ui.cli.output import print_json, print_table, report_edit
from facelens_ui.phrases import count
from facelens_ui.sheets.words import picture_doubt

if TYPE_CHECKING:
    from facelens.workflows.records import SightingRecord

commands = typer.Typer()


@commands.command()
def sightings(
    context: typer.Context,
    first: FromOption = None,
    last: ToOption = None,
    near_misses: Annotated[
        bool, typer.Option("--near-misses", help="Only strangers who may be someone absent.")
    ] = False,
    pictures: Annotated[bool, typer.Option("--pictures", help="Only those that may be of a picture.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the sightings, with the numbers that “assign” knows them by."""
    from facelens.video.clock import clock
    from facelens.workflows import sightings as workflow

    workspace = library_workspace(context)
    since, until = period_of(first, last)
    found = workflow.near_misses(workspace, since, until) if near_misses else []
    found += workflow.possible_pictures(workspace, since, until) if pictures else []
    if not (near_misses or pictures):
        found = workflow.sightings(workspace, since, last=until)[::-1]
    rows = []
    for each in found:
        best = each.trail[0].seconds if each.trail else None
        if as_json:
            times = {"started": f"{each.started:%Y-%m-%dT%H:%M:%S}", "ended": f"{each.ended:%Y-%m-%dT%H:%M:%S}"}
            where = {"place": each.place, "file": each.file and str(each.file), "moment": best}
            doubts = {"picture": each.picture, "counts": each.counts}
            print_json({"sighting": each.id, "name": each.name, "maybe": each.maybe} | times | where | doubts)
        place = f"{each.file} at {clock(best or 0)}" if each.file else each.place
        rows.append((each.id, f"{each.started:%Y-%m-%d %H:%M:%S}", _who(each), place))
    if as_json:
        return
    if rows:
        print_table(["Sighting", "When", "Who", "Where"], rows)
    else:
        print("There are none.")


@commands.command()
def assign(
    context: typer.Context,
    sighting: Annotated[int, typer.Argument(min=1)],
    name: Annotated[str | None, typer.Argument()] = None,
    enroll: Annotated[bool, typer.Option("--enroll", help="Also enrol its best frame.")] = False,
    stranger: Annotated[bool, typer.Option("--stranger", help="It was nobody in the library.")] = False,
    picture: Annotated[
        bool | None, typer.Option("--picture/--in-person", help="Whether it was only a picture of them.")
    ] = None,
    new: NewOption = False,
    as_json: JsonOption = False,
) -> None:
    """Say who was seen in a sighting, or whether it was a picture."""
    from facelens.workflows.sightings import assign_sighting, mark_picture

    if stranger + (name is not None) + (picture is not None) != 1:
        raise UsageError("Give either a name, --stranger, --picture or --in-person.")
    workspace = library_workspace(context)
    if picture is None:
        report_edit(assign_sighting(workspace, sighting, name, enroll, new), as_json)
    else:
        report_edit(mark_picture(workspace, sighting, picture), as_json)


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


def _who(sighting: "SightingRecord") -> str:
    who = sighting.name or (f"Was this {sighting.maybe}?" if sighting.maybe else "unknown")
    return f"{who} ({doubt.lower()})" if (doubt := picture_doubt(sighting)) else who
