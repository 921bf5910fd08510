"""The default method's templates of the library's faces, kept in one array so that any of them are at hand at once."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields

import numpy as np

from facelens.methods.base import Features
from facelens.recognition.scoring import FaceSet, Scorer

_UNKNOWN = -1
# Room for so many more faces than there are, so that a scan seldom makes the table move.
_GROWTH_FACTOR = 1.25


class TemplateTable:
    """Threads may share one."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._rows = np.empty(0, int)
        self._table = scorer.face_set([])
        self._used = 0
        self._lock = threading.Lock()

    def get(self, faces: np.ndarray, describe: Callable[[Sequence[int]], Mapping[int, Features]]) -> FaceSet:
        """`describe` is asked about those that are new. One that it leaves out comes back as too poor to judge."""
        with self._lock:
            room = max(faces.max(initial=0) + 1 - len(self._rows), 0)
            self._rows = np.append(self._rows, np.full(room, _UNKNOWN))
            unknown = faces[self._rows[faces] == _UNKNOWN].tolist()
        found = describe(unknown) if unknown else {}
        added = self._scorer.face_set(list(found.values()))
        with self._lock:
            if found:
                self._append(list(found), added)
            return self._table[self._rows[faces]] if self._used else _blank(self._table, len(faces))

    def _append(self, faces: list[int], added: FaceSet) -> None:
        end = self._used + len(added)
        # The last row stays blank, for unknown faces.
        if end >= len(self._table):
            larger = _blank(added, int(_GROWTH_FACTOR * end) + 1)
            if self._used:
                _put(larger, 0, self._table)
            self._table = larger
        _put(self._table, self._used, added)
        self._rows[faces] = np.arange(self._used, end)
        self._used = end


def _columns(faces: FaceSet) -> list[np.ndarray]:
    return [getattr(faces, each.name) for each in fields(faces)]


def _blank(like: FaceSet, count: int) -> FaceSet:
    return FaceSet(*(np.zeros((count, *column.shape[1:]), column.dtype) for column in _columns(like)))


def _put(table: FaceSet, start: int, faces: FaceSet) -> None:
    for column, values in zip(_columns(table), _columns(faces), strict=True):
        column[start : start + len(faces)] = values
