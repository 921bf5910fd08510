"""watch and register."""

import math
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from facelens.errors import Cancelled, FaceLensError
from facelens.progress import Progress, Step
from facelens_ui.cli.options import (
    JsonOption,
    MethodOption,
    PresetOption,
    SeedOption,
    SetOption,
    library_workspace,
    method_choice,
    ready_workspace,
)
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import count

commands = typer.Typer()

_DAY = ["%Y-%m-%d"]
_MOMENT = [*_DAY, "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"]


@commands.command()
def watch(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="A camera's index, a video file, or an rtsp:// or http:// address.")],
    method: MethodOption = "embedding",
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after so many seconds of the source.")] = None,
    keep: Annotated[bool, typer.Option(help="Keep the sightings in the library, for the register.")] = True,
    recorded: Annotated[
        datetime | None, typer.Option(formats=_MOMENT, metavar="'DATE [TIME]'", help="When the file was recorded.")
    ] = None,
    preset: PresetOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Say who appears before a camera, in a stream or in a video file, and when. Ctrl+C stops it."""
    from facelens.video.sources import VideoFile, parse_source
    from facelens.workflows import watch as workflow

    choice, parsed = method_choice(method, preset, settings, seed), parse_source(source)
    workspace = ready_workspace(context)
    options = workflow.WatchOptions(math.inf if seconds is None else seconds, keep, recorded, say)
    total, signals = 0, list[int]()
    with progress_bar() as bar, _until_signal(bar, signals) as progress:
        for sighting in workflow.watch(workspace, parsed, choice, progress, options):
            total += 1
            if as_json:
                print_json(sighting.as_json())
            else:
                times = f"{sighting.start:8.2f} s to {sighting.end:8.2f} s"
                print(f"{times}  score {sighting.score:6.3f}  {sighting.name or 'unknown'}", flush=True)
    if not as_json:
        print(f"{count(total, 'sighting')}.")
    if signals and isinstance(parsed, VideoFile):
        raise FaceLensError("It was stopped before the end of the file.")


@commands.command()
def register(
    context: typer.Context,
    first: Annotated[datetime | None, typer.Option("--from", formats=_DAY, metavar="DATE", help="First day.")] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=_DAY, metavar="DATE", help="Last day.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table as CSV.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Show who was seen on which day, as people by dates."""
    from facelens.workflows import register as sightings
    from facelens_ui.register_export import register_table, write_register_csv

    period = (first.date() if first else date.min, last.date() if last else date.max)
    days = sightings.register(library_workspace(context), *period)
    if csv:
        write_register_csv(csv, days)
    if as_json:
        for day, everybody in days.items():
            for each in everybody:
                seen = each.first_seen and each.first_seen.isoformat(timespec="seconds")
                print_json({"date": day.isoformat(), "name": each.name, "present": each.present, "first_seen": seen})
    elif any(days.values()):
        print_table(*register_table(days))
    else:
        print("Nobody was seen. “facelens watch SOURCE” and the Live tab fill the register.")


@contextmanager
def _until_signal(report: Progress, received: list[int]) -> Iterator[Progress]:
    """Ctrl+C is the usual way to end, so it cancels in good order and the last sightings still come out."""

    def note(number: int, frame: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)

    def progress(step: Step) -> None:
        if received:
            raise Cancelled
        report(step)

    earlier = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield progress
    except Cancelled:
        pass
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
