"""The strangers at a meeting, among whom may be someone who is marked absent."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QGridLayout, QWidget

from facelens.errors import FaceLensError
from facelens.vision.portraits import portrait
from facelens.workflows.records import Meeting, SightingRecord
from facelens.workflows.sightings import best_frame, unknown_faces
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count
from facelens_ui.sheets.words import clock_text
from facelens_ui.theme import colours
from facelens_ui.widgets.basics import clear, column, label
from facelens_ui.widgets.images import rounded, to_qimage
from facelens_ui.widgets.pills import PaintedButton

_SIDE = 62
_IN_A_ROW = 4


class UnknownFaces(QWidget):
    chosen = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._meeting: Meeting | None = None
        self._unseen = 0
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        self._grid.setColumnStretch(_IN_A_ROW, 1)
        self._remark = label(kind="caption", wrap=True)
        self.setLayout(column(label("Unknown faces at this meeting", "section"), self._grid, self._remark, gap=6))
        context.library_changed.connect(self._outdate)
        context.person_erased.connect(lambda: clear(self._grid))

    def show_meeting(self, meeting: Meeting) -> None:
        if meeting == self._meeting:
            return
        self._meeting = meeting
        self._unseen = 0
        clear(self._grid)
        self._remark.setText("Looking…")
        workspace = self._context.workspace
        job = self._context.jobs.run(self, lambda _: _pictures(workspace, meeting), self._done, slot="faces")
        job.produced.connect(self._add)

    def _outdate(self) -> None:
        self._meeting = None

    def _add(self, found: list[tuple[SightingRecord, QImage | None]]) -> None:
        for sighting, image in found:
            if image is None:
                self._unseen += 1
                continue
            face = _Face(f"Unknown face at {clock_text(sighting.started)}", rounded(image, _SIDE))
            face.clicked.connect(partial(self._choose, sighting))
            self._grid.addWidget(face, *divmod(self._grid.count(), _IN_A_ROW))

    def _choose(self, sighting: SightingRecord, *_: object) -> None:
        self.chosen.emit(sighting)

    def _done(self, _: object) -> None:
        if self._unseen:
            self._remark.setText(f"No picture was kept of {count(self._unseen, 'unknown face')}.")
        else:
            self._remark.setText("Click one if it is them." if self._grid.count() else "There were none.")


class _Face(PaintedButton):
    def __init__(self, name: str, picture: QPixmap) -> None:
        super().__init__(name)
        self._picture = picture
        self.setToolTip(name)
        self.setFixedSize(QSize(_SIDE + 6, _SIDE + 6))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_ground(painter, colours().accent if self.underMouse() else None, 10)
            painter.drawPixmap(QRect(3, 3, _SIDE, _SIDE), self._picture)


def _pictures(workspace: Workspace, meeting: Meeting) -> Iterator[tuple[SightingRecord, QImage | None]]:
    for sighting in unknown_faces(workspace, meeting):
        image = QImage.fromData(sighting.thumbnail) if sighting.thumbnail else None
        if image is None and sighting.file:
            with suppress(FaceLensError):
                image = to_qimage(portrait(best_frame(workspace, sighting)[1], 2 * _SIDE))
        yield sighting, image
