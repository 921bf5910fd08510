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

_CLOSED = ("The camera is off", "")
_HINT = "Esc leaves this view."


class DoorView(QWidget):
    """With `turn_asked`, only those who turn their head count for as long as it is open."""

    def __init__(self, parent: QWidget, turn_asked: bool = False) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("FaceLens")
        self._pictures: dict[SourcePane, PhotoView] = {}
        self._turn_asked = turn_asked
        self._greeter = Greeter(turn_asked)
        self._lost: set[PhotoView] = set()
        self.greeting = label(kind="greeting")
        self.advice = label(kind="title")
        self._hint = label(_HINT, "muted")
        for text in (self.greeting, self.advice, self._hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._row = row(gap=0)
        layout = column(gap=0)
        layout.addLayout(self._row, 1)
        layout.addLayout(column(self.greeting, self.advice, self._hint, margin=MARGIN))
        self.setLayout(layout)
        keep_dark(self)
        self._greet()

    def show_panes(self, panes: Sequence[SourcePane]) -> None:
        """It stays open while doors come and go, so that the library never shows in its place."""
        for gone in self._pictures.keys() - set(panes):
            picture = self._pictures.pop(gone)
            self._lost.discard(picture)
            picture.hide()
            picture.deleteLater()
        for pane in (each for each in panes if each not in self._pictures):
            self._pictures[pane] = picture = PhotoView("Live picture")
            picture.mirrored = pane.picture.mirrored
            pane.covered = True
            pane.session.turn_asked = self._turn_asked
            pane.viewed.connect(self._show)
            self._row.addWidget(picture)
        self._greet()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_F11):
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        for pane in self._pictures:
            pane.covered = False
            pane.session.turn_asked = False
        self.show_panes(())

    def _show(self, pane: SourcePane, view: View | None) -> None:
        if picture := self._pictures.get(pane):
            picture.set_image(to_qimage(view.frame.pixels) if view else None)
            (self._lost.discard if view else self._lost.add)(picture)
            self._greeter.see(view.faces if view else (), time.monotonic())
            self._greet()

    def _greet(self) -> None:
        headline, advice = (
            self._greeter.words(time.monotonic(), camera_lost=bool(self._lost)) if self._pictures else _CLOSED
        )
        self.greeting.setText(headline)
        self.advice.setText(advice)
        unkept = any(each.recorder.error for each in self._pictures)
        self._hint.setText("The register is not being kept. Please tell someone." if unkept else _HINT)
