"""Frames in, sightings out: what a file, a camera and the window all go through."""

from facelens.methods.embedding import Embedding
from facelens.video.frames import Frame
from facelens.video.hosts import Keeper
from facelens.video.observation import Observer
from facelens.video.search import Pace
from facelens.video.sightings import Sighting, SightingLog
from facelens.video.tracking import Scene, Tracker
from facelens.video.voting import Namer


class Pipeline:
    """A frame goes to `track`, and its scene to `namer` and `log`. The namer may lag behind on its own thread."""

    def __init__(self, method: Embedding, pace: Pace, title: str, keeper: Keeper) -> None:
        observer = Observer(method)
        self.namer = Namer(observer.method.feature_key)
        self._tracker = Tracker(observer, pace)
        self.squeeze = self._tracker.squeeze
        self._log = SightingLog(title)
        self._keeper = keeper
        self._now, self._take = 0.0, 0

    def track(self, frame: Frame) -> Scene:
        return self._tracker.update(frame, self.namer.promising)

    def log(self, scene: Scene) -> list[Sighting]:
        """The sightings that have ended."""
        interrupted = self.finish() if scene.frame.take != self._take else []
        self._now, self._take = scene.frame.time, scene.frame.take
        faces = zip(scene.faces, self.namer.verdicts(scene.faces), strict=True)
        ended = self._log.observe(self._now, faces)
        self._keeper.note(self._now, self._log.ongoing, ended)
        return interrupted + ended

    def finish(self) -> list[Sighting]:
        """End every sighting that is going on."""
        ended = self._log.finish()
        self._keeper.note(self._now, (), ended)
        return ended
