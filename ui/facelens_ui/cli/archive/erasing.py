"""forget and stop-recognising."""

from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import CannotSearch, UsageError
from facelens_ui.cli.asking import YesOption, ask_first
from facelens_ui.cli.options import JsonOption, library_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, report_edit, say
from facelens_ui.phrases import UNSEARCHED, erasure_report

if TYPE_CHECKING:
    from facelens.workflows.records import Erasure, ErasurePlan
    from facelens.workflows.workspace import Workspace

commands = typer.Typer()

ListOption = Annotated[bool, typer.Option("--list", help="Only list the unnamed faces that would go too.")]
KeepOption = Annotated[list[int] | None, typer.Option(metavar="FACE", help="This unnamed face is somebody else’s.")]
NoSearchOption = Annotated[
    bool, typer.Option("--no-search", help="Go on without the models, which leaves unnamed faces of theirs.")
]


@commands.command()
def forget(
    context: typer.Context,
    name: str,
    only_list: ListOption = False,
    keep: KeepOption = None,
    no_search: NoSearchOption = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Erase a person for good, with the faces that may be theirs, their sightings and the models trained on them."""
    workspace = library_workspace(context)
    plan = _plan(workspace, name, keep, no_search)
    if only_list:
        return _list(workspace, plan, as_json)
    if not yes:
        _ask(workspace, plan, f"Erase {plan.name}, their faces and sightings")
    _erase(workspace, plan, False, as_json)


@commands.command()
def stop_recognising(
    context: typer.Context,
    name: str,
    resume: Annotated[bool, typer.Option("--resume", help="Allow their photos to be enrolled again.")] = False,
    only_list: ListOption = False,
    keep: KeepOption = None,
    no_search: NoSearchOption = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Erase a person’s faces, and keep them in the register to be ticked by hand."""
    from facelens.workflows.erase import resume_recognising

    workspace = library_workspace(context)
    if resume:
        return report_edit(resume_recognising(workspace, name), as_json)
    plan = _plan(workspace, name, keep, no_search)
    if only_list:
        return _list(workspace, plan, as_json)
    if not yes:
        _ask(workspace, plan, f"Erase the faces of {plan.name}")
    _erase(workspace, plan, True, as_json)


def _plan(workspace: "Workspace", name: str, keep: list[int] | None, no_search: bool) -> "ErasurePlan":
    from facelens.workflows.erase import plan_erasure

    try:
        with progress_bar() as progress:
            plan = plan_erasure(workspace, name, progress, search=not no_search)
    except CannotSearch as error:
        advice = "Nothing was erased. Get the models with “facelens models”, or add --no-search to leave those faces."
        raise CannotSearch(f"{error} {advice}") from error
    if unknown := set(keep or ()) - set(plan.unnamed):
        raise UsageError(f"Face {min(unknown)} is not among those that --list shows. Nothing was erased.")
    return plan.sparing(keep or ())


def _list(workspace: "Workspace", plan: "ErasurePlan", as_json: bool) -> None:
    from facelens.workflows.find import locate_faces

    places = locate_faces(workspace, plan.unnamed)
    if as_json:
        for place in places:
            print_json(place.as_json())
    elif places:
        print_table(["Face", "Photo"], [(place.face, place.path) for place in places])
    else:
        print(f"No unnamed face seems to be {plan.name}.")


def _ask(workspace: "Workspace", plan: "ErasurePlan", action: str) -> None:
    if plan.unnamed:
        _list(workspace, plan, as_json=False)
        say("These unnamed faces may be theirs, and go too. The last are the least likely. --keep FACE spares one.")
    ask_first(f"{action}, every model trained on them, and the undo history?")


def _erase(workspace: "Workspace", plan: "ErasurePlan", stays: bool, as_json: bool) -> None:
    from facelens.workflows.erase import erase

    with progress_bar() as progress:
        result = erase(workspace, plan, progress, stays)
    if as_json:
        print_json(_as_json(result) | {"searched": plan.searched})
    else:
        print(erasure_report(result.name, result.faces, result.unnamed, stays))
    if not plan.searched:
        say(UNSEARCHED)
    for heading, paths in (
        (
            "These files still hold the name. FaceLens changes only sidecars that it knows to be its own:",
            result.holders.files,
        ),
        ("These photos were out of reach, so their sidecars may still hold the name:", result.holders.unreachable),
    ):
        if paths:
            say("\n  ".join([heading, *map(str, paths)]))
    if result.problem:
        raise result.problem


def _as_json(result: "Erasure") -> dict:
    lists = {"still_in": result.holders.files, "not_checked": result.holders.unreachable}
    counts = {"name": result.name, "faces": result.faces, "unnamed": result.unnamed}
    return counts | {key: list(map(str, paths)) for key, paths in lists.items()}
