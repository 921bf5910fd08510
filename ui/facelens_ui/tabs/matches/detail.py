"""One match from close by: both patches, and the descriptors that the method compares."""

import cv2
import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from facelens.explanation.keypoints.details import MatchDetail
from facelens_ui.figures.drawing import write
from facelens_ui.theme import GAP, colours
from facelens_ui.widgets.images import to_qimage

_TILE = 86
_LABEL = 20
_HINT = "Point at a line or click it to see the two patches and their descriptors."


class DetailView(QWidget):
    """The first face's keypoint is above the second's."""

    def __init__(self) -> None:
        super().__init__()
        self.detail: MatchDetail | None = None
        self.setAccessibleName("The selected match")
        self.setFixedHeight(2 * _TILE + GAP // 2 + _LABEL)

    def show_detail(self, detail: MatchDetail | None) -> None:
        self.detail = detail
        self.setAccessibleDescription(", ".join(_captions(detail)) if detail else _HINT)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        c = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.detail is None:
                painter.setPen(QColor(c.line))
                painter.setBrush(QColor(c.window))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
                painter.setPen(QColor(c.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, _HINT)
                return
            lefts = np.linspace(0, self.width() - _TILE, 3).round().tolist()
            for left, caption in zip(lefts, _captions(self.detail), strict=False):
                area = QRectF(left - 12, self.height() - _LABEL, _TILE + 24, _LABEL)
                write(painter, area, caption, 12, c.text, align=Qt.AlignmentFlag.AlignHCenter)
            # One scale for both, so that they can be compared by eye.
            sift = np.array([end.sift for end in self.detail.ends])
            ritf = np.array([end.ritf for end in self.detail.ends if end.ritf is not None])
            for row, end in enumerate(self.detail.ends):
                patch, stars, grid = (QRectF(left, row * (_TILE + GAP // 2), _TILE, _TILE) for left in lefts)
                _paint_patch(painter, patch, end.patch, end.window)
                _paint_histograms(painter, stars, end.sift / max(sift.max(), 1e-6))
                if end.ritf is not None:
                    shades = np.rint(255 * (end.ritf - ritf.min()) / max(np.ptp(ritf), 1e-6)).astype(np.uint8)
                    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
                    painter.drawImage(grid, to_qimage(cv2.applyColorMap(shades, cv2.COLORMAP_VIRIDIS)[..., ::-1]))


def _captions(detail: MatchDetail) -> list[str]:
    if detail.chance is not None:
        return [detail.measure, "SIFT", "RITF"]
    if detail.distances is None:
        return ["Patches", detail.measure]
    sift, ritf = detail.distances
    return [detail.measure, f"SIFT {sift:.3f}", f"RITF χ² {ritf:.3f}"]


def _paint_patch(painter: QPainter, area: QRectF, pixels: np.ndarray, window: float) -> None:
    """With the square that SIFT describes."""
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(area, to_qimage(pixels))
    inset = area.width() * (1 - window) / 2
    painter.setPen(QPen(QColor("#4CC9FF"), 1.2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(area.adjusted(inset, inset, -inset, -inset))


def _paint_histograms(painter: QPainter, area: QRectF, values: np.ndarray) -> None:
    """Each of the 4 × 4 cells as a star of its eight directions."""
    cell = area.width() / 4
    painter.setPen(QPen(QColor(colours().line), 1))
    painter.setBrush(QColor(colours().window))
    painter.drawRects([QRectF(area.left() + x * cell, area.top() + y * cell, cell, cell) for y, x in np.ndindex(4, 4)])
    rows, columns, directions = np.indices(values.shape).reshape(3, -1)
    centres = (columns + 0.5 + 1j * (rows + 0.5)) * cell + complex(area.left(), area.top())
    tips = centres + np.sqrt(values.ravel()) * cell / 2 * np.exp(-1j * np.pi / 4 * directions)
    painter.setPen(QPen(QColor(colours().accent), 1.3))
    painter.drawLines([QLineF(a.real, a.imag, b.real, b.imag) for a, b in zip(centres, tips, strict=True)])
