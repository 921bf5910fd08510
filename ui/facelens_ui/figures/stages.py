"""The steps of a stage for two faces, as two grids of small pictures."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from facelens.explanation.keypoints.stages import Stage, Tile
from facelens_ui.figures.drawing import write
from facelens_ui.theme import GAP, colours
from facelens_ui.widgets.images import to_qimage

_GRID = 450
_BETWEEN = 28
_HEADING = 30
_LABEL = 22


class StageDrawing:
    def __init__(self, stage: Stage, faces: Sequence[Sequence[Tile]]) -> None:
        self._explanation = stage.explanation
        self._tiles: list[tuple[str, QImage, QRectF]] = []
        columns = math.ceil(math.sqrt(len(faces[0])))
        width = (_GRID + GAP) / columns - GAP
        height = width * stage.size[1] / stage.size[0]
        for side, tiles in enumerate(faces):
            for number, tile in enumerate(tiles):
                row, column = divmod(number, columns)
                corner = side * (_GRID + _BETWEEN) + column * (width + GAP), _HEADING + row * (height + _LABEL)
                self._tiles.append((tile.title, _image(tile), QRectF(*corner, width, height)))
        self.size = 2 * _GRID + _BETWEEN, round(self._tiles[-1][2].bottom()) + _LABEL

    def paint(self, painter: QPainter) -> None:
        write(painter, QRectF(0, 0, self.size[0], _HEADING - GAP), self._explanation, 15, colours().text)
        for title, image, area in self._tiles:
            painter.drawImage(area, image)
            write(painter, QRectF(area.left(), area.bottom(), area.width(), _LABEL - 2), title, 12, colours().muted)


def _image(tile: Tile) -> QImage:
    grey = np.rint(tile.values.clip(0, 1) * 255).astype(np.uint8)
    return to_qimage(cv2.applyColorMap(grey, cv2.COLORMAP_VIRIDIS)[..., ::-1] if tile.codes else grey)
