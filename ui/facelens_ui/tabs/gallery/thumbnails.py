"""Small pictures, made on jobs when they first come into view."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QImage, QPixmap

from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.widgets.images import rounded, to_qimage

Loader = Callable[[Workspace, Sequence[int], int], dict[int, np.ndarray]]

# More than a large screen shows at once.
_KEPT_AREA = 7_000_000


class Thumbnails(QObject):
    """`load(workspace, ids, side)` makes pictures, `batch` at a time. Only what was painted last is waited for."""

    arrived = Signal()

    def __init__(self, context: AppContext, load: Loader, side: int, batch: int, square: bool = True) -> None:
        super().__init__(context)
        self.side = side
        self._context, self._load, self._batch = context, load, batch
        self._square = square
        self._versions: dict[int, object] = {}
        self._kept: OrderedDict[int, QPixmap | None] = OrderedDict()
        self._wanted: dict[int, None] = {}
        self._loading = False
        context.workspace_changed.connect(self.clear)
        context.person_erased.connect(self.clear)

    def get(self, key: int, version: object = None) -> QPixmap | None:
        """It is made again when its `version` has changed."""
        if self._versions.setdefault(key, version) != version:
            self._versions[key] = version
            self._kept.pop(key, None)
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key]
        self._wanted[key] = None
        if not self._loading:
            self._loading = True
            QTimer.singleShot(0, self, self._load_next)
        return None

    def clear(self) -> None:
        self._kept, self._versions = OrderedDict(), {}
        self.arrived.emit()

    def _pixmap(self, image: QImage) -> QPixmap:
        """No denser than the screens can show, which takes a quarter of the memory on an ordinary one."""
        density = min(2.0, max(screen.devicePixelRatio() for screen in QGuiApplication.screens()))
        pixmap = rounded(image, self.side) if self._square else QPixmap.fromImage(image)
        return pixmap.scaledToHeight(round(density * self.side), Qt.TransformationMode.SmoothTransformation)

    def _load_next(self) -> None:
        # Each arrival repaints, which asks again for whatever is still in view.
        keys, self._wanted = list(self._wanted)[: self._batch], {}
        workspace, kept = self._context.workspace, self._kept

        def work(_: object) -> dict[int, QImage]:
            return {key: to_qimage(pixels) for key, pixels in self._load(workspace, keys, 2 * self.side).items()}

        def keep(images: dict[int, QImage]) -> None:
            kept.update({key: self._pixmap(images[key]) if key in images else None for key in keys})
            while len(kept) * self.side**2 > _KEPT_AREA:
                kept.popitem(last=False)
            self._wanted, self._loading = {}, False
            self.arrived.emit()

        def fail(error: Exception) -> None:
            keep({})
            self._context.failed.emit(error)

        self._context.jobs.run(self, work, keep, fail)
