"""Where each photo lies in a timeline: whole pictures in justified rows, under years and months."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from facelens.workflows.records import StoredPhoto

ROW_HEIGHT, SPACING = 150, 4
_YEAR, _MONTH = 52, 34
# A panorama or a strip is shown cut to these shapes.
_NARROWEST, _WIDEST = 0.45, 3.2


@dataclass(frozen=True)
class Heading:
    text: str
    is_year: bool


class TimelineLayout:
    """`rows` are (top, height, content), where the content is a heading or a range of photos."""

    def __init__(self, photos: Sequence[StoredPhoto], width: int) -> None:
        self.photos, self.width = photos, width
        self._shapes = [min(max(each.size[0] / each.size[1], _NARROWEST), _WIDEST) for each in photos]
        self.rows: list[tuple[float, float, Heading | range]] = []
        self.height, start, last_year = 0.0, 0, None
        for month, own in groupby(photos, lambda each: each.taken and (each.taken.year, each.taken.month)):
            first, *others = own
            if month is None or month[0] != last_year:
                self._add(_YEAR, Heading(str(month[0]) if month else "No date", True))
            if month:
                last_year = month[0]
                self._add(_MONTH, Heading(f"{first.taken:%B}", False))
            self._justify(start, start := start + 1 + len(others))
        self._tops = [top for top, *_ in self.rows]
        self._photo_rows = [row for row in self.rows if isinstance(row[2], range)]

    def between(self, top: float, bottom: float) -> Sequence[tuple[float, float, Heading | range]]:
        return self.rows[max(bisect_right(self._tops, top) - 1, 0) : bisect_right(self._tops, bottom)]

    def cells(self, height: float, photos: range) -> Iterator[tuple[int, float, float]]:
        """Each photo of a row, with its left edge and its width."""
        left = 0.0
        for index in photos:
            yield index, left, self._shapes[index] * height
            left += self._shapes[index] * height + SPACING

    def photo_at(self, x: float, y: float) -> int | None:
        for top, height, content in self.between(y, y):
            if isinstance(content, range) and top <= y <= top + height:
                return next((i for i, left, width in self.cells(height, content) if left <= x <= left + width), None)
        return None

    def area(self, index: int) -> tuple[float, float, float, float]:
        top, height, content = self._photo_rows[self._row_of(index)]
        assert isinstance(content, range)
        return next((left, top, width, height) for each, left, width in self.cells(height, content) if each == index)

    def beside(self, index: int, rows: int) -> int:
        """The photo so many rows below, or above."""
        left, _, width, _ = self.area(index)
        _, height, content = self._photo_rows[min(max(self._row_of(index) + rows, 0), len(self._photo_rows) - 1)]
        assert isinstance(content, range)
        return min(self.cells(height, content), key=lambda cell: abs(2 * (cell[1] - left) + cell[2] - width))[0]

    def _row_of(self, index: int) -> int:
        return bisect_right(self._photo_rows, index, key=lambda row: row[2][0]) - 1  # type: ignore[index]

    def _justify(self, start: int, end: int) -> None:
        total = 0.0
        for index in range(start, end):
            total += self._shapes[index]
            height = (self.width - SPACING * (index - start)) / total
            if height <= 1.1 * ROW_HEIGHT or index == end - 1:
                self._add(height if height <= 1.1 * ROW_HEIGHT else ROW_HEIGHT, range(start, index + 1))
                start, total = index + 1, 0.0

    def _add(self, height: float, content: Heading | range) -> None:
        self.rows.append((self.height, height, content))
        self.height += height + SPACING
