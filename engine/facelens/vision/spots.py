"""Where a face is in a video, in terms that no stretching of the frames changes."""

from collections.abc import Sequence
from typing import NamedTuple

_SAME_MOMENT_SECONDS = 0.3


class Spot(NamedTuple):
    """A face's middle and side in one frame, as shares of the frame's width and height."""

    seconds: float
    x: float
    y: float
    side: float

    def meets(self, other: "Spot") -> bool:
        near = max(2 * abs(self.x - other.x), abs(self.y - other.y)) < self.side / 2
        return near and abs(self.seconds - other.seconds) < _SAME_MOMENT_SECONDS


def trails_meet(first: Sequence[Spot], second: Sequence[Spot]) -> bool:
    """Whether two trails are of one face. They must meet most of the time, since two people who cross meet once."""
    known = [a for a in first if any(abs(a.seconds - b.seconds) < _SAME_MOMENT_SECONDS for b in second)]
    return 2 * sum(any(map(spot.meets, second)) for spot in known) > len(known)
