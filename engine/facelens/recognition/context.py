"""The named people and the unnamed faces with their circumstances, and what birthdays and other groups say of them."""

from dataclasses import dataclass, replace

import numpy as np

from facelens.recognition.calibration import Thresholds
from facelens.recognition.events import YEAR_SECONDS, Circumstances
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.population import Population
from facelens.recognition.prior import is_beaten, needed_score
from facelens.recognition.scoring import FaceSet, Scorer
from facelens.recognition.templates import Templates

GROWN_UP_AGE = 20
# Rivals turn away most of the other children who reach the threshold, so it may be reached so many times as often.
_CHILDHOOD_RISK_FACTOR = 2
# Relatives who are children are more alike than grown ones.
_SIBLINGS_SHARE_OF_RISK = 0.4
_FACES_AT_ONCE = 64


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
    for_relatives = _needed_among_adults(scorer, _SIBLINGS_SHARE_OF_RISK * people.risk)
    needed = (
        np.maximum(needed_score(impostors, _CHILDHOOD_RISK_FACTOR * people.risk, children, 0), for_relatives)
        + people.raised[labels]
    )
    child = (people.births[labels] <= taken) & (people.births[labels] > grown_up) & scorer.embedder.knows_people
    return np.where(child, impostors.margin(scores, needed), -np.inf)


def _needed_among_adults(scorer: Scorer, risk: float) -> float:
    """The threshold that allows for relatives, without what children in the library may have added to it.

    The manifest may put it too low, but no embedder's strangers score under 0 as a rule.
    """
    library = scorer.impostors
    lowest = replace(Population.of_model(library), median=0).relatives_score + library.step(DEFAULT_RISK / risk)
    return min(library.threshold(1, risk), max(scorer.manifest.threshold(1, risk), lowest))


def beaten_by_groups(
    people: People, unnamed: Unnamed, rows: np.ndarray, scores: np.ndarray, rivals: np.ndarray
) -> np.ndarray:
    """Whether each of these faces is about as like another unnamed group as its candidate. `rivals` are their faces."""
    beaten = np.zeros(len(rows), bool)
    if not len(rows):
        return beaten
    scorer = people.scorer
    cores, centres = mean_faces(scorer, unnamed.faces.templates[rivals], unnamed.cores[rivals])
    for batch in in_batches(np.arange(len(rows))):
        likeness = scorer(unnamed.faces.templates[rows[batch]], centres)
        likeness[unnamed.cores[rows[batch], None] == cores] = -np.inf
        beaten[batch] = is_beaten(scorer.impostors, scores[batch], likeness)
    return beaten


def mean_faces(scorer: Scorer, faces: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different `owners` in rising order, and the mean of each one's `faces`."""
    order = np.argsort(owners, kind="stable")
    distinct, firsts = np.unique(owners[order], return_index=True)
    return distinct, scorer.centres(np.add.reduceat(faces[order], firsts)) if len(faces) else faces


def in_batches(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + _FACES_AT_ONCE] for start in range(0, len(rows), _FACES_AT_ONCE)]
