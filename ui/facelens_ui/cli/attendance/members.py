"""members."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from facelens.errors import FaceLensError, UsageError
from facelens_ui.cli.asking import NewOption, YesOption, can_ask
from facelens_ui.cli.days import day_option
from facelens_ui.cli.options import JsonOption, key_and_value, library_workspace, ready_workspace
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import count, faceless

if TYPE_CHECKING:
    from facelens.workflows.records import Field, FileChoices, Member, MembersFile, NameQuestion

commands = typer.Typer()

_PREVIEWED = 8
_REMEDIES = {
    "AmbiguousDates": "Add --dates day-first or --dates month-first.",
    "AmbiguousLetters": "Say which with --encoding, or save the file as “CSV UTF-8”.",
    "AmbiguousColumns": "Say which column holds the names, as with --column name=2, or first=1 and last=2.",
    "AmbiguousTitle": "Say on which line the names begin with --first-line, or put the heading “Name” above them.",
}


@commands.command()
def members(
    context: typer.Context,
    title: Annotated[
        str | None, typer.Argument(metavar="[LIST]", help="A class or a team. It is made if it is new.")
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--import", metavar="PATH", help="A CSV file, or a folder of photos.")
    ] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Show how the file is read, and store nothing.")] = False,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=COLUMN", help="Where name, first, last, number, joined or left is in the file."),
    ] = None,
    first_line: Annotated[int | None, typer.Option(min=1, metavar="N", help="Skip the lines above this one.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of the file, such as cp1250.")] = None,
    dates: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How the file writes 01/02/2026.")
    ] = None,
    meaning: Annotated[
        list[str] | None, typer.Option("--as", metavar="NAME=NAME", help="With --import: whom a name in it means.")
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Add a member, or change their dates.")] = None,
    joined: Annotated[datetime | None, day_option(help="With --add: their first day.")] = None,
    left: Annotated[datetime | None, day_option(help="With --add: their last day.")] = None,
    number: Annotated[list[str] | None, typer.Option(metavar="NAME=NUMBER", help="Set a member's number.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Take someone off the list.")] = None,
    rename: Annotated[str | None, typer.Option(metavar="LIST", help="Give the list another name.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the list. Its people stay.")] = False,
    new: NewOption = False,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show or change the lists of members whom the register expects."""
    from facelens.workflows import members as workflow
    from facelens.workflows.records import FileChoices

    if title is None and (source or add or remove or rename or delete):
        raise UsageError("Name the list, as in: facelens members Juniors --import juniors.csv")
    if (joined or left) and not add:
        raise UsageError("--joined and --left go with --add NAME.")
    if preview and (not source or source.is_dir()):
        raise UsageError("--preview goes with --import and a CSV file.")
    workspace = ready_workspace(context) if source and source.is_dir() else library_workspace(context)
    problems: list[str] = []
    if title and source:
        choices = FileChoices(encoding, dates, _columns(column or []), first_line)
        if found := _checked_file(source, choices, title):
            if preview:
                _print_lists({title: found.members}, as_json)
                return
            if can_ask() and not yes:
                _confirm(found, title)
        answers = dict(key_and_value("--as", pair) for pair in meaning or [])
        with progress_bar() as progress:
            imported = workflow.import_members(workspace, title, source, choices, progress, answers)
        problems = [*imported.problems, *map(_with_answers, imported.questions)]
        for note in filter(None, [*problems, faceless(imported.faceless)]):
            say(note)
    if title and add:
        workflow.set_dates(workspace, title, add, joined and joined.date(), left and left.date(), new)
    for pair in number or ():
        workflow.set_member_number(workspace, *key_and_value("--number", pair))
    if title and (remove or delete):
        say(f"Done: {workflow.remove_members(workspace, title, None if delete else remove)}.")
    if title and rename:
        workflow.rename_list(workspace, title, rename)
        title = rename
    if not title or remove or delete:
        _print_lists(workflow.member_lists(workspace), as_json)
    elif not (source and problems and not imported.members):
        _print_lists({title: workflow.members_of(workspace, title)}, as_json)
    raise typer.Exit(1 if problems else 0)


def _columns(pairs: list[str]) -> "dict[Field, str | int | None]":
    from facelens.workflows.records import FIELDS

    columns = dict(key_and_value("--column", pair) for pair in pairs)
    if unknown := columns.keys() - set(FIELDS):
        raise UsageError(f"--column knows {', '.join(FIELDS)}, but not “{min(unknown)}”.")
    return cast("dict[Field, str | int | None]", columns)


def _checked_file(source: Path, choices: "FileChoices", title: str) -> "MembersFile | None":
    """Says which columns were chosen, or raises what is in the way."""
    from facelens.workflows.members import preview_list

    if (found := preview_list(source, choices, title)) is None:
        return None
    if problem := found.problem:
        if remedy := _REMEDIES.get(type(problem).__name__):
            raise UsageError(f"{problem} {remedy}") from problem
        raise FaceLensError(str(problem)) from problem
    chosen = ", ".join(f"{field} from “{found.headings[at]}”" for field, at in found.columns.items())
    say(f"{source.name} has {count(len(found.members), 'member')}, with {chosen}.")
    return found


def _confirm(found: "MembersFile", title: str) -> None:
    for member in found.members[:_PREVIEWED]:
        details = {"number": member.number, "joined": member.joined, "left": member.left}
        say(", ".join([f"  {member.name}", *(f"{what} {value}" for what, value in details.items() if value)]))
    if len(found.members) > _PREVIEWED:
        say(f"  and {len(found.members) - _PREVIEWED:,} more")
    typer.confirm(f"Put them on the list {title}?", default=True, abort=True, err=True)


def _with_answers(question: "NameQuestion") -> str:
    if question.known is None:
        return (
            f'{question.text} If so, add --as "{question.name}={question.other}". If not, add --as "{question.name}=".'
        )
    same, other = (f'--as "{question.name}={name}"' for name in (question.known, question.other))
    return f"{question.text} If so, add {same}. If not, add {other}."


def _print_lists(lists: "dict[str, list[Member]]", as_json: bool) -> None:
    rows = [
        (title, each.name, each.joined and str(each.joined), each.left and str(each.left), each.number)
        for title, own in lists.items()
        for each in own
    ]
    if as_json:
        for row in rows:
            print_json(dict(zip(("list", "name", "joined", "left", "number"), row, strict=True)))
    elif rows:
        print_table(["List", "Name", "Joined", "Left", "Number"], rows)
    else:
        print("No list has a member yet. Add some with “facelens members LIST --import FILE”.")
