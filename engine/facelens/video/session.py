"""Watching a source: the one loop from frames to sightings.

In real time, capturing, tracking, naming and recording each have a thread, and none queues. A file that is played back
has its naming keep step with the tracking instead, so that the same file always gives the same sightings.
"""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import closing

from facelens.errors import Cancelled, FaceLensError
from facelens.methods.registry import MethodChoice
from facelens.progress import Step
from facelens.video.capture import Capture, State
from facelens.video.frames import Frame
from facelens.video.hosts import Keeper, Recognizers
from facelens.video.newest import Newest
from facelens.video.pipeline import Pipeline
from facelens.video.playback import Playback
from facelens.video.search import LIVE, RECORDED
from facelens.video.sightings import Sighting
from facelens.video.sources import VideoFile
from facelens.video.tracking import Scene
from facelens.video.tracks import FIRST_OBSERVATIONS
from facelens.video.voting import Namer

IDLE_SECONDS = 0.1
# A frame that stays, as in a pause, is tracked again so many times, which names its faces.
_REPEATS = 8
_RETRY_SECONDS = 1.0
_LIBRARY_SECONDS = 0.5


class Session:
    """Set `method` at any time. `on_sighting` is told of each sighting that ends.

    `on_arrival` is told of one as soon as it counts under a name. Both are called on the thread that tracks, and so
    must not wait.
    """

    def __init__(
        self,
        recognizers: Recognizers,
        feed: Capture | Playback,
        method: str | MethodChoice,
        keeper: Keeper,
        on_sighting: Callable[[Sighting], object] = lambda sighting: None,
        on_arrival: Callable[[Sighting], object] = lambda sighting: None,
    ) -> None:
        self.recognizers = recognizers
        self.method = method
        self.feed = feed
        self._keeper = keeper
        self.scenes: Newest[Scene] = Newest()
        self.naming_error: FaceLensError | None = None
        """Why the method gives no names, such as that it is not trained. The picture goes on."""
        self.preparing: Step | None = None
        """What a method that is new to the library is busy with."""
        self.writes = 0
        """Rises whenever sightings were written to the library."""
        self.turn_asked = False
        """Set it to count a person only once they have turned their head."""
        self._on_arrival = on_arrival
        self._failure: Exception | None = None
        self._on_sighting = on_sighting
        self._pipeline: Pipeline | None = None
        self._stopped = threading.Event()
        self._tracking = threading.Event()
        self._threads: list[threading.Thread] = []

    @property
    def error(self) -> Exception | None:
        """What ended the session."""
        return self._failure

    @property
    def running(self) -> bool:
        return not (self._stopped.is_set() or self.error) and threading.main_thread().is_alive()

    def runs_after(self, seconds: float) -> bool:
        """Wait so long, or until the session stops."""
        return not self._stopped.wait(seconds) and self.running

    def start(self) -> None:
        """For a camera, call it on the main thread."""
        if isinstance(self.feed, Capture) and not isinstance(self.feed.source, VideoFile):
            self.feed.start()
        self.run_beside(self._track)
        self.run_beside(self._record)
        if isinstance(self.feed, Capture):
            self.run_beside(self._name)

    def stop(self) -> None:
        """Returns at once. The sightings that were going on are ended and written."""
        self._stopped.set()
        if isinstance(self.feed, Capture):
            self.feed.stop()

    def join(self) -> None:
        """After `stop`, wait for everything but the capture, which may be stuck in a read."""
        for thread in self._threads:
            thread.join()

    def run_beside(self, work: Callable[[], None]) -> None:
        """Give `work` a thread. It must return once the session is no longer `running`."""

        def guarded() -> None:
            try:
                work()
            except Cancelled:
                pass
            except Exception as error:
                if not isinstance(error, FaceLensError):
                    logging.getLogger("facelens").exception("Watching failed")
                self._failure = error
                self.stop()

        self._threads.append(threading.Thread(target=guarded, name=f"facelens{work.__name__}"))
        self._threads[-1].start()

    @property
    def namer(self) -> Namer | None:
        """None until tracking has begun."""
        return self._pipeline.namer if self._pipeline else None

    @property
    def ongoing(self) -> dict[int, Sighting]:
        """The sighting of each track."""
        return self._pipeline.ongoing if self._pipeline else {}

    @property
    def suggested_aspect(self) -> str | None:
        """If the faces look squeezed."""
        return self._pipeline.squeeze.suggestion if self._pipeline else None

    def _track(self) -> None:
        feed = self.feed
        followed = 0.0
        pace = LIVE if isinstance(feed, Capture) else RECORDED
        pipeline = Pipeline(self.recognizers, pace, feed.source.title, self._keeper, self._on_arrival)
        self._pipeline = pipeline
        # A file can wait until the library is described. Otherwise those in its first seconds would be missed.
        if isinstance(feed, Capture) and isinstance(feed.source, VideoFile):
            self._follow_library(pipeline)
            feed.start()
        self._tracking.set()
        try:
            with closing(self._newest_frames(feed, pipeline) if isinstance(feed, Capture) else _held(feed)) as frames:
                for frame in frames:
                    if not self.running:
                        break
                    if feed.recording:
                        self._keeper.date_recording(feed.duration)
                    pipeline.turn_asked = self.turn_asked
                    self.scenes.put(scene := pipeline.track(frame))
                    if isinstance(feed, Playback):
                        if time.monotonic() - followed > _LIBRARY_SECONDS:
                            self._follow_library(pipeline)
                            followed = time.monotonic()
                        while pipeline.namer.update(scene):
                            pass
                    self._tell(pipeline.log(scene))
        finally:
            self._tell(pipeline.finish())
            self.stop()

    def _newest_frames(self, capture: Capture, pipeline: Pipeline) -> Generator[Frame, None, None]:
        """The sightings end with the source, or when it is lost."""
        known = None
        finished = None
        repeats = 0
        while self.running:
            frame = capture.frames.after(known, IDLE_SECONDS)
            repeats = repeats + 1 if frame is known else 0
            known = frame
            if capture.error:
                raise capture.error
            if repeats and capture.state in (State.ENDED, State.RECONNECTING):
                finished = frame
                self._tell(pipeline.finish())
            if frame and repeats <= _REPEATS:
                if frame is finished:
                    self.scenes.put(pipeline.track(frame))
                else:
                    yield frame
            elif self.scenes.value and frame is not finished:
                # A slow method may name a paused frame's faces only now.
                self._tell(pipeline.log(self.scenes.value))

    def _tell(self, sightings: Iterable[Sighting]) -> None:
        for sighting in sightings:
            self._on_sighting(sighting)

    def _name(self) -> None:
        while self.running and not self._tracking.wait(IDLE_SECONDS):
            pass
        scene = None
        busy = False
        while self.running:
            earlier = scene
            scene = self.scenes.after(scene, 0 if busy else IDLE_SECONDS)
            if self._pipeline and (scene is not earlier or not busy):
                self._follow_library(self._pipeline)
            busy = bool(self._pipeline and scene and self._pipeline.namer.update(scene))

    def _follow_library(self, pipeline: Pipeline) -> None:
        method = self.method

        def progress(step: Step) -> None:
            if not self.running or self.method != method:
                raise Cancelled
            self.preparing = step

        try:
            pipeline.namer.use(self.recognizers.recognizer(method, progress))
            self.naming_error = None
        except Cancelled:
            pass
        except FaceLensError as error:
            pipeline.namer.use(None)
            self.naming_error = error
            self._stopped.wait(_RETRY_SECONDS)
        finally:
            self.preparing = None

    def _record(self) -> None:
        tracking = self._threads[0]
        while tracking.is_alive():
            tracking.join(2 * IDLE_SECONDS)
            self.writes += self._keeper.flush()
        self.writes += self._keeper.close()


def _held(playback: Playback) -> Generator[Frame, None, None]:
    """In a slide show or a time-lapse, a face may have but one frame to be named in, so that frame is repeated."""
    last = None
    with closing(playback.frames()) as frames:
        for frame in frames:
            rare = last is not None and frame.time - last > 2 * RECORDED.search
            yield from [frame] * (FIRST_OBSERVATIONS if rare else 1)
            last = frame.time
