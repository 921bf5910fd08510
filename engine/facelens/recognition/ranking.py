"""Ranking the unnamed faces for one person, by the evidence that suggestions go by."""

from typing import NamedTuple

import numpy as np

from facelens.recognition.context import People, Unnamed, in_childhood
from facelens.recognition.decision import MAYBE_MARGIN
from facelens.recognition.presence import Presence
from facelens.recognition.scoring import clarity
from facelens.recognition.shortlists import NOBODY
from facelens.recognition.suggestions import Basis

# Where the person was, a poor face is worth a look from this margin, if no rival has a better claim to it.
_POSSIBLE_AT_EVENT = -4.0


class Ranking(NamedTuple):
    """The `rows` of the faces, likeliest first, and for each in that order whether it is a `match` or `possible`."""

    rows: np.ndarray
    scores: np.ndarray
    match: np.ndarray
    possible: np.ndarray
    basis: np.ndarray


def rank(
    people: People, unnamed: Unnamed, person: int, suggested: np.ndarray, basis: np.ndarray, rejected: np.ndarray
) -> Ranking:
    """Given whom each face is `suggested` as, and on what `basis`. `rejected` is (face's row, person).

    Faces that were rejected as theirs, or are recognised as somebody else's, are left out. Those from before their
    birth come last and are no match, but a date may be wrong, so they stay possible if they look so by themselves.
    """
    impostors = people.thresholds.impostors
    assert impostors is not None
    faces = unnamed.faces
    everybody = np.arange(len(faces))
    scores = people.templates.score_person(faces.templates, person, faces.covered)
    alone = impostors.margin(scores, people.thresholds.people[person])

    recognised = np.where(basis == Basis.FACES, suggested, NOBODY)
    recognised[(suggested == NOBODY) & faces.judged & (alone >= 0)] = person
    poor = np.flatnonzero((recognised == NOBODY) & (clarity(faces.templates) < 1))
    found = Presence(people, unnamed, recognised).choose(poor, person, _POSSIBLE_AT_EVENT)
    there = np.full(len(faces), -np.inf)
    there[poor] = np.where(found.beaten, -np.inf, found.margins)
    young = in_childhood(people, unnamed, everybody, np.full(len(faces), person), scores)
    bases = np.array([Basis.FACES, Basis.EVENT, Basis.CHILDHOOD])[np.argmax([alone, there, young], axis=0)]
    margins = np.max([alone, there, young], axis=0)

    unborn = unnamed.seen.latest < people.births[person]
    match = (suggested == person) | ((recognised == person) & ~unborn)
    possible = match | (alone >= 0) | (~unborn & ((margins >= MAYBE_MARGIN) | (there >= _POSSIBLE_AT_EVENT)))
    bases = np.where(match, np.where(suggested == person, basis, Basis.FACES), np.where(possible, bases, Basis.FACES))

    left_out = (recognised != NOBODY) & (recognised != person)
    left_out[rejected[rejected[:, 1] == person, 0]] = True
    rows = np.lexsort((-margins, unborn, ~possible, ~match))
    rows = rows[~left_out[rows]]
    return Ranking(rows, scores[rows], match[rows], possible[rows], bases[rows])
