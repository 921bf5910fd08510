"""From named tracks to sightings."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from facelens.recognition.decision import Verdict
from facelens.video.observation import Observation
from facelens.video.tracking import ABSENCE_SECONDS
from facelens.video.tracks import TrackedFace
from facelens.vision.spots import Spot

# Someone who comes back just in time takes a moment to be named again.
_CLOSING_SECONDS = 2 * ABSENCE_SECONDS
# Anything shorter without a name is a false detection, or a scrap of another track.
_SHORTEST_UNKNOWN = 0.4
_TRAIL_SPOTS = 24

_serials = itertools.count(1)

# A stranger's sighting is known by its track. Any other is known by its person, so that their tracks join up.
_Key = int | tuple[int | str]


@dataclass(frozen=True)
class Sighting:
    """One continuous appearance, from its first frame to its last, in seconds of the source. A stranger has no name.

    One who nearly got a name `maybe` that person. `person` is the library's number for either, which
    outlasts a rename. `source` is the source's title.
    """

    name: str | None
    start: float
    end: float
    score: float
    maybe: str | None = None
    source: str = ""
    person: int | None = field(default=None, compare=False)
    best: Observation | None = field(default=None, repr=False, compare=False)
    trail: tuple[Spot, ...] = field(default=(), repr=False, compare=False)
    serial: int = field(default_factory=lambda: next(_serials), repr=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        times = {"start": round(self.start, 3), "end": round(self.end, 3)}
        return {"name": self.name, **times, "score": round(self.score, 4)}


class SightingLog:
    def __init__(self, source: str) -> None:
        self._source = source
        self._open: dict[_Key, Sighting] = {}
        self._keys: dict[int, _Key] = {}

    @property
    def ongoing(self) -> list[Sighting]:
        return list(self._open.values())

    def observe(self, now: float, faces: Iterable[tuple[TrackedFace, Verdict | None]]) -> list[Sighting]:
        """Take in one frame's faces, and return the sightings that have ended."""
        ended = [each for face, verdict in faces if (each := self._extend(face, verdict or Verdict()))]
        over = [key for key, sighting in self._open.items() if now - sighting.end >= _CLOSING_SECONDS]
        ended += [self._open.pop(key) for key in over]
        self._keys = {track: key for track, key in self._keys.items() if key in self._open}
        return _worth_telling(ended)

    def finish(self) -> list[Sighting]:
        ended, self._open, self._keys = self.ongoing, {}, {}
        return _worth_telling(ended)

    def _extend(self, face: TrackedFace, verdict: Verdict) -> Sighting | None:
        """Returns the person's earlier sighting, if they were away too long for it to go on."""
        key: _Key = (verdict.person or verdict.name,) if verdict.name else face.track
        earlier_key = self._keys.get(face.track)
        self._keys[face.track] = key
        best = max(face.observations, key=lambda each: each.worth)
        trail = tuple(each.spot for each in face.observations)
        part = Sighting(
            verdict.name, face.last, face.last, verdict.score, verdict.maybe, self._source, verdict.person, best, trail
        )
        part = replace(part, maybe=None) if verdict.name else part
        if earlier_key is None:
            part = replace(part, start=face.first)
        elif verdict.name and earlier_key == face.track:
            # A name counts from when the face came.
            part = replace(_joined(self._open.pop(earlier_key), part), serial=part.serial)
        own = self._open.get(key)
        if own is None or (earlier_key != key and part.start - own.end >= ABSENCE_SECONDS):
            self._open[key] = part
            return own
        self._open[key] = _joined(own, part)
        return None


def _joined(earlier: Sighting, later: Sighting) -> Sighting:
    return replace(
        later,
        start=min(earlier.start, later.start),
        end=max(earlier.end, later.end),
        score=max(earlier.score, later.score),
        best=max(earlier.best, later.best, key=lambda each: each.worth if each else 0),
        trail=tuple(dict.fromkeys(earlier.trail + later.trail))[:_TRAIL_SPOTS],
        serial=earlier.serial,
    )


def _worth_telling(ended: list[Sighting]) -> list[Sighting]:
    real = [each for each in ended if each.name or each.maybe or each.end - each.start >= _SHORTEST_UNKNOWN]
    return sorted(real, key=lambda each: each.start)
