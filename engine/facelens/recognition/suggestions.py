"""Whom each cluster of unnamed faces may show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facelens.compute.parallel import batches, parallel_map
from facelens.recognition.calibration import Thresholds
from facelens.recognition.decision import MAYBE_MARGIN
from facelens.recognition.templates import Templates

_VOTERS = 5
# A cluster is matched in full against this many people, whose mean faces it resembles most.
_SHORTLIST = 3
# A false-match rate so high that such a mean face is no candidate at all.
_HOPELESS = 0.1


class Suggestion(NamedTuple):
    """Unless it is `sure`, it is only a maybe."""

    person: int
    score: float
    sure: bool


def voters(cluster: Sequence[int]) -> list[int]:
    """A sample of its faces' ids. Hashing spreads it over the cluster, and mostly keeps it as the cluster grows."""
    return list(cluster) if len(cluster) <= _VOTERS else sorted(cluster, key=lambda n: n * 2654435761 % 2**32)[:_VOTERS]


def suggest(
    templates: Templates, thresholds: Thresholds, faces: np.ndarray, sizes: Sequence[int]
) -> list[Suggestion | None]:
    """For each cluster, the person whom half of its voters are recognised as. `faces` are the voters, in turn."""
    impostors, starts = thresholds.impostors, np.cumsum(sizes) - sizes
    assert impostors is not None
    scores, people = np.full(len(faces), -np.inf), np.full(len(faces), -1)
    for person, clusters in _shortlists(templates, np.add.reduceat(faces, starts)).items():
        rows = np.array(
            [row for cluster in clusters for row in range(starts[cluster], starts[cluster] + sizes[cluster])]
        )
        found = templates.score_person(faces[rows], person)
        better = found > scores[rows]
        scores[rows[better]], people[rows[better]] = found[better], person
    margins = impostors.margin(scores, thresholds.people[people])

    suggestions: list[Suggestion | None] = [None] * len(sizes)
    for cluster in np.flatnonzero(np.maximum.reduceat(margins, starts) >= MAYBE_MARGIN).tolist():
        own = range(starts[cluster], starts[cluster] + sizes[cluster])
        for least in (0, MAYBE_MARGIN):
            votes = Counter(int(people[row]) for row in own if margins[row] >= least).most_common(1)
            if votes and 2 * votes[0][1] >= len(own):
                best = max(scores[row] for row in own if people[row] == votes[0][0])
                suggestions[cluster] = Suggestion(votes[0][0], round(float(best), 3), sure=least == 0)
                break
    return suggestions


def beyond_doubt(templates: Templates, thresholds: Thresholds, faces: np.ndarray, person: int) -> np.ndarray:
    """Which of `faces` reach the person's threshold each by itself, and are nearer to their mean face than to any."""
    nearest = templates.scorer(faces, templates.centres).argmax(axis=1) == person
    return nearest & (templates.score_person(faces, person) >= thresholds.people[person])


def _shortlists(templates: Templates, sums: np.ndarray) -> dict[int, list[int]]:
    """The clusters that each person is a candidate for."""
    scorer, centres = templates.scorer, templates.scorer.centres(sums)
    floor = scorer.impostors.score_at(_HOPELESS)

    def nearest(batch: Sequence[int]) -> list[tuple[int, int]]:
        scores, rows = scorer(centres[batch[0] : batch[-1] + 1], templates.centres), np.arange(len(batch))
        found: list[tuple[int, int]] = []
        for _ in range(_SHORTLIST):
            people = scores.argmax(axis=1)
            near = scores[rows, people] >= floor
            found += zip(people[near].tolist(), (rows[near] + batch[0]).tolist(), strict=True)
            scores[rows, people] = -np.inf
        return found

    shortlists = defaultdict(list)
    for found in parallel_map(nearest, batches(range(len(sums)), 256)):
        for person, cluster in found:
            shortlists[person].append(cluster)
    return shortlists
