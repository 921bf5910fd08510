"""Who appears in video files, in streams or before cameras, and when?"""

from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path

from facelens.attendance.watching import Arrival, Watch
from facelens.errors import Cancelled, FaceLensError, IncompleteWatch, UsageError
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.progress import Progress, Step, silent
from facelens.video.certificates import parse_fingerprint, trust_if_shown
from facelens.video.door_labels import labelled
from facelens.video.saved_sources import find_source
from facelens.video.session import IDLE_SECONDS
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, Stream, VideoFile
from facelens.workflows.watch_run import Run, SourceRun, WatchOptions
from facelens.workflows.workspace import Workspace

Given = Source | str | int | Path


def watch(
    workspace: Workspace,
    source: Given | Sequence[Given],
    method: str | MethodChoice = DEFAULT_METHOD,
    progress: Progress = silent,
    options: WatchOptions | None = None,
) -> Generator[Sighting, None, None]:
    """Give each sighting once it has ended. Live sources run side by side, and a lost one is reopened.

    Files are read one after another, as fast as they can be. A source that fails stops no other, and what was not seen
    or not kept is raised at the end. When `progress` cancels, the sightings that were going on are given first.
    """
    options = options or WatchOptions()
    sources = _sources([source] if isinstance(source, Given) else source, options)
    if options.recorded and not all(isinstance(each, VideoFile) for each in sources):
        raise UsageError("Only a video file has a time of recording.")
    if options.recorded and len(sources) > 1:
        raise UsageError("A time of recording is that of one file. Watch each by itself.")
    # A method that cannot name anyone says so before a camera is switched on.
    if not workspace.index.recognizer(method, progress).names:
        options.warn("Nobody is enrolled yet, so every face is unknown.")
    watches: list[SourceRun] = []
    run = Run(workspace, method, options, live=not all(isinstance(each, VideoFile) for each in sources))
    try:
        watches += map(run.add, sources)
        for step in _steps(watches, options):
            progress(step)
            yield from run.news()
    except Cancelled:
        pass
    finally:
        for each in watches:
            each.finish()
        run.close()
    yield from run.news()
    problems = [problem for each in watches for problem in each.problems]
    if len(problems) == 1 or (problems and not isinstance(problems[0], FaceLensError)):
        raise problems[0]
    if problems:
        raise IncompleteWatch("\n".join(map(str, problems)))


def open_watch(
    workspace: Workspace,
    source: Source,
    method: str | MethodChoice,
    on_arrival: Callable[[Arrival], object] = lambda arrival: None,
) -> Watch:
    """For a caller who shows the picture, and so starts and stops its session. A file plays at its own speed."""
    return Watch(
        workspace.index, workspace.library, workspace.glimpses, source, method, real_time=True, on_arrival=on_arrival
    )


def _sources(given: Sequence[Given], options: WatchOptions) -> list[Source]:
    fingerprints = set(map(parse_fingerprint, options.trust))
    sources: list[Source] = []
    for source in dict.fromkeys(map(find_source, given)):
        sources.append(labelled(source, sources))
        if fingerprints and isinstance(source, Stream):
            trust_if_shown(source, fingerprints)
    return sources


def _steps(watches: Sequence[SourceRun], options: WatchOptions) -> Iterator[Step]:
    """Several a second, until every source is over."""
    while waiting := [each for each in watches if not each.over]:
        active = [each for each in waiting if each.live] + [each for each in waiting if not each.live][:1]
        for each in active:
            if not each.started:
                each.start()
        if active := [each for each in active if not each.over]:
            active[-1].session.runs_after(IDLE_SECONDS)
            yield [each.step() for each in active][-1]
        # The others may run for hours yet.
        if any(each.live and not each.over for each in active):
            for problem in (problem for each in active if each.over for problem in each.problems):
                options.warn(str(problem))
