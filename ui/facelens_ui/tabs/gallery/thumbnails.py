"""Small pictures, made on jobs when they first come into view."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QRectF, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.theme import colours
from facelens_ui.widgets.images import paint_picture, to_qimage

Loader = Callable[[Workspace, Sequence[int], int], dict[int, np.ndarray]]

# More than a large screen shows at once.
_KEPT_AREA = 9_000_000
_MOST_KEPT = 1000


class _Kept(NamedTuple):
    picture: QPixmap | None
    version: object


class Thumbnails(QObject):
    """`load(workspace, ids, side)` makes pictures, `batch` at a time. Only what was painted last is waited for."""

    arrived = Signal()

    def __init__(self, context: AppContext, load: Loader, side: int, batch: int) -> None:
        super().__init__(context)
        self.side = side
        self._context = context
        self._load = load
        self._batch = batch
        self._kept: OrderedDict[int, _Kept] = OrderedDict()
        self._wanted: dict[int, object] = {}
        self._loading = False
        context.workspace_changed.connect(self.clear)
        context.person_erased.connect(self.clear)

    def get(self, key: int | None, version: object = None) -> QPixmap | None:
        """It is made again when its `version` or the `side` has changed. Meanwhile the old one stands in."""
        if key is None:
            return None
        kept = self._kept.get(key)
        if kept is None or kept.version != (version, self.side):
            self._wanted[key] = (version, self.side)
            if not self._loading:
                self._loading = True
                QTimer.singleShot(0, self, self._load_next)
        if kept:
            self._kept.move_to_end(key)
        return kept.picture if kept else None

    def clear(self) -> None:
        self._kept = OrderedDict()
        self.arrived.emit()

    def _load_next(self) -> None:
        versions = dict(list(self._wanted.items())[: self._batch])
        workspace = self._context.workspace
        kept = self._kept
        density = min(2.0, max(screen.devicePixelRatio() for screen in QGuiApplication.screens()))
        pixels = round(density * self.side)

        def work(_: object) -> dict[int, QImage]:
            return {key: to_qimage(made) for key, made in self._load(workspace, list(versions), pixels).items()}

        def keep(images: dict[int, QImage]) -> None:
            for key, version in versions.items():
                kept[key] = _Kept(QPixmap.fromImage(images[key]) if key in images else None, version)
            while len(kept) > min(_KEPT_AREA / self.side**2, _MOST_KEPT):
                kept.popitem(last=False)
            # The arrival repaints, which asks again for whatever is still in view.
            self._wanted = {}
            self._loading = False
            self.arrived.emit()

        def fail(error: Exception) -> None:
            keep({})
            self._context.failed.emit(error)

        self._context.jobs.run(self, work, keep, fail)


class FacePicture(QWidget):
    """One of the library's faces. Without a `radius` it is round."""

    def __init__(self, thumbnails: Thumbnails, side: int, radius: float | None = None) -> None:
        super().__init__()
        self.face: int | None = None
        self._thumbnails = thumbnails
        self._radius = radius or side / 2
        self.setFixedSize(side, side)
        thumbnails.arrived.connect(self.update)

    def show_face(self, face: int | None) -> None:
        self.face = face
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            picture = self._thumbnails.get(self.face)
            paint_picture(painter, QRectF(self.rect()), picture, self._radius, colours(self).hover)
