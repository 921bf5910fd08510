"""Frames in, sightings out: what a file, a camera and the window all go through."""

from facelens.library.index import FeatureIndex
from facelens.video.observation import Observer
from facelens.video.reader import Frame
from facelens.video.recorder import Recorder
from facelens.video.search import Pace
from facelens.video.sightings import Sighting, SightingLog
from facelens.video.tracking import Scene, Tracker
from facelens.video.voting import Namer


class Pipeline:
    """A frame goes to `track`, and its scene to `namer` and `log`. The namer may lag behind on its own thread."""

    def __init__(self, index: FeatureIndex, pace: Pace, recorder: Recorder) -> None:
        observer = Observer(index.default_method())
        self.namer = Namer(observer.method.feature_key)
        self._tracker = Tracker(observer, pace)
        self.squeeze = self._tracker.squeeze
        self._log = SightingLog(recorder.source.title)
        self._recorder = recorder
        self._now, self._take = 0.0, 0

    def track(self, frame: Frame) -> Scene:
        return self._tracker.update(frame, self.namer.promising)

    def log(self, scene: Scene) -> list[Sighting]:
        """The sightings that have ended."""
        interrupted = self.finish() if scene.frame.take != self._take else []
        self._now, self._take = scene.frame.time, scene.frame.take
        faces = zip(scene.faces, self.namer.verdicts(scene.faces), strict=True)
        ended = self._log.observe(self._now, faces)
        self._recorder.note(self._now, self._log.ongoing, ended)
        return interrupted + ended

    def finish(self) -> list[Sighting]:
        """End every sighting that is going on."""
        ended = self._log.finish()
        self._recorder.note(self._now, (), ended)
        return ended
