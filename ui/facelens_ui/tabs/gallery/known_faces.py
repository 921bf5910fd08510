"""A few faces of the person whom Review asks about."""

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLabel, QWidget

from facelens.workflows.portraits import best_portraits
from facelens_ui.context import AppContext
from facelens_ui.widgets.basics import row
from facelens_ui.widgets.images import rounded, to_qimage

_COUNT, _SIDE = 3, 60


class KnownFaces(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._name: str | None = None
        self.pictures = [QLabel() for _ in range(_COUNT)]
        self.setLayout(row(*self.pictures, gap=4))
        self.setFixedHeight(_SIDE)
        self.hide()

    def show_person(self, name: str | None) -> None:
        workspace = self._context.workspace
        self._context.jobs.silence(self, "faces")
        self.setAccessibleName(f"Known faces of {name}" if name else "")
        if name != self._name:
            self._name = name
            self._show([])
        self.setVisible(bool(name))
        if name:
            self._context.jobs.run(
                self,
                lambda _: list(map(to_qimage, best_portraits(workspace, name, _COUNT, 2 * _SIDE))),
                self._show,
                slot="faces",
            )

    def _show(self, images: list[QImage]) -> None:
        for number, picture in enumerate(self.pictures):
            picture.clear()
            picture.setVisible(number < len(images))
            if number < len(images):
                picture.setPixmap(rounded(images[number], _SIDE))
