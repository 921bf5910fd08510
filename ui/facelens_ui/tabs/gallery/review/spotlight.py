"""A face in its photo, with the rest of the photo dimmed."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelens.vision.faces import Detection
from facelens_ui.tabs.gallery.face_marks import frame_path, frame_round, paint_names, rounded_path
from facelens_ui.tabs.gallery.scene import Scene
from facelens_ui.theme import MARGIN, colours
from facelens_ui.widgets.images import paint_picture

_RADIUS = 12
# A photo is cut to fill the frame if that keeps this much of it.
_LEAST_KEPT = 0.72
_SMALLEST_FACE_SHARE = 0.16
_LARGEST_FACE_SHARE = 0.6
_MOST_ZOOM = 3.0


class Spotlight(QWidget):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        self.face: int | None = None
        self._drawn: QPixmap | None = None
        self.setAccessibleName("The face in its photo")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(90)

    def show_face(self, scene: Scene | None, face: int | None) -> None:
        self.scene = scene
        self.face = face
        self._drawn = None
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect())
        scene = self.scene
        if (
            scene
            and scene.image
            and (self._drawn is None or self._drawn.size() != self.size() * self.devicePixelRatioF())
        ):
            self._drawn = self._draw(scene, scene.image)
        with QPainter(self) as painter:
            paint_picture(painter, area, self._drawn, _RADIUS, colours().hover)
            if scene and scene.problem:
                painter.setPen(QColor(colours().muted))
                words = area.adjusted(MARGIN, 0, -MARGIN, 0)
                painter.drawText(words, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, scene.problem)

    def _draw(self, scene: Scene, image: QImage) -> QPixmap:
        area = QRectF(self.rect())
        own = next((each.record.detection for each in scene.faces if each.record.id == self.face), None)
        # A video's faces were placed in other frames than the one shown.
        own = own if scene.photo.duration is None else None
        size = QSizeF(*scene.photo.size)
        transform = self._framing(size, own)
        drawn = QPixmap(self.size() * self.devicePixelRatioF())
        with QPainter(drawn) as painter:
            painter.scale(self.devicePixelRatioF(), self.devicePixelRatioF())
            painter.setFont(self.font())
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            place = transform.mapRect(QRectF(QPointF(), size))
            if not place.contains(area):
                painter.drawImage(area, _haze(image))
                painter.fillRect(area, QColor(0, 0, 0, 90))
            painter.drawImage(place, _shrunk(image, place.width() * self.devicePixelRatioF()))
            if own:
                frame = frame_round(own, transform)
                painter.fillPath(rounded_path(area, 0) - frame_path(frame), QColor(0, 0, 0, 85))
                painter.strokePath(frame_path(frame), QPen(QColor("white"), 2))
                others = [each for each in scene.faces if each.name and each.record.id != self.face]
                names = [(frame_round(each.record.detection, transform), each.name or "") for each in others]
                paint_names(painter, names, area, avoid=[frame])
        return drawn

    def _framing(self, size: QSizeF, face: Detection | None) -> QTransform:
        """The whole photo, or as much as fills the frame. A face in a crowd is brought nearer."""
        fit, fill = sorted((self.width() / size.width(), self.height() / size.height()))
        close_up = face is not None and fill * face.side > _LARGEST_FACE_SHARE * self.height()
        scale = fill if fit / fill >= _LEAST_KEPT and not close_up else fit
        x, y = face.centre if face else (size.width() / 2, size.height() / 2)
        if face:
            scale = min(max(scale, _SMALLEST_FACE_SHARE * self.height() / face.side), _MOST_ZOOM * fill)
        left = _placed(self.width(), scale * size.width(), scale * x)
        top = _placed(self.height(), scale * size.height(), scale * y)
        return QTransform.fromTranslate(left, top).scale(scale, scale)


def _placed(room: float, length: float, middle: float) -> float:
    """Where a picture starts, so that its point `middle` is as central as can be without leaving a gap."""
    return (room - length) / 2 if length <= room else min(max(room / 2 - middle, room - length), 0)


def _shrunk(image: QImage, width: float) -> QImage:
    """Painting alone would shimmer where it shrinks by more than half."""
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.scaledToWidth(round(width), smooth) if image.width() > 2 * width else image


def _haze(image: QImage) -> QImage:
    how = (Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation)
    return image.scaled(48, 48).scaled(4, 3, *how).scaled(48, 36, *how).scaled(12, 9, *how)
