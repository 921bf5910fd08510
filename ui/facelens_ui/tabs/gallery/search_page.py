"""Where else does this face appear?"""

from pathlib import Path

from facelens.progress import Progress
from facelens.vision.photos import Photo
from facelens.workflows import people
from facelens.workflows.records import Hit
from facelens.workflows.search import find_more, search
from facelens_ui.phrases import count, explain
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.tiles import TILE_INSET, Tile, TileGrid
from facelens_ui.theme import MARGIN, PAGE_MARGIN
from facelens_ui.widgets.basics import Line, button, column, frame, inset, row, set_caption
from facelens_ui.widgets.feedback import JobBar
from facelens_ui.widgets.name_field import NameField

Sought = Path | Photo | int | str
"""A picture, the id of a library face, or the name of a person to find more of."""


class SearchPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._sought: Sought | None = None
        self.hits: list[Hit] = []
        self._title = Line(kind="headline")
        self._advice = Line(kind="muted")
        self._bar = JobBar(500)
        self.grid = TileGrid("Faces found", desk.faces, lines=2, side=120)
        self.field = NameField(self.context, "Who is this?")
        self.field.setFixedWidth(220)
        self._name = button("Name", on_click=self._name_selected, kind="primary", shortcut="Ctrl+Return")
        self._reject = button("No", on_click=self._reject_selected, shortcut="Ctrl+R")
        why = button("Why?", on_click=self._explain, kind="quiet", shortcut="Ctrl+I")
        self._answers = frame("", row(why, self._reject, self.field, self._name))
        head = row(column(self._title, self._advice, gap=2), None, self._answers)
        faces = inset(row(self.grid), PAGE_MARGIN - TILE_INSET, 0, 0, 0)
        self.setLayout(column(inset(head, PAGE_MARGIN, 22, PAGE_MARGIN, 0), self._bar, faces, gap=MARGIN))
        self.setFocusProxy(self.grid)

        desk.offer_face_actions(self.grid)
        self.grid.addAction("Why?").triggered.connect(why.click)
        self.grid.selection_changed.connect(self._describe)
        self.field.meaning_changed.connect(self._describe)
        self.field.entered.connect(self._name.click)
        desk.forgotten.connect(lambda: self.seek(None))

    def seek(self, sought: Sought | None) -> None:
        self._sought = sought
        self.context.jobs.silence(self, "load")
        self.field.setText(sought if isinstance(sought, str) else "")
        self.field.setHidden(isinstance(sought, str))
        self._title.setText(f"Could these be {sought}?" if isinstance(sought, str) else "Faces like this one")
        self._show([])
        self._advice.setText("Searching…")
        self.refresh()

    def reload(self) -> None:
        workspace = self.context.workspace
        if (sought := self._sought) is None:
            return

        def work(progress: Progress) -> list[Hit]:
            if isinstance(sought, str):
                return find_more(workspace, sought, progress)
            return search(workspace, sought, progress)

        self._bar.follow(self.context.jobs.run(self, work, self._show, self.load_failed, "load"))

    def load_failed(self, error: Exception) -> None:
        self._show([])
        self._advice.setText(explain(error))

    @property
    def _of_a_person(self) -> bool:
        return isinstance(self._sought, str)

    def _show(self, hits: list[Hit]) -> None:
        self.hits = list(filter(self._is_wanted, hits))
        self.grid.show_tiles(list(map(_tile, self.hits)))
        self._describe()

    def _is_wanted(self, hit: Hit) -> bool:
        """More of a person are faces with no name. Someone hidden shows only if it is they who are sought."""
        person = (self.desk.overview.people or {}).get(hit.name or "")
        return not hit.name or not (self._of_a_person or (person and person.hidden and not hit.match))

    def _describe(self) -> None:
        selected = len(self.grid.selected)
        matches = sum(hit.match for hit in self.hits)
        found = f"{count(matches, 'match', 'matches')}, best first. Select faces to name them."
        if self._of_a_person:
            found = "The likeliest come first. Select those that are right." if self.hits else "No face is left."
        self._advice.setText(f"{count(selected, 'face')} selected" if selected else found)
        self._answers.setVisible(bool(selected))
        set_caption(self._name, "Yes, name them" if self._of_a_person else self.field.caption("Name"))
        self._name.setEnabled(bool(self.field.text().strip()))
        self._reject.setVisible(self._of_a_person)

    def _explain(self) -> None:
        hit = self.hits[self.grid.currentIndex().row()]
        self.desk.ask_why(hit.place.face, self._sought if isinstance(self._sought, str) else hit.name)

    def _name_selected(self) -> None:
        faces = self.grid.selected
        name = self.field.text()
        self.desk.edit(lambda workspace: people.name_faces(workspace, faces, name, new=True), self.grid.clearSelection)

    def _reject_selected(self) -> None:
        faces = self.grid.selected
        name = str(self._sought)
        self.desk.edit(lambda workspace: people.reject_faces(workspace, faces, name))


def _tile(hit: Hit) -> Tile:
    likeness = "A match" if hit.match else "Maybe" if hit.maybe else "Less alike"
    title, detail = (hit.name, likeness) if hit.name else (likeness, hit.reason)
    return Tile(hit.place.face, hit.place.face, title, detail, badge="Automatic" * hit.automatic)
