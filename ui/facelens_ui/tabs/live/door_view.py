"""The whole screen for those who arrive: the picture and a greeting, and nothing of the library."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelens.video.preview import View
from facelens_ui.tabs.live.pane import SourcePane
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import column, label, row
from facelens_ui.widgets.images import to_qimage
from facelens_ui.widgets.photo_view import PhotoView

_GREETING_SECONDS = 3.0
_HINT = "Esc leaves this view."


class DoorView(QWidget):
    def __init__(self, panes: Sequence[SourcePane], parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("FaceLens")
        self._panes = list(panes)
        self._seen: dict[str, float] = {}
        self._lost: set[PhotoView] = set()
        self.greeting, self._hint = label("Welcome", "greeting"), label(_HINT, "muted")
        for text in (self.greeting, self._hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.greeting.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pictures = [PhotoView("Live picture") for _ in panes]
        for pane, picture in zip(panes, self.pictures, strict=True):
            pane.covered, picture.mirrored = True, pane.picture.mirrored
            pane.viewed.connect(self._show)
        self.setLayout(column(row(*self.pictures, gap=0), column(self.greeting, self._hint, margin=MARGIN), gap=0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        for pane in self._panes:
            pane.covered = False

    def _show(self, pane: SourcePane, view: View | None) -> None:
        if pane not in self._panes:
            return
        now, picture = time.monotonic(), self.pictures[self._panes.index(pane)]
        picture.set_image(to_qimage(view.frame.pixels) if view else None)
        (self._lost.discard if view else self._lost.add)(picture)
        self._seen |= {face.name: now for face in (view.faces if view else ()) if face.name}
        self._seen = {name: seen for name, seen in self._seen.items() if now - seen < _GREETING_SECONDS}
        unkept = any(each.recorder.error for each in self._panes)
        self._hint.setText("The register is not being kept. Please tell someone." if unkept else _HINT)
        *others, last = list(self._seen) or [""]
        names = f"{', '.join(others)} and {last}" if others else last
        self.greeting.setText(
            f"Welcome, {names}" if names else "A camera sends no picture" if self._lost else "Welcome"
        )
