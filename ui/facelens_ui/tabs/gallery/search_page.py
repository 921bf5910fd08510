"""Where else does this person appear?"""

from pathlib import Path

from PySide6.QtWidgets import QStackedLayout

from facelens.progress import Progress
from facelens.vision.photos import Photo
from facelens.workflows import people
from facelens.workflows.records import Hit
from facelens.workflows.search import find_more, search
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, frame, label, row, set_caption
from facelens_ui.widgets.feedback import EmptyState, JobBar
from facelens_ui.widgets.name_field import NameField
from facelens_ui.widgets.pickers import pick_file

Sought = Path | Photo | int | str
"""A picture, the id of a library face, or the name of a person to find more of."""


class SearchPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._sought: Sought | None = None
        self.hits: list[Hit] = []
        self.grid, self.field = TileGrid("Faces found", desk.faces, lines=2), NameField(self.context)
        self.field.setFixedWidth(220)
        self._title, self._advice, self._bar = (
            label(kind="title", wrap=True),
            label(kind="muted", wrap=True),
            JobBar(500),
        )
        self._name = button("Name", "check", self._name_selected, "primary")
        self._reject = button("Not them", "close", self._reject_selected, shortcut="Ctrl+R")
        other = button("Another picture…", "image-search-outline", self.choose, "quiet")
        head = column(self._title, self._advice, row(self.field, self._name, self._reject, None, other))
        head.setContentsMargins(MARGIN, 12, MARGIN, 0)
        self._found = frame("", column(head, self.grid, gap=0))
        self._empty = EmptyState(
            "account-search-outline",
            "Search by face",
            "Drop or paste a picture here to see where else that person appears, whether they have a name or not. "
            "You can also right-click any face.",
            button("Choose a picture…", "image-search-outline", self.choose, "primary"),
        )
        self._views = QStackedLayout()
        for view in (self._empty, self._found):
            self._views.addWidget(view)
        self.setLayout(column(self._views, self._bar, gap=0))
        self.setFocusProxy(self.grid)

        desk.offer_face_actions(self.grid)
        self.grid.selection_changed.connect(self._describe)
        self.field.meaning_changed.connect(self._describe)
        self.field.entered.connect(self._name.click)
        for signal in (self.context.person_erased, self.context.workspace_changed, desk.restored):
            signal.connect(lambda: self.seek(None))

    def choose(self) -> None:
        if path := pick_file(self, "Choose a picture of the person"):
            self.seek(path)

    def seek(self, sought: Sought | None) -> None:
        self._sought = sought
        self.context.jobs.silence(self, "load")
        self.field.setText(sought if isinstance(sought, str) else "")
        self._title.setText(f"More of {sought}" if isinstance(sought, str) else "Faces like this one")
        self._show([])
        self._advice.setText("Searching…")
        self._views.setCurrentWidget(self._empty if sought is None else self._found)
        self.refresh()

    def reload(self) -> None:
        workspace, sought = self.context.workspace, self._sought

        def work(progress: Progress) -> list[Hit]:
            assert sought is not None
            return (
                find_more(workspace, sought, progress)
                if isinstance(sought, str)
                else search(workspace, sought, progress)
            )

        if sought is not None:
            self._bar.follow(self.context.jobs.run(self, work, self._show, self.load_failed, "load"))

    def load_failed(self, error: Exception) -> None:
        self.seek(None)
        super().load_failed(error)

    def _show(self, hits: list[Hit]) -> None:
        self.hits = hits
        self.grid.show_tiles(list(map(_tile, hits)))
        self._describe()

    def _describe(self) -> None:
        selected, matches = len(self.grid.selected), sum(hit.match for hit in self.hits)
        found = f"{count(matches, 'match', 'matches')}, best first. Select faces to name them."
        self._advice.setText(f"{count(selected, 'face')} selected." if selected else found)
        set_caption(self._name, self.field.caption("Name"))
        self._name.setEnabled(bool(selected and self.field.text().strip()))
        self._reject.setVisible(isinstance(self._sought, str))
        self._reject.setEnabled(bool(selected))

    def _name_selected(self) -> None:
        faces, name = self.grid.selected, self.field.text()
        self.desk.edit(lambda workspace: people.name_faces(workspace, faces, name, new=True))

    def _reject_selected(self) -> None:
        faces, name = self.grid.selected, str(self._sought)
        self.desk.edit(lambda workspace: people.reject_faces(workspace, faces, name))


def _tile(hit: Hit) -> Tile:
    likeness = "Less alike" if not hit.match else "Automatic" if hit.automatic else "A match"
    return Tile(hit.place.face, hit.place.face, hit.name or "No name", likeness, not hit.match)
