"""Everybody, as cards."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QStackedLayout, QWidget

from facelens.names import folded
from facelens.workflows.people import people
from facelens.workflows.records import Person
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery import person_actions
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, frame, label, row
from facelens_ui.widgets.feedback import EmptyState

# People come sorted by name.
_ORDERS: dict[str, Callable[[Person], int]] = {
    "By name": lambda person: 0,
    "Most faces first": lambda person: -person.faces,
    "Newest first": lambda person: -person.id,
}


class PeoplePage(Page):
    def __init__(self, desk: Desk, adder: Adder) -> None:
        super().__init__(desk)
        self._people: dict[str, tuple[Person, str]] = {}
        self.search = QLineEdit(placeholderText="Search people", clearButtonEnabled=True)
        self.search.setAccessibleName("Search people")
        self.search.setFixedWidth(260)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._open_first)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self.grid = TileGrid("People", desk.faces, lines=2)
        self.grid.entered.connect(desk.show_person)
        self.grid.clicked.connect(self._open_clicked)
        self.grid.selection_changed.connect(self._describe)
        self.grid.add_action("Rename…", "F2", lambda name: person_actions.rename(desk, name, lambda _: None))
        self.grid.add_action("Erase…", "Del", lambda name: person_actions.erase(desk, name))
        self.grid.add_action("Find their photos", "", lambda name: desk.show_photos.emit([name]))
        self.grid.add_action("Find more", "", desk.search.emit)
        self.order = QComboBox()
        self.order.setAccessibleName("Sort people")
        self.order.addItems(list(_ORDERS))
        self.order.setCurrentText(str(self.context.state.value("gallery/order", "")))
        self.order.currentTextChanged.connect(lambda text: self.context.state.setValue("gallery/order", text))
        self.order.currentTextChanged.connect(self._filter)
        self._summary = label(kind="muted")
        self._together = button("Find photos together", "image-search-outline", self._find)
        self._merge = button("Merge…", "set-merge", self._merge_selected)
        head = row(self.search, self._summary, None, self._together, self._merge, self.order, gap=12)
        head.setContentsMargins(MARGIN, 12, MARGIN, 0)
        self._cards = frame("", column(head, self.grid, gap=0))
        self._empty = EmptyState(
            "account-multiple-plus-outline",
            "Add the people you want to recognise",
            "Drop a folder that has a sub-folder of photos for each person, or a few photos of one person. "
            "If your photos are unsorted, scan them: FaceLens groups the faces, and you name each group once.",
            button("Add a folder of people…", "folder-account-outline", adder.choose_folder, "primary"),
            button("Scan unsorted photos…", "folder-search-outline", adder.choose_scan),
        )
        self._views = QStackedLayout(self)
        for view in (QWidget(), self._empty, self._cards):
            self._views.addWidget(view)

    def reload(self) -> None:
        self.load(lambda workspace: {p.name: (p, folded(p.name)) for p in people(workspace)}, self._show)

    def load_failed(self, error: Exception) -> None:
        super().load_failed(error)
        self._people = {}
        self._filter()
        self._views.setCurrentIndex(0)

    def _show(self, everybody: dict[str, tuple[Person, str]]) -> None:
        self._people = everybody
        self._filter()
        self._views.setCurrentWidget(self._cards if everybody else self._empty)
        if everybody and self.hasFocus():
            self.grid.setFocus()

    def _filter(self) -> None:
        words = folded(self.search.text()).split()
        found = [person for person, folded in self._people.values() if all(word in folded for word in words)]
        found.sort(key=_ORDERS[self.order.currentText()])
        self.grid.show_tiles([Tile(p.name, p.portrait, p.name, count(p.faces, "face")) for p in found])
        self._describe()

    def _describe(self) -> None:
        selected, everybody = len(self.grid.selected), count(len(self._people), "person", "people")
        if selected > 1:
            self._summary.setText(f"{selected:,} of {everybody} selected")
        elif self.search.text().strip():
            self._summary.setText(f"{len(self.grid.tiles):,} of {everybody}")
        else:
            self._summary.setText(f"{everybody}, {count(sum(p.faces for p, _ in self._people.values()), 'face')}")
        self._together.setVisible(selected > 1)
        self._merge.setVisible(selected > 1)

    def _open_clicked(self) -> None:
        if QApplication.keyboardModifiers() == Qt.KeyboardModifier.NoModifier and len(self.grid.selected) == 1:
            self.desk.show_person.emit(self.grid.current)

    def _open_first(self) -> None:
        if self.grid.tiles:
            self.desk.show_person.emit(self.grid.tiles[0].title)

    def _find(self) -> None:
        self.desk.show_photos.emit(self.grid.selected)

    def _merge_selected(self) -> None:
        names = self.grid.selected
        person_actions.merge(self.desk, names, max(names, key=lambda name: self._people[name][0].faces))
