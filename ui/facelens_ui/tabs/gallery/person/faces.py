"""A person's faces, for correcting."""

from functools import partial

from PySide6.QtWidgets import QWidget

from facelens.workflows import people
from facelens.workflows.overview import newest_first
from facelens.workflows.records import Status
from facelens.workflows.review import waiting_for
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.tiles import TILE_INSET, Tile, TileGrid
from facelens_ui.theme import PAGE_MARGIN
from facelens_ui.widgets.basics import button, frame, inset, label, row, set_caption

_AUTOMATIC = "Automatic"


def read_faces(workspace: Workspace, name: str) -> list[Tile]:
    """The automatic ones come first, since nobody has looked at them yet."""
    named = {face.id: "Unclear" * (face.status == Status.TAGGED) for face in people.faces_of(workspace, name)}
    suggested = waiting_for(workspace, name)
    automatic = dict.fromkeys(suggested.automatic if suggested else (), _AUTOMATIC)
    return [
        Tile(face, face, f"{badges[face]} face".strip(), badge=badges[face])
        for badges in (automatic, named)
        for face in newest_first(workspace, list(badges))
    ]


class PersonFaces(QWidget):
    """The page places `tools`."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._name = ""
        self._automatic: set[int] = set()
        self.grid = TileGrid("Faces", desk.faces, lines=0, side=96)
        self.setLayout(inset(row(self.grid), PAGE_MARGIN - TILE_INSET, 8, 0, 0))
        self.setFocusProxy(self.grid)
        self._count = label(kind="muted")
        self._confirm = button("Confirm", "check", self._confirm_faces, shortcut="Ctrl+Return")
        self._reject = button("Not them", None, self._reject_faces, shortcut="Ctrl+R")
        actions = [
            button("Why?", None, self._explain, "quiet", "Ctrl+I"),
            button("Use as portrait", None, self._use_as_portrait, "quiet"),
            button("Remove", None, self._remove, "quiet", "Del"),
            button("Move to…", None, self._move, shortcut="Ctrl+M"),
            self._reject,
        ]
        self._for_selection = frame("", row(*actions))
        self.tools = frame("", row(self._count, self._for_selection, self._confirm))
        desk.offer_face_actions(self.grid)
        for action in actions:
            self.grid.addAction(action.accessibleName()).triggered.connect(action.click)
        self.grid.selection_changed.connect(self._describe)

    def show_faces(self, name: str, tiles: list[Tile]) -> None:
        self._name = name
        self._automatic = {tile.picture or 0 for tile in tiles if tile.badge == _AUTOMATIC}
        self.grid.show_tiles(tiles)
        self._describe()

    def _describe(self) -> None:
        selected = self.grid.selected
        faces = count(len(self.grid.tiles), "face")
        self._count.setText(f"{len(selected):,} selected" if selected else f"{faces}. Select any that are wrong. ")
        self._for_selection.setVisible(bool(selected))
        confirmed = len(self._to_confirm())
        set_caption(self._confirm, "Confirm" if selected else f"Confirm the {confirmed:,} automatic")
        self._confirm.setVisible(bool(confirmed))

    def _to_confirm(self) -> list[int]:
        return sorted(self._automatic.intersection(self.grid.selected or self._automatic))

    def _confirm_faces(self) -> None:
        self._desk.edit(partial(people.name_faces, faces=self._to_confirm(), name=self._name), self.grid.clearSelection)

    def _explain(self) -> None:
        self._desk.ask_why(self.grid.selected[0], self._name)

    def _use_as_portrait(self) -> None:
        self._desk.edit(partial(people.choose_portrait, name=self._name, face=self.grid.selected[0]))

    def _move(self) -> None:
        faces = self.grid.selected

        def to(name: str) -> None:
            self._desk.edit(lambda workspace: people.name_faces(workspace, faces, name, new=True))

        question = f"Move {count(len(faces), 'face')} to whom? A new name splits them off as a new person."
        NameDialog(self._desk.context, self, question, ("Move", to)).open()

    def _reject_faces(self) -> None:
        self._desk.edit(partial(people.reject_faces, faces=self.grid.selected, name=self._name))

    def _remove(self) -> None:
        self._desk.edit(partial(people.ignore_faces, faces=self.grid.selected))
