"""The occlusion map, painted over a face."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from facelens.features.occlusion import REGIONS, region_grid
from facelens.vision.faces import Face

_TINT = QColor(230, 159, 0, 80)
_HATCH = QColor(255, 200, 80)
_GRID = QColor(255, 255, 255, 110)
_SHADOW = QColor(0, 0, 0, 130)


def cover_text(face: Face) -> str:
    """The covered share in words."""
    return f"{face.covered:.0%} covered" if face.covered else "Not covered"


def paint_cover(painter: QPainter, face: Face) -> None:
    """A faint grid with the covered regions hatched, so that colour is not the only sign. Units are photo pixels."""
    if face.occlusion is None:
        return
    corners = region_grid(face)
    origin = corners[0, 0]
    painter.save()
    painter.setTransform(QTransform(*(corners[0, 1] - origin), *(corners[1, 0] - origin), *origin), combine=True)
    paint_regions(painter, face.occlusion)
    painter.restore()


def paint_regions(painter: QPainter, occlusion: np.ndarray) -> None:
    """In units of one tile."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    lines = range(REGIONS + 1)
    painter.setPen(_pen(_GRID, 1))
    painter.drawLines([QLineF(0, at, REGIONS, at) for at in lines] + [QLineF(at, 0, at, REGIONS) for at in lines])

    tiles = [(int(column), int(row)) for row, column in np.argwhere(occlusion > 0.5)]
    area = QPainterPath()
    area.setFillRule(Qt.FillRule.WindingFill)
    for x, y in tiles:
        area.addPolygon(QPolygonF([QPointF(x, y), QPointF(x + 1, y), QPointF(x + 1, y + 1), QPointF(x, y + 1)]))
        area.closeSubpath()
    area = area.simplified()
    painter.fillPath(area, _TINT)
    for colour, width in ((_SHADOW, 2.5), (_HATCH, 1.2)):
        painter.setPen(_pen(colour, width))
        painter.drawLines([QLineF(x, y + 1, x + 1, y) for x, y in tiles])
        painter.setPen(_pen(colour, width + 1))
        painter.drawPath(area)


def _pen(colour: QColor, width: float) -> QPen:
    pen = QPen(colour, width)
    pen.setCosmetic(True)
    return pen
