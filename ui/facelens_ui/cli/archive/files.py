"""xmp, backup, restore and compact."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import UsageError
from facelens_ui.cli.asking import YesOption, ask_first, can_ask
from facelens_ui.cli.options import JsonOption, library_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import count, erased_again

if TYPE_CHECKING:
    from facelens.workflows.workspace import Workspace

commands = typer.Typer()

Names = Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")]
BackupFile = Annotated[Path, typer.Argument(metavar="FILE", readable=False)]


@commands.command()
def xmp(
    context: typer.Context,
    names: Names = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Confirm the automatic names, and write them too.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Write names into XMP sidecars, beside every named photo or only those of these people."""
    from facelens.workflows.export import unconfirmed_faces, write_sidecars
    from facelens.workflows.people import name_each

    workspace = library_workspace(context)
    automatic = unconfirmed_faces(workspace, names or [])
    faces = count(sum(map(len, automatic.values())), "automatic name")
    if automatic and not (confirm or as_json) and can_ask():
        confirm = typer.confirm(f"Sidecars get only confirmed names. Confirm {faces} first?", err=True)
    if automatic and confirm:
        name_each(workspace, automatic)
    results = []
    with progress_bar() as progress:
        for result in write_sidecars(workspace, names or [], progress):
            results.append(result)
            if as_json:
                print_json(result.as_json())
    failed = [(r.photo, r.error) for r in results if r.error]
    written = sum(r.written for r in results)
    if not as_json:
        if failed:
            print_table(["Photo", "Problem"], failed)
        current = len(results) - written - len(failed)
        print(f"Wrote {count(written, 'sidecar')}; {current:,} already up to date; {len(failed):,} failed.")
        if taken := sum(len(result.taken) for result in results):
            print(f"Took {count(taken, 'name')} that another program had corrected.")
    if automatic and not confirm:
        say(f"Left out {faces}. Add --confirm to confirm and write them.")
    raise typer.Exit(1 if failed else 0)


@commands.command()
def backup(context: typer.Context, file: BackupFile, as_json: JsonOption = False) -> None:
    """Save the whole library as one file. The photos themselves are not in it."""
    from facelens.workflows import backup as workflow

    with progress_bar() as progress:
        workflow.backup(library_workspace(context), file, progress)
    _report_file("Backed up the library to", file, as_json)


@commands.command()
def restore(
    context: typer.Context,
    file: BackupFile,
    with_erased: Annotated[bool, typer.Option("--with-erased", help="Bring back the people erased since.")] = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Replace the library with a backup. A bad backup changes nothing."""
    from facelens.workflows import backup as workflow

    workspace = library_workspace(context)
    if not yes and workflow.would_replace_work(workspace):
        ask_first(f"Replace everything in the library at {workspace.library_folder}?")
    with progress_bar() as progress:
        erased = workflow.restore(workspace, file, progress, with_erased)
    _report_file("Restored the library from", file, as_json)
    if erased:
        say(f"{erased_again(erased)} To have them back, restore with --with-erased.")
    _ask_where_photos_are(workspace)


@commands.command()
def compact(context: typer.Context, as_json: JsonOption = False) -> None:
    """Rewrite the library's file without its unused parts, as erasing a person does."""
    from facelens.workflows import backup as workflow

    _report_file("Compacted", workflow.compact(library_workspace(context)), as_json)


def _ask_where_photos_are(workspace: "Workspace") -> None:
    from facelens.workflows.folders import lost_folders, move_folder

    for folder in lost_folders(workspace):
        question = f"{count(folder.files, 'photo was', 'photos were')} in {folder.path}, which is not on this computer."
        if not can_ask():
            say(f'{question} Say where it is now with: facelens folders --move "{folder.path}" NEW')
            continue
        while new := typer.prompt(f"{question} Where is it now? Enter skips", "", show_default=False, err=True):
            try:
                move_folder(workspace, folder.path, new.strip("\"' "))
                break
            except UsageError as error:
                say(str(error))


def _report_file(done: str, file: Path, as_json: bool) -> None:
    size = file.stat().st_size
    if as_json:
        print_json({"path": str(file), "bytes": size})
    else:
        print(f"{done} {file} ({size / 1e6:,.1f} MB).")
