"""enroll and identify."""

from pathlib import Path
from typing import Annotated

import typer

from facelens.errors import PhotoError
from facelens_ui.cli.asking import can_ask
from facelens_ui.cli.options import (
    JsonOption,
    MethodOption,
    PresetOption,
    SeedOption,
    SetOption,
    method_choice,
    ready_workspace,
    warn_if_outdated,
)
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import count

commands = typer.Typer()

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", readable=False, help="Photos, or folders of them.")]


@commands.command()
def enroll(
    context: typer.Context,
    paths: Paths,
    name: Annotated[str | None, typer.Option(help="Whose photos these are.")] = None,
    from_files: Annotated[
        bool, typer.Option("--names-from-files", help="Each file is named after its person.")
    ] = False,
    yes: Annotated[
        bool,
        typer.Option(
            "--yes", help="Also add the photos that are held back: of somebody else, or of a near or erased name."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Add people: a folder with a sub-folder per person, or one person's photos with --name."""
    from facelens.workflows.enroll import enroll_each, label_photos

    photos = label_photos(paths, name, from_files)
    if not photos:
        raise PhotoError("No pictures were found there.")
    workspace = ready_workspace(context)
    results = []
    with progress_bar() as progress:
        for result in enroll_each(workspace, photos, progress, yes, typed=name is not None):
            results.append(result)
            if as_json:
                print_json(result.as_json())
    if not as_json and can_ask():
        for person in dict.fromkeys(result.name for result in results if result.held):
            held = [result for result in results if result.held and result.name == person]
            say("\n".join(f"{result.path}: {result.error}" for result in held))
            if typer.confirm(f"Add {count(len(held), 'photo')} all the same?", err=True):
                again = enroll_each(workspace, [(result.path, person) for result in held], sure=True)
                results = [result for result in results if result not in held] + list(again)
    added = [r for r in results if r.added]
    skipped = [r for r in results if r.error]
    if not as_json:
        if remarks := [(r.path, f"Skipped: {r.error}" if r.error else r.note) for r in results if r.error or r.note]:
            print_table(["Photo", "Remark"], remarks)
        people = count(len({r.name for r in added}), "person", "people")
        known = len(results) - len(added) - len(skipped)
        print(f"Enrolled {count(len(added), 'face')} of {people}; {known} already there; {len(skipped)} skipped.")
    if held := [result for result in results if result.held]:
        say(f"{count(len(held), 'photo was', 'photos were')} held back. If the names are right, add --yes.")
    raise typer.Exit(1 if skipped else 0)


@commands.command()
def identify(
    context: typer.Context,
    paths: Paths,
    method: MethodOption = "embedding",
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as CSV.")] = None,
    guess: Annotated[
        bool | None, typer.Option(help="Show the nearest person to an unknown face. On for the papers' methods.")
    ] = None,
    preset: PresetOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Say who is in photos."""
    from facelens.workflows.identify import identify_each, list_photos
    from facelens_ui.exports import check_csv_path, write_results_csv

    choice = method_choice(method, preset, settings, seed)
    if csv:
        check_csv_path(csv)
    workspace = ready_workspace(context)
    warn_if_outdated(workspace, choice)
    results = []
    rows = []
    failed = False
    total = 0
    with progress_bar() as progress:
        for result in identify_each(workspace, list_photos(paths), choice, progress, guess):
            failed = failed or bool(result.error)
            total = total + 1
            if csv:
                results.append(result)
            if as_json:
                print_json(result.as_json())
                continue
            for face in result.faces:
                best = next(iter(face.verdict.candidates), None)
                match = "" if best is None else best.strength if face.name else f"Nearest: {best.name}"
                match = f"Best guess: {face.guess}" if face.guess else match
                match = f"Maybe {face.verdict.maybe}" if face.verdict.maybe else match
                box = "{}, {}  {} × {}".format(*face.detection.bounds(result.size))
                rows.append((result.path, face.name or "unknown", f"{face.verdict.score:.3f}", match, box))
            if not result.faces:
                rows.append((result.path, "", "", result.error or "No face was found.", ""))
    if rows:
        print_table(["Photo", "Name", "Score", "Match", "Box"], rows)
    if not total:
        say("No pictures were found there.")
    if csv:
        write_results_csv(csv, results)
    raise typer.Exit(1 if failed else 0)
