"""The moving picture, with what is drawn over it."""

import time
from collections import deque
from statistics import median

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTransform

from facelens.video.preview import ShownFace, View
from facelens.vision.alignment import similarity_transform
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.cover_overlay import cover_text, paint_cover
from facelens_ui.widgets.face_boxes import FaceBox, caption, face_under, paint_boxes
from facelens_ui.widgets.images import to_qimage
from facelens_ui.widgets.photo_view import PhotoView

_METER_SECONDS = 2.0
_PICTURES = {"maybe": "May be a picture", "still": "Still picture"}


class LivePicture(PhotoView):
    """`caption` is written large, for someone who stands back from the screen. A `stale` picture is dimmed."""

    face_clicked = Signal(object)

    def __init__(self) -> None:
        super().__init__("Live picture")
        self.view: View | None = None
        self.subject: int | None = None
        self.caption = ""
        self.stale = False
        self.show_cover = False
        self.show_guesses = False
        self.painted: deque[tuple[float, float]] = deque(maxlen=600)
        """When each of the latest frames was captured, and when it was first painted."""
        self.overlay = self._paint_overlay
        self.clicked.connect(self._click)

    def show_view(self, view: View | None) -> None:
        earlier = self.view
        self.view = view
        if view is None:
            self.painted.clear()
            self.set_image(None)
        elif earlier is None or view.frame is not earlier.frame:
            self.set_image(to_qimage(view.frame.pixels), keep_view=earlier is not None)
        self.update()
        if names := ", ".join(self._label(face) for face in (view.faces if view else ()) if face.decided):
            self.setAccessibleDescription(f"In view: {names}")
        else:
            self.setAccessibleDescription("Nobody is in view")

    def pace(self) -> tuple[float, float] | None:
        """Frames a second, and seconds from capture to the screen."""
        recent = [pair for pair in self.painted if time.monotonic() - pair[1] < _METER_SECONDS]
        if len(recent) < 2 or recent[-1][1] == recent[0][1]:
            return None
        return (len(recent) - 1) / (recent[-1][1] - recent[0][1]), median(shown - made for made, shown in recent)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.view and (not self.painted or self.painted[-1][0] != self.view.frame.captured):
            self.painted.append((self.view.frame.captured, time.monotonic()))

    def _click(self, point: QPointF) -> None:
        faces = self.view.faces if self.view and not self.stale else ()
        if (index := face_under([face.detection for face in faces], point)) is not None:
            self.face_clicked.emit(faces[index])

    def _paint_overlay(self, painter: QPainter, transform: QTransform) -> None:
        if self.view is None:
            return
        area = transform.mapRect(QRectF(0, 0, *self.view.frame.size))
        if self.stale:
            painter.fillRect(area, QColor(0, 0, 0, 170))
        else:
            for face in self.view.faces if self.show_cover else ():
                _paint_moved_cover(painter, transform, face)
            paint_boxes(painter, transform, [self._box(face) for face in self.view.faces])
        if self.caption:
            _paint_caption(painter, area.intersected(QRectF(self.rect())), self.caption)

    def _label(self, face: ShownFace) -> str:
        return caption(face.name, face.maybe, face.guess if self.show_guesses else None)

    def _box(self, face: ShownFace) -> FaceBox:
        text = self._label(face) if face.decided else "…"
        if face.picture and face.decided:
            # First, since a long label loses its end.
            text = f"{_PICTURES[face.picture]} · {text}"
        if self.show_cover and face.latest.covered:
            text = f"{text} · {cover_text(face.latest)}"
        return FaceBox(face.detection, None if face.picture == "still" else face.name, face.track == self.subject, text)


def _paint_moved_cover(painter: QPainter, transform: QTransform, face: ShownFace) -> None:
    """The map is from the latest look, and the head has moved since."""
    since = similarity_transform(face.latest.in_photo.landmarks, face.detection.landmarks)
    painter.save()
    painter.setTransform(QTransform(*since.T.ravel().tolist()) * transform)
    paint_cover(painter, face.latest)
    painter.restore()


def _paint_caption(painter: QPainter, area: QRectF, text: str) -> None:
    font = painter.font()
    font.setPixelSize(22)
    font.setBold(True)
    painter.setFont(font)
    pill = QRectF(0, area.top() + MARGIN, painter.fontMetrics().horizontalAdvance(text) + 2.5 * MARGIN, 46)
    pill.moveLeft(area.center().x() - pill.width() / 2)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 180))
    painter.drawRoundedRect(pill, 23, 23)
    painter.setPen(QColor("white"))
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
