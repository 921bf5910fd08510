"""Who appears in a video file, in a stream or before a camera, and when?"""

import math
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from queue import SimpleQueue

from facelens.errors import Cancelled, UsageError
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.progress import Progress, Step, silent
from facelens.video.capture import Capture, State
from facelens.video.playback import Playback
from facelens.video.recorder import clock
from facelens.video.session import IDLE_SECONDS, Session
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, VideoFile, parse_source
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class WatchOptions:
    """`seconds` of the source are watched. With `keep`, sightings go to the library, a file's dated from `recorded`.

    `warn` is told what the user should know but need not stop for.
    """

    seconds: float = math.inf
    keep: bool = True
    recorded: datetime | None = None
    warn: Callable[[str], object] = lambda message: None


def watch(
    workspace: Workspace,
    source: Source | str | int | Path,
    method: str | MethodChoice = DEFAULT_METHOD,
    progress: Progress = silent,
    options: WatchOptions | None = None,
) -> Generator[Sighting, None, None]:
    """Give each sighting once it has ended. A file is read as fast as it can be, and a lost live source is reopened.

    When `progress` cancels, the sightings that were going on are given, and then the iteration ends.
    """
    source, options = parse_source(source), options or WatchOptions()
    if options.recorded and not isinstance(source, VideoFile):
        raise UsageError("Only a video file has a time of recording.")
    # A method that cannot name anyone says so before a camera is switched on.
    if not workspace.index.recognizer(method, progress).names:
        options.warn("Nobody is enrolled yet, so every face is unknown.")
    feed = Playback(source, options.seconds) if isinstance(source, VideoFile) else Capture(source)
    ended: SimpleQueue[Sighting] = SimpleQueue()
    session = Session(workspace.index, feed, method, ended.put)
    session.recorder.enabled, session.recorder.recorded = options.keep, options.recorded
    session.start()
    try:
        for step in _steps(session, options):
            progress(step)
            yield from _drained(ended)
    except Cancelled:
        pass
    finally:
        session.stop()
        session.join()
    yield from _drained(ended)
    if error := session.error or session.naming_error:
        raise error
    if isinstance(feed, Playback) and feed.state is State.ENDED and feed.time < 0.9 * feed.duration - 2:
        options.warn(f"The picture ends at {clock(feed.time)} of {clock(feed.duration)}. Is the file cut off?")
    if session.recorder.error:
        options.warn(f"Sightings were not kept. {session.recorder.error}")


def _steps(session: Session, options: WatchOptions) -> Iterator[Step]:
    """Several a second, until the source has ended or its time is up."""
    feed, began, lost = session.feed, math.inf, False
    while session.runs_after(IDLE_SECONDS) and not session.naming_error:
        if isinstance(feed, Playback):
            yield Step("Watching", int(max(feed.time, 0)), int(feed.duration))
            continue
        state = feed.state
        if state is not State.CONNECTING:
            began = min(began, time.monotonic())
        if state is State.ENDED or time.monotonic() - began >= options.seconds:
            return
        if lost != (state is State.RECONNECTING):
            lost, title = not lost, feed.source.title
            options.warn(f"{title} sends no picture. Reconnecting…" if lost else f"{title} is back.")
        yield Step("Watching" if state is State.PLAYING else state.capitalize())


def _drained(queue: SimpleQueue[Sighting]) -> Iterator[Sighting]:
    while not queue.empty():
        yield queue.get()
