"""Results go to stdout; messages and progress go to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from facelens.progress import Progress, Step, silent


def say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def print_line(text: str) -> None:
    print(_printable(text), flush=True)


def print_json(record: dict[str, Any]) -> None:
    print(json.dumps(record, allow_nan=False), flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich.cells import cell_len

    # Plain padding: rich's Table takes seconds for a large folder, and cuts paths to fit.
    lines = [[_printable("" if cell is None else str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell + " " * (w - cell_len(cell)) for cell, w in zip(line, widths, strict=True)).rstrip())


def report_edit(title: str, as_json: bool, verb: str = "Done") -> None:
    if as_json:
        print_json({verb.lower(): title})
    else:
        print(f"{verb}: {title}.")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws a bar if somebody is watching."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    columns = (progress.TextColumn("{task.description}", markup=False), *progress.Progress.get_default_columns()[1:])
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task("", total=None)

        def report(step: Step) -> None:
            bar.update(task, description=step.stage, completed=step.done, total=step.total or None)

        yield report


def _printable(text: str) -> str:
    """A file's name must not send escape codes to the terminal."""
    return "".join("?" if (c < " " and c != "\n") or "\x7f" <= c <= "\x9f" else c for c in text)
