"""Members' round portraits, loaded as their rows come into view."""

from PySide6.QtCore import QObject, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPixmap

from facelens.workflows.people import people
from facelens.workflows.portraits import stored_portraits
from facelens_ui.context import AppContext
from facelens_ui.theme import colours, font
from facelens_ui.widgets.images import rounded, to_qimage

SIDE = 32


class Portraits(QObject):
    loaded = Signal()

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._faces: dict[int, int | None] | None = None
        self._outdated = True
        self._pictures: dict[int, QPixmap | None] = {}
        self._wanted: set[int] = set()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._load)
        context.library_changed.connect(self._outdate)
        for signal in (context.person_erased, context.workspace_changed):
            signal.connect(self._pictures.clear)

    def paint(self, painter: QPainter, area: QRect, person: int, name: str) -> None:
        """Until there is a portrait, the name's first letter stands in its place."""
        face = (self._faces or {}).get(person)
        if face and face not in self._pictures:
            self._pictures[face] = None
            self._wanted.add(face)
        if self._wanted or self._outdated:
            self._soon.start()
        if face and (picture := self._pictures[face]):
            painter.drawPixmap(area, picture)
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().hover))
        painter.drawEllipse(area)
        painter.setPen(QColor(colours().muted))
        painter.setFont(font(13, QFont.Weight.DemiBold))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, name[:1].upper())

    def _outdate(self) -> None:
        self._outdated = True

    def _load(self) -> None:
        workspace = self._context.workspace
        jobs = self._context.jobs
        if self._outdated:
            self._outdated = False
            jobs.run(self, lambda _: {each.id: each.portrait for each in people(workspace)}, self._know, _ignore, "who")
        if faces := list(self._wanted):
            self._wanted.clear()

            def images(_: object) -> dict[int, QImage]:
                return {face: to_qimage(each) for face, each in stored_portraits(workspace, faces, 2 * SIDE).items()}

            jobs.run(self, images, self._keep, _ignore)

    def _know(self, faces: dict[int, int | None]) -> None:
        self._faces = faces
        self.loaded.emit()

    def _keep(self, images: dict[int, QImage]) -> None:
        self._pictures |= {face: rounded(image, SIDE, SIDE / 2) for face, image in images.items()}
        self.loaded.emit()


def _ignore(error: Exception) -> None:
    """The page itself says so when the library cannot be read."""
