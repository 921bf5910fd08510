"""One face through time: where it is, what it looks like, and how sure that is."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from facelens.video.following import STEADY, Patch
from facelens.video.frames import Frame
from facelens.video.observation import Observation, Observer
from facelens.vision.faces import Detection

FIRST_OBSERVATIONS = 3
"""So many frames in a row of a new face are looked at, which is enough to name it."""

# A young track is looked at with every search. Later there is a pause, longer if the face has not changed meanwhile.
_YOUNG_SECONDS = 0.55
_LATER_SECONDS = 0.55
_UNCHANGED_SECONDS = 1.5
# A patch that has slowly changed so far is looked at early, or let go if the detector sees no face in it.
_DRIFTED = 0.55
_COAST_SECONDS = 1.0

# The margin that keeps a track going. While its pixels flow steadily, only a plain difference ends it.
_STEADY_GOOD = -3.0
_STEADY_POOR = -11.0
AFTER_BREAK = 3.0
"""The margin at which a face continues a track whose pixels do not lead to it."""

_serials = itertools.count(1)


@dataclass(frozen=True, eq=False)
class TrackedFace:
    """A track at one moment. It was seen from `first` to `last`; unless `sure`, it may be someone else by now."""

    track: int
    patch: Patch
    first: float
    last: float
    sure: bool
    observations: tuple[Observation, ...]
    """The latest few, oldest first."""

    @property
    def detection(self) -> Detection:
        return self.patch.detection


class Track:
    patch: Patch
    _observed_at: float

    def __init__(self, frame: Frame, observation: Observation, earlier: Iterable[Frame]) -> None:
        """`earlier` frames, newest first, are searched for the moment when the face came."""
        self.id = next(_serials)
        self.visible = self.sure = False
        self.observations: tuple[Observation, ...] = ()
        self.observed = self._good_count = 0
        self._usual = observation.template
        self.first = self._born = frame.time
        self.confirm(frame, observation)
        patch = self.patch
        for before in earlier:
            if (found := patch.follow(before.pixels)) is None:
                break
            self.first = before.time
            patch = found

    @property
    def young(self) -> bool:
        return self._observed_at - self._born < _YOUNG_SECONDS

    def snapshot(self) -> TrackedFace:
        return TrackedFace(self.id, self.patch, self.first, self.last, self.sure, self.observations)

    def follow(self, frame: Frame) -> None:
        before = self.patch
        self.patch = self.patch.find(frame.pixels)
        self.sure = self.sure and before.correlation(self.patch) >= STEADY
        if self.sure:
            self.last = frame.time

    def place(self, frame: Frame, found: Detection) -> None:
        """The detector sees the face there."""
        self.patch = Patch.at(frame.pixels, _between(self.patch.detection, found) if self.sure else found)
        self.visible = self.sure = True
        self.last = self._detected = frame.time
        self._detected_patch = self.patch

    def confirm(self, frame: Frame, observation: Observation) -> None:
        """The embedder sees the same person there."""
        self.place(frame, observation.face.in_photo)
        self.observations = (*self.observations, observation)[-FIRST_OBSERVATIONS:]
        self.observed += 1
        self._observed_at = frame.time
        self._observed_patch = self.patch
        if observation.good:
            # A slow mean, which a dissolve or a slow crossing cannot lead away to another face.
            self._good_count += 1
            self._usual = self._usual + (observation.template - self._usual) / min(self._good_count, 12)

    def wants_observing(self, now: float) -> bool:
        alike = self.patch.correlation(self._observed_patch)
        pause = _UNCHANGED_SECONDS if alike >= STEADY else _LATER_SECONDS
        return (
            now - self._observed_at >= pause or now - self._born < _YOUNG_SECONDS or alike < _DRIFTED or not self.sure
        )

    def can_coast(self, now: float) -> bool:
        """Whether the pixels alone may carry a face that the detector has lost, for no longer than it was known."""
        recent = now - self._detected <= min(_COAST_SECONDS, self._detected - self.first)
        return self.sure and recent and self.patch.correlation(self._detected_patch) >= _DRIFTED

    def margin(self, observer: Observer, observation: Observation, steady: bool) -> float:
        """At 0 or more, it shows this person. It is `steady` if this track's pixels led to it without a break."""
        centre = observer.scorer.centres(self._usual[None])[0]
        usual = observer.margin(centre, observation.template) if self._good_count else -math.inf
        latest = max(usual, observer.margin(self.observations[-1].template, observation.template))
        margin = latest - (_STEADY_POOR if steady else AFTER_BREAK)
        return min(margin, usual - _STEADY_GOOD) if observation.good and self._good_count else margin


def _between(followed: Detection, found: Detection) -> Detection:
    """Most of the way to `found`, so that a box does not tremble."""
    share = 0.6
    x, y, width, height = (old + share * (new - old) for old, new in zip(followed.box, found.box, strict=True))
    angle = found.angle - (1 - share) * ((found.angle - followed.angle + 180) % 360 - 180)
    return replace(found, box=(x, y, width, height), angle=angle)
