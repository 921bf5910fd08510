"""Joining the groups of one event that are too unlike to be joined by their faces alone."""

from functools import cached_property

import numpy as np

from facelens.progress import Progress, counted, silent
from facelens.recognition.events import Circumstances, rows_by_value
from facelens.recognition.haze import haze
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.prior import crowd_likeness, needed_score
from facelens.recognition.scoring import FaceSet, Scorer, clarity
from facelens.recognition.templates import mean_handicap

# Of a group's being joined to a stranger among the event's people.
_RISK = DEFAULT_RISK / 5
# Of a face's being joined to a stranger who has taken its place within a burst, which is itself rare.
_BURST_RISK = DEFAULT_RISK * 2
_BURST_GAP_SECONDS = 120
# How far a face may move between two shots, in its own sides.
_SAME_PLACE = 2
# The mean faces of two groups may fall this far short, where other evidence joins them.
_LEAST_MARGIN = -1.5
# A larger event is worked through in runs of so many faces.
_MOST_FACES = 1024


def link_by_events(
    scorer: Scorer,
    faces: FaceSet,
    groups: np.ndarray,
    seen: Circumstances,
    events: np.ndarray,
    progress: Progress = silent,
) -> np.ndarray:
    """For each face, the group that one of these `events` joins its own to, or else its own.

    A group that reaches beyond an event is never joined to another such group, so no error can spread.
    """
    linked = groups.copy()
    if not scorer.embedder.knows_people:
        return linked
    _, numbers, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    wanted = np.flatnonzero(np.isin(seen.events, events))
    poor = clarity(faces.templates) < 1
    for own in counted(rows_by_value(seen.events[wanted]).values(), "Grouping faces by event", len(events), progress):
        rows = wanted[own]
        rows = rows[np.lexsort((seen.photos[rows], seen.earliest[rows]))]
        for run in np.array_split(rows, -(-len(rows) // _MOST_FACES)):
            there, parties, counts = np.unique(numbers[run], return_inverse=True, return_counts=True)
            anchored = counts < sizes[there]
            if len(there) > 1 and poor[run].any() and not anchored.all():
                linked[run] = groups[run[_Event(scorer, faces[run], parties, anchored, seen[run]).leading_faces()]]
    return linked


class _Event:
    """Its faces in order of time. A party is those of one group, and is `anchored` if that has others elsewhere."""

    def __init__(
        self, scorer: Scorer, faces: FaceSet, parties: np.ndarray, anchored: np.ndarray, seen: Circumstances
    ) -> None:
        self._scorer = scorer
        self._faces = faces.templates
        self._judged = faces.judged
        self._parties = parties
        self._anchored = anchored
        self._seen = seen
        self._shots = np.cumsum(np.append(0, np.diff(seen.photos) != 0))
        self._clarity = clarity(self._faces)
        self._scores = scorer(self._faces, self._faces)

    @cached_property
    def _haze(self) -> np.ndarray:
        return haze(self._scorer, self._faces)

    def leading_faces(self) -> np.ndarray:
        """For each face, one of the party that it ends in."""
        _, firsts = np.unique(self._parties, return_index=True)
        while self._join_best_first(self._burst_links()) or self._join_best_first(self._party_links()):
            pass
        return firsts[self._parties]

    def _burst_links(self) -> list[tuple[float, int, int]]:
        """A face's candidates are those at about its place in the shots before and after, if these are a burst.

        Dates alone do not make a burst, since they may be wrong. The two shots must also show some one person.
        """
        impostors = self._scorer.impostors
        seen = self._seen
        shots = self._shots
        following = (shots[:, None] + 1 == shots) & (seen.latest - seen.earliest[:, None] <= _BURST_GAP_SECONDS)
        together = self._parties[:, None] == self._parties
        in_burst = np.isin(shots, shots[(following & together).any(axis=1)])
        x, y, side = seen.places.T
        near = np.hypot(x[:, None] - x, y[:, None] - y) < _SAME_PLACE * np.minimum.outer(side, side)
        near &= following & in_burst[:, None]

        first, second = np.nonzero(near & ~together)
        if not len(first):
            return []
        candidates = 2 * np.maximum(near.sum(axis=1)[first], near.sum(axis=0)[second])
        crowd = crowd_likeness(impostors, np.where(together, -np.inf, self._scores))
        needed = needed_score(impostors, _BURST_RISK, candidates, self._clarity[first] * self._clarity[second])
        needed += (crowd[first] + crowd[second]) / 2
        return _passing(self._scores[first, second] - needed, first, second)

    def _party_links(self) -> list[tuple[float, int, int]]:
        """A party's candidates are all the others, each by its mean face. Those nearer in time get more of the risk."""
        impostors = self._scorer.impostors
        _, faces, parties, counts = np.unique(self._parties, return_index=True, return_inverse=True, return_counts=True)
        if len(counts) == 1:
            return []
        members = (parties == np.arange(len(counts))[:, None]).astype(np.float32)
        centres = self._scorer.centres(members @ self._faces)
        scores = self._scorer(centres, centres)
        np.fill_diagonal(scores, -np.inf)
        clear = members @ self._clarity / counts
        handicap = mean_handicap(impostors, counts)
        first, second = np.triu_indices(len(counts), 1)
        shown = clear[first] * clear[second]
        arrivals = self._shots[faces]
        departures = (members * self._shots).max(axis=1)
        gaps = arrivals[:, None] - departures
        nearness = 1 / np.maximum(gaps, gaps.T).clip(min=1)
        np.fill_diagonal(nearness, 0)
        totals = nearness.sum(axis=1)
        candidates = (totals[first] + totals[second]) / 2 / nearness[first, second]
        needed = needed_score(impostors, _RISK, candidates, shown) + (handicap[first] + handicap[second]) * shown
        margins = scores[first, second] - needed
        if not (margins >= 0).any():
            return []
        hazy = members @ self._haze / counts
        crowd = crowd_likeness(impostors, scores)
        margins -= np.maximum(np.minimum(hazy[first], hazy[second]), np.maximum(crowd[first], crowd[second]))
        return _passing(margins, faces[first], faces[second])

    def _join_best_first(self, links: list[tuple[float, int, int]]) -> bool:
        """Each link is a margin and two faces. Returns whether any was made."""
        joined = False
        for _, first, second in sorted(links, reverse=True):
            one, other = (np.flatnonzero(self._parties == self._parties[face]) for face in (first, second))
            if self._may_join(one, other):
                gone, kept = sorted((one, other), key=self._standing)
                self._parties[gone] = self._parties[kept[0]]
                joined = True
        return joined

    def _standing(self, party: np.ndarray) -> tuple[bool, float]:
        return bool(self._anchored[self._parties[party[0]]]), float(self._clarity[party].sum())

    def _may_join(self, one: np.ndarray, other: np.ndarray) -> bool:
        both = np.concatenate([one, other])
        if self._anchored[self._parties[both]].all() or not self._judged[both].any():
            return False
        if not set(self._seen.photos[one]).isdisjoint(self._seen.photos[other]):
            return False
        # A poor face may resemble two people, and must not be a bridge between them.
        centres = self._scorer.centres(np.array([self._faces[party].sum(axis=0) for party in (one, other)]))
        shown = self._clarity[one].max() * self._clarity[other].max()
        needed = needed_score(self._scorer.impostors, DEFAULT_RISK, 1, shown)
        return self._scorer.impostors.margin(self._scorer.pairs(centres[:1], centres[1:])[0], needed) >= _LEAST_MARGIN


def _passing(margins: np.ndarray, first: np.ndarray, second: np.ndarray) -> list[tuple[float, int, int]]:
    passes = margins >= 0
    return list(zip(margins[passes].tolist(), first[passes].tolist(), second[passes].tolist(), strict=True))
