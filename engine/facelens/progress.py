"""How long work reports on itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")


@dataclass(frozen=True)
class Insight:
    """Something to show of a model's work: captioned grey or RGB `pictures`, or `shares` from 0 to 1.

    `maps` gives some of the pictures, by their captions, the (7, 7) regions that were found covered. A share is worded
    as a percentage unless `readings` words it, and one of them may be `marked`.
    """

    title: str
    pictures: Mapping[str, "np.ndarray"] = field(default_factory=dict)
    shares: Mapping[str, float] = field(default_factory=dict)
    maps: Mapping[str, "np.ndarray"] = field(default_factory=dict)
    readings: Mapping[str, str] = field(default_factory=dict)
    marked: str | None = None
    note: str = ""

    def reading(self, label: str) -> str:
        return self.readings.get(label) or f"{self.shares[label]:.0%}"


@dataclass(frozen=True)
class Step:
    """`done` of `total` (0 when not known). Training adds one point per curve in `values`, at x = `done`.

    `unit` is what such a step counts, such as "Epoch".
    """

    stage: str
    done: int = 0
    total: int = 0
    values: Mapping[str, float] = field(default_factory=dict)
    insight: Insight | None = None
    unit: str = "Step"


Progress = Callable[[Step], None]
"""Called often, on the thread that started the work. It raises `Cancelled` to stop it."""


def silent(step: Step) -> None:
    """The progress callback of a caller who does not care."""


def counted(items: Iterable[T], stage: str, total: int, progress: Progress) -> Iterator[T]:
    """Pass `items` through, reporting each one."""
    progress(Step(stage, 0, total))
    for done, item in enumerate(items, 1):
        yield item
        progress(Step(stage, done, total))
