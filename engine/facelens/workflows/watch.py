"""Who appears in video files, in streams or before cameras, and when?"""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from queue import SimpleQueue

from facelens.attendance.recording_time import as_stored, recording_of, time_in_words
from facelens.attendance.watching import Arrival, Watch
from facelens.errors import Cancelled, FaceLensError, IncompleteWatch, LibraryError, UsageError
from facelens.library.recordings import DatedBy, Recording, keep_recording
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.progress import Progress, Step, silent
from facelens.video.aspect import AS_STORED
from facelens.video.capture import State
from facelens.video.certificates import UntrustedCertificate, parse_fingerprint, trust_if_shown
from facelens.video.door_labels import labelled
from facelens.video.playback import Playback
from facelens.video.reader import open_reader
from facelens.video.saved_sources import find_source
from facelens.video.session import IDLE_SECONDS
from facelens.video.shortfalls import outages, reconnecting, unseen
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, Stream, VideoFile
from facelens.workflows.workspace import Workspace

Given = Source | str | int | Path


@dataclass(frozen=True)
class WatchOptions:
    """`seconds` of each source are watched. With `keep`, sightings go to the library, a file's dated from `recorded`.

    An `aspect` such as "16:9" is remembered for the source. `warn` is told what the user should know but need not
    stop for, and `squeezed` of an aspect that would suit a source better.

    `trust` has the SHA-256 fingerprints of cameras' own certificates, each of which is remembered for the host that
    shows it. `untrusted` is told of any other certificate.

    `arrived` is told as soon as someone is named. All of these are called by the thread that takes the sightings.
    """

    seconds: float = math.inf
    keep: bool = True
    recorded: datetime | None = None
    warn: Callable[[str], object] = lambda message: None
    aspect: str | None = None
    squeezed: Callable[[Source, str], object] = lambda source, aspect: None
    trust: Sequence[str] = ()
    untrusted: Callable[[UntrustedCertificate], object] = lambda error: None
    arrived: Callable[[Arrival], object] = lambda arrival: None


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
    news: SimpleQueue[Sighting | Arrival] = SimpleQueue()
    watches = [_Watch(workspace, each, method, options, news.put) for each in sources]
    # A method that cannot name anyone says so before a camera is switched on.
    if not workspace.index.recognizer(method, progress).names:
        options.warn("Nobody is enrolled yet, so every face is unknown.")
    try:
        for step in _steps(watches, options):
            progress(step)
            yield from _drained(news, options)
    except Cancelled:
        pass
    finally:
        for each in watches:
            each.finish()
    yield from _drained(news, options)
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


def find_recording(workspace: Workspace, path: Path) -> Recording:
    """With the time that its sightings get."""
    with closing(open_reader(VideoFile(path))) as reader:
        recording = recording_of(VideoFile(path), reader.duration)
    with workspace.library.read() as db:
        return as_stored(db, recording)


def date_recording(workspace: Workspace, recording: Recording, started: datetime) -> Recording:
    """Say when it began. The sightings that the library has of it move along."""
    recording = replace(recording, started=started, dated_by=DatedBy.USER)
    with workspace.library.write() as db:
        keep_recording(db, recording)
    return recording


def _sources(given: Sequence[Given], options: WatchOptions) -> list[Source]:
    fingerprints = set(map(parse_fingerprint, options.trust))
    sources: list[Source] = []
    for source in dict.fromkeys(map(find_source, given)):
        sources.append(labelled(source, sources))
        if fingerprints and isinstance(source, Stream):
            trust_if_shown(source, fingerprints)
    return sources


class _Watch:
    """One source of several."""

    def __init__(
        self,
        workspace: Workspace,
        source: Source,
        method: str | MethodChoice,
        options: WatchOptions,
        tell: Callable[[Sighting | Arrival], object],
    ) -> None:
        self._workspace = workspace
        self._options = options
        watch = Watch(
            workspace.index,
            workspace.library,
            workspace.glimpses,
            source,
            method,
            False,
            options.aspect,
            options.seconds,
            on_sighting=tell,
            on_arrival=tell,
        )
        self.feed = watch.feed
        self.session = watch.session
        self._stretch = watch.stretch
        self._recorder = watch.recorder
        self._recorder.enabled = options.keep
        self.problems: list[Exception] = []
        self.live, self.started, self.over = not isinstance(source, VideoFile), False, False
        self._began, self._lost = math.inf, False
        self._told: set[str] = set()

    def start(self) -> None:
        self.started, source, options = True, self.feed.source, self._options
        if options.recorded and options.keep and isinstance(source, VideoFile):
            try:
                recording = replace(
                    find_recording(self._workspace, source.path), started=options.recorded, dated_by=DatedBy.USER
                )
            except FaceLensError as error:
                self.problems, self.over = [error], True
                return
            self._recorder.recording = recording
            # A library that refuses this refuses the sightings too, which is reported.
            with suppress(LibraryError):
                date_recording(self._workspace, recording, options.recorded)
        self.session.start()

    def step(self) -> Step:
        """Look after the source, and finish once it has ended or its time is up."""
        feed, now = self.feed, time.monotonic()
        state, title = feed.state, feed.source.title
        if not self.session.running or self.session.naming_error:
            self.finish()
        self._tell_once()
        if isinstance(feed, Playback):
            return Step("Watching", int(max(feed.time, 0)), int(min(feed.duration, self._options.seconds)))
        if state is not State.CONNECTING:
            self._began = min(self._began, now)
        if self._lost != (state is State.RECONNECTING) and not self.over:
            self._lost = not self._lost
            self._options.warn(reconnecting(title) if self._lost else outages(feed))
        if state is State.ENDED or now - self._began >= self._options.seconds:
            if self._lost and not self.over:
                self.problems.append(IncompleteWatch(outages(feed)))
            self.finish()
        return Step("Watching" if state is State.PLAYING else state.capitalize())

    def finish(self) -> None:
        if self.over or not self.started:
            return
        self.over, session = True, self.session
        session.stop()
        session.join()
        self._tell_once()
        self.problems += filter(None, [session.error or session.naming_error])
        if isinstance(session.error, UntrustedCertificate):
            self._options.untrusted(session.error)
        shortfalls = (unseen(self.feed.source.title, self.feed.gaps), self._recorder.shortfall)
        self.problems += [IncompleteWatch(text) for text in shortfalls if text]
        if aspect := session.suggested_aspect:
            self._suggest(aspect)

    def _tell_once(self) -> None:
        title, recording, options = self.feed.source.title, self._recorder.recording, self._options
        notes = [f"{title}: {time_in_words(recording)}"] if recording and options.keep and not options.recorded else []
        if options.aspect is None and self._stretch.aspect not in (None, AS_STORED):
            notes.append(f"{title} is stretched to {self._stretch.aspect}, as was chosen for this source before.")
        for note in notes:
            if note not in self._told:
                self._told.add(note)
                options.warn(note)
        if self.live and (aspect := self.session.suggested_aspect):
            self._suggest(aspect)

    def _suggest(self, aspect: str) -> None:
        if aspect not in self._told:
            self._told.add(aspect)
            self._options.squeezed(self.feed.source, aspect)


def _steps(watches: Sequence[_Watch], options: WatchOptions) -> Iterator[Step]:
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


def _drained(news: SimpleQueue[Sighting | Arrival], options: WatchOptions) -> Iterator[Sighting]:
    while not news.empty():
        if isinstance(item := news.get(), Arrival):
            options.arrived(item)
        else:
            yield item
