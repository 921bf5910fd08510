"""Options that answer a question, and asking before what cannot be undone."""

import sys
from typing import Annotated

import typer

from facelens.errors import UsageError

NewOption = Annotated[bool, typer.Option("--new", help="It is a new person, although the name is nearly somebody’s.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def ask_first(question: str) -> None:
    if not sys.stdin.isatty():
        raise UsageError("This cannot be undone, so it needs --yes.")
    typer.confirm(f"{question} It cannot be undone.", abort=True, err=True)
