"""Choosing for a poor face among the people who were surely at its event."""

from typing import NamedTuple

import numpy as np

from facelens.recognition.context import People, Unnamed, beaten_by_groups, in_batches, mean_faces
from facelens.recognition.events import NO_EVENT
from facelens.recognition.population import Population
from facelens.recognition.prior import crowd_likeness, is_beaten, needed_score
from facelens.recognition.scoring import clarity
from facelens.recognition.shortlists import NOBODY

# The rest is spent on names by the face alone, and on joining groups.
_EVENT_SHARE_OF_RISK = 0.8
# In a crowd, so many unnamed groups are one candidate, so that its many faces do not bring many wrong suggestions.
_GROUPS_PER_CANDIDATE = 4
# Relatives at an event are mostly its rivals too, or show in its crowd likeness. This share of the allowance is left.
_RELATIVES_SHARE = 0.4
# A person's looks on the day are a second chance to match, and must make a false match so many times rarer.
_LOOKS_OF_THE_DAY_FACTOR = 3
# A poorer group may be the candidate too, so it is no rival.
_RIVAL_CLARITY = 0.8
# Somebody is no candidate if their mean face is only as alike as this share of strangers' are.
_HOPELESS_RATE = 0.2
_MOST_CANDIDATES = 3
_SAMPLED_FACES = 200


class Candidacy(NamedTuple):
    """For each face, its likeliest candidate. A `margin` of 0 or more is enough, unless it is `beaten` by a rival."""

    people: np.ndarray
    margins: np.ndarray
    beaten: np.ndarray


