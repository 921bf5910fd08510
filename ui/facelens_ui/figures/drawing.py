"""A drawing that is made once and shown on screen, or saved as PNG or SVG."""

from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath
from PySide6.QtSvg import QSvgGenerator

from facelens.files import atomic_path
from facelens_ui.theme import MARGIN, colours
from facelens_ui.widgets.images import save_image

_DENSITY = 2


class Drawing(Protocol):
    size: tuple[int, int]

    def paint(self, painter: QPainter) -> None:
        """In the drawing's own units, on a background that is already filled."""


def drawing_image(drawing: Drawing) -> QImage:
    size = _page_size(drawing)
    image = QImage(size * _DENSITY, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        painter.scale(_DENSITY, _DENSITY)
        _paint_page(painter, drawing, size)
    return image


def save_drawing(drawing: Drawing, path: Path) -> None:
    """As vector graphics if `path` ends in .svg, and otherwise in the format that its suffix names."""
    size = _page_size(drawing)
    if path.suffix.lower() == ".svg":
        # Qt would only log a failure to write, and would hold the file open, which on Windows keeps it from moving.
        svg = QSvgGenerator()
        written = QBuffer()
        svg.setOutputDevice(written)
        svg.setSize(size)
        svg.setViewBox(QRectF(0, 0, size.width(), size.height()))
        svg.setTitle("FaceLens")
        svg.setDescription("")
        with QPainter(svg) as painter:
            _paint_page(painter, drawing, size)
        with atomic_path(path) as scratch:
            scratch.write_bytes(written.data().data())
    else:
        save_image(drawing_image(drawing), path)


def paint_rounded(painter: QPainter, area: QRectF, image: QImage, radius: float) -> None:
    painter.drawImage(area, image)
    round_corners(painter, area, radius)


def round_corners(painter: QPainter, area: QRectF, radius: float) -> None:
    """They are covered with the paper's colour, since a clip would be jagged and an SVG knows no texture."""
    corners = QPainterPath()
    corners.addRect(area.adjusted(-1, -1, 1, 1))
    corners.addRoundedRect(area, radius, radius)
    painter.fillPath(corners, QColor(colours().window))


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    pixels: int,
    colour: str,
    bold: bool = False,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
) -> float:
    """One line of text, cut to fit `area`. Returns its width."""
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(area.width()))
    painter.drawText(area, align | Qt.AlignmentFlag.AlignVCenter, text)
    return painter.fontMetrics().horizontalAdvance(text)


def write_paragraph(painter: QPainter, area: QRectF, text: str, pixels: int, colour: str) -> None:
    """Wrapped, from the top of `area`."""
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(False)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap, text)


def _page_size(drawing: Drawing) -> QSize:
    return QSize(*drawing.size) + QSize(2 * MARGIN, 2 * MARGIN)


def _paint_page(painter: QPainter, drawing: Drawing, size: QSize) -> None:
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.fillRect(0, 0, size.width(), size.height(), QColor(colours().window))
    painter.translate(MARGIN, MARGIN)
    drawing.paint(painter)
