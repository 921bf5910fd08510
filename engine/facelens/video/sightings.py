"""From named tracks to sightings."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from facelens.recognition.decision import Verdict
from facelens.video.tracking import ABSENCE_SECONDS
from facelens.video.tracks import TrackedFace
from facelens.vision.faces import Face

# Someone who comes back just in time takes a moment to be named again.
_CLOSING_SECONDS = 2 * ABSENCE_SECONDS
# Anything shorter without a name is a false detection, or a scrap of another track.
_SHORTEST_UNKNOWN = 0.4

_serials = itertools.count(1)


@dataclass(frozen=True)
class Sighting:
    """One continuous appearance, from its first frame to its last, in seconds of the source. A stranger has no name."""

    name: str | None
    start: float
    end: float
    score: float
    face: Face | None = field(default=None, repr=False, compare=False)
    serial: int = field(default_factory=lambda: next(_serials), repr=False, compare=False)

    def as_json(self) -> dict[str, Any]:
        times = {"start": round(self.start, 3), "end": round(self.end, 3)}
        return {"name": self.name, **times, "score": round(self.score, 4)}


class SightingLog:
    def __init__(self) -> None:
        # A sighting is known by its name, so that a person's tracks join up, and a stranger's by its track.
        self._open: dict[str | int, Sighting] = {}
        self._keys: dict[int, str | int] = {}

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
        key, earlier_key = verdict.name or face.track, self._keys.get(face.track)
        self._keys[face.track] = key
        part = Sighting(
            verdict.name, face.last, face.last, verdict.score, face.observations[-1].face if verdict.name else None
        )
        if earlier_key is None:
            part = replace(part, start=face.first)
        elif verdict.name and earlier_key == face.track:
            # A name counts from when the face came.
            part = replace(part, start=self._open.pop(earlier_key).start)
        own = self._open.get(key)
        if own is None or (earlier_key != key and part.start - own.end >= ABSENCE_SECONDS):
            self._open[key] = part
            return own
        best = part if part.score > own.score else own
        self._open[key] = replace(best, start=min(own.start, part.start), end=max(own.end, part.end), serial=own.serial)
        return None


def _worth_telling(ended: list[Sighting]) -> list[Sighting]:
    real = [each for each in ended if each.name or each.end - each.start >= _SHORTEST_UNKNOWN]
    return sorted(real, key=lambda each: each.start)
