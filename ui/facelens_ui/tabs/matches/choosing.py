"""Choosing the two faces: from files, from a group photo or from the gallery."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QListWidget, QListWidgetItem, QWidget

from facelens.explanation.verdicts import Subject
from facelens.vision.portraits import portrait
from facelens.workflows.compare import PhotoFaces
from facelens.workflows.people import people
from facelens.workflows.portraits import newest_faces
from facelens_ui.context import AppContext
from facelens_ui.theme import MARGIN, NAMED, icon
from facelens_ui.widgets.basics import button, column, frame, label, row, tool_bar
from facelens_ui.widgets.face_boxes import FaceBox, face_under, paint_boxes
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.images import rounded, to_qimage
from facelens_ui.widgets.photo_view import PhotoView

SIDES = ("First face", "Second face")

_PORTRAIT = 150
_THUMBNAIL = 96


class StartPage(QWidget):
    """Shown until there are two faces. The first two callbacks are given the side, 0 or 1."""

    def __init__(
        self, from_file: Callable[[int], None], from_gallery: Callable[[int], None], ask_all: Callable[[], None]
    ) -> None:
        super().__init__()
        self._pictures = [QLabel(), QLabel()]
        cards = [self._card(side, from_file, from_gallery) for side in (0, 1)]
        title = label("See why two faces are one person, or two", "headline")
        text = label("Drop or paste two photos, choose them here, or press “Why?” beside a name.", "lead")
        for part in (title, text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._ask_all = button("Ask every method who this is", "view-grid-outline", ask_all)
        self.setLayout(
            column(
                None,
                column(title, text, gap=10),
                row(None, *cards, None, gap=MARGIN),
                row(None, self._ask_all, None),
                None,
                gap=28,
            )
        )
        self.show_faces([None, None])

    def show_faces(self, faces: list[Subject | None]) -> None:
        self._ask_all.setVisible(faces[0] is not None)
        for picture, face in zip(self._pictures, faces, strict=True):
            if face:
                picture.setPixmap(rounded(to_qimage(portrait(face.face, 2 * _PORTRAIT)), _PORTRAIT))
            else:
                picture.setPixmap(icon("account-circle-outline", NAMED).pixmap(QSize(64, 64)))

    def _card(self, side: int, from_file: Callable[[int], None], from_gallery: Callable[[int], None]) -> QWidget:
        name = label(SIDES[side], "subtitle")
        picture = self._pictures[side]
        picture.setMinimumSize(_PORTRAIT + 110, _PORTRAIT)
        for part in (name, picture):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = (
            button("Open a photo…", "image-plus-outline", lambda: from_file(side), "primary"),
            button("From the gallery…", "account-multiple-outline", lambda: from_gallery(side)),
        )
        for each in buttons:
            each.setAccessibleName(f"{SIDES[side]}: {each.accessibleName()}")
        return frame("card", column(name, picture, *buttons, margin=MARGIN))


class GroupPage(QWidget):
    """A photo with several faces, of which the user clicks one."""

    chosen = Signal(object)
    """The `Subject`, or None if the user gave up."""

    def __init__(self) -> None:
        super().__init__()
        self._faces: list[Subject] = []
        self._marked = 0
        self._prompt = label(kind="heading")
        self.view = PhotoView("Photo with several faces")
        self.view.overlay = lambda painter, transform: paint_boxes(painter, transform, self._boxes())
        self.view.clicked.connect(self._click)
        bar = tool_bar(
            self._prompt,
            None,
            button("Next face", "arrow-right", self._mark_next, shortcut="Ctrl+N"),
            button("Use this face", "check", lambda: self._finish(self._faces[self._marked]), "primary", "Return"),
            button("Cancel", on_click=lambda: self._finish(None), shortcut="Esc"),
        )
        self.setLayout(column(bar, self.view, gap=0))

    def ask(self, found: PhotoFaces, side: int) -> None:
        self._faces = [found.subject(face) for face in found.faces]
        self._marked = 0
        self._prompt.setText(f"Click the {SIDES[side].lower()}")
        self.view.set_image(to_qimage(found.photo.pixels), found.photo.size)
        self.view.setFocus()

    def clear(self) -> None:
        self._faces = []
        self.view.set_image(None)

    def _boxes(self) -> list[FaceBox]:
        return [FaceBox(each.face.in_photo, str(at + 1), at == self._marked) for at, each in enumerate(self._faces)]

    def _mark_next(self) -> None:
        self._marked = (self._marked + 1) % len(self._faces)
        self.view.update()

    def _click(self, point: QPointF) -> None:
        if (index := face_under([each.face.in_photo for each in self._faces], point)) is not None:
            self._finish(self._faces[index])

    def _finish(self, face: Subject | None) -> None:
        self.clear()
        self.chosen.emit(face)


class GalleryDialog(QDialog):
    chosen = Signal(object)

    def __init__(self, context: AppContext, side: int, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"{SIDES[side]} from the gallery")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(720, 440)
        self._context = context
        self._faces: list[Subject] = []
        self._notice = Notice()
        search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.people = QListWidget()
        self.pictures = QListWidget()
        for part, name in ((search, "Search people"), (self.people, "People"), (self.pictures, "Their faces")):
            part.setAccessibleName(name)
        for narrow in (search, self.people):
            narrow.setFixedWidth(200)
        self.pictures.setViewMode(QListWidget.ViewMode.IconMode)
        self.pictures.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.pictures.setMovement(QListWidget.Movement.Static)
        self.pictures.setIconSize(QSize(_THUMBNAIL, _THUMBNAIL))
        self.pictures.setSpacing(6)
        self.people.setSpacing(3)
        self._use = button("Use this face", on_click=self._finish, kind="primary")
        self._use.setDefault(True)
        self._use.setEnabled(False)
        buttons = row(None, button("Cancel", on_click=self.reject), self._use)
        self.setLayout(column(self._notice, row(column(search, self.people), self.pictures), buttons, margin=MARGIN))

        search.textChanged.connect(self._search)
        self.people.currentTextChanged.connect(self._load)
        self.pictures.currentRowChanged.connect(lambda at: self._use.setEnabled(at >= 0))
        self.pictures.itemDoubleClicked.connect(self._finish)
        workspace = context.workspace
        context.jobs.run(self, lambda _: [each.name for each in people(workspace)], self._list, self._notice.show_error)

    def _list(self, names: list[str]) -> None:
        self.people.addItems(names)
        self.people.setCurrentRow(0)
        if not names:
            self._notice.inform("The gallery is empty. Add people in the Gallery tab first.")

    def _search(self, text: str) -> None:
        found = self.people.findItems(text, Qt.MatchFlag.MatchContains)
        rows = set(map(self.people.row, found))
        for at in range(self.people.count()):
            self.people.setRowHidden(at, at not in rows)
        if found:
            self.people.setCurrentItem(found[0])

    def _load(self, name: str) -> None:
        workspace = self._context.workspace
        self.pictures.clear()
        self._context.jobs.run(
            self, lambda _: newest_faces(workspace, name), self._show, self._notice.show_error, "faces"
        )

    def _show(self, faces: list[Subject]) -> None:
        self._faces = faces
        for number, face in enumerate(faces, 1):
            picture = QIcon(rounded(to_qimage(portrait(face.face, 2 * _THUMBNAIL)), _THUMBNAIL))
            self.pictures.addItem(QListWidgetItem(picture, f"Face {number}"))
        self.pictures.setCurrentRow(0)

    def _finish(self) -> None:
        self.chosen.emit(self._faces[self.pictures.currentRow()])
        self.accept()
