"""Between the engine's pixels and Qt's."""

from pathlib import Path

import cv2
import numpy as np
from PySide6.QtCore import QMimeData, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPixmap, QTransform

from facelens.errors import FaceLensError
from facelens.files import atomic_path
from facelens.vision.photos import Photo
from facelens_ui.exports import PICTURE_MARK, check_picture_path


def to_qimage(pixels: np.ndarray) -> QImage:
    """A copy of RGB or grey uint8 pixels, in the format that paints fastest. Safe on any thread."""
    rows, columns = pixels.shape[:2]
    image = QImage(columns, rows, QImage.Format.Format_RGB32)
    # OpenCV lets go of the GIL, so that a large photo does not stall the window.
    target = np.frombuffer(image.bits(), np.uint8).reshape(rows, columns, 4)
    cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA if pixels.ndim == 3 else cv2.COLOR_GRAY2BGRA, target)
    return image


def to_pixels(image: QImage) -> np.ndarray:
    """(rows, columns, RGB)."""
    rgb = image.convertToFormat(QImage.Format.Format_RGB888)
    lines = np.frombuffer(rgb.constBits(), np.uint8).reshape(rgb.height(), rgb.bytesPerLine())
    return lines[:, : rgb.width() * 3].reshape(rgb.height(), rgb.width(), 3).copy()


def pasted_photo(data: QMimeData) -> Photo | None:
    """The picture that was pasted or dropped without a file."""
    image = QImage(data.imageData()) if data.hasImage() else QImage()
    return None if image.isNull() else Photo.from_pixels(to_pixels(image))


def paint_picture(painter: QPainter, area: QRectF, picture: QPixmap | None, radius: float, blank: str) -> None:
    """Fill `area`, which has rounded corners, with the middle of `picture`, or else with the colour `blank`."""
    brush = QBrush(picture) if picture else QBrush(QColor(blank))
    if picture:
        scale = max(area.width() / picture.width(), area.height() / picture.height())
        corner = area.center() - QPointF(picture.width(), picture.height()) * scale / 2
        brush.setTransform(QTransform.fromTranslate(corner.x(), corner.y()).scale(scale, scale))
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawRoundedRect(area, radius, radius)


def rounded(image: QImage, side: int, radius: float = 8) -> QPixmap:
    """The middle square of `image` with rounded corners, at double density so that it is sharp on any screen."""
    pixels = 2 * side
    scaled = image.scaled(
        pixels, pixels, Qt.AspectRatioMode.KeepAspectRatioByExpanding, Qt.TransformationMode.SmoothTransformation
    )
    brush = QBrush(scaled)
    brush.setTransform(QTransform.fromTranslate((pixels - scaled.width()) // 2, (pixels - scaled.height()) // 2))
    result = QPixmap(pixels, pixels)
    result.fill(Qt.GlobalColor.transparent)
    with QPainter(result) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(brush)
        painter.drawRoundedRect(QRectF(result.rect()), 2 * radius, 2 * radius)
    result.setDevicePixelRatio(2)
    return result


def save_image(image: QImage, path: Path) -> None:
    """In the format that the suffix names."""
    check_picture_path(path)
    image.setText("Software", PICTURE_MARK)
    with atomic_path(path) as scratch:
        scratch.touch()
        if not image.save(str(scratch)):
            raise FaceLensError(f"{path} could not be saved. Its name should end in .png or .jpg.")
