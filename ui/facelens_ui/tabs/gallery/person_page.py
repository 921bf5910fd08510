"""One person's faces, and what can be done with them."""

from functools import partial

from facelens.errors import LibraryError
from facelens.library.faces import Status
from facelens.library.people import UnknownPerson
from facelens.workflows import people
from facelens.workflows.explain import WhyQuestion
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery import person_actions
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk, Page, panel_button
from facelens_ui.tabs.gallery.photo_dialog import show_face
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.theme import GAP
from facelens_ui.widgets.basics import column, label, row, scrolling, side_panel


class PersonPage(Page):
    def __init__(self, desk: Desk, adder: Adder) -> None:
        super().__init__(desk)
        self.name = ""
        self.grid = TileGrid("Faces", desk.faces, lines=0)
        for signal in (self.grid.entered, self.grid.double_clicked):
            signal.connect(partial(show_face, desk))
        self.grid.selection_changed.connect(self._describe)
        self._title, self._count = label(kind="title", wrap=True), label(kind="muted", wrap=True)
        self._selection = label(kind="heading")
        self._face_actions = [
            panel_button("Show in its photo", "image-outline", self._show_photo, "Ctrl+P"),
            panel_button("Why this person?", "help-circle-outline", self._explain, "Ctrl+I"),
            panel_button("Move to another person…", "account-arrow-right-outline", self._move, "Ctrl+M"),
            panel_button("Not this person", "account-cancel-outline", self._reject, "Ctrl+R"),
            panel_button("Remove", "image-remove-outline", self._remove, "Del"),
        ]
        panel = column(
            row(panel_button("All people", "arrow-left", lambda: desk.show_person.emit(""), "Esc"), None),
            column(self._title, self._count, margin=GAP, gap=2),
            column(
                panel_button("Add photos…", "image-plus-outline", lambda: adder.choose_photos(self.name)),
                panel_button("Find their photos", "image-search-outline", lambda: desk.show_photos.emit([self.name])),
                panel_button("Rename or merge…", "pencil-outline", self._rename, "F2"),
                gap=0,
            ),
            row(self._selection, margin=GAP),
            column(*self._face_actions, gap=0),
            None,
            panel_button("Erase this person…", "delete-forever-outline", lambda: person_actions.erase(desk, self.name)),
        )
        self.setLayout(row(self.grid, side_panel(scrolling(panel)), gap=0))
        self.setFocusProxy(self.grid)

    def show_person(self, name: str) -> None:
        self.name = name
        self._title.setText(name)
        self._show(([], 0))
        self._count.clear()
        self.refresh()

    def reload(self) -> None:
        name = self.name

        def read(workspace: Workspace) -> tuple[list[Tile], int]:
            faces = people.faces_of(workspace, name)
            tiles = [Tile(face.id, face.id, f"Face {number}") for number, face in enumerate(faces, 1)]
            return tiles, sum(face.status == Status.TAGGED for face in faces)

        self.load(read, self._show)

    def load_failed(self, error: Exception) -> None:
        if isinstance(error, LibraryError) and self.isVisible():
            self.desk.show_person.emit("")
        if not isinstance(error, UnknownPerson):
            super().load_failed(error)

    def _show(self, loaded: tuple[list[Tile], int]) -> None:
        tiles, tagged = loaded
        self.grid.show_tiles(tiles)
        self._count.setText(count(len(tiles), "face") + f", {tagged:,} too unclear to recognise them by" * bool(tagged))
        self._describe()

    def _describe(self) -> None:
        selected = len(self.grid.selected)
        self._selection.setText(f"{count(selected, 'face')} selected" if selected else "No faces selected")
        for action in self._face_actions:
            action.setEnabled(bool(selected))

    def _show_photo(self) -> None:
        show_face(self.desk, self.grid.selected[0])

    def _explain(self) -> None:
        named = "The face has this name because you or another program gave it."
        self.context.show_why.emit(WhyQuestion(self.grid.selected[0], self.name, otherwise=named))

    def _rename(self) -> None:
        person_actions.rename(self.desk, self.name, self.desk.show_person.emit)

    def _move(self) -> None:
        faces = self.grid.selected

        def to(name: str) -> None:
            self.desk.edit(lambda workspace: people.name_faces(workspace, faces, name))

        question = f"Move {count(len(faces), 'face')} to whom? A new name splits them off as a new person."
        NameDialog(self.context, self, question, ("Move", to)).open()

    def _reject(self) -> None:
        self.desk.edit(partial(people.reject_faces, faces=self.grid.selected, name=self.name))

    def _remove(self) -> None:
        self.desk.edit(partial(people.remove_faces, faces=self.grid.selected))
