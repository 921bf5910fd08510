"""The steps of a trained method: rows of small pictures, above a row of votes."""

import math
from collections.abc import Sequence

import cv2
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from facelens.features.occlusion import CELLS
from facelens.progress import Insight
from facelens_ui.figures.drawing import write
from facelens_ui.theme import GAP, colours
from facelens_ui.widgets.cover_overlay import paint_regions
from facelens_ui.widgets.images import to_qimage

_HEADING = 26
_CAPTION = 20
_BAR = 24
_LABEL = 128
_READING = 52
_BETWEEN = 24
_SMALLEST_PICTURE = 72
_LARGEST_PICTURE = 230
# Pictures of a few pixels are enlarged this far, which Qt would do with visible squares.
_SMOOTH_HEIGHT = 200


class StepsDrawing:
    """It fills `area`, and grows downwards if that is too low."""

    def __init__(self, steps: Sequence[Insight], area: QRectF) -> None:
        self._rows = [(step, _images(step)) for step in steps if step.pictures]
        self._votes = [step for step in steps if step.shares]
        self._area = area
        self._columns = 2 if len(self._rows) < 2 or len(self._votes) < 3 else 3
        self._votes_height = _HEADING + _BAR * max((len(step.shares) for step in self._votes), default=0) + GAP
        votes = self._votes_height * math.ceil(len(self._votes) / self._columns) - GAP
        room = (area.height() - votes) / max(len(self._rows), 1) - _HEADING - _CAPTION - GAP
        self._side = min(max(room, _SMALLEST_PICTURE), _LARGEST_PICTURE)
        self.bottom = area.top() + votes + sum(self._row_height(images) for _, images in self._rows)

    def paint(self, painter: QPainter) -> None:
        area = QRectF(self._area)
        for step, images in self._rows:
            _paint_heading(painter, area, step)
            self._paint_pictures(painter, area.adjusted(0, _HEADING, 0, 0), step, images)
            area.setTop(area.top() + self._row_height(images))
        width = (area.width() + _BETWEEN) / self._columns
        for number, step in enumerate(self._votes):
            line, place = divmod(number, self._columns)
            top = area.top() + line * self._votes_height
            _paint_votes(painter, QRectF(area.left() + place * width, top, width - _BETWEEN, 0), step)

    def _picture_height(self, images: Sequence[QImage]) -> float:
        room = self._area.width() - GAP * (len(images) - 1)
        return min(self._side, room / sum(image.width() / image.height() for image in images))

    def _row_height(self, images: Sequence[QImage]) -> float:
        return _HEADING + self._picture_height(images) + _CAPTION + GAP

    def _paint_pictures(self, painter: QPainter, area: QRectF, step: Insight, images: Sequence[QImage]) -> None:
        height = self._picture_height(images)
        left = area.left()
        widths = [height * image.width() / image.height() for image in images]
        # Captions need more room than a narrow picture has.
        gap = min(
            max(GAP, _SMALLEST_PICTURE + 2 * GAP - min(widths)), (area.width() - sum(widths)) / max(len(images) - 1, 1)
        )
        for caption, image, width in zip(step.pictures, images, widths, strict=True):
            place = QRectF(left, area.top(), width, height)
            painter.drawImage(place, image)
            if caption in step.maps:
                painter.save()
                painter.translate(place.topLeft())
                painter.scale(width / CELLS, height / CELLS)
                painter.translate(0.5, 0.5)
                paint_regions(painter, step.maps[caption])
                painter.restore()
            write(painter, QRectF(left, place.bottom(), width + gap, _CAPTION), caption, 12, colours().muted)
            left += width + gap


def _images(step: Insight) -> list[QImage]:
    images = []
    for pixels in step.pictures.values():
        zoom = _SMOOTH_HEIGHT / len(pixels) if len(pixels) < _SMALLEST_PICTURE else 1
        images.append(to_qimage(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)))
    return images


def _paint_heading(painter: QPainter, area: QRectF, step: Insight) -> None:
    line = QRectF(area.left(), area.top(), area.width(), _HEADING - 4)
    line.setLeft(line.left() + write(painter, line, step.title, 15, colours().text, bold=True) + 12)
    write(painter, line, step.note, 13, colours().muted)


def _paint_votes(painter: QPainter, area: QRectF, step: Insight) -> None:
    c = colours()
    _paint_heading(painter, area, step)
    for number, (label, share) in enumerate(step.shares.items()):
        line = QRectF(area.left(), area.top() + _HEADING + number * _BAR, area.width(), _BAR)
        track = QRectF(line.left() + _LABEL, line.center().y() - 4, line.width() - _LABEL - _READING, 8)
        marked = label == step.marked
        write(painter, line.adjusted(0, 0, track.left() - line.right() - 4, 0), label, 14, c.text, bold=marked)
        write(painter, line, step.reading(label), 14, c.muted, align=Qt.AlignmentFlag.AlignRight)
        painter.setPen(Qt.PenStyle.NoPen)
        for filled, colour in ((1, c.line), (share, c.accent if marked or step.marked is None else c.muted)):
            painter.setBrush(QColor(colour))
            painter.drawRoundedRect(track.adjusted(0, 0, (filled - 1) * track.width(), 0), 4, 4)
