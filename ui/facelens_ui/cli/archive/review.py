"""scan, groups, name, confirm, reject and ignore."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import LibraryError
from facelens_ui.cli.archive.people import report_edit
from facelens_ui.cli.options import JsonOption, library_workspace, ready_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import count

if TYPE_CHECKING:
    from facelens.workflows.workspace import Workspace

commands = typer.Typer()

Faces = Annotated[list[int], typer.Argument(metavar="FACE...", help="Numbers from “groups” or “faces”.")]
GroupOption = Annotated[bool, typer.Option("--group", help="Take in the whole group of each face.")]


@commands.command()
def scan(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[PATH]...", readable=False, help="By default, the earlier folders.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find the faces in unsorted photos, and sort them into groups to name."""
    from facelens.workflows.review import Kind, piles
    from facelens.workflows.scan import Outcome, missing_folders, scan_each
    from facelens.workflows.suggest import refresh_suggestions

    workspace, results = ready_workspace(context), []
    for folder in [] if paths else missing_folders(workspace):
        say(f"{folder} is not there, so it was passed over. Its faces are kept.")
    with progress_bar() as progress:
        for result in scan_each(workspace, paths or [], progress):
            results.append(result)
            if as_json:
                print_json(result.as_json())
        refresh_suggestions(workspace, progress)
    outcomes = Counter(result.outcome for result in results)
    if not as_json:
        if remarks := [(r.path, f"Skipped: {r.error}" if r.error else r.note) for r in results if r.error or r.note]:
            print_table(["Photo", "Remark"], remarks)
        kinds = Counter(pile.kind for pile in piles(workspace))
        print(
            f"Read {count(outcomes[Outcome.READ], 'photo')} with {count(sum(r.faces for r in results), 'new face')} "
            f"and {count(sum(len(r.names) for r in results), 'name')} in XMP; "
            f"{outcomes[Outcome.KNOWN] + outcomes[Outcome.UNCHANGED]:,} already known; "
            f"{outcomes[Outcome.FAILED]:,} skipped.\n"
            f"To review, in the window or with “facelens groups”: {count(kinds[Kind.GROUP], 'group')}, "
            f"and suggestions for {count(kinds[Kind.SUGGESTED], 'person', 'people')}."
        )
    raise typer.Exit(1 if outcomes[Outcome.FAILED] else 0)


@commands.command()
def groups(
    context: typer.Context,
    doubts: Annotated[bool, typer.Option("--doubts", help="List misfiled faces and doubled people instead.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the suggestions and the groups of unnamed faces, largest first."""
    from facelens.workflows import review
    from facelens.workflows.find import locate_faces
    from facelens.workflows.suggest import refresh_suggestions

    workspace = ready_workspace(context)
    with progress_bar() as progress:
        refresh_suggestions(workspace, progress)
        piles = review.label_audit(workspace, progress) if doubts else review.piles(workspace)
    places = {place.face: place for place in locate_faces(workspace, [face for pile in piles for face in pile.faces])}
    shown = [(pile, own) for pile in piles if (own := [places[face] for face in pile.faces if face in places])]
    if as_json:
        for pile, own in shown:
            line = {"kind": pile.kind, "name": pile.name, "other": pile.other, "maybe": pile.maybe, "note": pile.note}
            print_json(line | {"faces": [place.as_json() for place in own]})
    elif shown:
        rows = [
            (
                pile.kind,
                " / ".join(filter(None, (pile.name, pile.other))),
                len(own),
                own[0].face,
                own[0].path,
                f"Maybe {pile.maybe}" if pile.maybe else pile.note,
            )
            for pile, own in shown
        ]
        print_table(["Kind", "Name", "Faces", "First face", "Its photo", "Note"], rows)
    else:
        print("There is nothing to review.")


@commands.command()
def name(
    context: typer.Context, name: str, faces: Faces, group: GroupOption = False, as_json: JsonOption = False
) -> None:
    """Name faces, move them to another person, or split them off as a new one."""
    from facelens.workflows.people import name_faces, people

    workspace = library_workspace(context)
    known = {person.name for person in people(workspace)}
    report_edit(name_faces(workspace, _chosen(workspace, faces, group), name), as_json)
    for new in {person.name for person in people(workspace)} - known:
        say(f"“{new}” is a new person. “facelens undo” takes that back.")


@commands.command()
def confirm(context: typer.Context, name: str, as_json: JsonOption = False) -> None:
    """Accept every face that “groups” lists as suggested for a person."""
    from facelens.library.people import clean_name
    from facelens.workflows.people import name_faces
    from facelens.workflows.review import Kind, piles

    workspace, wanted = library_workspace(context), (Kind.SUGGESTED, clean_name(name))
    faces = [face for pile in piles(workspace) if (pile.kind, pile.name) == wanted for face in pile.faces]
    if not faces:
        raise LibraryError(f"No faces are suggested as “{clean_name(name)}”. “facelens groups” looks for more.")
    report_edit(name_faces(workspace, faces, name), as_json)


@commands.command()
def reject(
    context: typer.Context, name: str, faces: Faces, group: GroupOption = False, as_json: JsonOption = False
) -> None:
    """Say that faces are not this person's. They are not suggested as theirs again."""
    from facelens.workflows.people import reject_faces

    workspace = library_workspace(context)
    report_edit(reject_faces(workspace, _chosen(workspace, faces, group), name), as_json)


@commands.command()
def ignore(context: typer.Context, faces: Faces, group: GroupOption = False, as_json: JsonOption = False) -> None:
    """Set faces aside: they lose any name, and are neither grouped nor suggested."""
    from facelens.workflows.people import remove_faces

    workspace = library_workspace(context)
    report_edit(remove_faces(workspace, _chosen(workspace, faces, group)), as_json)


def _chosen(workspace: "Workspace", faces: list[int], group: bool) -> list[int]:
    from facelens.workflows.find import locate_faces
    from facelens.workflows.review import piles

    chosen = set(faces)
    if unknown := chosen - {place.face for place in locate_faces(workspace, faces)}:
        raise LibraryError(f"The library has no face {min(unknown)}.")
    for pile in piles(workspace) if group else []:
        if pile.one_person and not chosen.isdisjoint(pile.faces):
            chosen.update(pile.faces)
    return sorted(chosen)
