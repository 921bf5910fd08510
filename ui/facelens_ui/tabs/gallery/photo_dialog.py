"""Pointing out the face to enrol in a file or a pasted picture."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from facelens.vision.faces import Face
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import by_prominence
from facelens.workflows.enroll import enroll_faces
from facelens.workflows.workspace import Workspace
from facelens_ui.tabs.gallery.box_view import BoxView, Marked
from facelens_ui.tabs.gallery.naming_bar import NamingBar
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.basics import button, column
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.images import to_qimage


def pick_face(desk: Desk, source: Path | Photo, name: str | None, picked: Callable[[], object] | None = None) -> None:
    dialog = PhotoDialog(desk, source, name or "")
    if picked:
        dialog.accepted.connect(picked)
    dialog.open()


class PhotoDialog(QDialog):
    def __init__(self, desk: Desk, source: Path | Photo, name: str) -> None:
        super().__init__(desk.tab)
        self._context, self._path = desk.context, source if isinstance(source, Path) else None
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(self._path.name if self._path else "Pasted picture")
        self.resize(desk.tab.window().size() * 0.88)
        self.view, self.notice = BoxView(), Notice()
        self._bar = NamingBar(desk.context, self.view)
        self._bar.add(button("Close", on_click=self.reject))
        self.field = self._bar.field
        self.field.setText(name)
        self.setLayout(column(self.notice, self.view, self._bar, gap=0))
        workspace = desk.context.workspace

        def load(_: object) -> tuple[Photo, list[Face]]:
            photo = read_photo(source) if isinstance(source, Path) else source
            return photo, by_prominence(workspace.models.detector.find(photo), photo.size)

        desk.context.jobs.run(self, load, lambda found: self._show(*found), self._fail)

    def _fail(self, error: Exception) -> None:
        self.notice.show_error(error)
        self._bar.hint.clear()

    def _show(self, photo: Photo, faces: list[Face]) -> None:
        self.view.set_image(to_qimage(photo.pixels), photo.size)
        self.view.bounds.setRect(0, 0, *photo.size)
        self.view.faces = [Marked(face.in_photo) for face in faces]
        self.view.choose(0 if len(faces) == 1 else None)
        self._bar.named.connect(lambda name: self._enrol(photo, faces, name))

    def _enrol(self, photo: Photo, faces: list[Face], name: str) -> None:
        box, index = self.view.drawn, self.view.chosen or 0

        def change(workspace: Workspace) -> None:
            enroll_faces(
                workspace,
                name,
                [(photo, workspace.models.detector.face_in(photo, box) if box else faces[index])],
                self._path,
            )

        self._context.edit(self, change, lambda _: self.accept(), self._fail)
