"""Choosing who stays sharp, looking through the copies, and writing them."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from facelens.errors import PhotoError
from facelens.vision.photos import Photo
from facelens.workflows.export import export_photos, find_heads, people_shown
from facelens.workflows.find import open_photo, stored_photo
from facelens.workflows.records import Blurring, Copy
from facelens_ui.phrases import count, explain
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.sharing.preview import CopyPreview
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import Dialog, Line, button, column, frame, label, row, scrolling, side_panel
from facelens_ui.widgets.pickers import pick_folder

_PREVIEW_SIDE = 1600
_HINT = "Click a face to blur it or clear it. Click anywhere else to blur that place."


class ShareDialog(Dialog):
    """The `people` whose photos these are stay sharp unless the user says otherwise."""

    def __init__(self, desk: Desk, photos: list[int], people: list[str]) -> None:
        super().__init__(desk.tab, "Share", 860)
        self._desk = desk
        self._photos = photos
        self._blurrings: dict[int, Blurring] = {}
        self._shown: Photo | None = None
        self.boxes: dict[int, QCheckBox] = {}
        self.preview = CopyPreview()
        self.strip = TileGrid("Photos", desk.small_photos, lines=0, side=56, strip=True)
        self.strip.show_tiles([Tile(photo, photo, f"Photo {number}") for number, photo in enumerate(photos, 1)])
        self.strip.setVisible(len(photos) > 1)
        self._remark = Line(kind="muted")
        self.blur = QCheckBox("Blur the faces")
        self.with_names = QCheckBox("Put names and dates in the copies")
        self._people = column(gap=6)
        self._sharp = frame("", column(label("These people stay sharp", "section"), self._people, None))
        copy = button("Copy to a folder…", on_click=self._copy, kind="primary")
        title = label(f"Share {count(len(photos), 'photo')}", "subtitle")
        buttons = row(None, button("Cancel", on_click=self.reject), copy)
        options = (title, self.with_names, self.blur, scrolling(column(self._sharp, None)), buttons)
        foot = column(self._remark, self.strip)
        foot.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
        stage = column(self.preview, foot, gap=0)
        stage.setStretch(0, 1)
        self.setLayout(row(stage, side_panel(*options), gap=0))
        self.resize(desk.tab.window().size() * 0.85)

        self.strip.selectionModel().currentChanged.connect(self._load)
        self.preview.stepped.connect(lambda step: self.strip.go_to(self.strip.currentIndex().row() + step))
        self.preview.edited.connect(self._show_edited)
        self.blur.toggled.connect(self._load)
        desk.forgotten.connect(self.reject)
        workspace = desk.context.workspace
        desk.context.jobs.run(self, lambda _: people_shown(workspace, photos), partial(self._offer, people), self._fail)
        self.strip.go_to(0)

    @property
    def _spared(self) -> list[int]:
        return [person for person, box in self.boxes.items() if box.isChecked()]

    def _offer(self, chosen: list[str], people: dict[int, str]) -> None:
        for person, name in people.items():
            self.boxes[person] = box = QCheckBox(name.replace("&", "&&"))
            box.toggled.connect(partial(self._spare, person))
            box.setChecked(name in chosen)
            self._people.addWidget(box)
        self._sharp.setVisible(bool(people) and self.blur.isChecked())

    def _spare(self, person: int, spared: bool) -> None:
        self._blurrings = {photo: each.sparing([person], spared) for photo, each in self._blurrings.items()}
        self._show()

    def _load(self) -> None:
        workspace = self._desk.context.workspace
        photo = self.strip.current
        search = self.blur.isChecked() and photo not in self._blurrings

        def read(_: object) -> tuple[Photo, Blurring | None]:
            picture = open_photo(stored_photo(workspace, photo), _PREVIEW_SIDE)[1]
            return picture, find_heads(workspace, photo) if search else None

        def loaded(found: tuple[Photo, Blurring | None]) -> None:
            self._shown, blurring = found
            if blurring:
                self._blurrings[photo] = blurring.sparing(self._spared)
            self._show()

        self._shown = None
        self._sharp.setVisible(bool(self.boxes) and self.blur.isChecked())
        self.preview.show_copy(None, None)
        self._remark.setText("Looking for faces…" if search else "")
        self._desk.context.jobs.run(self, read, loaded, self._fail, "preview")

    def _show_edited(self, blurring: Blurring) -> None:
        self._blurrings[blurring.photo] = blurring
        self._show()

    def _show(self) -> None:
        if self._shown is None:
            return
        blurring = self._blurrings.get(self.strip.current) if self.blur.isChecked() else None
        if blurring and blurring.error:
            return self._fail(PhotoError(f"{blurring.error} It will be left out."))
        self.preview.show_copy(self._shown, blurring)
        self._remark.setText(_HINT if blurring else "The copies are the files as they are, with their metadata.")

    def _fail(self, error: Exception) -> None:
        self.preview.show_copy(None, None)
        self._remark.setText(explain(error))

    def _copy(self) -> None:
        desk = self._desk
        if not (folder := pick_folder(self, f"Copy {count(len(self._photos), 'photo')} to")):
            return
        only = self._spared if self.blur.isChecked() else None
        how = (only, self.with_names.isChecked(), list(self._blurrings.values()))
        export = partial(export_photos, desk.context.workspace, self._photos, folder)
        job = desk.context.jobs.run(
            desk, lambda progress: list(export(progress, *how)), partial(_report, desk, folder), desk.notice.show_error
        )
        desk.job_bar.follow(job)
        self.accept()


def _report(desk: Desk, folder: Path, copies: list[Copy]) -> None:
    desk.notice.inform(f"Copied {count(sum(bool(each.target) for each in copies), 'photo')} to {folder}.")
    failed = [Remark(each.source or Path("No file"), each.error) for each in copies if each.error]
    desk.files.show_remarks("Not copied", failed)
