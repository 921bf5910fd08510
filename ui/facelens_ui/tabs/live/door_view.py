"""The whole screen for those who arrive: the picture and a greeting, and nothing of the library."""

import time
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelens.video.preview import View
from facelens_ui.tabs.live.greeting import Greeter
from facelens_ui.tabs.live.pane import SourcePane
from facelens_ui.theme import MARGIN, keep_dark
from facelens_ui.widgets.basics import column, label, row
from facelens_ui.widgets.images import to_qimage
from facelens_ui.widgets.photo_view import PhotoView

_HINT = "Esc leaves this view."


class DoorView(QWidget):
    """With `turn_asked`, only those who turn their head count for as long as it is open."""

    def __init__(self, panes: Sequence[SourcePane], parent: QWidget, turn_asked: bool = False) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("FaceLens")
        self._panes = list(panes)
        self._greeter = Greeter(turn_asked)
        self._lost: set[PhotoView] = set()
        self.greeting = label(kind="greeting")
        self.advice = label(kind="title")
        self._hint = label(_HINT, "muted")
        for text in (self.greeting, self.advice, self._hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pictures = [PhotoView("Live picture") for _ in panes]
        for pane, picture in zip(panes, self.pictures, strict=True):
            picture.mirrored = pane.picture.mirrored
            pane.covered = True
            pane.session.turn_asked = turn_asked
            pane.viewed.connect(self._show)
        words = column(self.greeting, self.advice, self._hint, margin=MARGIN)
        self.setLayout(column(row(*self.pictures, gap=0), words, gap=0))
        keep_dark(self)
        self._greet()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        for pane in self._panes:
            pane.covered = False
            pane.session.turn_asked = False

    def _show(self, pane: SourcePane, view: View | None) -> None:
        if pane not in self._panes:
            return
        picture = self.pictures[self._panes.index(pane)]
        picture.set_image(to_qimage(view.frame.pixels) if view else None)
        (self._lost.discard if view else self._lost.add)(picture)
        self._greeter.see(view.faces if view else (), time.monotonic())
        self._greet()

    def _greet(self) -> None:
        headline, advice = self._greeter.words(time.monotonic(), camera_lost=bool(self._lost))
        self.greeting.setText(headline)
        self.advice.setText(advice)
        unkept = any(each.recorder.error for each in self._panes)
        self._hint.setText("The register is not being kept. Please tell someone." if unkept else _HINT)
