"""The faces that Review asks about, and the photo of the one that is pointed at."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelens.ages import age_at
from facelens.progress import Progress
from facelens.workflows.lives import looks_at
from facelens.workflows.records import Person, Year
from facelens.workflows.workspace import Workspace
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.review.card import AnswerCard
from facelens_ui.tabs.gallery.review.spotlight import Spotlight
from facelens_ui.tabs.gallery.scene import Scene, scene_of_face
from facelens_ui.tabs.gallery.tiles import TILE_INSET, Tile, TileGrid
from facelens_ui.widgets.basics import Line, column, frame, inset

_PHOTO_SIDE = 1000
_HEIGHT_IN_CARD = 226
# The share of the stage that a pile may take before its photo gives way and moves to the card.
_MOST_FOR_PILE = 0.56


class Stage(QWidget):
    """A lone face is shown in its photo alone. A pile is a grid, under the photo or beside it."""

    grounds_read = Signal()

    def __init__(self, desk: Desk, card: AnswerCard) -> None:
        super().__init__()
        self._desk = desk
        self._card = card
        self._person: Person | None = None
        self._known: tuple[int | None, str] = (None, "")
        self.pointed: int | None = None
        self.grounds = ""
        """What else the suggestion for the face that is pointed at rests on, in a few words."""
        self.spotlight = Spotlight()
        self.caption = Line(kind="muted")
        self._photo = frame("", column(self.spotlight, self.caption, gap=8))
        self.grid = TileGrid("Faces", desk.faces, lines=0, side=88)
        self._above = inset(column(self._photo), TILE_INSET, 0, 0, 0)
        self._layout = column(self._above, self.grid, gap=6)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(300, 150)
        desk.offer_face_actions(self.grid, on_enter=False)
        self.grid.pointed.connect(self._point_at)
        self.spotlight.clicked.connect(self.view_pointed)

    def show_pile(self, tiles: Sequence[Tile], captioned: bool, person: Person | None) -> None:
        """`person` is whom the faces may be."""
        if self.grid.tiles and {tile.key for tile in tiles}.isdisjoint(self.grid.keys[:50]):
            self.grid.show_tiles([])
        self.grid.lines = int(captioned)
        self.grid.show_tiles(tiles)
        faces = self.grid.keys
        if person != self._person or self.pointed not in faces:
            self._person = person
            self._known = (None, "")
            self.pointed = None
            self.spotlight.show_face(None, None)
            self.caption.clear()
            self.grounds = ""
            self._point_at(faces[0] if faces else None)
        self._arrange()

    def view_pointed(self) -> None:
        if self.pointed is not None:
            self._desk.view_face(self.grid, self.pointed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        lone = len(self.grid.tiles) <= 1
        needed = self.grid.rows_needed(self.width()) * self.grid.cell(self.width()).height()
        beside = not lone and needed > _MOST_FOR_PILE * self.height()
        place = self._card.slot if beside else self._above
        if place.indexOf(self._photo) < 0:
            (self._above if beside else self._card.slot).removeWidget(self._photo)
            place.addWidget(self._photo)
            self._photo.show()
        self._photo.setMaximumHeight(_HEIGHT_IN_CARD if beside else 16000)
        self._photo.setMinimumHeight(_HEIGHT_IN_CARD if beside else 0)
        self._layout.setStretch(0, 0 if beside else 1)
        self.grid.setVisible(not lone)
        self.grid.setMinimumHeight(0 if beside else needed)
        self.grid.setMaximumHeight(16000 if beside else needed)
        self._show_faces()

    def _point_at(self, face: int | None) -> None:
        if face == self.pointed and face is not None:
            return
        self.pointed = face
        self._show_faces()
        context = self._desk.context
        context.jobs.silence(self, "scene")
        if face is not None:
            work = partial(_read, context.workspace, face, self._person, self.spotlight.scene)
            context.jobs.run(self, work, lambda found: self._show_scene(*found), lambda _: None, "scene")

    def _show_scene(self, scene: Scene, year: Year | None) -> None:
        person = self._person
        self.spotlight.show_face(scene, self.pointed)
        age = age_at(person.birthday, scene.photo.date) if person else None
        was = f"{person.name} was {age.in_prose()}" if person and age else ""
        self.caption.setText("  ·  ".join(filter(None, [scene.day, scene.folder, was])))
        if person and year:
            when = f"at {year.age.in_prose()}" if year.age else f"in {year.caption}"
            self._known = (year.face, f"{person.name} {'as a baby' if year.age == (0, 0) else when}")
        elif person:
            self._known = (person.portrait, person.name)
        self.grounds = next((face.grounds for face in scene.faces if face.record.id == self.pointed), "")
        self.grounds_read.emit()
        self._show_faces()

    def _show_faces(self) -> None:
        self._card.show_faces(self.pointed, *self._known, has_person=self._person is not None)


def _read(
    workspace: Workspace, face: int, person: Person | None, earlier: Scene | None, _: Progress
) -> tuple[Scene, Year | None]:
    scene = scene_of_face(workspace, face, _PHOTO_SIDE, earlier)
    when = scene.photo.date
    return scene, looks_at(workspace, person.name, when, scene.photo.id) if person and when else None
