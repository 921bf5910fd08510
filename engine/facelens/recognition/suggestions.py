"""Whom each unnamed face may show: by its group's faces first, and then by their context."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from facelens.recognition.calibration import Thresholds
from facelens.recognition.context import People, Unnamed, beaten_by_groups, in_childhood
from facelens.recognition.decision import MAYBE_MARGIN
from facelens.recognition.presence import Presence
from facelens.recognition.prior import is_beaten
from facelens.recognition.scoring import clarity
from facelens.recognition.shortlists import NOBODY, Shortlists

_VOTERS = 5


class Basis(IntEnum):
    """What a suggestion rests on. The library stores these numbers."""

    FACES = 0
    """The face itself, or the others of its core."""
    LINK = 1
    """An event joined the face to a core that is recognised."""
    EVENT = 2
    CHILDHOOD = 3


class Suggestions(NamedTuple):
    """For each face, the person whom it may show, or `NOBODY`. `sure` is false for a near miss."""

    people: np.ndarray
    scores: np.ndarray
    sure: np.ndarray
    automatic: np.ndarray
    basis: np.ndarray


class _Poll:
    """A core is a person's if half of a sample of its faces say so."""

    def __init__(self, ids: np.ndarray, cores: np.ndarray) -> None:
        # Hashing spreads the sample over the core, and mostly keeps it as the core grows.
        order = np.lexsort((ids * 2654435761 % 2**32, cores))
        ranks = np.arange(len(ids)) - np.searchsorted(cores[order], cores[order])
        self.voters = order[ranks < _VOTERS]
        self._rows = np.full((cores.max() + 1, _VOTERS), -1)
        self._rows[cores[self.voters], ranks[ranks < _VOTERS]] = self.voters
        self._cores = cores

    def __call__(self, people: np.ndarray, passing: np.ndarray) -> np.ndarray:
        """For each face, whom its core elects. Each face that is `passing` votes for its one of `people`."""
        seated = self._rows >= 0
        votes = np.where(seated & passing[self._rows], people[self._rows], NOBODY)
        counts = (votes[:, :, None] == votes[:, None, :]).sum(axis=2) * (votes != NOBODY)
        winners = votes[np.arange(len(votes)), counts.argmax(axis=1)]
        return np.where(2 * counts.max(axis=1) >= seated.sum(axis=1), winners, NOBODY)[self._cores]

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each face, the highest of its core's voters' `values`."""
        return np.where(self._rows >= 0, values[self._rows], -np.inf).max(axis=1)[self._cores]


def suggest(
    people: People, unnamed: Unnamed, lists: Shortlists, strict: Thresholds, rejected: np.ndarray
) -> Suggestions:
    """A face that reaches the `strict` threshold by itself is automatic. `rejected` is (face's row, person)."""
    impostors = people.thresholds.impostors
    assert impostors is not None
    poll = _Poll(lists.ids, unnamed.cores)
    best, scores = lists.best()
    margins = impostors.margin(scores, people.thresholds.people[best])
    margins[~unnamed.faces.suggestible] = -np.inf
    recognised = _unless_ruled_out(people, unnamed, poll(best, unnamed.faces.judged & (margins >= 0)), rejected)

    in_context, basis = _by_context(people, unnamed, lists, poll, recognised, margins >= 0)
    in_context = _unless_ruled_out(people, unnamed, in_context, rejected)
    maybe = _unless_ruled_out(people, unnamed, poll(best, margins >= MAYBE_MARGIN), rejected)
    linked = _unless_ruled_out(people, unnamed, _of_leading_core(unnamed, recognised), rejected)

    choices = [recognised, linked, in_context]
    made = [each != NOBODY for each in choices]
    sure = np.any(made, axis=0)
    # A pile stays whole, so it has one near miss or none.
    maybe = _unless_ruled_out(people, unnamed, _of_leading_core(unnamed, maybe), rejected)
    chosen = np.select(made, choices, maybe)
    basis = np.select(made, [Basis.FACES, Basis.LINK, basis], Basis.FACES)
    as_chosen = np.where(lists.people == chosen[:, None], lists.scores, 0).max(axis=1)
    automatic = (recognised == best) & unnamed.faces.judged & (scores >= strict.people[best])
    found = Suggestions(chosen, poll.highest(as_chosen), sure, automatic, basis)
    return found._replace(people=_once_in_a_photo(people, unnamed, found, as_chosen))


def _by_context(
    people: People, unnamed: Unnamed, lists: Shortlists, poll: _Poll, recognised: np.ndarray, passing: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each face, whom its core elects once context has had its say, and on what basis."""
    faces = unnamed.faces
    best, scores = lists.best()
    votes = np.where(passing & faces.judged, best, NOBODY)
    voters = poll.voters[(recognised[poll.voters] == NOBODY) & (votes[poll.voters] == NOBODY)]

    # A clear face that is the person's would have shown it.
    poor = voters[clarity(faces.templates)[voters] < 1]
    found = Presence(people, unnamed, recognised).choose(poor)
    enough = (found.margins >= 0) & ~found.beaten
    votes[poor[enough]] = found.people[enough]
    by_event = np.zeros(len(votes))
    by_event[poor[enough]] = 1

    rest = voters[(votes[voters] == NOBODY) & faces.judged[voters]]
    young = rest[in_childhood(people, unnamed, rest, best[rest], scores[rest]) >= 0]
    if len(young):
        votes[young] = best[young]
        unclaimed = (poll(votes, votes != NOBODY) == NOBODY) & (np.bincount(unnamed.cores)[unnamed.cores] > 1)
        others = np.where(lists.people[young] == best[young, None], -np.inf, lists.scores[young])
        beaten = is_beaten(people.scorer.impostors, scores[young], others)
        beaten |= beaten_by_groups(people, unnamed, young, scores[young], poll.voters[unclaimed[poll.voters]])
        votes[young[beaten]] = NOBODY
    return poll(votes, votes != NOBODY), np.where(poll.highest(by_event) > 0, Basis.EVENT, Basis.CHILDHOOD)


def _of_leading_core(unnamed: Unnamed, labels: np.ndarray) -> np.ndarray:
    by_core = np.full(unnamed.cores.max() + 1, NOBODY)
    np.maximum.at(by_core, unnamed.cores, labels)
    return by_core[unnamed.piles]


def _unless_ruled_out(people: People, unnamed: Unnamed, labels: np.ndarray, rejected: np.ndarray) -> np.ndarray:
    """Not for a face that was rejected or was photographed before the birth, nor for a core of mostly such faces.

    The next best person does not take their place, since a date may be wrong.
    """
    possible = ~(unnamed.seen.latest < people.births[labels])
    rows, refused = rejected.T
    possible[rows[labels[rows] == refused]] = False
    mostly = 2 * np.bincount(unnamed.cores, possible) >= np.bincount(unnamed.cores)
    return np.where(possible & mostly[unnamed.cores], labels, NOBODY)


def _once_in_a_photo(people: People, unnamed: Unnamed, found: Suggestions, own_scores: np.ndarray) -> np.ndarray:
    """Nobody is in one photo twice, so a named face or else the best one keeps the name."""
    count = len(people.births)
    named = [
        people.enrolled.photos * count + people.templates.labels,
        people.tagged.photos * count + people.tagged_labels,
    ]
    order = np.lexsort((-own_scores, found.basis != Basis.FACES, ~found.sure))
    order = order[found.people[order] != NOBODY]
    claims = unnamed.seen.photos[order] * count + found.people[order]
    _, firsts = np.unique(claims, return_index=True)
    keeping = order[firsts[~np.isin(claims[firsts], np.concatenate(named))]]
    labels = np.full(len(found.people), NOBODY)
    labels[keeping] = found.people[keeping]
    return labels
