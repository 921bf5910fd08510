"""The commands about people, with undo and redo."""

from pathlib import Path
from typing import Annotated

import typer

from facelens_ui.cli.options import JsonOption, library_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, report_edit, say

commands = typer.Typer()

_MARKS = ("favourite", "hidden")


@commands.command()
def people(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the people in the library."""
    from facelens.workflows import people as workflow

    everybody = workflow.people(library_workspace(context))
    if as_json:
        for person in everybody:
            known = {"birthday": person.birthday and str(person.birthday)}
            known |= {mark: getattr(person, mark) for mark in _MARKS}
            print_json({"name": person.name, "faces": person.faces} | {k: v for k, v in known.items() if v})
    elif everybody:
        rows = [
            (
                person.name,
                person.faces,
                person.birthday and person.birthday.in_words(),
                ", ".join(mark for mark in _MARKS if getattr(person, mark)).capitalize(),
            )
            for person in everybody
        ]
        print_table(["Name", "Faces", "Born", ""], rows)
    else:
        print("The library has nobody yet. Add people with “facelens enroll FOLDER” or “facelens scan FOLDER”.")


@commands.command()
def faces(context: typer.Context, name: str, as_json: JsonOption = False) -> None:
    """List a person's faces, with the numbers that other commands know them by."""
    from facelens.workflows.find import locate_faces
    from facelens.workflows.people import faces_of

    workspace = library_workspace(context)
    places = locate_faces(workspace, [face.id for face in faces_of(workspace, name)])
    if as_json:
        for place in places:
            print_json(place.as_json())
    else:
        print_table(["Face", "Box", "Photo"], [(p.face, "{}, {}  {} × {}".format(*p.box), p.path) for p in places])


@commands.command()
def portrait(context: typer.Context, name: str, face: int, as_json: JsonOption = False) -> None:
    """Choose which of a person's faces stands for them."""
    from facelens.workflows.people import choose_portrait

    report_edit(choose_portrait(library_workspace(context), name, face), as_json)


@commands.command()
def birthday(
    context: typer.Context,
    name: str,
    born: Annotated[str, typer.Argument(metavar="DATE", help="Such as 2015 or 2015-06-14, or “none”.")],
    as_json: JsonOption = False,
) -> None:
    """Say when a person was born. They are not suggested in photos from before then."""
    from facelens.workflows.people import set_birthday

    report_edit(set_birthday(library_workspace(context), name, None if born == "none" else born), as_json)


@commands.command()
def favourite(
    context: typer.Context,
    name: str,
    off: Annotated[bool, typer.Option("--off", help="Take them out of the favourites.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Put a person first in the Gallery, and in its side bar."""
    from facelens.workflows.people import set_favourite

    report_edit(set_favourite(library_workspace(context), name, not off), as_json)


@commands.command()
def hide(context: typer.Context, name: str, as_json: JsonOption = False) -> None:
    """Keep a person and their photos out of sight. Nothing is erased, and “unhide” brings them back."""
    from facelens.workflows import people as workflow

    report_edit(workflow.hide(library_workspace(context), name), as_json)


@commands.command()
def unhide(context: typer.Context, name: str, as_json: JsonOption = False) -> None:
    """Show a hidden person and their photos again."""
    from facelens.workflows import people as workflow

    report_edit(workflow.unhide(library_workspace(context), name), as_json)


@commands.command("growing-up")
def growing_up(
    context: typer.Context,
    name: str,
    video: Annotated[Path | None, typer.Option(metavar="FILE", help="Save them as an MP4 video.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List a person's best face of each year."""
    from facelens.workflows import lives
    from facelens.workflows.find import locate_faces

    workspace = library_workspace(context)
    with progress_bar() as progress:
        years = lives.save_growing_up(workspace, name, video, progress) if video else lives.growing_up(workspace, name)
    places = {place.face: place for place in locate_faces(workspace, [year.face for year in years])}
    if as_json:
        for year in years:
            print_json(places[year.face].as_json() | {"date": str(year.date), "age": year.age and list(year.age)})
    elif years:
        rows = [(year.age and str(year.age), year.date.in_words(), year.face, places[year.face].path) for year in years]
        print_table(["Age", "Taken", "Face", "Photo"], rows)
    else:
        print("None of their photos has a date.")
    if video:
        say(f"Saved {video}.")


@commands.command()
def rename(context: typer.Context, name: str, new_name: str, as_json: JsonOption = False) -> None:
    """Give a person another name."""
    from facelens.errors import NameTaken
    from facelens.workflows import people as workflow

    try:
        report_edit(workflow.rename(library_workspace(context), name, new_name), as_json)
    except NameTaken as error:
        raise NameTaken(f"{error} If they are one person, use “facelens merge”.", error.name) from error


@commands.command()
def merge(
    context: typer.Context,
    names: Annotated[list[str], typer.Argument(metavar="NAME...")],
    into: Annotated[str, typer.Argument(metavar="INTO", help="The name that stays.")],
    as_json: JsonOption = False,
) -> None:
    """Make one person of several."""
    from facelens.workflows import people as workflow

    report_edit(workflow.merge(library_workspace(context), names, into), as_json)


@commands.command()
def undo(context: typer.Context, as_json: JsonOption = False) -> None:
    """Take back the last change to the library."""
    from facelens.workflows import people as workflow

    report_edit(workflow.undo(library_workspace(context)), as_json, "Undone")


@commands.command()
def redo(context: typer.Context, as_json: JsonOption = False) -> None:
    """Make the last undone change again."""
    from facelens.workflows import people as workflow

    report_edit(workflow.redo(library_workspace(context)), as_json, "Redone")
