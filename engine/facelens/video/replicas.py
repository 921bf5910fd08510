"""Whether a track shows the very photo that was enrolled."""

from collections.abc import Callable

from facelens.errors import FaceLensError
from facelens.methods.base import Features
from facelens.video.observation import Observation
from facelens.video.surface import SMALLEST_SIDE, Surface
from facelens.vision.faces import Face

NearestEnrolled = Callable[[int, Features], Face | None]
"""Of a person's enrolled faces, the one most like a face that the default method has described."""

_SAME_CORRELATION = 0.85
_SAME_RESIDUAL = 0.006
# A person looks like their photo for a moment at most, even if it was taken from the same footage.
_LEAST_SECONDS = 0.8
_LEAST_SHARE = 0.75
_MOST_VIEWS = 12


class ReplicaCheck:
    """For one track under one name."""

    def __init__(self, person: int, nearest: NearestEnrolled) -> None:
        self.person = person
        self._nearest = nearest
        self._photo: Surface | None = None
        self._views = 0
        self._matches: list[float] = []

    @property
    def found(self) -> bool:
        matches = self._matches
        return bool(matches) and matches[-1] - matches[0] >= _LEAST_SECONDS and self._mostly_matches

    @property
    def _mostly_matches(self) -> bool:
        return len(self._matches) >= _LEAST_SHARE * self._views

    def see(self, observation: Observation) -> None:
        face = observation.face
        hopeless = self._views - len(self._matches) > (1 - _LEAST_SHARE) * _MOST_VIEWS
        if hopeless or self._views == _MOST_VIEWS or face.in_photo.side < SMALLEST_SIDE:
            return
        self._views += 1
        self._photo = self._photo or self._look_up(observation)
        fit = self._photo and self._photo.fit(face.image, face.detection)
        if fit and fit.correlation >= _SAME_CORRELATION and fit.residual <= _SAME_RESIDUAL:
            self._matches.append(observation.spot.seconds)

    def _look_up(self, observation: Observation) -> Surface | None:
        try:
            enrolled = self._nearest(self.person, observation.features)
        except FaceLensError:
            return None  # A library that is busy must not end the watch.
        return Surface(enrolled.image, enrolled.detection) if enrolled else None
