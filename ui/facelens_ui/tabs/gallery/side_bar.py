"""The Gallery's side bar: its pages, the favourite people, the folders, and what is going on."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLayout, QWidget

from facelens_ui.phrases import count
from facelens_ui.search.terms import folder_term
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.agenda import Section
from facelens_ui.tabs.gallery.folders_dialog import FoldersDialog
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.basics import (
    Line,
    button,
    clear,
    column,
    inset,
    keys_in_words,
    plain_tip,
    row,
    scrolling,
    with_menu,
)
from facelens_ui.widgets.pills import SIDE_BAR_WIDTH, Place, side_bar, side_heading

PEOPLE, PHOTOS, REVIEW = range(3)
_PAGES = {
    PEOPLE: ("People", "account-multiple-outline"),
    PHOTOS: ("Photos", "image-outline"),
    REVIEW: ("Review", "check-circle-outline"),
}
# Sorting that is over sooner is not worth a word.
_QUIET_MILLISECONDS = 700


class SideBar(QWidget):
    """A place is known by its page's number, its person's name or its folder's path."""

    def __init__(self, desk: Desk, adder: Adder, show_page: Callable[[int], object]) -> None:
        super().__init__()
        self._desk = desk
        self._current: Hashable = PEOPLE
        self.pages = {page: Place(title, icon, partial(show_page, page)) for page, (title, icon) in _PAGES.items()}
        for page, place in self.pages.items():
            place.setToolTip(keys_in_words(f"Alt+{page + 1}"))
            QShortcut(QKeySequence(f"Alt+{page + 1}"), desk.tab, place.click)
        self.favourites: dict[Hashable, Place] = {}
        self.folders: dict[Hashable, Place] = {}
        self._listed_favourites: list[tuple[str, int | None]] = []
        self._favourites_heading = side_heading("Favourites")
        self._favourites_heading.hide()
        self._favourites = column(gap=2)
        self._folders = column(gap=2)
        self._manage = with_menu(
            button("Look after the folders", "dots-horizontal", kind="subtle", show_text=False),
            ("Scan the folders again", lambda: adder.scan([])),
            ("Folders…", lambda: FoldersDialog(desk).open()),
        )
        self._add = Place("Add a folder", "plus", adder.choose_scan, subtle=True)
        self.state = Line(kind="caption")
        self.state.setContentsMargins(12, 6, 0, 2)
        places = column(
            *self.pages.values(),
            self._favourites_heading,
            self._favourites,
            inset(row(side_heading("Folders", margin=0), None, self._manage), 0, 8, 0, 0),
            self._folders,
            self._add,
            None,
            gap=2,
        )
        self.setLayout(column(side_bar(scrolling(places), self.state)))
        self.setFixedWidth(SIDE_BAR_WIDTH)

        overview = desk.overview
        self._later = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._later.timeout.connect(self._describe)
        overview.people_changed.connect(self._show_favourites)
        overview.holdings_changed.connect(self._show_folders)
        overview.agenda_changed.connect(lambda: self.pages[REVIEW].set_count(len(overview.agenda[Section.TO_NAME])))
        overview.busy_changed.connect(lambda: self._later.start() if overview.sorting else self._describe())
        desk.small_faces.arrived.connect(self.update)

    def mark(self, current: Hashable) -> None:
        """Someone who is no favourite counts as People, and any other search as Photos."""
        self._current = current
        places: dict[Hashable, Place] = {**self.pages, **self.favourites, **self.folders}  # type: ignore[dict-item]
        marked = current if current in places else PEOPLE if isinstance(current, str) else PHOTOS
        for key, place in places.items():
            place.setChecked(key == marked)

    def _show_favourites(self) -> None:
        everybody = (self._desk.overview.people or {}).values()
        listed = [(person.name, person.portrait) for person in everybody if person.favourite and not person.hidden]
        if listed == self._listed_favourites:
            return
        self._listed_favourites = listed
        self.favourites = {}
        for name, portrait in listed:
            place = Place(name, "account-outline", partial(self._desk.show_person.emit, name))
            place.portrait = partial(self._desk.small_faces.get, portrait) if portrait else None
            self.favourites[name] = place
        self._favourites_heading.setVisible(bool(listed))
        self._fill(self._favourites, self.favourites, after=self.pages[REVIEW])

    def _show_folders(self) -> None:
        self._describe()
        held = self._desk.overview.holdings
        if held is None or held.folders == list(self.folders):
            return
        self.folders = {}
        for folder in held.folders:
            term = folder_term(folder)
            self.folders[folder] = Place(term.title, "folder-outline", partial(self._desk.search, term))
            self.folders[folder].setToolTip(plain_tip(str(folder)))
        self._fill(self._folders, self.folders, after=self._manage)

    def _fill(self, layout: QLayout, places: Mapping[Hashable, Place], after: QWidget) -> None:
        clear(layout)
        for place in places.values():
            layout.addWidget(place)
            self.setTabOrder(after, place)
            after = place
        self.mark(self._current)

    def _describe(self) -> None:
        overview = self._desk.overview
        sorting = overview.sorting and not self._later.isActive()
        doing = "scanning…" if self._desk.context.importing else "sorting…" if sorting else "up to date"
        self.state.setText(f"{count(overview.holdings.photos, 'photo')}, {doing}" if overview.holdings else "")
