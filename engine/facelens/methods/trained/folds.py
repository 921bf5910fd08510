"""Training again without some people, to see how a classifier scores faces that it has never met.

A classifier has learnt to keep its own people apart, so their scores against each other say nothing about strangers.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from facelens.methods.base import Samples
from facelens.methods.trained.classifier import VALIDATION_ACCURACY, VALIDATION_ERROR
from facelens.progress import Progress, Step

T = TypeVar("T")

_FEWEST_STRANGERS = 10


@dataclass(frozen=True)
class Fold:
    """`people` numbers those who take part, as the whole set does. `strangers` index the faces of the others."""

    people: np.ndarray
    training: Samples
    validation: Samples | None
    strangers: np.ndarray


def identity_disjoint_folds(samples: Samples, count: int, groups: int, seed: int) -> list[Fold]:
    """Deal the people into `groups`, and leave out each of the first `count` in turn, or more if the groups are small.

    With fewer than three people nobody is left out, and a single fold gives the validation curves.
    """
    random = np.random.default_rng(seed)
    groups = max(groups, count)
    group_of = random.permutation(samples.people) % groups
    while 0 < count < groups and (group_of < count).sum() < _FEWEST_STRANGERS:
        count += 1
    if samples.people < 3:
        group_of[:] = -1
        count = min(count, 1)
    folds = []
    for group in range(min(count, samples.people)):
        people = np.flatnonzero(group_of != group)
        own = [np.flatnonzero(samples.labels == person) for person in people]
        checked = np.array([random.choice(faces) for faces in own if len(faces) > 1], np.int64)
        training = subset(samples, np.setdiff1d(np.concatenate(own), checked), people)
        validation = subset(samples, checked, people) if len(checked) else None
        folds.append(Fold(people, training, validation, np.flatnonzero(group_of[samples.labels] == group)))
    return folds


def subset(samples: Samples, faces: np.ndarray, people: np.ndarray) -> Samples:
    """`faces`, labelled by their person's place in the sorted `people`."""
    return Samples([samples.features[index] for index in faces], np.searchsorted(people, samples.labels[faces]))


def train_together(loops: Sequence[Generator[Step, None, T]], progress: Progress) -> list[T]:
    """Run the loops side by side. The first gives the training curves, and the rest the validation curves."""
    learnt: dict[int, T] = {}
    shown = Step("Training")

    def next_point(place: int) -> Step | None:
        try:
            while not (step := next(loops[place])).values:
                progress(replace(shown, values={}, insight=None))
        except StopIteration as finished:
            learnt[place] = finished.value
            return None
        return step

    while len(learnt) < len(loops):
        points = {place: step for place in range(len(loops)) if place not in learnt and (step := next_point(place))}
        if points:
            values = dict(points[0].values) if 0 in points else {}
            for curve in (VALIDATION_ERROR, VALIDATION_ACCURACY):
                if measured := [step.values[curve] for step in points.values() if curve in step.values]:
                    values[curve] = float(np.mean(measured))
            shown = replace(next(iter(points.values())), values=values)
            progress(shown)
    return [learnt[place] for place in range(len(loops))]
