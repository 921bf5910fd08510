"""The timeline of every photo, or of those that a search finds."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedLayout, QWidget

from facelens.errors import UnknownPerson, UsageError
from facelens.workflows.find import timeline
from facelens.workflows.records import Person, Timeline
from facelens_ui.phrases import explain, left_out, listed
from facelens_ui.search.terms import ANY_OF_THEM, Term, TermKind, search_of, values
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.person import actions
from facelens_ui.tabs.gallery.timeline.browser import PhotoBrowser, contents_in_words
from facelens_ui.theme import PAGE_MARGIN
from facelens_ui.widgets.basics import Line, button, column, inset, pills, row
from facelens_ui.widgets.feedback import EmptyState


class PhotosPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.terms: list[Term] = []
        self.browser = PhotoBrowser(desk)
        self.title = Line("Photos", "headline")
        self.summary = Line(kind="muted")
        self.combination = pills("Which of the people", ("All of them", "Any of them"))
        self.combination.currentChanged.connect(self._combine)
        self.combination.hide()
        self._share = button("Share", "export-variant", self.browser.share)
        self._share.hide()
        self._birthday = button("Set the birthday…", "cake-variant-outline", self._ask_birthday, "primary")
        self._empty = EmptyState("image-search-outline", "", "", self._birthday)
        self._views = QStackedLayout()
        for view in (self.browser, self._empty):
            self._views.addWidget(view)
        head = row(
            column(self.title, self.summary, gap=2), None, self.combination, self.browser.tools, self._share, gap=12
        )
        self.setLayout(column(inset(head, PAGE_MARGIN, 22, PAGE_MARGIN, 0), self._views, gap=4))
        self.setFocusProxy(self.browser)
        self.browser.view.selection_changed.connect(self._offer_sharing)
        desk.forgotten.connect(partial(self.show_search, []))
        desk.overview.holdings_changed.connect(self.refresh)

    def show_search(self, terms: list[Term]) -> None:
        if terms != self.terms:
            self.browser.clear()
            self.summary.clear()
            self._bring_forward(self.browser)
        self.terms = terms
        self.title.setText(_title(terms))
        self.combination.setVisible(len(self._names) > 1)
        with QSignalBlocker(self.combination):
            self.combination.setCurrentIndex(int(ANY_OF_THEM in terms))
        self.refresh()

    def reload(self) -> None:
        self.load(partial(timeline, search=search_of(self.terms)), self._show)

    def load_failed(self, error: Exception) -> None:
        self.browser.clear()
        self.summary.clear()
        if isinstance(error, UsageError | UnknownPerson):
            self._show_empty("This search cannot be answered", explain(error))
        else:
            super().load_failed(error)

    @property
    def _names(self) -> list[str]:
        return values(self.terms, TermKind.PERSON)

    @property
    def _people(self) -> list[Person]:
        everybody = self.desk.overview.people or {}
        return [everybody[name] for name in self._names if name in everybody]

    def _show(self, found: Timeline) -> None:
        ages_of = self._people[:1] if ANY_OF_THEM not in self.terms else []
        self.browser.show_timeline(found, self._names, ages_of[0].birthday if ages_of else None)
        remarks = left_out(found.undated, found.hidden if self.terms else 0)
        self.summary.setText("  ·  ".join(filter(None, [contents_in_words(found), remarks.rstrip(".")])))
        if len(found.rows):
            self._bring_forward(self.browser)
        elif self.terms:
            self._show_empty("No photo matches", "Take a chip out of the search field to see more.")
        else:
            self._show_empty("No photos yet", "The photos of the folders that you add appear here.")

    def _show_empty(self, title: str, text: str) -> None:
        self._empty.say(title, text)
        self._birthday.setVisible(self._lacks_birthday() is not None)
        self._bring_forward(self._empty)

    def _bring_forward(self, view: QWidget) -> None:
        self._views.setCurrentWidget(view)
        self.setFocusProxy(view)

    def _lacks_birthday(self) -> Person | None:
        by_age = values(self.terms, TermKind.AGE)
        return next((person for person in self._people if by_age and not person.birthday), None)

    def _ask_birthday(self) -> None:
        if person := self._lacks_birthday():
            actions.ask_birthday(self.desk, person)

    def _offer_sharing(self) -> None:
        view = self.browser.view
        self._share.setVisible(bool(self.terms and view.places.rows) and not view.selected)

    def _combine(self, any_of_them: int) -> None:
        self.desk.search(*(term for term in self.terms if term != ANY_OF_THEM), *[ANY_OF_THEM] * any_of_them)


def _title(terms: list[Term]) -> str:
    """Such as "Emma and Noah" or "Emma at 5". The chips say the rest."""
    people = listed(values(terms, TermKind.PERSON), "or" if ANY_OF_THEM in terms else "and")
    if ages := values(terms, TermKind.AGE):
        return f"{people or 'Everybody'} at {ages[0]}" if ages[0] else f"{people or 'Everybody'} as a baby"
    others = (term.title for term in terms if term.kind in (TermKind.FOLDER, TermKind.PERIOD))
    return people or next(others, "Photos")
