"""One picture of a source, and what gives them."""

import itertools
from collections.abc import Generator
from dataclasses import dataclass, field
from time import monotonic
from typing import Protocol

import numpy as np

Span = tuple[float, float]
"""From one second of a source to another."""

_numbers = itertools.count()


@dataclass(frozen=True, eq=False)
class Frame:
    """`time` is in seconds of the source, `captured` is by `time.monotonic`, and later frames have higher numbers.

    A seek or a stall starts a new `take`, whose frames have nothing to do with the earlier ones. A `key` frame was
    coded afresh, and not as a change to the one before.
    """

    pixels: np.ndarray
    time: float
    captured: float = field(default_factory=monotonic)
    number: int = field(default_factory=lambda: next(_numbers))
    take: int = 0
    key: bool = True

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]


class Reader(Protocol):
    """An open source, for one thread at a time. A `recording` has an end, and its frames carry their own times."""

    recording: bool
    duration: float
    gaps: list[Span]
    """The parts of a recording that gave no picture, so far. One ends at infinity if the true length is unknown."""

    def frames(self, start: float = 0, every: float = 0) -> Generator[Frame, None, None]:
        """Upright and in RGB, until the source ends or is lost.

        A recording begins with the frame that is on show at `start`, and can give one frame about `every` so many
        seconds.
        """

    def close(self) -> None: ...
