"""One identified photo: its boxes, its faces, and the panel for the chosen one."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QTransform
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from facelens.errors import PhotoError
from facelens.vision.faces import Face, resized
from facelens.vision.photos import Photo
from facelens.vision.portraits import portrait
from facelens.workflows.compare import PhotoFaces
from facelens.workflows.enroll import enroll_faces
from facelens.workflows.explain import WhyQuestion
from facelens.workflows.identify import IdentifiedPhoto
from facelens.workflows.portraits import face_at
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count, explain
from facelens_ui.tabs.identify.face_panel import FacePanel
from facelens_ui.tabs.identify.film_strip import lay_out_as_strip, title_of, untinted_icon
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import column, frame, inset, label, plain_tip, row, side_panel
from facelens_ui.widgets.cover_overlay import paint_cover
from facelens_ui.widgets.face_boxes import FaceBox, caption, face_under, paint_boxes
from facelens_ui.widgets.images import to_qimage
from facelens_ui.widgets.photo_view import PhotoView

_DISPLAY_SIDE = 3000
_SMALLEST_HALVED = 1000
_CHIP = 40


@dataclass(frozen=True)
class _Loaded:
    result: IdentifiedPhoto
    photo: Photo
    images: list[QImage]
    faces: list[Face]
    chips: list[QImage]


def _load(workspace: Workspace, result: IdentifiedPhoto, earlier: _Loaded | None) -> _Loaded:
    if earlier and earlier.result.source is result.source:
        photo = earlier.photo
        images = earlier.images
    else:
        photo = result.read(_DISPLAY_SIDE)
        levels = [resized(photo.pixels, min(1, 2 * _DISPLAY_SIDE / max(photo.pixels.shape)))]
        while max(levels[-1].shape) > _SMALLEST_HALVED:
            levels.append(resized(levels[-1], 0.5))
        images = [to_qimage(level) for level in levels]
    # Why? asks for it, and must not wait on the window's thread.
    _ = photo.digest
    if result.faces and photo.size != result.size:
        raise PhotoError("The file has changed. Open it again.")
    faces = [face_at(photo, face.detection).covered_as(face.occlusion) for face in result.faces]
    return _Loaded(result, photo, images, faces, [to_qimage(portrait(face, 2 * _CHIP)) for face in faces])


class ResultView(QWidget):
    """`below` goes under the picture."""

    def __init__(self, context: AppContext, below: QWidget) -> None:
        super().__init__()
        self._context = context
        self._loaded: _Loaded | None = None
        self._covers = False
        self.view = PhotoView()
        self.view.overlay = self._paint
        self.view.clicked.connect(self._click)
        self.faces = QListWidget()
        self.faces.setAccessibleName("Faces in this photo")
        lay_out_as_strip(self.faces, _CHIP, QSize(_CHIP + 8, _CHIP + 12))
        self.faces.currentRowChanged.connect(self._select)
        self.heading = label("", "subtitle")
        self.message = label("", "muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.panel = FacePanel(context)
        self.panel.named.connect(self._name)
        self.panel.why_asked.connect(self._explain)
        body = column(self.heading, self.faces, gap=10)
        for part in (self.message, self.panel):
            body.addWidget(part, 1)
        self.setLayout(
            row(
                frame("canvas", column(self.view, inset(row(below), MARGIN, 0, MARGIN, 0), gap=0)),
                side_panel(body),
                gap=0,
            )
        )
        self._say("Opening", "")

    def show_result(self, result: IdentifiedPhoto) -> None:
        workspace = self._context.workspace
        earlier = self._loaded
        self._context.jobs.run(
            self,
            lambda _: _load(workspace, result, earlier),
            self._show,
            lambda error: self._show_failure(result, error),
            "photo",
        )

    def forget_faces(self) -> None:
        self._loaded = None
        self.faces.clear()
        self.panel.clear()
        self.view.update()
        self._say("Not identified yet", "")

    def show_covers(self, shown: bool) -> None:
        self._covers = shown
        self.view.update()

    def _show(self, loaded: _Loaded) -> None:
        same = self._loaded is not None and self._loaded.photo is loaded.photo
        chosen = self.faces.currentRow() if same else 0
        self.faces.clear()
        self._loaded = loaded
        self.view.set_image(loaded.images[0], loaded.photo.size, same, loaded.images[1:])
        if not same:
            self.panel.field.clear()
        found = loaded.result.faces
        if not loaded.result.described_by:
            return self._say("Not identified yet", title_of(loaded.result))
        if not found:
            return self._say(
                "No face was found", f"{title_of(loaded.result)} shows no face that FaceLens can make out."
            )
        self._say(f"{count(len(found), 'face')}, {sum(bool(face.name) for face in found)} named", "")
        for face, chip in zip(found, loaded.chips, strict=True):
            item = QListWidgetItem(self.faces)
            item.setIcon(untinted_icon(chip, _CHIP, _CHIP / 2))
            item.setToolTip(plain_tip(caption(face.name, face.verdict.maybe, face.guess)))
            item.setData(Qt.ItemDataRole.AccessibleTextRole, caption(face.name, face.verdict.maybe, face.guess))
        self.faces.setVisible(len(found) > 1)
        self.panel.show()
        self.message.hide()
        self.faces.setCurrentRow(min(max(chosen, 0), len(found) - 1))

    def _show_failure(self, result: IdentifiedPhoto, error: Exception) -> None:
        self._loaded = None
        self.faces.clear()
        self.view.set_image(None)
        self._say("This file cannot be shown", f"{title_of(result)}\n\n{explain(error)}")

    def _say(self, heading: str, message: str) -> None:
        self.heading.setText(heading)
        self.message.setText(message)
        self.message.show()
        self.faces.hide()
        self.panel.hide()

    def _select(self, index: int) -> None:
        if self._loaded and index >= 0:
            found = self._loaded.result.faces[index]
            self.panel.show_face(self._loaded.faces[index], found.verdict, found.guess)
        self.view.update()

    def _click(self, point: QPointF) -> None:
        if self._loaded and (index := face_under([f.detection for f in self._loaded.result.faces], point)) is not None:
            self.panel.field.clear()
            self.faces.setCurrentRow(index)

    def _paint(self, painter: QPainter, transform: QTransform) -> None:
        if not self._loaded:
            return
        if self._covers:
            painter.setTransform(transform)
            for face in self._loaded.faces:
                paint_cover(painter, face)
            painter.resetTransform()
        found = self._loaded.result.faces
        chosen = self.faces.currentRow()
        boxes = [
            FaceBox(face.detection, face.name, index == chosen, caption(face.name, face.verdict.maybe, face.guess))
            for index, face in enumerate(found)
        ]
        paint_boxes(painter, transform, boxes)

    def _name(self, name: str) -> None:
        if loaded := self._loaded:
            enrol = partial(_enrol, loaded, self.faces.currentRow(), name=name)
            self._context.edit(self, enrol, self._context.edited.emit)

    def _explain(self, name: str) -> None:
        if loaded := self._loaded:
            result = loaded.result
            chosen = self.faces.currentRow()
            found = result.faces[chosen]
            subject = PhotoFaces(loaded.photo, loaded.faces, result.path).subject(loaded.faces[chosen])
            question = WhyQuestion(subject, name, result.method, found.features, found.verdict.taken)
            self._context.show_why.emit(replace(question, confirm=partial(_enrol, loaded, chosen)))


def _enrol(loaded: _Loaded, face: int, workspace: Workspace, name: str) -> str:
    return enroll_faces(workspace, name, [(loaded.photo, loaded.faces[face])], loaded.result.path)
