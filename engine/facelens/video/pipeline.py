"""Frames in, sightings out: what a file, a camera and the window all go through."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from facelens.video.frames import Frame
from facelens.video.hosts import Keeper, Recognizers
from facelens.video.observation import Observer
from facelens.video.passages import SightingLog
from facelens.video.search import Pace
from facelens.video.sightings import Sighting
from facelens.video.signs import SignReader, Signs
from facelens.video.tracking import Scene, Tracker
from facelens.video.voting import Namer


class Pipeline:
    """A frame goes to `track`, and its scene to `namer` and `log`. The namer may lag behind on its own thread.

    `on_arrival` is told of each sighting as soon as it counts under a name.
    """

    def __init__(
        self,
        recognizers: Recognizers,
        pace: Pace,
        title: str,
        keeper: Keeper,
        on_arrival: Callable[[Sighting], object] = lambda sighting: None,
    ) -> None:
        observer = Observer(recognizers.default_method())
        self.namer = Namer(observer.method.feature_key, recognizers.nearest_enrolled)
        self.turn_asked = False
        """Whether a person counts only once they have turned their head."""
        self.ongoing: dict[int, Sighting] = {}
        """The sighting of each track."""
        self._tracker = Tracker(observer, pace)
        self.squeeze = self._tracker.squeeze
        self._sign_reader = SignReader(pace.real_time)
        self._signs: dict[int, Signs] = {}
        self._log = SightingLog(title, observer)
        self._keeper = keeper
        self._on_arrival = on_arrival
        self._arrived: dict[int, int | str] = {}
        self._ended: list[Sighting] = []
        self._now = 0.0
        self._take = 0

    def track(self, frame: Frame) -> Scene:
        if frame.take != self._take:
            self._ended = self.finish()
            self._take = frame.take
        scene = self._tracker.update(frame, self.namer.promising)
        self._signs = self._sign_reader.read(scene, self.turn_asked)
        return replace(scene, motionless=frozenset(track for track, signs in self._signs.items() if signs.place))

    def log(self, scene: Scene) -> list[Sighting]:
        """For the scene that was tracked last. Returns the sightings that have ended."""
        self._now = scene.frame.time
        ended = self._log.observe(scene, self.namer.judgements(scene), self._signs, self.turn_asked)
        self.ongoing = self._log.ongoing()
        return self._hand_over(ended)

    def finish(self) -> list[Sighting]:
        """End every sighting that is going on."""
        self._sign_reader.finish(self._now)
        self.ongoing = {}
        return self._hand_over(self._log.finish())

    def _hand_over(self, ended: list[Sighting]) -> list[Sighting]:
        ongoing = _counting({each.serial: each for each in self.ongoing.values()}.values())
        self._keeper.note(self._now, ongoing, ended)
        for sighting in (*ongoing, *_counting(ended)):
            if sighting.name and self._arrived.get(sighting.serial) != (person := sighting.person or sighting.name):
                self._arrived[sighting.serial] = person
                self._on_arrival(sighting)
        for sighting in ended:
            self._arrived.pop(sighting.serial, None)
        interrupted = self._ended
        self._ended = []
        return interrupted + ended


def _counting(sightings: Iterable[Sighting]) -> list[Sighting]:
    return [each for each in sightings if each.counts]
