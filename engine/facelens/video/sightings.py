"""One continuous appearance of a person."""

import itertools
from dataclasses import dataclass, field
from typing import Any, Literal

from facelens.video.observation import Observation
from facelens.vision.spots import Spot

Picture = Literal["maybe", "still"]

serials = itertools.count(1)


@dataclass(frozen=True)
class Sighting:
    """From its first frame to its last, in seconds of the source. A stranger has no name.

    One who nearly got a name `maybe` that person. `person` is the library's number for either, which outlasts a
    rename. `source` is the source's title.

    `picture` is "still" for a face that never moved or changed, and "maybe" for one that may have been held up. A
    sighting `counts` unless it is a still picture, may yet prove to be one, or owes a head turn.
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
    serial: int = field(default_factory=lambda: next(serials), repr=False, compare=False)
    picture: Picture | None = None
    counts: bool = True

    def as_json(self) -> dict[str, Any]:
        times = {"start": round(self.start, 3), "end": round(self.end, 3)}
        return {"name": self.name, **times, "score": round(self.score, 4), "picture": self.picture}
