"""watch and sources."""

import math
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import Cancelled, FaceLensError, UsageError
from facelens.progress import Progress, Step
from facelens_ui.cli.options import (
    JsonOption,
    MethodOption,
    PresetOption,
    SeedOption,
    SetOption,
    method_choice,
    ready_workspace,
)
from facelens_ui.cli.output import print_json, print_line, print_table, progress_bar, say
from facelens_ui.phrases import count

if TYPE_CHECKING:
    from facelens.video.sightings import Sighting

commands = typer.Typer()

_PICTURES = {None: "", "maybe": " (may be a picture)", "still": " (a still picture, not counted)"}
_MOMENT = ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S"]


@commands.command()
def watch(
    context: typer.Context,
    source: Annotated[
        list[str] | None, typer.Argument(help="Cameras' indices, video files, saved sources, or streams' addresses.")
    ] = None,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="Watch the doors that “facelens unattended” names, when it says.")
    ] = False,
    method: MethodOption = "embedding",
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after so many seconds of the source.")] = None,
    keep: Annotated[bool, typer.Option(help="Keep the sightings in the library, for the register.")] = True,
    arrivals: Annotated[
        bool, typer.Option("--arrivals", help="Print each person with the time as soon as they are named.")
    ] = False,
    post: Annotated[
        str | None, typer.Option(envvar="FACELENS_POST", metavar="ADDRESS", help="Post each arrival there as JSON.")
    ] = None,
    recorded: Annotated[
        datetime | None, typer.Option(formats=_MOMENT, metavar="'DATE [TIME]'", help="When the file was recorded.")
    ] = None,
    aspect: Annotated[
        str | None, typer.Option(metavar="W:H", help="Stretch squeezed frames, as to 16:9; “auto” undoes it.")
    ] = None,
    trust: Annotated[
        list[str] | None,
        typer.Option(metavar="FINGERPRINT", help="Trust the camera's own certificate with this SHA-256, from now on."),
    ] = None,
    preset: PresetOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Say who appears before a camera, in a stream or in a video file, and when. Ctrl+C stops it."""
    from facelens.video.aspect import AS_STORED, aspect_ratio
    from facelens.video.certificates import UntrustedCertificate
    from facelens.video.saved_sources import find_source
    from facelens.video.sources import Source, VideoFile
    from facelens.workflows import watch as workflow
    from facelens.workflows.unattended import watch_unattended

    if unattended == bool(source):
        raise UsageError("Give either a source, such as 0 for the first camera, or --unattended.")
    choice = method_choice(method, preset, settings, seed)
    parsed = list(map(find_source, source or ()))
    aspect_ratio(aspect or AS_STORED)
    workspace = ready_workspace(context)
    several = len(parsed) != 1

    def squeezed(which: Source, better: str) -> None:
        say(f"The faces in {which.title} look squeezed, which hides who they are. Watch it with --aspect {better}.")

    def untrusted(error: UntrustedCertificate) -> None:
        say(f"To trust the certificate of {error.stream.title}, check its fingerprint and pass it with --trust.")

    announced: list[str | None] = []

    def arrived(arrival: workflow.Arrival) -> None:
        announced.append(arrival.sighting.name)
        if as_json:
            print_json(arrival.as_json())
        else:
            place = f"  in {arrival.sighting.source}" if several else ""
            print_line(f"{arrival.time:%Y-%m-%d %H:%M:%S}  {arrival.sighting.name}{place}")

    options = workflow.WatchOptions(
        seconds=math.inf if seconds is None else seconds,
        keep=keep,
        recorded=recorded,
        warn=say,
        aspect=aspect,
        squeezed=squeezed,
        trust=trust or (),
        untrusted=untrusted,
        arrived=arrived if arrivals else lambda arrival: None,
        post=post,
    )
    total = 0
    signals: list[int] = []
    with progress_bar() as bar, _until_signal(bar, signals) as progress:
        if unattended:
            sightings = watch_unattended(workspace, choice, progress, options)
        else:
            sightings = workflow.watch(workspace, parsed, choice, progress, options)
        for sighting in sightings:
            total += 1
            if not arrivals:
                _print_sighting(sighting, as_json, several)
    if not as_json:
        print(f"{count(len(announced), 'arrival') if arrivals else count(total, 'sighting')}.")
    if signals and parsed and all(isinstance(each, VideoFile) for each in parsed):
        raise FaceLensError("It was stopped before the end of the file.")


@commands.command()
def sources(
    source: Annotated[
        str | None, typer.Argument(help="With --save: a camera's index or an address. Asked for if left out.")
    ] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save the source under this name.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="NAME", help="Forget a saved source.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the cameras and the saved sources, or save one. A stream's address goes into the system's keyring."""
    from facelens.video.cameras import list_cameras
    from facelens.video.saved_sources import remove_source, save_source, saved_sources
    from facelens.video.sources import parse_source

    if save is not None:
        save_source(save, parse_source(source or typer.prompt("Address", hide_input=True, err=True)))
    elif source:
        raise UsageError("Give the source a name with --save NAME.")
    if remove is not None:
        remove_source(remove)
    rows = [*saved_sources().items(), *((str(camera.index), camera.title) for camera in list_cameras())]
    if as_json:
        for name, title in rows:
            print_json({"source": name, "device": title})
    elif rows:
        print_table(["Source", "Camera or host"], rows)
    else:
        print("No camera was found, and no source is saved.")


def _print_sighting(sighting: "Sighting", as_json: bool, with_source: bool) -> None:
    if as_json:
        print_json(sighting.as_json() | ({"source": sighting.source} if with_source else {}))
        return
    times = f"{sighting.start:8.2f} s to {sighting.end:8.2f} s"
    who = sighting.name or (f"unknown (maybe {sighting.maybe})" if sighting.maybe else "unknown")
    place = f"  in {sighting.source}" if with_source else ""
    print_line(f"{times}  score {sighting.score:6.3f}  {who}{_PICTURES[sighting.picture]}{place}")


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
