"""Global options, the list of commands, and exit statuses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import typer

from facelens import __version__
from facelens.errors import FaceLensError, NearName, UsageError
from facelens_ui.cli import archive, attendance, evidence, live, photos, system, training
from facelens_ui.cli.output import say
from facelens_ui.phrases import explain
from facelens_ui.preferences import Preferences

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for module in (photos, evidence, live, attendance, training, archive, system):
    app.add_typer(module.commands)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    library: Annotated[
        str | None, typer.Option(envvar="FACELENS_LIBRARY", metavar="DIR", help="The library's folder.")
    ] = None,
    models: Annotated[
        str | None, typer.Option(envvar="FACELENS_MODELS", metavar="DIR", help="Use these weights; download nothing.")
    ] = None,
    device: Annotated[
        Literal["auto", "cpu", "gpu", "cuda"] | None, typer.Option(envvar="FACELENS_DEVICE", help="Where to compute.")
    ] = None,
    risk: Annotated[float | None, typer.Option(help="How often a stranger may get a name; 0.01 unless set.")] = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Recognise faces on your own computer, and see why. With no command, the window opens."""
    if version:
        print(f"FaceLens {__version__}")
        raise typer.Exit
    given: dict = {"library": library, "models": models, "device": device, "risk": risk}
    given = {key: value for key, value in given.items() if value is not None}
    if context.invoked_subcommand is None:
        raise typer.Exit(_run_window(given))
    context.obj = replace(Preferences.load(), **given)


def _run_window(given: dict) -> int:
    try:
        from facelens_ui.launch import open_window

        return open_window(replace(Preferences.load(), **given))
    except Exception as error:
        from facelens_ui.start_failure import report_failed_start

        if report_failed_start(error):
            return _run_window(given)
        raise


def run(arguments: Sequence[str] | None = None) -> int:
    """0 when done, 1 on any error, 2 on wrong usage. Only the process's own arguments get wildcards on Windows."""
    try:
        app(arguments, prog_name="facelens")
    except SystemExit as stop:
        return int(stop.code or 0)
    except NearName as error:
        say(f"{error} If so, spell the name that way. If not, add --new.")
        return 1
    except (FaceLensError, OSError, MemoryError) as error:
        say(f"Error: {explain(error)}")
        return 2 if isinstance(error, UsageError) else 1
    return 0
