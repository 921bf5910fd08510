"""A copy as it will be written, on which a click blurs or clears a face."""

from statistics import median

from PySide6.QtCore import QPointF, QRectF, Signal
from PySide6.QtGui import QKeySequence, QShortcut

from facelens.vision.photos import Photo
from facelens.workflows.records import Blurring
from facelens_ui.tabs.gallery.box_view import BoxView, Marked
from facelens_ui.widgets.images import to_qimage

# Where the photo has no face to go by, a click blurs this share of its shorter side.
_USUAL_HEAD = 0.1


class CopyPreview(BoxView):
    """The keys N, Enter and B go to the next face, blur or clear it, and start a box round a missed one."""

    edited = Signal(object)
    """The photo's new `Blurring`."""

    def __init__(self) -> None:
        super().__init__(framed=False)
        self.setAccessibleName("The copy")
        self.blurring: Blurring | None = None
        self.clicked.connect(self._click)
        self.entered.connect(self._enter)
        QShortcut(QKeySequence("N"), self, self.choose_next)
        QShortcut(QKeySequence("B"), self, self._start_box)

    def show_copy(self, photo: Photo | None, blurring: Blurring | None) -> None:
        """Without a `blurring` it is copied as it is."""
        same = bool(blurring and self.blurring and blurring.photo == self.blurring.photo)
        self.blurring = blurring
        heads = blurring.heads if blurring else ()
        self.faces = [Marked(head.place, "Click to clear" if head.blurred else "Click to blur", True) for head in heads]
        if not same:
            self.choose(None)
        if photo is None:
            return self.set_image(None)
        size = blurring.size if blurring else photo.size
        self.bounds = QRectF(0, 0, *size)
        self.set_image(to_qimage(blurring.applied_to(photo) if blurring else photo.pixels), size, keep_view=same)

    def _click(self, point: QPointF) -> None:
        if self.blurring and self.chosen is not None:
            self.edited.emit(self.blurring.toggled(self.chosen))
        elif self.blurring and self.bounds.contains(point):
            sides = [head.place.side for head in self.blurring.heads if not head.guess]
            side = median(sides or [_USUAL_HEAD * min(self.blurring.size)])
            self.edited.emit(self.blurring.with_head((point.x() - side / 2, point.y() - side / 2, side, side)))
        self.choose(None)

    def _start_box(self) -> None:
        if self.blurring:
            self.start_drawing()

    def _enter(self) -> None:
        if self.blurring and (box := self.drawn):
            self.edited.emit(self.blurring.with_head(box))
            self.choose(None)
        elif self.blurring and self.chosen is not None:
            self.edited.emit(self.blurring.toggled(self.chosen))
