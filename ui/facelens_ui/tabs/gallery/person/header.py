"""The top of a person's page: who they are, whom they are with, and what can be done with them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QWidget

from facelens.workflows import people
from facelens.workflows.erase import resume_recognising
from facelens.workflows.records import Person
from facelens_ui.search.terms import face_term, person_term
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.person import actions
from facelens_ui.tabs.gallery.person.erasing import erase
from facelens_ui.tabs.gallery.thumbnails import FacePicture
from facelens_ui.theme import GAP, colours, set_icon
from facelens_ui.widgets.basics import Line, button, clear, column, frame, label, plain_tip, row, set_caption
from facelens_ui.widgets.images import paint_picture
from facelens_ui.widgets.pills import PaintedButton

_WIDEST_NAME_IN_BUTTON = 150


class PersonHeader(QWidget):
    def __init__(self, desk: Desk, adder: Adder, share: Callable[[], object]) -> None:
        super().__init__()
        self._desk = desk
        self._person = Person(0, "", 0, None)
        self._portrait = FacePicture(desk.faces, 96)
        self.title = Line(kind="headline")
        self.facts = Line(kind="muted")
        self._add_birthday = button("Add a birthday", on_click=self._ask_birthday, kind="link")
        self._companions = row(gap=2)
        self._often_with = frame("", row(label("Often with", "muted"), self._companions, None, gap=6))
        self._may_be = button("", on_click=self._find_more, kind="primary")
        self._unhide = button("Show again", "eye-outline", self._toggle_hidden)
        self._star = button("Favourite", "star-outline", self._toggle_favourite, shortcut="Ctrl+D", show_text=False)
        more = button("More", "dots-horizontal", show_text=False)
        menu = QMenu(more)
        menu.addAction("Rename or merge…", "F2", lambda: actions.rename(desk, self._name, desk.show_person.emit))
        menu.addAction("Set the birthday…", "Ctrl+B", self._ask_birthday)
        menu.addAction("Find more of them", self._find_more)
        menu.addAction("Add photos…", lambda: adder.choose_photos(self._name))
        menu.addSeparator()
        self._hide = menu.addAction("Hide", "Ctrl+Shift+H", self._toggle_hidden)
        self._recognising = menu.addAction("Stop recognising…", self._toggle_recognised)
        menu.addAction("Erase…", lambda: erase(desk, self._name))
        more.setMenu(menu)
        self.addActions(menu.actions())

        about = column(None, self.title, row(self.facts, self._add_birthday, None), self._often_with, None, gap=3)
        tools = row(self._unhide, self._may_be, button("Share", "export-variant", share), self._star, more)
        layout = row(self._portrait, about, tools, gap=20)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        desk.small_faces.arrived.connect(self._often_with.update)

    def show_person(self, person: Person, contents: str) -> None:
        self._person = person
        self._portrait.show_face(person.portrait)
        self.title.setText(person.name)
        born = f"Born {person.birthday.in_words()}" if person.birthday else ""
        states = ["Hidden" * person.hidden, "Not recognised" * (not person.recognised)]
        self.facts.setText("  ·  ".join(filter(None, [*states, born, contents])))
        self._add_birthday.setVisible(bool(contents) and not person.birthday)
        set_icon(self._star, "star" if person.favourite else "star-outline")
        self._star.setAccessibleDescription("On" if person.favourite else "Off")
        self._unhide.setVisible(person.hidden)
        self._hide.setText("Show again" if person.hidden else "Hide")
        self._recognising.setText("Stop recognising…" if person.recognised else "Allow recognising")

    def show_companions(self, companions: Sequence[Person]) -> None:
        clear(self._companions)
        after: QWidget = self._add_birthday
        for other in companions:
            companion = _Companion(self._desk, self._name, other)
            self._companions.addWidget(companion)
            self.setTabOrder(after, companion)
            after = companion
        self._often_with.setVisible(bool(companions))

    def show_may_be(self, faces: int) -> None:
        name = self.fontMetrics().elidedText(self._name, Qt.TextElideMode.ElideRight, _WIDEST_NAME_IN_BUTTON)
        set_caption(self._may_be, f"{faces:,} more may be {name}")
        self._may_be.setVisible(bool(faces))

    @property
    def _name(self) -> str:
        return self._person.name

    def _find_more(self) -> None:
        self._desk.search(face_term(self._name))

    def _ask_birthday(self) -> None:
        actions.ask_birthday(self._desk, self._person)

    def _toggle_favourite(self) -> None:
        self._desk.edit(partial(people.set_favourite, name=self._name, favourite=not self._person.favourite))

    def _toggle_recognised(self) -> None:
        if self._person.recognised:
            erase(self._desk, self._name, stays=True)
        else:
            self._desk.edit(partial(resume_recognising, name=self._name))

    def _toggle_hidden(self) -> None:
        if self._person.hidden:
            self._desk.edit(partial(people.unhide, name=self._name))
        else:
            self._desk.edit(partial(people.hide, name=self._name), lambda: self._desk.show_person.emit(""))


class _Companion(PaintedButton):
    """A click finds the photos of the two together."""

    def __init__(self, desk: Desk, name: str, other: Person) -> None:
        super().__init__(f"With {other.name}", partial(desk.search, person_term(name), person_term(other.name)))
        self._picture = partial(desk.small_faces.get, other.portrait)
        self.setToolTip(plain_tip(self.title))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(24 + GAP, 24 + GAP)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_ground(painter, colours().line if self.underMouse() else None, self.height() / 2)
            paint_picture(painter, QRectF(2, 2, 28, 28), self._picture(), 14, colours().hover)
