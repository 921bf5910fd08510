"""The candidates that context gives a face: the people who were at its event, and those who were children then."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facelens.recognition.calibration import Thresholds
from facelens.recognition.events import NO_EVENT, YEAR_SECONDS, Circumstances
from facelens.recognition.prior import crowd_likeness, is_beaten, needed_score
from facelens.recognition.scoring import FaceSet, Scorer, clarity
from facelens.recognition.shortlists import NOBODY
from facelens.recognition.templates import Templates

GROWN_UP_AGE = 20

# The rest is spent on names by the face alone, and on joining groups.
_EVENT_SHARE_OF_RISK = 0.8
# In a crowd, so many unnamed groups are one candidate, so that its many faces do not bring many wrong suggestions.
_GROUPS_PER_CANDIDATE = 4
# Relatives at an event are mostly its rivals too, or show in its crowd likeness. This share of the allowance is left.
_RELATIVES_SHARE = 0.6
# A person's looks on the day are a second chance to match, and must make a false match so many times rarer.
_LOOKS_OF_THE_DAY_FACTOR = 3
# A poorer group may be the candidate too, so it is no rival.
_RIVAL_CLARITY = 0.5
_FACES_AT_ONCE = 256


@dataclass(frozen=True)
class People:
    """The library's people, numbered as in `templates`, and the earliest moment at which each may have been born.

    `enrolled` tells where the templates' faces were seen. Further faces bear a name but are no templates.
    """

    templates: Templates
    thresholds: Thresholds
    risk: float
    births: np.ndarray
    enrolled: Circumstances
    tagged: Circumstances
    tagged_labels: np.ndarray

    @property
    def scorer(self) -> Scorer:
        return self.templates.scorer

    @property
    def raised(self) -> np.ndarray:
        """For each person, what a look-alike in the library adds to their threshold."""
        assert self.thresholds.impostors is not None
        return self.thresholds.people - self.thresholds.impostors.threshold(len(self.births), self.risk)


@dataclass(frozen=True)
class Unnamed:
    """One row for each face. A `core` is a group by the faces alone, and a `pile` is the cores that events join.

    Cores are numbered from 0 with none left out. A pile bears the number of its leading core.
    """

    faces: FaceSet
    seen: Circumstances
    cores: np.ndarray
    piles: np.ndarray


class Candidacy(NamedTuple):
    """For each face, its likeliest candidate. A `margin` of 0 or more is enough, unless it is `beaten` by a rival."""

    people: np.ndarray
    scores: np.ndarray
    margins: np.ndarray
    beaten: np.ndarray


class _Appearances(NamedTuple):
    """Each person or core once for each event that they were at, in order of event, with their mean face there."""

    events: np.ndarray
    owners: np.ndarray
    centres: np.ndarray
    clarity: np.ndarray

    @classmethod
    def of(cls, scorer: Scorer, faces: np.ndarray, events: np.ndarray, owners: np.ndarray) -> "_Appearances":
        order = np.lexsort((owners, events))
        firsts = np.flatnonzero(np.diff(events[order], prepend=NO_EVENT) | np.diff(owners[order], prepend=NOBODY))
        sums = np.add.reduceat(faces[order], firsts) if len(firsts) else faces
        clear = np.maximum.reduceat(clarity(faces)[order], firsts) if len(firsts) else np.empty(0)
        return cls(events[order[firsts]], owners[order[firsts]], scorer.centres(sums), clear)

    def at(self, events: np.ndarray) -> "_Appearances":
        """From the first of these `events` to the last."""
        span = slice(*np.searchsorted(self.events, [events[0], events[-1] + 1]))
        return _Appearances(*(values[span] for values in self))


def at_events(
    people: People, unnamed: Unnamed, recognised: np.ndarray, rows: np.ndarray, only: int | None = None
) -> Candidacy:
    """For the faces in `rows`, the likeliest of the people who were surely at their events, or else `only` that one.

    Someone surely was if a face there bears their name, or is `recognised` as theirs without any context.
    """
    scores, margins = np.full((2, len(rows)), -np.inf)
    found = Candidacy(np.full(len(rows), NOBODY), scores, margins, np.zeros(len(rows), bool))
    events = unnamed.seen.events[rows]
    wanted = np.unique(events[events != NO_EVENT])
    if not len(wanted) or not people.scorer.embedder.knows_people:
        return found
    present = _present(people, unnamed, recognised, wanted)
    others = np.flatnonzero((recognised == NOBODY) & np.isin(unnamed.seen.events, wanted))
    guests = _Appearances.of(
        people.scorer, unnamed.faces.templates[others], unnamed.seen.events[others], unnamed.cores[others]
    )
    places = np.flatnonzero(np.isin(events, present.events))
    for batch in _batches(places[np.argsort(events[places], kind="stable")]):
        near = events[batch]
        weighed = _weigh(people, unnamed, rows[batch], present.at(near), guests.at(near), only)
        for column, values in zip(found, weighed, strict=True):
            column[batch] = values

    # If the dates are wrong, a guest's clear faces lie in other events.
    passing = np.flatnonzero((margins >= 0) & ~found.beaten)
    rivals = np.flatnonzero((recognised == NOBODY) & (clarity(unnamed.faces.templates) >= _RIVAL_CLARITY))
    found.beaten[passing] = beaten_by_groups(people, unnamed, rows[passing], scores[passing], rivals)
    return found


def in_childhood(
    people: People, unnamed: Unnamed, rows: np.ndarray, labels: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """The margins of these faces' `scores` for the people with these `labels`, or -inf for one who was no child then.

    Children are much alike, which raises the threshold of a library that holds several. The allowance for relatives
    comes on top of that. With birthdays, the few children of the day share the risk, and the allowance counts once.
    """
    impostors = people.thresholds.impostors
    assert impostors is not None
    taken = unnamed.seen.latest[rows]
    births = np.sort(people.births[np.isfinite(people.births)])
    grown_up = taken - GROWN_UP_AGE * YEAR_SECONDS
    children = np.searchsorted(births, taken, "right") - np.searchsorted(births, grown_up, "right")
    scorer = people.scorer
    for_relatives = min(model.threshold(1, people.risk) for model in (scorer.manifest, scorer.impostors))
    needed = np.maximum(needed_score(impostors, people.risk, children, 0), for_relatives) + people.raised[labels]
    child = (people.births[labels] <= taken) & (people.births[labels] > grown_up) & scorer.embedder.knows_people
    return np.where(child, impostors.margin(scores, needed), -np.inf)


def beaten_by_groups(
    people: People, unnamed: Unnamed, rows: np.ndarray, scores: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """Whether each of these faces is about as like another unnamed group as its candidate. `rivals` are their faces."""
    if not len(rows):
        return np.zeros(0, bool)
    scorer = people.scorer
    groups = _Appearances.of(scorer, unnamed.faces.templates[rivals], np.zeros(len(rivals), int), unnamed.cores[rivals])
    beaten = np.zeros(len(rows), bool)
    for batch in _batches(np.arange(len(rows))):
        likeness = scorer(unnamed.faces.templates[rows[batch]], groups.centres)
        likeness[unnamed.cores[rows[batch], None] == groups.owners] = -np.inf
        beaten[batch] = is_beaten(scorer.impostors, scores[batch], likeness)
    return beaten


def _present(people: People, unnamed: Unnamed, recognised: np.ndarray, events: np.ndarray) -> _Appearances:
    templates = people.templates
    enrolled = np.flatnonzero(np.isin(people.enrolled.events, events))
    tagged = np.flatnonzero(np.isin(people.tagged.events, events))
    found = np.flatnonzero((recognised != NOBODY) & np.isin(unnamed.seen.events, events))
    faces = [
        templates.faces[enrolled] * templates.trusted[enrolled, None],
        np.zeros((len(tagged), templates.faces.shape[1]), np.float32),
        unnamed.faces.templates[found],
    ]
    where = [people.enrolled.events[enrolled], people.tagged.events[tagged], unnamed.seen.events[found]]
    who = [templates.labels[enrolled], people.tagged_labels[tagged], recognised[found]]
    return _Appearances.of(people.scorer, *map(np.concatenate, (faces, where, who)))


def _weigh(
    people: People, unnamed: Unnamed, rows: np.ndarray, present: _Appearances, guests: _Appearances, only: int | None
) -> Candidacy:
    scorer = people.scorer
    impostors = scorer.impostors
    faces = unnamed.faces.templates[rows]
    events = unnamed.seen.events[rows, None]
    there = events == present.events
    lifelong = np.where(there, scorer(faces, people.templates.centres[present.owners]), -np.inf)
    on_the_day = np.where(there, scorer(faces, present.centres) - impostors.step(_LOOKS_OF_THE_DAY_FACTOR), -np.inf)
    scores = np.maximum(lifelong, on_the_day)
    eligible = scores if only is None else np.where(present.owners == only, scores, -np.inf)
    places = np.arange(len(rows)), eligible.argmax(axis=1)
    best = eligible[places]
    labels = present.owners[places[1]]

    is_guest = (events == guests.events) & (unnamed.cores[rows, None] != guests.owners)
    candidates = np.maximum(there.sum(axis=1), is_guest.sum(axis=1) / _GROUPS_PER_CANDIDATE)
    needed = (
        needed_score(impostors, _EVENT_SHARE_OF_RISK * people.risk, candidates, _RELATIVES_SHARE * clarity(faces))
        + people.raised[labels]
    )
    beaten = np.zeros(len(rows), bool)

    # The crowd and the rivals can only make it harder, so they are consulted for the few faces that have a chance.
    hopeful = np.flatnonzero(best >= (needed if only is None else impostors.bulk))
    as_guests = np.where(is_guest[hopeful], scorer(faces[hopeful], guests.centres), -np.inf)
    needed[hopeful] += crowd_likeness(impostors, np.hstack([lifelong[hopeful], as_guests]))
    scores[places] = -np.inf
    as_absent = scorer(faces[hopeful], people.templates.centres)
    face, appearance = np.nonzero(there[hopeful])
    as_absent[face, present.owners[appearance]] = -np.inf
    for rivals in (scores[hopeful], as_absent, np.where(guests.clarity >= _RIVAL_CLARITY, as_guests, -np.inf)):
        beaten[hopeful] |= is_beaten(impostors, best[hopeful], rivals)
    return Candidacy(np.where(np.isfinite(best), labels, NOBODY), best, impostors.margin(best, needed), beaten)


def _batches(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + _FACES_AT_ONCE] for start in range(0, len(rows), _FACES_AT_ONCE))
