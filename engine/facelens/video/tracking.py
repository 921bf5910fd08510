"""Keeping one track for each face.

Three tools of rising cost share the work. Every frame, a face is followed by its pixels. Several times a second, the
detector places it again and searches for new ones. The embedder confirms who it is about once a second, and at once
when the pixels break, as they do at a cut or a crossing: a face that it does not confirm gets a new track.
"""

import math
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import partial

from facelens.compute.parallel import parallel_map
from facelens.video.aspect import SqueezeCheck
from facelens.video.frames import Frame
from facelens.video.observation import Observation, Observer
from facelens.video.search import Pace, Search
from facelens.video.tracks import FIRST_OBSERVATIONS, Track, TrackedFace
from facelens.vision.detection.search import confirmed, distinct
from facelens.vision.faces import Detection, Face
from facelens.vision.photos import Photo

ABSENCE_SECONDS = 1.0
"""A face that is away for so long has left."""

# In sides of a face: nearer than the first is the same face, and a detector that moves it by the second has slipped.
_SAME_PLACE = 0.35
_SLIP = 0.2
_UNPROPOSED = 0.5
# In real time a crowd takes turns, so that a frame's work stays short.
_OBSERVATIONS_PER_FRAME = 4


@dataclass(frozen=True, eq=False)
class Scene:
    """The faces in view in one frame. `known` also has the tracks that are out of view, but may still come back.

    The `motionless` tracks have given no sign of life yet.
    """

    frame: Frame
    faces: tuple[TrackedFace, ...] = ()
    known: frozenset[int] = frozenset()
    motionless: frozenset[int] = frozenset()


@dataclass(frozen=True, eq=False)
class _Place:
    """A face that the detector sees, and the track that led to it."""

    face: Face
    track: Track | None

    @property
    def steady(self) -> bool:
        return self.track is not None and self.track.sure


