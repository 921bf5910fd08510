"""A photo with its faces, where one can be named, or a missed one boxed."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog

from facelens.errors import PhotoError
from facelens.library.faces import FaceRecord
from facelens.vision.faces import Face
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import by_prominence
from facelens.workflows.enroll import enroll_faces, face_in_box
from facelens.workflows.find import faces_shown, locate_faces, open_photo
from facelens.workflows.people import name_faces
from facelens.workflows.workspace import Workspace
from facelens_ui.tabs.gallery.box_view import BoxView
from facelens_ui.tabs.gallery.page import Desk, panel_button
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, label, row, set_caption
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.images import to_qimage
from facelens_ui.widgets.name_field import NameField

_SHOWN_SIDE = 1600


@dataclass(frozen=True)
class _Shown:
    """A photo of the library has an `id` and `stored` faces; any other has the faces just `found`."""

    photo: Photo
    path: Path | None
    id: int | None = None
    stored: list[FaceRecord] = field(default_factory=list)
    found: list[Face] = field(default_factory=list)
    chosen: int | None = None


def show_photo(desk: Desk, photo: int) -> None:
    PhotoDialog(desk, lambda workspace: _from_library(workspace, photo, None)).open()


def show_face(desk: Desk, face: int) -> None:
    def load(workspace: Workspace) -> _Shown:
        if not (places := locate_faces(workspace, [face])):
            raise PhotoError("The face is no longer in the library.")
        return _from_library(workspace, places[0].photo, face)

    PhotoDialog(desk, load).open()


def pick_face(desk: Desk, source: Path | Photo, name: str | None, picked: Callable[[], object] | None = None) -> None:
    """Enrol the face that the user points out in a file or a pasted picture."""

    def load(workspace: Workspace) -> _Shown:
        photo, path = (read_photo(source), source) if isinstance(source, Path) else (source, None)
        faces = by_prominence(workspace.models.detector.find(photo), photo.size)
        return _Shown(photo, path, found=faces, chosen=0 if len(faces) == 1 else None)

    dialog = PhotoDialog(desk, load, name or "")
    if picked:
        dialog.accepted.connect(picked)
    dialog.open()


def _from_library(workspace: Workspace, photo: int, face: int | None) -> _Shown:
    (path, picture), faces = open_photo(workspace, photo, _SHOWN_SIDE), faces_shown(workspace, photo)
    return _Shown(picture, path, photo, faces, chosen=next((i for i, f in enumerate(faces) if f.id == face), None))


class PhotoDialog(QDialog):
    def __init__(self, desk: Desk, load: Callable[[Workspace], _Shown], name: str = "") -> None:
        super().__init__(desk.tab)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Photo")
        self.resize(desk.tab.window().size() * 0.88)
        self._context = context = desk.context
        self._shown: _Shown | None = None
        self.view, self.notice, self.field = BoxView(), Notice(), NameField(context)
        self.view.changed.connect(self._describe)
        self.field.setText(name)
        self.field.setFixedWidth(220)
        self._hint = label("Opening…", "muted", wrap=True)
        self._save = button("Name this face", on_click=self._name, kind="primary")
        self.field.entered.connect(self._save.click)
        self.field.meaning_changed.connect(self._enable)
        self._next = panel_button("Next face", "arrow-right", self._choose_next, "Ctrl+N")
        self._draw = panel_button("Draw a box", "vector-square-plus", self.view.start_drawing, "Ctrl+B")
        close = button("Close", on_click=self.reject)
        controls = row(self._next, self._draw, self._hint, self.field, self._save, close, margin=MARGIN - 4)
        controls.setStretchFactor(self._hint, 1)
        self.setLayout(column(self.notice, self.view, controls, gap=0))
        self._enable()
        workspace = context.workspace
        context.jobs.run(self, lambda _: load(workspace), self._show, self._fail)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter on the photo, once the box is in place, goes on to the name."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.field.setFocus()
        else:
            super().keyPressEvent(event)

    def _fail(self, error: Exception) -> None:
        self.notice.show_error(error)
        self._hint.clear()
        self._enable()

    def _show(self, shown: _Shown) -> None:
        first, self._shown = self._shown is None, shown
        if first:
            self.setWindowTitle(shown.path.name if shown.path else "Pasted picture")
            self.view.set_image(to_qimage(shown.photo.pixels), shown.photo.size)
            self.view.bounds = QRectF(0, 0, *shown.photo.size)
        self.view.faces = [(face.detection, face.name if face.named else None) for face in shown.stored]
        self.view.faces += [(face.in_photo, None) for face in shown.found]
        self.view.choose(shown.chosen)

    def _describe(self) -> None:
        view = self.view
        if view.drawn:
            self._hint.setText("Drag round the face. Arrows move the box, Shift+arrows size it.")
        elif view.chosen is None:
            self._hint.setText("Click the face that you want to name." if view.faces else "No face was found.")
        else:
            self._hint.clear()
            self.field.setFocus()
        if self._shown and self._shown.id is not None:
            self.field.setText("" if view.chosen is None else view.faces[view.chosen][1] or "")
            self.field.selectAll()
        self._enable()

    def _enable(self) -> None:
        set_caption(self._save, self.field.caption("Name this face"))
        self._next.setEnabled(bool(self.view.faces))
        self._draw.setEnabled(self._shown is not None)
        self._save.setEnabled(bool(self.field.text().strip() and (self.view.drawn or self.view.chosen is not None)))

    def _choose_next(self) -> None:
        self.view.choose(0 if self.view.chosen is None else (self.view.chosen + 1) % len(self.view.faces))

    def _name(self) -> None:
        shown, name, box, index = self._shown, self.field.text(), self.view.drawn, self.view.chosen or 0
        assert shown is not None

        def change(workspace: Workspace) -> _Shown | None:
            if box or shown.found:
                face = face_in_box(shown.photo, box) if box else shown.found[index]
                enroll_faces(workspace, name, [(shown.photo, face)], shown.path)
            else:
                name_faces(workspace, [shown.stored[index].id], name)
            return None if shown.id is None else replace(shown, stored=faces_shown(workspace, shown.id), chosen=None)

        self._save.setEnabled(False)
        self._context.edit(self, change, lambda now: self._show(now) if now else self.accept(), self._fail)
