"""Finding the faces that never move or change, such as a portrait on the wall.

Only two things are signs of life, since shadows, noise and passers-by change a portrait's pixels too: the same pattern
in another place while the camera stays put, and a change in both eyes while the rest of the face stays the same.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np

from facelens.video.backdrop import Backdrop
from facelens.video.blinks import BlinkCheck
from facelens.video.following import STEADY, Patch
from facelens.video.frames import Frame
from facelens.video.tracking import Scene
from facelens.video.tracks import TrackedFace
from facelens.vision.faces import Detection

# Nobody goes for so long without a sway or a blink.
_PROOF_SECONDS = 120.0
# Less will do if the scene changes meanwhile. A smaller face hides more, so it needs longer.
_EVIDENCE_PIXEL_SECONDS = 600
_LEAST_EVIDENCE_SECONDS = 5.0
# A face that is found so soon was there before the watch began.
_OPENING_SECONDS = 2.0
# How long a place is kept while it is hidden: usually, and if it may well hold a picture.
_HIDDEN_SECONDS = 1.0
_LONG_HIDDEN_SECONDS = 60.0
# A face that has looked different for so long has changed. A picture may be hidden for as long when the frames end.
_PASSING_SECONDS = 2.0
_MOST_PLACES = 64
_EAGER_SECONDS = 0.4
_LOOK_SECONDS = 0.1
_PROVEN_LOOK_SECONDS = 0.5

# In sides of the face: a sway, what it takes once the face has been proven still, and a step away from the place.
_SWAY = 0.007
_PROVEN_SWAY = 0.05
_STEP = 0.25
_LEAST_SWAY_PIXELS = 0.35
_SWAYS_IN_A_ROW = 3
# The camera's own movement is known to within this share.
_CAMERA_ERROR = 0.3
# The correlation that a picture keeps under another light.
_RECOGNISABLE = 0.6


class _Look(Enum):
    THERE = auto()
    SWAYED = auto()
    BLINKED = auto()
    HIDDEN = auto()


class Place:
    """Where a face has been without a sign of life. It outlasts tracks, which passers-by break."""

    def __init__(self, frame: Frame, detection: Detection, backdrop: Backdrop, from_start: bool) -> None:
        self.seconds = 0.0
        """How long the face has been seen there."""
        self.last_there = frame.time
        self.given_up = False
        self._from_start = from_start
        self._scene_changed = False
        self._found = frame.time
        self._looked = frame.time
        self._anchor(frame, detection, backdrop)

    @property
    def stayed(self) -> bool:
        """Whether it is more than where a scrap of a track began."""
        return self.seconds >= _EAGER_SECONDS

    @property
    def proven(self) -> bool:
        return self.seconds >= _PROOF_SECONDS

    @property
    def suspect(self) -> bool:
        return self.seconds >= max(_EVIDENCE_PIXEL_SECONDS / self.detection.side, _LEAST_EVIDENCE_SECONDS)

    @property
    def still(self) -> bool:
        """Short of proof, a face must have been there from the start and not have gone, as a picture would."""
        return self.proven or (self.suspect and self._from_start and self._scene_changed and not self.given_up)

    def due(self, now: float) -> bool:
        """In every frame at first, so that a living face counts by the time that it is named."""
        pause = _PROVEN_LOOK_SECONDS if self.proven else _LOOK_SECONDS
        return 0 <= now - self._found < _EAGER_SECONDS or now - self._looked >= pause - 0.01

    def resume(self, now: float) -> None:
        """The frames go on after an outage or a seek, at whatever time."""
        self.last_there = self._looked = now

    def expired(self, now: float) -> bool:
        patience = _LONG_HIDDEN_SECONDS if self.suspect or (self._from_start and self.stayed) else _HIDDEN_SECONDS
        return not self.proven and now - self.last_there > patience

    def holds(self, detection: Detection) -> bool:
        """Whether a face is about here, and of about this size."""
        side = self.detection.side
        return max(math.dist(detection.centre, self.detection.centre), abs(detection.side - side)) < _STEP * side

    def look(self, frame: Frame, near: Detection | None = None) -> _Look:
        """`near` is where a track has the face."""
        elapsed = min(max(frame.time - self._looked, 0), 1)
        self._looked = frame.time
        look = self._compare(frame, near)
        if look is _Look.THERE:
            self.seconds += elapsed
            self.last_there = frame.time
            if self._from_start and not self._scene_changed and int(self.seconds) != int(self.seconds - elapsed):
                self._scene_changed = self._backdrop.changed(frame)
        return look

    def _anchor(self, frame: Frame, detection: Detection, backdrop: Backdrop) -> None:
        self.detection = detection
        self._patch = Patch.at(frame.pixels, detection)
        self._origin = self._patch.find(frame.pixels).detection.centre
        self._eyes = BlinkCheck(frame.pixels, detection)
        self._backdrop = backdrop

    def _compare(self, frame: Frame, near: Detection | None) -> _Look:
        side = self.detection.side
        found = self._patch.find(frame.pixels)
        if near and self._patch.correlation(found) < _RECOGNISABLE:
            found = self._patch.find(frame.pixels, self.detection.moved(1, near.centre - self.detection.centre))
        correlation = self._patch.correlation(found)
        if correlation < _RECOGNISABLE:
            return _Look.HIDDEN
        shift = found.detection.centre - self._origin
        sway = max((_PROVEN_SWAY if self.proven else _SWAY) * side, _LEAST_SWAY_PIXELS)
        if np.hypot(*shift) >= sway:
            camera = self._backdrop.shift(frame, self._origin)
            if camera is None:
                return _Look.HIDDEN
            if np.hypot(*(shift - camera)) >= sway + _CAMERA_ERROR * np.hypot(*camera):
                # Something in front of a part of the face can seem to shift it.
                return _Look.SWAYED if correlation >= STEADY else _Look.HIDDEN
        if self.suspect and np.hypot(*shift) >= _PROVEN_SWAY * side:
            # The camera has been knocked.
            self._anchor(frame, found.detection, Backdrop(frame, [found.detection]))
        elif not self.proven and self._eyes.blinked(frame.pixels, found.detection):
            return _Look.BLINKED
        return _Look.THERE


@dataclass
class _Stay:
    """A track at a place."""

    place: Place
    sways: int = 0
    hidden_since: float = math.inf


class Stillness:
    def __init__(self) -> None:
        self._places: list[Place] = []
        self._stays: dict[int, _Stay | None] = {}
        self._began: float | None = None
        self._size = (0, 0)

    def update(self, scene: Scene) -> dict[int, Place]:
        """The place of each track that has given no sign of life yet."""
        frame = scene.frame
        if frame.size != self._size:
            self.finish(keep=False)
            self._size = frame.size
        if self._began is None:
            self._began = frame.time
            for place in self._places:
                place.resume(frame.time)
        self._stays = {track: stay for track, stay in self._stays.items() if track in scene.known}
        occupied = []
        backdrop = cache(lambda: Backdrop(frame, [face.detection for face in scene.faces]))
        for face in scene.faces:
            if face.track not in self._stays:
                self._stays[face.track] = _Stay(self._place_of(frame, face.detection, backdrop(), self._began))
            if stay := self._stays[face.track]:
                occupied.append(stay.place)
                if stay.place.due(frame.time) and self._is_alive(stay, face, frame):
                    self._stays[face.track] = None
                    stay.place.given_up = not stay.place.suspect
        for place in self._places:
            if place not in occupied:
                if place.due(frame.time):
                    place.look(frame)
                place.given_up = place.given_up or place.expired(frame.time)
        self._drop_given_up()
        return {track: stay.place for track, stay in self._stays.items() if stay}

    def finish(self, now: float = 0, keep: bool = True) -> None:
        """The frames end here. Still pictures are kept in mind, since the same view may go on after an outage."""
        for place in self._places:
            place.given_up = not (
                keep and (place.proven or (place.still and now - place.last_there <= _PASSING_SECONDS))
            )
        self._drop_given_up()
        self._stays = {}
        self._began = None

    def _place_of(self, frame: Frame, detection: Detection, backdrop: Backdrop, began: float) -> Place:
        # Not by its pixels, since a picture's new track begins while a passer-by still hides a part of it.
        place = next((each for each in self._places if each.stayed and each.holds(detection)), None)
        if place is None:
            place = Place(frame, detection, backdrop, from_start=frame.time - began <= _OPENING_SECONDS)
            self._places.append(place)
        return place

    def _is_alive(self, stay: _Stay, face: TrackedFace, frame: Frame) -> bool:
        place = stay.place
        look = place.look(frame, face.detection)
        stay.sways = stay.sways + 1 if look is _Look.SWAYED else 0
        stay.hidden_since = min(stay.hidden_since, frame.time) if look is _Look.HIDDEN and face.sure else math.inf
        stepped_away = math.dist(face.detection.centre, place.detection.centre) > _STEP * place.detection.side
        # The face is plainly there, and yet it has not looked the same for a while.
        changed = not place.suspect and frame.time - stay.hidden_since >= _PASSING_SECONDS
        left = face.sure and stepped_away
        return look is _Look.BLINKED or stay.sways >= _SWAYS_IN_A_ROW or left or changed

    def _drop_given_up(self) -> None:
        for place in sorted(self._places, key=lambda each: -each.seconds)[_MOST_PLACES:]:
            place.given_up = True
        self._places = [place for place in self._places if not place.given_up]
