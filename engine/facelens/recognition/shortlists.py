"""The few people whom each unnamed face is most like. After an answer, only what it changed is worked out again."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.recognition.events import rows_by_value
from facelens.recognition.scoring import FaceSet
from facelens.recognition.templates import Templates

NOBODY = -1

# A face is matched in full against this many people, whose mean faces it resembles most.
_LENGTH = 3
# A batch has about this many scores, and a bounded number of faces.
_SCORES_AT_ONCE = 500_000
_MOST_FACES_AT_ONCE = 8192


@dataclass(frozen=True)
class Shortlists:
    """For the faces with these `ids`, which rise, (faces, 3) `people` in no order.

    `likeness` is the score against each one's mean face, and `scores` against all of their faces. `marks` tell by
    which faces the people were known.
    """

    ids: np.ndarray
    people: np.ndarray
    likeness: np.ndarray
    scores: np.ndarray
    marks: list[tuple[float, ...]]

    def best(self) -> tuple[np.ndarray, np.ndarray]:
        """Each face's likeliest person and their score, or `NOBODY` and -inf."""
        places = np.arange(len(self.ids)), self.scores.argmax(axis=1)
        return self.people[places], self.scores[places]


def shortlists(templates: Templates, ids: np.ndarray, faces: FaceSet, earlier: Shortlists | None = None) -> Shortlists:
    shape = (len(ids), _LENGTH)
    lists = Shortlists(ids, np.full(shape, NOBODY), np.full(shape, -np.inf), np.full(shape, -np.inf), templates.marks)
    everybody = np.arange(len(templates.centres))
    kept = np.zeros(len(ids), bool)
    if earlier and len(earlier.ids):
        kept, changed = _carry_over(earlier, lists)
        _consider(lists, templates, faces, np.flatnonzero(kept), changed)
    _consider(lists, templates, faces, np.flatnonzero(~kept), everybody)

    rows, places = np.nonzero(np.isnan(lists.scores))
    for person, own in rows_by_value(lists.people[rows, places]).items():
        probes = rows[own]
        scores = templates.score_person(faces.templates[probes], person, faces.covered[probes])
        lists.scores[probes, places[own]] = scores
    return lists


def _carry_over(earlier: Shortlists, lists: Shortlists) -> tuple[np.ndarray, np.ndarray]:
    """Copy the lists that hold only unchanged people. Returns which those are, and the new or changed people."""
    # Two people who have the very same faces cannot be told apart, and count as changed.
    counts = Counter(earlier.marks) | Counter(lists.marks)
    labels = {mark: label for label, mark in enumerate(lists.marks) if counts[mark] == 1}
    gone = NOBODY - 1
    # The last entry is for NOBODY.
    now = np.array([*(labels.get(mark, gone) for mark in earlier.marks), NOBODY])
    rows = np.searchsorted(earlier.ids, lists.ids).clip(max=len(earlier.ids) - 1)
    people = now[earlier.people[rows]]
    kept = (earlier.ids[rows] == lists.ids) & (people != gone).all(axis=1)
    lists.people[kept] = people[kept]
    lists.likeness[kept] = earlier.likeness[rows[kept]]
    lists.scores[kept] = earlier.scores[rows[kept]]
    return kept, np.setdiff1d(np.arange(len(lists.marks)), now)


def _consider(lists: Shortlists, templates: Templates, faces: FaceSet, rows: np.ndarray, people: np.ndarray) -> None:
    """Put any of `people` on these faces' lists who beats someone there. Their scores are left as NaN."""
    if not len(rows) or not len(people):
        return
    centres = templates.centres[people]

    def consider(batch: np.ndarray) -> None:
        likeness = templates.scorer(faces.templates[batch], centres)
        within = np.arange(len(batch))
        for _ in range(min(_LENGTH, len(people))):
            columns = likeness.argmax(axis=1)
            best = likeness[within, columns]
            likeness[within, columns] = -np.inf
            weakest = lists.likeness[batch].argmin(axis=1)
            better = best > lists.likeness[batch, weakest]
            places = batch[better], weakest[better]
            lists.people[places] = people[columns[better]]
            lists.likeness[places] = best[better]
            lists.scores[places] = np.nan

    size = min(_SCORES_AT_ONCE // len(people) + 1, _MOST_FACES_AT_ONCE)
    for _ in parallel_map(consider, np.array_split(rows, -(-len(rows) // size))):
        pass
