"""One person: their photos, how they grew up, and their faces."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedLayout

from facelens.errors import LibraryError, UnknownPerson
from facelens.workflows import lives, people
from facelens.workflows.find import timeline
from facelens.workflows.records import Person, Search, Timeline, Year
from facelens.workflows.workspace import Workspace
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.person.faces import PersonFaces, read_faces
from facelens_ui.tabs.gallery.person.growing_up import GrowingUp
from facelens_ui.tabs.gallery.person.header import PersonHeader
from facelens_ui.tabs.gallery.timeline.browser import PhotoBrowser, contents_in_words
from facelens_ui.theme import GAP, PAGE_MARGIN
from facelens_ui.widgets.basics import Line, column, frame, inset, pills, row
from facelens_ui.widgets.folding import FoldingHead

PHOTOS, FACES = range(2)


class PersonPage(Page):
    def __init__(self, desk: Desk, adder: Adder) -> None:
        super().__init__(desk)
        self.name = ""
        self.browser = PhotoBrowser(desk)
        self.faces = PersonFaces(desk)
        self.header = PersonHeader(desk, adder, self.browser.share)
        self.growing_up = GrowingUp(desk)
        about = inset(row(self.header), PAGE_MARGIN, 22, PAGE_MARGIN, 0)
        self.head = FoldingHead(frame("", column(about, self.growing_up, gap=12)))
        self.head.follow(self.browser.view)
        self.head.follow(self.faces.grid)

        self._small_title = Line(kind="title")
        self._small_title.setContentsMargins(0, 0, GAP, 0)
        self.head.folded.connect(self._small_title.setVisible)
        self.parts = pills("Photos or faces", ("Photos", "Faces"))
        self.parts.currentChanged.connect(self._show_part)
        QShortcut(QKeySequence("Ctrl+K"), self, lambda: self.parts.setCurrentIndex(1 - self.parts.currentIndex()))
        bar = row(self._small_title, self.parts, None, self.browser.tools, self.faces.tools)
        self._views = QStackedLayout()
        for view in (self.browser, self.faces):
            self._views.addWidget(view)
        self._bar = frame("", inset(bar, PAGE_MARGIN, GAP, PAGE_MARGIN, 0))
        self._bar.setFixedHeight(44)
        layout = column(self.head, self._bar, self._views, gap=0)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._show_part(PHOTOS)
        desk.forgotten.connect(self._clear)

    def show_person(self, name: str) -> None:
        if name != self.name:
            self.name = name
            self._clear()
            self.parts.setCurrentIndex(PHOTOS)
        self.refresh()

    def reload(self) -> None:
        name = self.name

        def read_photos(workspace: Workspace) -> tuple[Person, Timeline, list[Year], list[Person]]:
            return (
                people.person(workspace, name),
                timeline(workspace, Search([name])),
                lives.growing_up(workspace, name),
                lives.often_with(workspace, name),
            )

        self.load(read_photos, lambda found: self._show(*found))
        if self.parts.currentIndex() == FACES:
            self.load(partial(read_faces, name=name), partial(self.faces.show_faces, name), "faces")

    def load_failed(self, error: Exception) -> None:
        if isinstance(error, LibraryError) and self.isVisible():
            self.desk.show_person.emit("")
        if not isinstance(error, UnknownPerson):
            super().load_failed(error)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.desk.show_person.emit("")
        else:
            super().keyPressEvent(event)

    def _clear(self) -> None:
        for slot in ("load", "faces", "may be"):
            self.context.jobs.silence(self, slot)
        known = (self.desk.overview.people or {}).get(self.name, Person(0, "", 0, None))
        self.header.show_person(known, "")
        self.header.show_companions([])
        self._small_title.setText(known.name)
        self.header.show_may_be(0)
        self.growing_up.show_years("", [])
        self.browser.clear()
        self.faces.show_faces("", [])
        self.head.unfold()

    def _show(self, person: Person, found: Timeline, years: list[Year], companions: list[Person]) -> None:
        self.header.show_person(person, contents_in_words(found))
        self.header.show_companions(companions)
        self._small_title.setText(person.name)
        self.growing_up.show_years(person.name, years)
        self.browser.show_timeline(found, [person.name], person.birthday)
        count = partial(lives.count_may_be, self.context.workspace, person.id)
        self.context.jobs.run(self, count, self.header.show_may_be, lambda _: self.header.show_may_be(0), "may be")

    def _show_part(self, part: int) -> None:
        self._views.setCurrentIndex(part)
        self.browser.tools.setVisible(part == PHOTOS)
        self.faces.tools.setVisible(part == FACES)
        self.setFocusProxy(self.faces if part == FACES else self.browser)
        if self.isVisible() and not self.parts.hasFocus():
            self.setFocus()
        if part == FACES:
            self.refresh()
