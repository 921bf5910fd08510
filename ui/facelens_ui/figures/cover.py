"""A face beside its occlusion map, as a picture to save."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPainterPath

from facelens.features.occlusion import region_grid
from facelens.vision.faces import Face
from facelens_ui.figures.drawing import save_drawing, write
from facelens_ui.theme import colours
from facelens_ui.widgets.cover_overlay import cover_text, paint_cover
from facelens_ui.widgets.images import to_qimage

_SIDE = 320
_GAP = 16
_CAPTION = 36
# The picture is this many times as wide as the grid, if the photo has that much.
_REACH = 1.7


@dataclass
class _CoverDrawing:
    face: Face
    size = (2 * _SIDE + _GAP, _SIDE + _CAPTION)

    def paint(self, painter: QPainter) -> None:
        for place, caption in enumerate(("Face", f"Occlusion map: {cover_text(self.face).lower()}")):
            area = QRectF(place * (_SIDE + _GAP), 0, _SIDE, _SIDE)
            self._paint_face(painter, area, with_map=bool(place))
            write(painter, QRectF(area.left(), _SIDE, _SIDE, _CAPTION), caption, 15, colours().text, bold=True)

    def _paint_face(self, painter: QPainter, area: QRectF, with_map: bool) -> None:
        face = self.face
        corners = region_grid(self.face).reshape(-1, 2)
        frame = QPainterPath()
        frame.addRoundedRect(area, 8, 8)
        painter.save()
        painter.setClipPath(frame)
        extent = np.array(face.image.shape[1::-1]) * face.zoom
        shown = min(_REACH * np.ptp(corners, axis=0).max(), extent.min())
        corner = face.origin + (corners.mean(0) - face.origin - shown / 2).clip(0, extent - shown)
        painter.translate(area.topLeft())
        painter.scale(_SIDE / shown, _SIDE / shown)
        painter.translate(-QPointF(*corner))
        painter.drawImage(QRectF(*face.origin, *extent), to_qimage(face.image))
        if with_map:
            paint_cover(painter, face)
        painter.restore()


def save_cover_map(face: Face, path: Path) -> None:
    save_drawing(_CoverDrawing(face), path)
