"""One track under one name, and whether two such pieces belong to one person's passage."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from facelens.video.glimpses import Glimpse
from facelens.video.observation import Observation, Observer
from facelens.video.signs import Signs
from facelens.video.tracks import AFTER_BREAK, TrackedFace
from facelens.video.voting import Judgement
from facelens.vision.spots import Spot

LINK_SECONDS = 2.0
"""Pieces that lie further apart in time are never joined by their looks."""

_TRAIL_SPOTS = 24
_VIEWS_AT_EACH_END = 6
_MOST_NEIGHBOURS = 200
_MEETING_SECONDS = 0.7
# Few people can be where a piece ended, so little likeness is needed there, and more with each second between.
# Two clear faces must show more.
_NEAR_MARGIN = -4.5
_MARGIN_PER_SECOND = 1.0
_NEAR_CLEAR_MARGIN = 0.0


@dataclass(frozen=True, eq=False)
class _View:
    """An observation without its picture."""

    glimpse: Glimpse
    template: np.ndarray
    clear: bool


@dataclass(eq=False)
class Piece:
    """`neighbours` are the tracks that were in view with it, and so are other people."""

    track: int
    start: float
    end: float
    best: Observation
    name: str | None = None
    maybe: str | None = None
    person: int | None = None
    score: float = -math.inf
    signs: Signs = field(default_factory=Signs)
    replica: bool = False
    asked_to_turn: bool = False
    trail: list[Spot] = field(default_factory=list)
    neighbours: set[int] = field(default_factory=set)
    views: list[_View] = field(default_factory=list)
    _last_observation: int = 0

    @property
    def identity(self) -> int | str | None:
        """None while it has no name."""
        return (self.person or self.name) if self.name else None

    @property
    def clear(self) -> bool:
        return any(each.clear for each in self.views)

    def goes_on_with(self, judgement: Judgement) -> bool:
        """False if the track has lost its name to another face, or has passed to another person."""
        verdict = judgement.verdict
        if self.name is None or verdict is None or judgement.withdrawn:
            return True
        return verdict.name is not None and (verdict.person or verdict.name) == self.identity

    def extend(self, face: TrackedFace, judgement: Judgement, beside: set[int]) -> None:
        self.end = face.last
        self.replica = judgement.replica
        if verdict := judgement.verdict:
            self.score = max(self.score, verdict.score)
            if self.name and not verdict.name:
                # A name that was withdrawn is still worth a question.
                self.maybe = self.name
                self.name = None
            elif verdict.name or not judgement.withdrawn:
                self.name = verdict.name
                self.maybe = None if verdict.name else verdict.maybe
                self.person = verdict.person
        if face.sure:
            self.neighbours |= beside - {self.track}
            if len(self.neighbours) > _MOST_NEIGHBOURS:
                self.neighbours = set(sorted(self.neighbours)[_MOST_NEIGHBOURS // 2 :])
        for observation in face.observations:
            if observation.number > self._last_observation:
                self._add(observation)

    def _add(self, observation: Observation) -> None:
        self._last_observation = observation.number
        self.best = max(self.best, observation, key=lambda each: each.worth)
        self.trail = joined_trails(self.trail, [observation.spot])
        glimpse = Glimpse.of(observation.face, observation.spot.seconds)
        self.views.append(_View(glimpse, observation.template, observation.clear))
        del self.views[_VIEWS_AT_EACH_END:-_VIEWS_AT_EACH_END]


def joined_trails(*trails: Sequence[Spot]) -> list[Spot]:
    return sorted({spot for trail in trails for spot in trail})[:_TRAIL_SPOTS]


def link_margin(observer: Observer, first: Piece, second: Piece, doubted: bool, others: Sequence[Piece]) -> float:
    """At 0 or more, the two pieces show one person. A link that is `doubted` needs as much as two clear faces do.

    One camera makes all its faces alike. So they must also be more alike than either is to those of the `others` that
    were in view with it.
    """
    absence = max(max(first.start, second.start) - min(first.end, second.end), 0)
    if absence >= LINK_SECONDS:
        return -math.inf
    if not any(one.reaches(other) for one, other in _meeting(first, second)):
        needed = AFTER_BREAK
    elif doubted or (first.clear and second.clear):
        needed = _NEAR_CLEAR_MARGIN
    else:
        needed = _NEAR_MARGIN + _MARGIN_PER_SECOND * absence
    likeness = _likeness(observer, first, second)
    if likeness < needed:
        return likeness - needed
    strangers = [(piece, other) for piece in (first, second) for other in others if other.track in piece.neighbours]
    return likeness - max([needed, *(_likeness(observer, *pair) for pair in strangers)])


def _likeness(observer: Observer, first: Piece, second: Piece) -> float:
    """The margin of their best pair of views, or of their means."""
    ours, theirs = (np.array([each.template for each in piece.views]) for piece in (first, second))
    means = observer.scorer.centres(np.array([ours.sum(axis=0), theirs.sum(axis=0)]))
    return max(observer.margin(ours, theirs), observer.margin(means[0], means[1]))


def _meeting(first: Piece, second: Piece) -> list[tuple[Glimpse, Glimpse]]:
    """The pairs of their glimpses that are nearest in time."""
    ours, theirs = ([view.glimpse for view in piece.views] for piece in (first, second))
    pairs = [(abs(one.time - other.time), one, other) for one in ours for other in theirs]
    least = min(seconds for seconds, _, _ in pairs)
    return [(one, other) for seconds, one, other in pairs if seconds <= least + _MEETING_SECONDS]
