"""A picture that can be zoomed, panned and clicked."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelens_ui.theme import MARGIN, PAGE_MARGIN, colours

_MOST_ZOOM = 40.0
_KEY_ZOOM = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8, Qt.Key.Key_0: 0.0}
_KEY_PAN = {Qt.Key.Key_Left: (1, 0), Qt.Key.Key_Right: (-1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}


class PhotoView(QWidget):
    """The wheel or + and - zoom, dragging or the arrows pan, and 0 or a double click fits the picture again.

    `overlay(painter, transform)` draws over the picture. The painter is in the widget's pixels, so that lines and text
    keep their size, and `transform` maps the photo's pixels to them.
    """

    clicked = Signal(QPointF)
    """In pixels of the photo."""

    def __init__(self, name: str = "Photo") -> None:
        super().__init__()
        self.overlay: Callable[[QPainter, QTransform], None] | None = None
        self.mirrored = False
        self.on_paper = False
        """Whether it stands on the page itself, as a drawing does, rather than on a canvas."""
        self._halvings: list[QImage] = []
        self._size = QSizeF(1, 1)
        self._zoom = 1.0
        self._centre = QPointF()
        self._pressed = self._dragged = QPointF()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def set_image(
        self,
        image: QImage | None,
        size: tuple[int, int] | None = None,
        keep_view: bool = False,
        halvings: Sequence[QImage] = (),
    ) -> None:
        """`size` is the photo's, where `image` is a smaller copy of it. `halvings` of it may come ready made."""
        self._halvings = [image, *halvings] if image else []
        if image:
            self._size = QSizeF(*size) if size else QSizeF(image.size())
        if not keep_view:
            self._zoom = 1.0
        self._keep_in_sight()

    @property
    def zoomed(self) -> bool:
        return self._zoom > 1

    def transform(self) -> QTransform:
        scale = self._scale()
        transform = QTransform.fromTranslate(self.width() / 2, self.height() / 2)
        transform.scale(-scale if self.mirrored else scale, scale)
        return transform.translate(-self._centre.x(), -self._centre.y())

    def to_photo(self, point: QPointF) -> QPointF:
        return self.transform().inverted()[0].map(point)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """A factor of 0 fits the picture."""
        about = about or QRectF(self.rect()).center()
        before = self.to_photo(about)
        self._zoom = min(max(self._zoom * factor, 1.0), _MOST_ZOOM)
        self._centre += before - self.to_photo(about)
        self._keep_in_sight()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours(self).window if self.on_paper else colours(self).canvas))
            if not self._halvings:
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(self.transform())
            painter.drawImage(QRectF(QPointF(), self._size), self._image_for_screen())
            painter.resetTransform()
            if self.overlay:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.overlay(painter, self.transform())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0015 ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._dragged = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._pan(self._dragged, event.position())
            self._dragged = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (event.position() - self._pressed).manhattanLength() < 5:
            self.clicked.emit(self.to_photo(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.zoom_by(0 if self.zoomed else 2.5, event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key in _KEY_ZOOM:
            self.zoom_by(_KEY_ZOOM[key])
        elif key in _KEY_PAN and self.zoomed:
            self._pan(QPointF(), QPointF(*_KEY_PAN[key]) * 60)
        else:
            super().keyPressEvent(event)

    def _scale(self) -> float:
        margins = 2 * (PAGE_MARGIN if self.on_paper else MARGIN)
        fit = min((self.width() - margins) / self._size.width(), (self.height() - margins) / self._size.height())
        return max(fit, 1e-4) * self._zoom

    def _pan(self, start: QPointF, end: QPointF) -> None:
        self._centre += self.to_photo(start) - self.to_photo(end)
        self._keep_in_sight()

    def _keep_in_sight(self) -> None:
        middle = QPointF(self._size.width(), self._size.height()) / 2
        reach = middle * (1 - 1 / self._zoom)
        off = self._centre - middle
        self._centre = middle + QPointF(
            min(max(off.x(), -reach.x()), reach.x()), min(max(off.y(), -reach.y()), reach.y())
        )
        self.update()

    def _image_for_screen(self) -> QImage:
        """Qt's smoothing reads four pixels, and so shimmers when it shrinks by more than half."""
        wanted = self._size.width() * self._scale() * self.devicePixelRatioF()
        while self._halvings[-1].width() >= max(2 * wanted, 64):
            last = self._halvings[-1]
            self._halvings.append(last.scaledToWidth(last.width() // 2, Qt.TransformationMode.SmoothTransformation))
        return next((image for image in self._halvings if image.width() < 2 * wanted), self._halvings[-1])