class Tracker:
    def __init__(self, observer: Observer, pace: Pace) -> None:
        self._promising: Container[int] = ()
        self._detector = observer.models.detector
        self._observer = observer
        self._pace = pace
        self._search = Search(self._detector, pace)
        self.squeeze = SqueezeCheck()
        self._tracks: list[Track] = []
        self._recent: deque[Frame] = deque(maxlen=16)

    def update(self, frame: Frame, promising: Container[int] = ()) -> Scene:
        """Frames may be skipped. The same frame again lets new faces have their first observations, as in a pause.

        The `promising` tracks are nearly named, and are observed in every frame.
        """
        self._promising = promising
        if self._recent and (self._recent[0].take, self._recent[0].size) != (frame.take, frame.size):
            self._tracks = []
            self._search = Search(self._detector, self._pace)
            self._recent.clear()
        visible = [track for track in self._tracks if track.visible]
        for track in visible:
            track.follow(frame)
        searching = self._search.due(frame) or frame in self._recent
        # On screen a doubt must be settled at once. In a recording it can wait, as no frame is lost meanwhile.
        urgent = [t for t in visible if self._hurried(t) or (self._pace.real_time and not t.sure)]
        examined = visible if searching else urgent
        if searching or examined:
            proposals = self._search.run(frame) if searching else []
            self.squeeze.see(proposals, frame.size)
            self._examine(frame, examined, proposals)
        self._tracks = [t for t in self._tracks if t.visible or frame.time - t.last < ABSENCE_SECONDS]

        self._recent.appendleft(frame)
        while frame.time - self._recent[-1].time > 2 * self._pace.search:
            self._recent.pop()
        faces = tuple(track.snapshot() for track in self._tracks if track.visible)
        return Scene(frame, faces, frozenset(track.id for track in self._tracks))

    def _hurried(self, track: Track) -> bool:
        # In real time the naming lags behind, and waiting for its word would cost frames.
        return track.id in self._promising or (self._pace.real_time and track.observed < FIRST_OBSERVATIONS)

    def _examine(self, frame: Frame, tracks: list[Track], detections: list[Detection]) -> None:
        places = self._places(frame, tracks, detections)
        placed = [place.track for place in places]
        for track in tracks:
            if track not in placed:
                taken = any(_near(track.patch.detection, place.face.in_photo, 2 * _SAME_PLACE) for place in places)
                track.visible = track.sure = track.can_coast(frame.time) and not taken

        wanting = [p for p in places if not p.track or self._hurried(p.track) or p.track.wants_observing(frame.time)]
        wanting.sort(key=_urgency)
        wanting = wanting[:_OBSERVATIONS_PER_FRAME] if self._pace.real_time else wanting
        for place in places:
            if place.track and place.steady and place not in wanting:
                place.track.place(frame, place.face.in_photo)
        observations = (map if self._pace.real_time else parallel_map)(
            partial(self._observer.observe, frame=frame), [place.face for place in wanting]
        )
        self._assign(frame, list(zip(wanting, observations, strict=True)))

    def _places(self, frame: Frame, tracks: list[Track], detections: list[Detection]) -> list[_Place]:
        """Each face once. Where two tracks lead to one face, as at a crossing, the steady one has it."""
        photo = Photo.from_pixels(frame.pixels)
        places: list[_Place] = []
        # Once the pixels have broken, the detector's confidence was in something else.
        led = [t.patch.detection if t.sure else replace(t.patch.detection, confidence=_UNPROPOSED) for t in tracks]
        for track, face in zip(tracks, confirmed(photo, led), strict=True):
            if face:
                face = replace(face, detection=replace(face.detection, confidence=track.patch.detection.confidence))
                track.sure = track.sure and _near(track.patch.detection, face.in_photo, _SLIP)
                places.append(_Place(face, track))
        taken = [track.patch.detection for track in self._tracks if track.sure and track not in tracks]
        kept: list[_Place] = []

        def free(found: Detection) -> bool:
            return not any(_near(found, other, _SAME_PLACE) for other in taken)

        def keep(place: _Place) -> None:
            if free(place.face.in_photo):
                kept.append(place)
                taken.append(place.face.in_photo)

        for place in sorted(places, key=lambda place: not place.steady):
            keep(place)
        for face in filter(None, confirmed(photo, distinct(detections, taken))):
            keep(_Place(face, None))
        return kept

    def _assign(self, frame: Frame, seen: list[tuple[_Place, Observation]]) -> None:
        """Give each observation to the track whose person it shows, the likeliest first, or else to a new track."""
        owners = [place.track for place, _ in seen]
        free = [track for track in self._tracks if track in owners or not track.sure]
        offers = []
        for index, (place, observation) in enumerate(seen):
            for track in free:
                steady = track is place.track and place.steady
                # A young track may be a scrap of an older one, which a hand or a blur broke off.
                older = place.track is not None and place.track.young and track.id < place.track.id
                if (steady or older or not place.steady) and (
                    margin := track.margin(self._observer, observation, steady)
                ) >= 0:
                    offers.append((steady and track.young, -margin, index, track))
        given: dict[int, Track] = {}
        for *_, index, track in sorted(offers, key=lambda offer: offer[:3]):
            if index not in given and track not in given.values():
                given[index] = track
        for index, (place, observation) in enumerate(seen):
            if place.track and place.track not in given.values():
                place.track.visible = place.track.sure = False
                if index in given and place.track.young:
                    self._tracks.remove(place.track)
            if index in given:
                given[index].sure = given[index].sure and given[index] is place.track
                given[index].confirm(frame, observation)
            else:
                # A face that grew out of another's pixels has no past of its own.
                self._tracks.append(Track(frame, observation, () if place.steady else self._recent))


def _urgency(place: _Place) -> tuple[bool, bool, float]:
    """Doubts about known faces first, then new faces, largest first, then whoever has waited longest."""
    track = place.track
    if track is None or track.observed < FIRST_OBSERVATIONS:
        return False, True, -place.face.in_photo.side
    return track.sure, False, track.observations[-1].number


def _near(first: Detection, second: Detection, share: float) -> bool:
    return math.dist(first.centre, second.centre) < share * max(first.side, second.side)
