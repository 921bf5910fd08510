"""The sources of one call of `watch` or `watch_unattended`, and what they have to tell."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from queue import SimpleQueue

from facelens.attendance.door_plan import saved_receiver
from facelens.attendance.posting import Poster, receiver_at
from facelens.attendance.recording_time import time_in_words
from facelens.attendance.watching import Arrival, Watch
from facelens.errors import FaceLensError, IncompleteWatch, LibraryError
from facelens.library.recordings import DatedBy
from facelens.methods.registry import MethodChoice
from facelens.progress import Step
from facelens.video.aspect import AS_STORED
from facelens.video.capture import State
from facelens.video.certificates import UntrustedCertificate
from facelens.video.playback import Playback
from facelens.video.shortfalls import outages, reconnecting, unseen
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, VideoFile
from facelens.workflows.recordings import date_recording, find_recording
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class WatchOptions:
    """`seconds` of each source are watched. With `keep`, sightings go to the library, a file's dated from `recorded`.

    An `aspect` such as "16:9" is remembered for the source. `warn` is told what the user should know but need not
    stop for, and `squeezed` of an aspect that would suit a source better.

    `trust` has the SHA-256 fingerprints of cameras' own certificates, each of which is remembered for the host that
    shows it. `untrusted` is told of any other certificate.

    `arrived` is told as soon as someone is named. All of these are called by the thread that takes the sightings.

    Each arrival is also sent as JSON to the address `post`. Without one, those at live sources go to the saved address.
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
    post: str | None = field(default=None, repr=False)


class SourceRun:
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
        self.live = not isinstance(source, VideoFile)
        self.started = False
        self.over = False
        self._began = math.inf
        self._lost = False
        self._told: set[str] = set()

    def start(self) -> None:
        self.started = True
        source = self.feed.source
        options = self._options
        if options.recorded and options.keep and isinstance(source, VideoFile):
            try:
                recording = replace(
                    find_recording(self._workspace, source.path), started=options.recorded, dated_by=DatedBy.USER
                )
            except FaceLensError as error:
                self.problems = [error]
                self.over = True
                return
            self._recorder.recording = recording
            # A library that refuses this refuses the sightings too, which is reported.
            with suppress(LibraryError):
                date_recording(self._workspace, recording, options.recorded)
        self.session.start()

    def step(self) -> Step:
        """Look after the source, and finish once it has ended or its time is up."""
        feed = self.feed
        now = time.monotonic()
        state = feed.state
        title = feed.source.title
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
        self.over = True
        session = self.session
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
        title = self.feed.source.title
        recording = self._recorder.recording
        options = self._options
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


class Run:
    """Gathers the sightings and arrivals of its sources, and posts the arrivals. Some of the sources may be `live`."""

    def __init__(self, workspace: Workspace, method: str | MethodChoice, options: WatchOptions, live: bool) -> None:
        self._workspace = workspace
        self._method = method
        self._options = options
        self._news: SimpleQueue[Sighting | Arrival | str] = SimpleQueue()
        receiver = receiver_at(options.post) if options.post else None
        try:
            receiver = receiver or (saved_receiver(workspace.library_folder) if live else None)
        except FaceLensError as error:
            options.warn(f"Arrivals are not being posted: {error}")
        self._poster = Poster(receiver, self._news.put) if receiver else None

    def add(self, source: Source) -> SourceRun:
        def tell(item: Sighting | Arrival) -> None:
            # An old recording must not switch on the lights.
            if self._poster and isinstance(item, Arrival) and (self._options.post or not added.feed.recording):
                self._poster.send(item.as_json())
            self._news.put(item)

        added = SourceRun(self._workspace, source, self._method, self._options, tell)
        return added

    def news(self) -> Iterator[Sighting]:
        """The sightings that have ended since the last call. Arrivals and warnings go to their callbacks."""
        while not self._news.empty():
            item = self._news.get()
            if isinstance(item, Sighting):
                yield item
            elif isinstance(item, Arrival):
                self._options.arrived(item)
            else:
                self._options.warn(item)

    def close(self) -> None:
        """Once its sources have finished."""
        if self._poster:
            self._poster.close()
