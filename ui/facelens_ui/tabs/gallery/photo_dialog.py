"""Pointing out the face to enrol in a file or a pasted picture."""

from collections.abc import Callable
from pathlib import Path

from facelens.vision.faces import Face
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import by_prominence
from facelens.workflows.enroll import enroll_faces
from facelens.workflows.workspace import Workspace
from facelens_ui.tabs.gallery.box_view import DRAWING_HINT, BoxView, Marked
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import Dialog, Line, button, column, row, set_caption
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.images import to_qimage
from facelens_ui.widgets.name_field import NameField


def pick_face(desk: Desk, source: Path | Photo, name: str | None, picked: Callable[[], object] | None = None) -> None:
    dialog = PhotoDialog(desk, source, name or "")
    if picked:
        dialog.accepted.connect(picked)
    dialog.open()


class PhotoDialog(Dialog):
    def __init__(self, desk: Desk, source: Path | Photo, name: str) -> None:
        super().__init__(desk.tab, source.name if isinstance(source, Path) else "Pasted picture")
        self._context = desk.context
        self._path = source if isinstance(source, Path) else None
        self._photo: Photo | None = None
        self._faces: list[Face] = []
        self.resize(desk.tab.window().size() * 0.88)
        self.view = BoxView()
        self.notice = Notice()
        self._hint = Line("Opening…", "muted")
        self.field = NameField(desk.context)
        self.field.setFixedWidth(200)
        self.field.setText(name)
        self._save = button("Name this face", on_click=self._enrol, kind="primary")
        self._save.setEnabled(False)
        bar = row(
            button("Next face", "arrow-right", self.view.choose_next, "quiet", "Ctrl+N"),
            button("Draw a box", "vector-square-plus", self.view.start_drawing, "quiet", "Ctrl+B"),
            self._hint,
            None,
            button("Close", on_click=self.reject),
            self.field,
            self._save,
            margin=MARGIN - 4,
        )
        self.setLayout(column(self.notice, self.view, bar, gap=0))
        self.field.entered.connect(self._save.click)
        self.field.meaning_changed.connect(self._enable)
        self.view.changed.connect(self._describe)
        self.view.entered.connect(self.field.setFocus)
        workspace = desk.context.workspace

        def load(_: object) -> tuple[Photo, list[Face]]:
            photo = read_photo(source) if isinstance(source, Path) else source
            return photo, by_prominence(workspace.models.detector.find(photo), photo.size)

        desk.context.jobs.run(self, load, lambda found: self._show(*found), self._fail)

    def _fail(self, error: Exception) -> None:
        self.notice.show_error(error)
        self._hint.clear()

    def _show(self, photo: Photo, faces: list[Face]) -> None:
        self._photo = photo
        self._faces = faces
        self.view.set_image(to_qimage(photo.pixels), photo.size)
        self.view.bounds.setRect(0, 0, *photo.size)
        self.view.faces = [Marked(face.in_photo) for face in faces]
        self.view.choose(0 if len(faces) == 1 else None)

    def _describe(self) -> None:
        if self.view.chosen is not None:
            self._hint.clear()
            self.field.setFocus()
        elif self.view.drawn:
            self._hint.setText(DRAWING_HINT)
        else:
            self._hint.setText("Click the face that you want to name." if self._faces else "No face was found.")
        self._enable()

    def _enable(self) -> None:
        chosen = bool(self.view.drawn) or self.view.chosen is not None
        set_caption(self._save, self.field.caption("Name this face"))
        self._save.setEnabled(chosen and self._photo is not None and bool(self.field.text().strip()))

    def _enrol(self) -> None:
        photo = self._photo
        assert photo is not None
        box = self.view.drawn
        index = self.view.chosen or 0
        name = self.field.text()

        def change(workspace: Workspace) -> None:
            face = workspace.models.detector.face_in(photo, box) if box else self._faces[index]
            enroll_faces(workspace, name, [(photo, face)], self._path)

        self._context.edit(self, change, lambda _: self.accept(), self._fail)
