"""models, doctor and demo."""

from pathlib import Path
from typing import Annotated

import typer

from facelens_ui.cli.options import JsonOption, library_workspace, ready_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import BUILT_IN_LIMITS

commands = typer.Typer()


@commands.command()
def models(
    context: typer.Context,
    download: Annotated[bool, typer.Option("--download", help="Fetch YuNet and SFace first.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show the detector, the embedder and the methods."""
    from facelens.compute.download import download_models
    from facelens.compute.folders import downloaded_models
    from facelens.methods.registry import method_class, method_names

    workspace = library_workspace(context)
    if download:
        with progress_bar() as progress:
            download_models(workspace.models_folder or downloaded_models(), progress)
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
