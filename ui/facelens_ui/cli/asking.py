"""Options that answer a question, and asking before what cannot be undone."""

import ctypes
import sys
from typing import Annotated

import typer

from facelens.errors import UsageError

NewOption = Annotated[bool, typer.Option("--new", help="It is a new person, although the name is nearly somebody’s.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]

_STD_INPUT_HANDLE = -10


def can_ask() -> bool:
    """Whether the input is a terminal, at which somebody could answer."""
    if sys.platform == "win32" and sys.stdin.isatty():
        # There it also holds for the null device, which scripts give as input.
        kernel = ctypes.windll.kernel32
        return bool(kernel.GetConsoleMode(kernel.GetStdHandle(_STD_INPUT_HANDLE), ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()


def ask_first(question: str) -> None:
    if not can_ask():
        raise UsageError("This cannot be undone, so it needs --yes.")
    typer.confirm(f"{question} It cannot be undone.", abort=True, err=True)
