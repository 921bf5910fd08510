"""Where each photo lies in a timeline: whole pictures in rows that are filled from edge to edge."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

SPACING = 4
HEADING_HEIGHT = 46

_BETWEEN_GROUPS = 18
# A panorama or a strip is shown cut to these shapes.
_NARROWEST = 0.5
_WIDEST = 3.0
_LEAST_FILL = 0.8
_MOST_GROWTH = 1.5
_ENLARGEMENTS = (1.75, 1.35)
_PHOTOS_A_YEAR_FOR_MONTHS = 120


class Row(NamedTuple):
    """The photos from `start` up to `end`. If a group begins among them, its heading stands above `top`."""

    top: float
    height: float
    start: int
    end: int


class Cell(NamedTuple):
    photo: int
    left: float
    width: float


class TimelineLayout:
    """`photos` are `PHOTO_ROW`s in the order in which they are shown, and a photo is known by its index among them.

    They are grouped by year, or by month where there are many. A group starts a new row, unless the groups before it
    are too small to fill one. Then it follows on in theirs.
    """

    def __init__(self, photos: np.ndarray, width: int, row_height: int) -> None:
        self.photos = photos
        self.width = width
        self.row_height = row_height
        shapes = photos["aspect"].astype(float).clip(_NARROWEST, _WIDEST)
        self._shapes = shapes.tolist()
        self._reach = np.concatenate([[0], shapes.cumsum()])
        self.year_starts = _starts(photos["date"].astype("S4"))
        by_month = len(photos) > _PHOTOS_A_YEAR_FOR_MONTHS * len(self.year_starts)
        self.date_digits = 7 if by_month else 4
        self._group_starts = _starts(photos["date"].astype(f"S{self.date_digits}"))
        self.rows: list[Row] = []
        self.height = 0.0
        start = 0
        for end in [*self._group_starts[1:], len(photos)] if len(photos) else []:
            if self._rows_filled(start, end) >= _LEAST_FILL or end == len(photos):
                self._fill_rows(start, end)
                start = end
        self._tops = [row.top for row in self.rows]
        self._row_starts = [row.start for row in self.rows]

    def between(self, top: float, bottom: float) -> Sequence[Row]:
        """With the next row, whose heading may be in sight."""
        return self.rows[max(bisect_right(self._tops, top) - 1, 0) : bisect_right(self._tops, bottom) + 1]

    def groups_in(self, row: Row) -> list[range]:
        """Those that begin in it."""
        first = bisect_left(self._group_starts, row.start)
        starts = self._group_starts[first : bisect_left(self._group_starts, row.end) + 1]
        return [range(start, end) for start, end in pairwise([*starts, len(self.photos)]) if start < row.end]

    def cells(self, row: Row) -> Iterator[Cell]:
        apart = {group.start for group in self.groups_in(row)}
        right = 0.0
        for photo in range(row.start, row.end):
            left = right + (0 if photo == row.start else _BETWEEN_GROUPS if photo in apart else SPACING)
            right = left + self._shapes[photo] * row.height
            yield Cell(photo, left, right - left)

    def photo_at(self, x: float, y: float) -> int | None:
        for row in self.between(y, y):
            if row.top <= y <= row.top + row.height:
                return next((cell.photo for cell in self.cells(row) if 0 <= x - cell.left <= cell.width), None)
        return None

    def row_of(self, photo: int) -> Row:
        return self.rows[self._row_number(photo)]

    def area(self, photo: int) -> tuple[float, float, float, float]:
        row = self.row_of(photo)
        return next((cell.left, row.top, cell.width, row.height) for cell in self.cells(row) if cell.photo == photo)

    def beside(self, photo: int, rows: int) -> int:
        """The photo so many rows below, or above."""
        left, _, width, _ = self.area(photo)
        row = self.rows[min(max(self._row_number(photo) + rows, 0), len(self.rows) - 1)]
        return min(self.cells(row), key=lambda cell: abs(2 * (cell.left - left) + cell.width - width)).photo

    def _row_number(self, photo: int) -> int:
        return bisect_right(self._row_starts, photo) - 1

    def _rows_filled(self, start: int, end: int) -> float:
        return float(self._reach[end] - self._reach[start]) * self.row_height / self.width

    def _fill_rows(self, start: int, end: int) -> None:
        """The photos are shared out evenly, so that the last row is as full as the others."""
        filled = self._rows_filled(start, end)
        marks = np.linspace(self._reach[start], self._reach[end], max(1, round(filled)) + 1)
        middles = (self._reach[start:end] + self._reach[start + 1 : end + 1]) / 2
        cuts = np.unique(start + np.searchsorted(middles, marks))
        tallest = self.row_height * (_MOST_GROWTH if filled >= _LEAST_FILL else 1 / _LEAST_FILL)
        for (first, last), shape in zip(pairwise(cuts.tolist()), np.diff(self._reach[cuts]).tolist(), strict=True):
            groups = self._group_starts[bisect_left(self._group_starts, first) : bisect_left(self._group_starts, last)]
            apart = sum(group != first for group in groups)
            room = self.width - SPACING * (last - first - 1 - apart) - _BETWEEN_GROUPS * apart
            row = Row(self.height + HEADING_HEIGHT * bool(groups), min(room / shape, tallest), first, last)
            self.rows.append(row)
            self.height = row.top + row.height + SPACING


def layout_filling(photos: np.ndarray, width: int, row_height: int, height: int) -> TimelineLayout:
    """A few photos are shown larger, rather than as one row on an empty page."""
    layout = TimelineLayout(photos, width, row_height)
    for factor in _ENLARGEMENTS if layout.rows and 2 * layout.height < height else ():
        if (larger := TimelineLayout(photos, width, round(factor * row_height))).height <= height:
            return larger
    return layout


def _starts(keys: np.ndarray) -> list[int]:
    """Where each run of equal keys begins."""
    return [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist()] if len(keys) else []
