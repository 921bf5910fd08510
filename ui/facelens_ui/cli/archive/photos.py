"""find, search, date, folders and missing."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import UsageError
from facelens_ui.cli.days import day_option
from facelens_ui.cli.options import JsonOption, library_workspace, ready_workspace
from facelens_ui.cli.output import print_json, print_line, print_table, progress_bar, report_edit, say
from facelens_ui.phrases import count, left_out

if TYPE_CHECKING:
    from facelens.workflows.records import Hit

commands = typer.Typer()


@commands.command()
def find(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...")] = None,
    since: Annotated[datetime | None, day_option("--from", help="Taken on or after this day.")] = None,
    until: Annotated[datetime | None, day_option("--to", help="Taken on or before this day.")] = None,
    age: Annotated[int | None, typer.Option(help="When the first person was so old. With --any, each one.")] = None,
    any_of: Annotated[bool, typer.Option("--any", help="With any of the people, rather than all.")] = False,
    without: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Not with this person.")] = None,
    folder: Annotated[str | None, typer.Option(metavar="TEXT", help="In a folder whose name holds this.")] = None,
    export: Annotated[Path | None, typer.Option(metavar="DIR", help="Copy the photos into this folder.")] = None,
    blur: Annotated[bool, typer.Option("--blur-others", help="Blur everybody else in the copies.")] = False,
    sharp: Annotated[list[str] | None, typer.Option(metavar="NAME", help="This person is not blurred either.")] = None,
    with_names: Annotated[bool, typer.Option("--with-names", help="Put the names and dates in the copies.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the photos and videos that show all of these people, by capture date."""
    from facelens.workflows import find as workflow
    from facelens.workflows.export import export_photos
    from facelens.workflows.records import Search

    if (blur or with_names) and not export:
        raise UsageError("--blur-others and --with-names go with --export. Your own photos are never changed.")
    if sharp and not blur:
        raise UsageError("--sharp goes with --blur-others.")
    names = names or []
    workspace = ready_workspace(context) if blur else library_workspace(context)
    search = Search(names, any_of, without or [], age, since and since.date(), until and until.date(), folder)
    photos, found = workflow.find_photos(workspace, search)
    rivals = workflow.rival_dates(workspace)
    lines = [workflow.describe_photo(photo, rivals.get(photo.id)) for photo in photos]
    if export:
        with progress_bar() as progress:
            only = [*names, *(sharp or ())] if blur else None
            copies = export_photos(workspace, [each.id for each in photos], export, progress, only, with_names)
            for line, copy in zip(lines, copies, strict=True):
                line |= {"copy": str(copy.target) if copy.target else None, "error": copy.error}

    if as_json:
        for line in lines:
            print_json(line)
    elif lines:
        rows = [(_date_text(line["date"] or ""), line["path"], _remarks(line)) for line in lines]
        print_table(["Taken", "Photo", ""], rows)
    else:
        print("No photo matches.")
    if remarks := left_out(found.undated, found.hidden):
        say(remarks)
    failed = sum(bool(line.get("error")) for line in lines)
    if export:
        say(f"Copied {count(len(lines) - failed, 'photo')} to {export}; {failed:,} could not be copied.")
    raise typer.Exit(1 if failed else 0)


def _date_text(date: str) -> str:
    """From ISO 8601, without the zone."""
    return date[:19].replace("T", " ")


def _remarks(line: dict) -> str:
    from facelens.video.clock import clock

    remarks = []
    if line.get("error"):
        remarks.append(line["error"])
    elif not line["present"]:
        remarks.append("Missing" if line["missing"] else "No file")
    if "other_date" in line:
        remarks.append(f"Or taken {_date_text(line['other_date'])}")
    if "moment" in line:
        remarks.append(f"At {clock(line['moment'])}")
    if not line["confirmed"]:
        remarks.append("Automatic")
    return ". ".join(remarks)


@commands.command()
def search(
    context: typer.Context,
    photo: Annotated[Path | None, typer.Argument(readable=False, help="Its large, central face is sought.")] = None,
    face: Annotated[int | None, typer.Option(help="Search by this face of the library instead.")] = None,
    name: Annotated[str | None, typer.Option(help="List the unnamed faces that may be this person instead.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the library's faces that are most like one, best first."""
    from facelens.workflows import search as workflow

    if [photo, face, name].count(None) != 2:
        raise UsageError("Give one of a photo, --face or --name.")
    workspace = ready_workspace(context)
    with progress_bar() as progress:
        if name is None:
            hits = workflow.search(workspace, photo or face or 0, progress)
        else:
            hits = workflow.find_more(workspace, name, progress)
    if as_json:
        for hit in hits:
            print_json(hit.as_json())
    elif hits:
        rows = [(hit.place.face, f"{hit.score:.3f}", _likeness(hit), hit.name or "", hit.place.path) for hit in hits]
        print_table(["Face", "Score", "Match", "Name", "Photo"], rows)
    else:
        print("The library has no other faces to search.")


def _likeness(hit: "Hit") -> str:
    verdict = "Yes" if hit.match else "Maybe" if hit.maybe else ""
    return f"{verdict}: {hit.reason}" if hit.reason else verdict


@commands.command()
def date(
    context: typer.Context,
    taken: Annotated[
        str, typer.Argument(metavar="DATE", help="Such as 1987 or 1987-06-14, or “none” for the files' own.")
    ],
    paths: Annotated[list[Path], typer.Argument(metavar="PHOTO...", readable=False)],
    as_json: JsonOption = False,
) -> None:
    """Say when photos of the library were taken. The files are not changed."""
    from facelens.workflows.find import photos_at, set_date

    workspace = library_workspace(context)
    report_edit(set_date(workspace, photos_at(workspace, paths), None if taken == "none" else taken), as_json)


@commands.command()
def folders(
    context: typer.Context,
    remove: Annotated[Path | None, typer.Option(metavar="DIR", help="Stop scanning or excluding it.")] = None,
    exclude: Annotated[Path | None, typer.Option(metavar="DIR", help="Pass it over in every scan.")] = None,
    move: Annotated[tuple[Path, Path] | None, typer.Option(metavar="OLD NEW", help="It has a new place.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the scanned folders, after any change to them. Named faces and your files always stay."""
    from facelens.workflows import folders as workflow

    workspace = library_workspace(context)
    if move:
        workflow.move_folder(workspace, *move)
    if remove:
        workflow.remove_folder(workspace, remove)
    if exclude:
        workflow.exclude_folder(workspace, exclude)
    listed = workflow.folders(workspace)
    if as_json:
        for folder in listed:
            print_json(folder.as_json())
    elif listed:
        rows = [(f.path, f.files, "Excluded" if f.excluded else "" if f.present else "Not there") for f in listed]
        print_table(["Folder", "Files", ""], rows)
    else:
        print("No folder has been scanned. Scan one with “facelens scan FOLDER”.")


@commands.command()
def missing(
    context: typer.Context,
    clear: Annotated[bool, typer.Option("--clear", help="Take them out of the library. Named faces stay.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the photos that a scan found deleted."""
    from facelens.workflows import folders as workflow

    workspace = library_workspace(context)
    for path in workflow.missing(workspace):
        if as_json:
            print_json({"path": str(path)})
        else:
            print_line(str(path))
    if clear:
        say(f"Cleared out {count(workflow.clear_missing(workspace), 'photo')}.")
