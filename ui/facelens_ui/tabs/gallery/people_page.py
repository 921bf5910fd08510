"""Everybody, and the groups that wait for a name."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from facelens.workflows import people
from facelens.workflows.records import Person, Pile
from facelens_ui.phrases import count
from facelens_ui.search.terms import person_term
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.agenda import Section
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.person import actions
from facelens_ui.tabs.gallery.person.erasing import erase
from facelens_ui.tabs.gallery.review.questions import pile_tile
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.theme import MARGIN, PAGE_MARGIN
from facelens_ui.widgets.basics import button, column, frame, inset, label, row, set_caption, with_menu
from facelens_ui.widgets.feedback import EmptyState

# People come sorted by name.
_ORDERS: dict[str, Callable[[Person], int]] = {
    "Most seen first": lambda person: -person.faces - person.automatic_faces,
    "By name": lambda person: 0,
    "Newest first": lambda person: -person.id,
}
_MOST_WAITING = 120
_GRID_MARGIN = 10
_HEADINGS_HEIGHT = 170


class PeoplePage(Page):
    def __init__(self, desk: Desk, adder: Adder) -> None:
        super().__init__(desk)
        self._waiting_piles: list[Pile] = []
        saved = self.context.state.value("gallery/order")
        self._order = saved if saved in _ORDERS else next(iter(_ORDERS))

        self._title = label("People", "headline")
        self._summary = label(kind="muted")
        self._together = button("Photos together", "image-search-outline", self._find)
        self._merge = button("Merge…", "set-merge", self._merge_selected)
        self._hidden = button("Hidden", "eye-off-outline", self.reload, "subtle")
        self._hidden.setCheckable(True)
        orders = [(title, partial(self._sort, title)) for title in _ORDERS]
        self._sorter = with_menu(button(self._order, "sort", kind="subtle"), *orders)
        add = with_menu(
            button("Add people", "plus"),
            ("A folder of people…", adder.choose_folder),
            ("Photos of one person…", adder.choose_photos),
        )
        head = row(
            column(self._title, self._summary, gap=2),
            None,
            self._together,
            self._merge,
            self._hidden,
            self._sorter,
            add,
        )

        self.grid = TileGrid("People", desk.faces, lines=2, side=120, round=True)
        self.grid.open_on_tap(desk.show_person.emit)
        self.grid.selection_changed.connect(self._describe)
        self.grid.add_action("Favourite or not", "Ctrl+D", self._toggle_favourite)
        self.grid.add_action("Hide or show", "Ctrl+Shift+H", self._toggle_hidden)
        self.grid.add_action("Rename or merge…", "F2", lambda name: actions.rename(desk, name, lambda _: None))
        self.grid.add_action("Erase…", "Del", partial(erase, desk))

        self.waiting = TileGrid("Groups that wait for a name", desk.faces, lines=1, side=88, round=True)
        self.waiting.open_on_tap(lambda _: desk.review.emit(self._waiting_piles[self.waiting.currentIndex().row()]))
        self._waiting_words = label(kind="muted")
        name_them = button("Name them", on_click=lambda: desk.review.emit(None), kind="primary")
        asking = row(column(label("Who are they?", "subtitle"), self._waiting_words, gap=2), None, name_them)
        self._waiting_part = frame(
            "",
            column(inset(asking, PAGE_MARGIN, 0, PAGE_MARGIN, 0), inset(row(self.waiting), _GRID_MARGIN + 2, 0, 0, 0)),
        )

        self._empty = EmptyState("account-search-outline", "", "")
        self._named_part = frame("", inset(row(self.grid), _GRID_MARGIN, 0, 0, 0))
        lists = column(self._named_part, self._waiting_part, gap=MARGIN)
        lists.setStretch(0, 100)
        lists.addStretch(1)
        self._lists = frame("", lists)
        self._views = QStackedLayout()
        for view in (QWidget(), self._empty, self._lists):
            self._views.addWidget(view)
        self.setLayout(column(inset(head, PAGE_MARGIN, 22, PAGE_MARGIN, 0), self._views, gap=MARGIN + 2))
        for signal in (desk.overview.people_changed, desk.overview.agenda_changed, desk.overview.holdings_changed):
            signal.connect(self.refresh)

    def reload(self) -> None:
        overview = self.desk.overview
        everybody = list((overview.people or {}).values())
        hidden = sum(person.hidden for person in everybody)
        self._hidden.setVisible(bool(hidden))
        self._hidden.setChecked(self._hidden.isChecked() and bool(hidden))
        set_caption(self._hidden, f"{hidden:,} hidden")
        shown = [person for person in everybody if person.hidden == self._hidden.isChecked()]
        shown.sort(key=lambda person: (not person.favourite, _ORDERS[self._order](person)))
        self.grid.show_tiles(list(map(_card, shown)))

        waiting = [] if self._hidden.isChecked() else overview.agenda[Section.TO_NAME]
        self._waiting_piles = waiting[:_MOST_WAITING]
        self.waiting.show_tiles(list(map(pile_tile, self._waiting_piles)))
        self._waiting_words.setText(f"{count(len(waiting), 'group waits', 'groups wait')} for your word.")
        self._waiting_part.setVisible(bool(waiting))
        self._named_part.setVisible(bool(shown))
        self._sorter.setVisible(len(shown) > 1)
        self._describe()
        self._describe_emptiness()
        known = overview.people is not None and (bool(shown) or overview.agenda_read)
        self._views.setCurrentIndex(0 if not known else 2 if shown or waiting else 1)
        self._share_height()
        self._pass_focus(self.grid if shown else self.waiting if waiting else None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_height()

    def _pass_focus(self, target: QWidget | None) -> None:
        had_focus = self.hasFocus()
        self.setFocusProxy(target)  # type: ignore[arg-type]
        if had_focus:
            self.setFocus()

    def _share_height(self) -> None:
        """The people come first. The groups have one row, or whatever room is left."""
        width = self.width() - _GRID_MARGIN
        wanted = self.grid.rows_needed(width) * self.grid.cell(width).height()
        one_row = self.waiting.cell(width).height()
        room = self.height() - _HEADINGS_HEIGHT
        rows = min(max(1, (room - wanted) // one_row + (not wanted)), self.waiting.rows_needed(width))
        self.waiting.setMaximumHeight(rows * one_row)
        self.waiting.rows_wanted = rows
        self.waiting.updateGeometry()
        self._named_part.setMaximumHeight(wanted)

    def _describe(self) -> None:
        selected = len(self.grid.selected)
        listed = count(len(self.grid.tiles), "person", "people")
        self._title.setText("Hidden people" if self._hidden.isChecked() else "People")
        if selected > 1:
            self._summary.setText(f"{selected:,} of {listed} selected")
        elif self._hidden.isChecked():
            self._summary.setText("Their photos show only on their own pages. Nothing is erased.")
        else:
            self._summary.setText(listed if self.grid.tiles else "Nobody has a name yet.")
        self._together.setVisible(selected > 1)
        self._merge.setVisible(selected > 1)

    def _describe_emptiness(self) -> None:
        if self.context.importing:
            self._empty.say("Looking for faces", "People appear here as soon as they are found in several photos.")
        else:
            self._empty.say("Nobody is in two photos yet", "Add another folder, or name single faces in Review.")

    def _sort(self, order: str) -> None:
        self._order = order
        self.context.state.setValue("gallery/order", order)
        set_caption(self._sorter, order)
        self.reload()

    def _person(self, name: str) -> Person:
        return (self.desk.overview.people or {})[name]

    def _toggle_favourite(self, name: str) -> None:
        self.desk.edit(partial(people.set_favourite, name=name, favourite=not self._person(name).favourite))

    def _toggle_hidden(self, name: str) -> None:
        self.desk.edit(partial(people.unhide if self._person(name).hidden else people.hide, name=name))

    def _find(self) -> None:
        self.desk.search(*map(person_term, self.grid.selected))

    def _merge_selected(self) -> None:
        names = self.grid.selected
        actions.merge(self.desk, names, max(names, key=lambda name: self._person(name).faces))


def _card(person: Person) -> Tile:
    photos = count(person.faces + person.automatic_faces, "photo")
    return Tile(person.name, person.portrait, person.name, photos, starred=person.favourite)
