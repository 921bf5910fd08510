"""One person's faces, and what can be done with them."""

from functools import partial

from facelens.errors import LibraryError, UnknownPerson
from facelens.workflows import people
from facelens.workflows.explain import WhyQuestion
from facelens.workflows.records import Pile, Status
from facelens.workflows.review import waiting_for
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery import person_actions
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk, Page, panel_button
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.theme import GAP
from facelens_ui.widgets.basics import column, label, row, scrolling, set_caption, side_panel


class PersonPage(Page):
    def __init__(self, desk: Desk, adder: Adder) -> None:
        super().__init__(desk)
        self.name = ""
        self.grid = TileGrid("Faces", desk.faces, lines=1)
        desk.offer_face_actions(self.grid)
        self._automatic: list[int] = []
        self._waiting = panel_button("", "account-question-outline", self._review)
        self._confirm = panel_button("Confirm", "check", self._confirm_faces, "Ctrl+Return")
        self.grid.selection_changed.connect(self._describe)
        self._title, self._count = label(kind="title", wrap=True), label(kind="muted", wrap=True)
        self._selection = label(kind="heading")
        self._face_actions = [
            panel_button("Show in its photo", "image-outline", self._show_photo, "Ctrl+P"),
            panel_button("Why this person?", "help-circle-outline", self._explain, "Ctrl+I"),
            panel_button("Use as portrait", "account-box-outline", self._use_as_portrait),
            panel_button("Move to another person…", "account-arrow-right-outline", self._move, "Ctrl+M"),
            panel_button("Not this person", "account-cancel-outline", self._reject, "Ctrl+R"),
            panel_button("Remove", "image-remove-outline", self._remove, "Del"),
        ]
        for action in (self._confirm, *self._face_actions[1:]):
            self.grid.addAction(action.accessibleName()).triggered.connect(action.click)
        panel = column(
            row(panel_button("All people", "arrow-left", lambda: desk.show_person.emit(""), "Esc"), None),
            column(self._title, self._count, margin=GAP, gap=2),
            column(
                self._waiting,
                self._confirm,
                panel_button("Find more", "account-search-outline", lambda: desk.search.emit(self.name)),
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
        self._show(([], 0, None))
        self._count.clear()
        self.refresh()

    def reload(self) -> None:
        name = self.name

        def read(workspace: Workspace) -> tuple[list[int], int, Pile | None]:
            faces = people.faces_of(workspace, name)
            tagged = sum(face.status == Status.TAGGED for face in faces)
            return [face.id for face in faces], tagged, waiting_for(workspace, name)

        self.load(read, self._show)

    def load_failed(self, error: Exception) -> None:
        if isinstance(error, LibraryError) and self.isVisible():
            self.desk.show_person.emit("")
        if not isinstance(error, UnknownPerson):
            super().load_failed(error)

    def _show(self, loaded: tuple[list[int], int, Pile | None]) -> None:
        faces, tagged, suggested = loaded
        self._automatic = sorted(suggested.automatic) if suggested else []
        self.grid.lines = int(bool(self._automatic))
        tiles = [Tile(face, face, "" if self._automatic else f"Face {number}") for number, face in enumerate(faces, 1)]
        self.grid.show_tiles(tiles + [Tile(face, face, "Automatic", flagged=True) for face in self._automatic])
        more = f", and {len(self._automatic):,} named automatically" * bool(self._automatic)
        self._count.setText(
            count(len(faces), "face") + f", {tagged:,} too unclear to recognise them by" * bool(tagged) + more
        )
        waiting = len(suggested.faces) - len(self._automatic) if suggested else 0
        set_caption(self._waiting, f"Review {count(waiting, 'suggestion')}")
        self._waiting.setVisible(bool(waiting))
        self._describe()

    def _describe(self) -> None:
        selected = len(self.grid.selected)
        self._selection.setText(f"{count(selected, 'face')} selected" if selected else "No faces selected")
        for action in self._face_actions:
            action.setEnabled(bool(selected))
        chosen = len(set(self.grid.selected).intersection(self._automatic))
        set_caption(self._confirm, f"Confirm the {chosen:,} selected" if chosen else "Confirm all automatic faces")
        self._confirm.setVisible(bool(self._automatic))

    def _show_photo(self) -> None:
        self.desk.view_face(self.grid, self.grid.selected[0])

    def _explain(self) -> None:
        named = "The face has this name because you or another program gave it."
        self.context.show_why.emit(WhyQuestion(self.grid.selected[0], self.name, otherwise=named))

    def _confirm_faces(self) -> None:
        faces = [face for face in self.grid.selected if face in self._automatic] or self._automatic
        self.desk.edit(partial(people.name_faces, faces=faces, name=self.name))

    def _review(self) -> None:
        self.desk.show_review.emit()
        self.desk.review_person.emit(self.name)

    def _use_as_portrait(self) -> None:
        self.desk.edit(partial(people.choose_portrait, name=self.name, face=self.grid.selected[0]))

    def _rename(self) -> None:
        person_actions.rename(self.desk, self.name, self.desk.show_person.emit)

    def _move(self) -> None:
        faces = self.grid.selected

        def to(name: str) -> None:
            self.desk.edit(lambda workspace: people.name_faces(workspace, faces, name, new=True))

        question = f"Move {count(len(faces), 'face')} to whom? A new name splits them off as a new person."
        NameDialog(self.context, self, question, ("Move", to)).open()

    def _reject(self) -> None:
        self.desk.edit(partial(people.reject_faces, faces=self.grid.selected, name=self.name))

    def _remove(self) -> None:
        self.desk.edit(partial(people.ignore_faces, faces=self.grid.selected))
