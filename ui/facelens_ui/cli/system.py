"""models, doctor and demo."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import ModelError, UsageError
from facelens_ui.cli.options import JsonOption, by_hand, library_workspace, ready_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import BUILT_IN_LIMITS, own_check

if TYPE_CHECKING:
    from facelens.workflows.workspace import Workspace

commands = typer.Typer()


@commands.command()
def models(
    context: typer.Context,
    download: Annotated[bool, typer.Option("--download", help="Fetch YuNet and SFace first.")] = False,
    add: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Use weights that you have fetched yourself.")
    ] = None,
    use: Annotated[str | None, typer.Option(metavar="TITLE", help="Change to a model that --available lists.")] = None,
    available: Annotated[bool, typer.Option("--available", help="List the known models, and where they are.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Measure the embedder on the library's named faces.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show the detector, the embedder and the methods, or get other models."""
    from facelens.compute.download import download_models
    from facelens.compute.folders import downloaded_models
    from facelens.methods.registry import method_class, method_names
    from facelens.workflows.models import check_on_own_faces, use_weights

    workspace = library_workspace(context)
    if (add or use) and workspace.models_folder:
        raise UsageError(f"The models come from your folder {workspace.models_folder}. Put the file there instead.")
    for model in use_weights(add) if add else ():
        say(f"{model.title} is ready. Its licence: {model.licence}.")
    if download:
        with progress_bar() as progress:
            try:
                download_models(workspace.models_folder or downloaded_models(), progress)
            except ModelError as error:
                raise ModelError(f"{error}\n{by_hand()}") from error
    if use:
        _use(library_workspace(context), use)
    if available:
        return _list_offers(workspace, as_json)
    if check:
        with progress_bar() as progress:
            found = check_on_own_faces(workspace, progress)
        return print_json(asdict(found)) if as_json else print(own_check(found, workspace.models.embedder.title))
    models = workspace.models
    rows = [
        (role, part.title, str(file.path) if file else "built in")
        for role, part, file in (
            ("detector", models.detector, models.files.detector),
            ("embedder", models.embedder, models.files.embedder),
        )
    ]
    rows += [("method", name, method_class(name).summary) for name in method_names()]
    if as_json:
        for row in rows:
            print_json(dict(zip(("role", "name", "detail"), row, strict=True)))
    else:
        print_table(["Role", "Name", "Detail"], rows)
    for note in models.files.notes:
        say(note)
    if models.built_in:
        say(f"{BUILT_IN_LIMITS} “facelens models --download” fetches better models.")


def _use(workspace: "Workspace", title: str) -> None:
    from facelens.workflows.models import model_offers, take_up

    offers = model_offers(workspace)
    if len(chosen := [offer for offer in offers if title.casefold() in offer.model.title.casefold()]) != 1:
        raise UsageError(f"--use takes one of {', '.join(offer.model.title for offer in offers)}.")
    with progress_bar() as progress:
        take_up(offers, chosen[0], progress)
    say(f"{chosen[0].model.title} is in use. Its licence: {chosen[0].model.licence}.")


def _list_offers(workspace: "Workspace", as_json: bool) -> None:
    from facelens.workflows.models import model_offers

    offers = model_offers(workspace)
    if not as_json:
        where = ["in use" if each.in_use else each.path or each.model.page for each in offers]
        rows = [(each.model.title, each.model.licence, place) for each, place in zip(offers, where, strict=True)]
        return print_table(["Model", "Licence", "Where"], rows)
    for each in offers:
        about = {
            "name": each.model.title,
            "file": each.model.file,
            "licence": each.model.licence,
            "page": each.model.page,
        }
        print_json(about | {"in_use": each.in_use, "path": each.path and str(each.path), "program": each.program})


@commands.command()
def doctor(context: typer.Context, as_json: JsonOption = False) -> None:
    """Check the device, the models, the library and the display."""
    from facelens.workflows import doctor as workflow
    from facelens_ui.display import display_problem

    checks = workflow.doctor(library_workspace(context))
    failed = not all(check.ok for check in checks)
    problem = display_problem()
    checks.append(workflow.Check("window", problem is None, problem or "It can open."))
    if as_json:
        for check in checks:
            print_json({"check": check.name, "ok": check.ok, "detail": check.detail})
    else:
        print_table(["Check", "State", "Detail"], [(c.name, "ok" if c.ok else "problem", c.detail) for c in checks])
    # The command line works without a window.
    raise typer.Exit(1 if failed else 0)


@commands.command()
def demo(
    context: typer.Context,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where the pictures go.")] = Path("output/demo"),
) -> None:
    """Try FaceLens on sample faces, in a scratch library."""
    from facelens.evaluation.orl import orl_source
    from facelens_ui.demo import run_demo

    orl_source()
    ready_workspace(context)
    raise typer.Exit(run_demo(context.obj, output))
