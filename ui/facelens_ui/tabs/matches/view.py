"""A drawing that can be zoomed and panned, and whose matches can be pointed at."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QTransform

from facelens.features.keypoints.crop import KeypointCrop
from facelens_ui.figures.drawing import Drawing
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.widgets.photo_view import PhotoView

_REACH = 7


class DrawingView(PhotoView):
    """Hovering shows a match and a click keeps it. Escape lets go."""

    pointed = Signal(object)
    """The highlighted match as (row, keypoint), or None."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.drawing: Drawing | None = None
        self.selected: tuple[int, int] | None = None
        self.overlay = self._paint
        self.on_paper = True
        self._blank = QImage(1, 1, QImage.Format.Format_ARGB32_Premultiplied)
        self._blank.fill(Qt.GlobalColor.transparent)
        self.setMouseTracking(True)
        self.clicked.connect(lambda point: self.select(self._match_at(point)))

    def show_drawing(self, drawing: Drawing | None) -> None:
        """The zoom and the selection stay for as long as they make sense."""
        before = self.drawing
        self.drawing = drawing
        same_size = bool(before and drawing and before.size == drawing.size)
        self.set_image(self._blank if drawing else None, drawing.size if drawing else None, keep_view=same_size)
        kept = _first_crops(before) == _first_crops(drawing) and self.selected in self._matches()
        self.select(self.selected if kept else None)

    def select(self, match: tuple[int, int] | None) -> None:
        self.selected = match
        self._highlight(match, force=True)

    def step(self, by: int) -> None:
        """Select the next match from the top down, or the previous one."""
        if matches := self._matches():
            at = matches.index(self.selected) + by if self.selected in matches else min(by, 0)
            self.select(matches[at % len(matches)])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if not event.buttons():
            self._highlight(self._match_at(self.to_photo(event.position())) or self.selected)

    def leaveEvent(self, event: QEvent) -> None:
        self._highlight(self.selected)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.selected:
            self.select(None)
        else:
            super().keyPressEvent(event)

    def _matches(self) -> list[tuple[int, int]]:
        if not isinstance(self.drawing, MatchDrawing):
            return []
        found = []
        for number, row in enumerate(self.drawing.rows):
            shown = row.shown(self.drawing.layers)
            found += [(number, index) for index in shown[row.ends(shown)[0][:, 1].argsort()].tolist()]
        return found

    def _match_at(self, point: QPointF) -> tuple[int, int] | None:
        if not isinstance(self.drawing, MatchDrawing):
            return None
        return self.drawing.match_at(point, _REACH / self.transform().m11())

    def _highlight(self, match: tuple[int, int] | None, force: bool = False) -> None:
        if isinstance(self.drawing, MatchDrawing) and match != self.drawing.highlighted:
            self.drawing.highlighted = match
            force = True
        if force:
            self.pointed.emit(match)
            self.update()

    def _paint(self, painter: QPainter, transform: QTransform) -> None:
        if self.drawing:
            painter.setTransform(transform)
            self.drawing.paint(painter)


def _first_crops(drawing: Drawing | None) -> list[KeypointCrop]:
    return [row.matches.sides[0].crop for row in drawing.rows] if isinstance(drawing, MatchDrawing) else []
