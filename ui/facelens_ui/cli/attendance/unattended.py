"""unattended."""

from typing import Annotated, Literal

import typer

from facelens.errors import UsageError
from facelens_ui.cli.options import JsonOption, library_workspace
from facelens_ui.cli.output import print_json, print_line, say

commands = typer.Typer()


@commands.command()
def unattended(
    context: typer.Context,
    door: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A saved source to resume. Repeat it for each door.")
    ] = None,
    when: Annotated[
        Literal["always", "timetable"] | None, typer.Option(help="Watch at all times, or only round the meetings.")
    ] = None,
    door_view: Annotated[bool | None, typer.Option(help="Whether the window then opens the door view.")] = None,
    at_login: Annotated[bool | None, typer.Option(help="Whether the window opens when you log in.")] = None,
    post: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Post each arrival there as JSON. Give - to type it unseen.")
    ] = None,
    no_post: Annotated[bool, typer.Option("--no-post", help="Stop posting arrivals.")] = False,
    test: Annotated[bool, typer.Option("--test", help="Post a test arrival now.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Resume no door, and do not start at login.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show or set what FaceLens does by itself: starting at login, resuming doors and posting arrivals."""
    from facelens.workflows import door_plan as workflow
    from facelens_ui import login

    if (off and (door or at_login)) or (post and no_post):
        raise UsageError("One option turns on what another turns off.")
    workspace = library_workspace(context)
    plan = workflow.unattended(workspace)
    if door or when or off or door_view is not None:
        doors = () if off else door or plan.doors
        by_timetable = when == "timetable" if when else plan.by_timetable
        workflow.set_unattended(workspace, doors, by_timetable, plan.door_view if door_view is None else door_view)
    if post or no_post:
        workflow.post_arrivals_to(
            workspace, typer.prompt("Address", hide_input=True, err=True) if post == "-" else post
        )
    if off or at_login is not None:
        login.start_at_login(context.obj if at_login else None)
    if test:
        workflow.send_test_arrival(workspace)
        say("The test arrival was taken.")

    plan = workflow.unattended(workspace)
    if as_json:
        watching = {"doors": plan.doors, "when": "timetable" if plan.by_timetable else "always"}
        print_json(watching | {"door_view": plan.door_view, "at_login": login.starts_at_login(), "post": plan.receiver})
        return
    times = "round the lists' meetings" if plan.by_timetable else "at all times"
    print_line(
        f"While it runs, FaceLens watches {', '.join(plan.doors)} {times}." if plan.doors else "No door is resumed."
    )
    print_line(f"The window {'opens' if login.starts_at_login() else 'does not open'} when you log in.")
    print_line(f"Arrivals are posted to {plan.receiver}." if plan.receiver else "Arrivals are not posted.")