class Presence:
    """Someone surely was at an event if a face there bears their name, or is `recognised` as theirs without context.

    The other unnamed groups there are its guests. An appearance is one number for an event and a person or a core.
    """

    def __init__(self, people: People, unnamed: Unnamed, recognised: np.ndarray) -> None:
        self._people = people
        self._unnamed = unnamed
        self._recognised = recognised
        self._scorer = people.scorer
        self._base = max(len(people.births), len(unnamed.cores))
        events = unnamed.seen.events
        self._of_enrolled = self._appearances(people.enrolled.events, people.templates.labels)
        self._of_recognised = self._appearances(events, recognised)
        self._of_guests = self._appearances(events, np.where(recognised == NOBODY, unnamed.cores, NOBODY))
        of_tagged = self._appearances(people.tagged.events, people.tagged_labels)
        self._present = _distinct(np.concatenate([self._of_enrolled, self._of_recognised, of_tagged]))

    def choose(self, rows: np.ndarray, only: int | None = None, least_margin: float = 0) -> Candidacy:
        """For the faces in `rows`, among everybody there or `only` one person. Under `least_margin` there is nobody."""
        found = Candidacy(np.full(len(rows), NOBODY), np.full(len(rows), -np.inf), np.zeros(len(rows), bool))
        if not self._scorer.embedder.knows_people:
            return found
        places, labels, scores = self._candidates(rows, only)
        margins = self._scorer.impostors.margin(scores, self._needed(rows[places], labels) + self._excess(rows))
        best_first = np.lexsort((-scores, places))
        best = best_first[np.diff(places[best_first], prepend=-1) > 0]
        # The crowd and the rivals can only make it harder, so they are consulted for the faces that have a chance.
        best = best[margins[best] >= least_margin]
        best = best[np.argsort(self._unnamed.seen.events[rows[places[best]]], kind="stable")]
        runners_up = np.full(len(rows), -np.inf)
        np.maximum.at(runners_up, np.delete(places, best), np.delete(scores, best))

        for batch in in_batches(best):
            own = places[batch]
            crowd, found.beaten[own] = self._opposition(rows[own], labels[batch], scores[batch], runners_up[own])
            found.people[own] = labels[batch]
            found.margins[own] = margins[batch] - self._scorer.impostors.margin(crowd, 0)

        # If the dates are wrong, a guest's clear faces lie in other events.
        best = best[(found.margins[places[best]] >= least_margin) & ~found.beaten[places[best]]]
        clear = clarity(self._unnamed.faces.templates) >= _RIVAL_CLARITY
        rivals = np.flatnonzero((self._recognised == NOBODY) & clear)
        own = places[best]
        found.beaten[own] = beaten_by_groups(self._people, self._unnamed, rows[own], scores[best], rivals)
        return found

    def _appearances(self, events: np.ndarray, owners: np.ndarray) -> np.ndarray:
        return np.where((events == NO_EVENT) | (owners == NOBODY), -1, events * self._base + owners)

    def _span(self, appearances: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        """Where those of the events from `first` to `last` begin and end among the rising `appearances`."""
        return np.searchsorted(appearances, [first * self._base, (last + 1) * self._base])

    def _candidates(self, rows: np.ndarray, only: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each face with the few people there who are most like it: its place, the label and the score."""
        faces = self._unnamed.faces.templates
        events = self._unnamed.seen.events[rows]
        present = self._present if only is None else self._present[self._present % self._base == only]
        dated = np.flatnonzero(np.isin(events, present // self._base))
        impostors = self._scorer.impostors
        found = [(np.empty(0, int), np.empty(0, int), np.empty(0))]
        for batch in in_batches(dated[np.argsort(events[dated], kind="stable")]):
            near = present[slice(*self._span(present, events[batch[0]], events[batch[-1]]))]
            scores = self._scorer(faces[rows[batch]], self._people.templates.centres[near % self._base])
            scores[events[batch, None] != near // self._base] = -np.inf
            for _ in range(_MOST_CANDIDATES):
                best = np.arange(len(batch)), scores.argmax(axis=1)
                alike = scores[best] >= impostors.score_at(_HOPELESS_RATE)
                found.append((batch[alike], near[best[1][alike]], scores[best][alike]))
                scores[best] = -np.inf
        places, appearances, lifelong = map(np.concatenate, zip(*found, strict=True))
        on_the_day = self._as_on_the_day(faces[rows[places]], appearances) - impostors.step(_LOOKS_OF_THE_DAY_FACTOR)
        return places, appearances % self._base, np.maximum(lifelong, on_the_day)

    def _as_on_the_day(self, faces: np.ndarray, appearances: np.ndarray) -> np.ndarray:
        """Each face's score against the mean of the person's faces in that appearance."""
        templates = self._people.templates
        enrolled = np.isin(self._of_enrolled, appearances) & templates.trusted
        recognised = np.isin(self._of_recognised, appearances)
        known, centres = mean_faces(
            self._scorer,
            np.concatenate([templates.faces[enrolled], self._unnamed.faces.templates[recognised]]),
            np.concatenate([self._of_enrolled[enrolled], self._of_recognised[recognised]]),
        )
        scores = np.full(len(faces), -np.inf)
        seen = np.isin(appearances, known)
        scores[seen] = self._scorer.pairs(faces[seen], centres[np.searchsorted(known, appearances[seen])])
        return scores

    def _needed(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        events = self._unnamed.seen.events[rows]
        present, guests = (
            np.diff(self._span(appearances, events, events), axis=0)[0]
            for appearances in (self._present, _distinct(self._of_guests))
        )
        candidates = np.maximum(present, (guests - 1) / _GROUPS_PER_CANDIDATE)
        shown = _RELATIVES_SHARE * clarity(self._unnamed.faces.templates)[rows]
        risk = _EVENT_SHARE_OF_RISK * self._people.risk
        return needed_score(self._scorer.impostors, risk, candidates, shown) + self._people.raised[labels]

    def _excess(self, rows: np.ndarray) -> float:
        """How much higher than usual such faces score against the mean faces of people whom they do not show.

        With some embedders, a profile and a mean face both lie nearer to everybody.
        """
        templates = self._people.templates
        sample = self._unnamed.faces.templates[rows[:: len(rows) // _SAMPLED_FACES + 1]]
        others = np.sort(self._scorer(sample, templates.centres[templates.counts > 0][:_SAMPLED_FACES]))[:, :-1]
        usual = Population.of_model(self._scorer.impostors).score(0)
        return max(float(np.median(others)) - usual, 0) if others.size else 0

    def _opposition(
        self, rows: np.ndarray, labels: np.ndarray, scores: np.ndarray, runners_up: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """How like the crowd at its event each face is, and whether anybody beats its candidate."""
        unnamed = self._unnamed
        impostors = self._scorer.impostors
        faces = unnamed.faces.templates[rows]
        events = unnamed.seen.events[rows]

        as_people = self._scorer(faces, self._people.templates.centres)
        near = self._present[slice(*self._span(self._present, events[0], events[-1]))]
        face, appearance = np.nonzero(events[:, None] == near // self._base)
        there = np.zeros(as_people.shape, bool)
        there[face, near[appearance] % self._base] = True
        as_present = np.where(there, as_people, -np.inf)

        others = np.flatnonzero((self._recognised == NOBODY) & np.isin(unnamed.seen.events, events))
        guests, centres = mean_faces(self._scorer, unnamed.faces.templates[others], self._of_guests[others])
        is_guest = (events[:, None] == guests // self._base) & (self._of_guests[rows, None] != guests)
        as_guests = np.where(is_guest, self._scorer(faces, centres), -np.inf)
        clear = np.isin(guests, self._of_guests[others[clarity(unnamed.faces.templates)[others] >= _RIVAL_CLARITY]])

        crowd = crowd_likeness(impostors, np.hstack([as_present[:, there.any(axis=0)], as_guests]))
        as_present[np.arange(len(rows)), labels] = runners_up
        rivals = (as_present, np.where(there, -np.inf, as_people), as_guests[:, clear])
        return crowd, np.any([is_beaten(impostors, scores, each) for each in rivals], axis=0)


def _distinct(appearances: np.ndarray) -> np.ndarray:
    ordered = np.sort(appearances)
    return ordered[np.diff(ordered, prepend=-1) > 0]
