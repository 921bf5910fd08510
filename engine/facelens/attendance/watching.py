"""One source, wired to the library: the window and `watch` both run this."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from facelens.attendance.glimpses import Glimpses
from facelens.attendance.recorder import Recorder
from facelens.library.database import Library
from facelens.library.instants import later
from facelens.methods.registry import MethodChoice
from facelens.video.aspect import Stretch
from facelens.video.capture import Capture
from facelens.video.hosts import Recognizers
from facelens.video.playback import Playback
from facelens.video.session import Session
from facelens.video.sightings import Sighting
from facelens.video.sources import Source, VideoFile


@dataclass(frozen=True)
class Arrival:
    """Someone has been named. `time` is when they came into view: by the clock, or by their recording's."""

    time: datetime
    sighting: Sighting

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.sighting.name,
            "time": self.time.isoformat(timespec="seconds"),
            "source": self.sighting.source,
            "score": round(self.sighting.score, 4),
        }


class Watch:
    """Nothing runs until its `session` is started.

    A file is read as fast as possible, for its first `seconds`, unless it is to play in `real_time`. The two
    callbacks are called on the thread that tracks, and so must not wait.
    """

    def __init__(
        self,
        recognizers: Recognizers,
        library: Library,
        glimpses: Glimpses,
        source: Source,
        method: str | MethodChoice,
        real_time: bool,
        aspect: str | None = None,
        seconds: float = math.inf,
        on_sighting: Callable[[Sighting], object] = lambda sighting: None,
        on_arrival: Callable[[Arrival], object] = lambda arrival: None,
    ) -> None:
        self.stretch = Stretch(source, aspect)
        self.feed: Capture | Playback
        if isinstance(source, VideoFile) and not real_time:
            self.feed = Playback(source, self.stretch, seconds)
        else:
            self.feed = Capture(source, self.stretch)
        self.recorder = Recorder(library, source, glimpses)
        self.session = Session(recognizers, self.feed, method, self.recorder, on_sighting, self._announce)
        self.recorder.follow(self.feed, lambda: not (self.session.naming_error or self.session.preparing))
        self._on_arrival = on_arrival

    def _announce(self, sighting: Sighting) -> None:
        if recording := self.recorder.recording:
            zero = recording.instant
        else:
            scene = self.session.scenes.value
            zero = datetime.now() - timedelta(seconds=scene.frame.time if scene else 0)
        self._on_arrival(Arrival(later(zero, sighting.start), sighting))
