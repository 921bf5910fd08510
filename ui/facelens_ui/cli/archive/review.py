"""scan, groups, name, confirm, reject and ignore."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import LibraryError, UsageError
from facelens_ui.cli.asking import NewOption
from facelens_ui.cli.options import JsonOption, library_workspace, ready_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, report_edit, say
from facelens_ui.phrases import count, passed_over

if TYPE_CHECKING:
    from facelens.vision.photo_files import Found
    from facelens.workflows.records import Pile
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
    """Find the faces in unsorted photos and videos, and group them to be named."""
    from facelens.workflows.folders import missing
    from facelens.workflows.records import Kind, Outcome, automatic_apart
    from facelens.workflows.review import piles
    from facelens.workflows.scan import missing_folders, scan_each

    workspace = ready_workspace(context)
    results = []
    others = Counter["Found"]()
    for folder in [] if paths else missing_folders(workspace):
        say(f"{folder} is not there, so it was passed over. Its faces are kept.")
    with progress_bar() as progress:
        for result in scan_each(workspace, paths or [], progress, others):
            results.append(result)
            if as_json:
                print_json(result.as_json())
    outcomes = Counter(result.outcome for result in results)
    if workspace.models.built_in:
        say("Grouping needs the face models. Once they are here, “facelens scan” finishes it.")
    if others:
        (say if as_json else print)(passed_over(others))
    if gone := len(missing(workspace)):
        say(f"{count(gone, 'photo is', 'photos are')} missing. “facelens missing --clear” takes them out.")
    if not as_json:
        if remarks := [(r.path, f"Skipped: {r.error}" if r.error else r.note) for r in results if r.error or r.note]:
            print_table(["Photo", "Remark"], remarks)
        found = automatic_apart(piles(workspace))
        kinds = Counter(pile.kind for pile in found if not pile.automatic and not pile.bystander)
        if automatic := sum(len(pile.automatic) for pile in found):
            print(f"{count(automatic, 'face is', 'faces are')} named automatically.")
        if copies := sum(result.copy for result in results):
            print(f"{count(copies, 'file is a copy of another photo', 'files are copies of other photos')}.")
        faces = sum(result.new_faces for result in results)
        print(
            f"Read {count(outcomes[Outcome.READ], 'photo')} with {count(faces, 'new face')} "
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

    workspace = ready_workspace(context)
    with progress_bar() as progress:
        piles = review.label_audit(workspace, progress) if doubts else review.piles(workspace, progress=progress)
    places = {place.face: place for place in locate_faces(workspace, [face for pile in piles for face in pile.faces])}
    shown = [(pile, own) for pile in piles if (own := [places[face] for face in pile.faces if face in places])]
    if as_json:
        for pile, own in shown:
            line = {"kind": pile.kind, "name": pile.name, "other": pile.other, "maybe": pile.maybe, "note": pile.note}
            faces = [
                place.as_json()
                | {"automatic": place.face in pile.automatic, "from_context": place.face in pile.from_context}
                for place in own
            ]
            print_json(line | {"bystander": pile.bystander, "faces": faces})
    elif shown:
        rows = [
            (
                pile.kind,
                " / ".join(filter(None, (pile.name, pile.other))),
                len(own),
                own[0].face,
                own[0].path,
                _note(pile),
            )
            for pile, own in shown
        ]
        print_table(["Kind", "Name", "Faces", "First face", "Its photo", "Note"], rows)
    else:
        print("There is nothing to review.")


def _note(pile: "Pile") -> str | None:
    if pile.maybe:
        return f"Maybe {pile.maybe}"
    counts = {"automatic": len(pile.automatic), "by event or birthday": len(pile.from_context)}
    return ", ".join(f"{number:,} {words}" for words, number in counts.items() if number) or pile.note


@commands.command()
def name(
    context: typer.Context,
    name: str,
    faces: Faces,
    group: GroupOption = False,
    new: NewOption = False,
    as_json: JsonOption = False,
) -> None:
    """Name faces, move them to another person, or split them off as a new one."""
    from facelens.workflows.people import name_faces, people

    workspace = library_workspace(context)
    known = {person.name for person in people(workspace)}
    report_edit(name_faces(workspace, _chosen(workspace, faces, group), name, new), as_json)
    for added in {person.name for person in people(workspace)} - known:
        say(f"“{added}” is a new person. “facelens undo” takes that back.")


@commands.command()
def confirm(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument()] = None,
    everybody: Annotated[bool, typer.Option("--all", help="For every person at once.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Accept every face that “groups” lists as suggested for a person, the automatic ones too."""
    from facelens.workflows.people import name_each, name_faces, name_of
    from facelens.workflows.records import Freshness, Kind
    from facelens.workflows.review import piles

    if (name is None) != everybody:
        raise UsageError("Give a name or --all.")
    workspace = library_workspace(context)
    name = None if name is None else name_of(workspace, name)
    # Only what the user can have seen.
    faces = {pile.name or "": pile.faces for pile in piles(workspace, Freshness.STORED) if pile.kind == Kind.SUGGESTED}
    if not faces or (name and name not in faces):
        whose = f" as “{name}”" if name else ""
        raise LibraryError(f"No faces are suggested{whose}. “facelens groups” looks for more.")
    report_edit(name_faces(workspace, faces[name], name) if name else name_each(workspace, faces), as_json)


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
    from facelens.workflows.people import ignore_faces

    workspace = library_workspace(context)
    report_edit(ignore_faces(workspace, _chosen(workspace, faces, group)), as_json)


def _chosen(workspace: "Workspace", faces: list[int], group: bool) -> list[int]:
    from facelens.workflows.find import locate_faces
    from facelens.workflows.records import Freshness
    from facelens.workflows.review import piles

    chosen = set(faces)
    if unknown := chosen - {place.face for place in locate_faces(workspace, faces)}:
        raise LibraryError(f"The library has no face {min(unknown)}.")
    for pile in piles(workspace, Freshness.STORED) if group else []:
        if pile.one_person and not chosen.isdisjoint(pile.faces):
            chosen.update(pile.faces)
    return sorted(chosen)
