"""The Gallery tab: its side bar, and the way between its pages."""

from collections.abc import Hashable
from functools import cached_property
from pathlib import Path

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facelens.vision.photos import Photo
from facelens.workflows.records import Pile
from facelens_ui.context import AppContext
from facelens_ui.search.terms import Term, TermKind, face_term
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.page import Desk, Page, Reel
from facelens_ui.tabs.gallery.people_page import PeoplePage
from facelens_ui.tabs.gallery.person.page import PersonPage
from facelens_ui.tabs.gallery.photo_dialog import pick_face
from facelens_ui.tabs.gallery.photos_page import PhotosPage
from facelens_ui.tabs.gallery.review.page import ReviewPage
from facelens_ui.tabs.gallery.search_page import SearchPage
from facelens_ui.tabs.gallery.side_bar import PEOPLE, PHOTOS, REVIEW, SideBar
from facelens_ui.tabs.gallery.viewer.page import Viewer
from facelens_ui.tabs.gallery.welcome import Welcome
from facelens_ui.widgets.basics import column, row
from facelens_ui.widgets.tab import Tab

_NARROWEST_PAGE = 860


class GalleryTab(Tab):
    """Each page is made when it is first shown."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.desk = desk = Desk(context, self)
        self.adder = Adder(desk)
        self.side_bar = SideBar(desk, self.adder, self._show_page)
        self._pages = QStackedWidget()
        # Otherwise a bar would widen the window in the instant in which it changes its buttons.
        self._pages.setMinimumWidth(_NARROWEST_PAGE)
        self._behind_viewer: tuple[Page, Hashable] | None = None
        self._place: Hashable = PEOPLE
        pages = column(self.adder.job_bar, desk.job_bar, desk.notice, desk.files, gap=0)
        pages.addWidget(self._pages, 1)
        self.setLayout(row(self.side_bar, pages, gap=0))
        self._show(self.people, PEOPLE)
        # Until the library is read, it is not known whether this is a first start.
        self.side_bar.hide()
        self._pages.hide()

        desk.show_person.connect(self._show_person)
        desk.review.connect(self._review)
        desk.view.connect(self._view)
        for signal in (desk.overview.people_changed, desk.overview.holdings_changed, self.adder.started):
            signal.connect(self._welcome_if_empty)
        desk.overview.failed.connect(self._reveal)
        for signal in (context.person_erased, context.workspace_changed):
            signal.connect(desk.files.clear)
            signal.connect(desk.notice.hide)
        desk.forgotten.connect(self._leave_search)

    @cached_property
    def welcome(self) -> Welcome:
        return Welcome(self.desk, self.adder)

    @cached_property
    def people(self) -> PeoplePage:
        return PeoplePage(self.desk, self.adder)

    @cached_property
    def person(self) -> PersonPage:
        return PersonPage(self.desk, self.adder)

    @cached_property
    def review(self) -> ReviewPage:
        return ReviewPage(self.desk)

    @cached_property
    def photos(self) -> PhotosPage:
        return PhotosPage(self.desk)

    @cached_property
    def search(self) -> SearchPage:
        return SearchPage(self.desk)

    @cached_property
    def viewer(self) -> Viewer:
        viewer = Viewer(self.desk)
        viewer.closed.connect(self._leave_viewer)
        return viewer

    @property
    def page(self) -> Page:
        """The one in front."""
        page = self._pages.currentWidget()
        assert isinstance(page, Page)
        return page

    def show_search(self, terms: list[Term]) -> None:
        """One person alone is their page."""
        alone = terms[0] if len(terms) == 1 else None
        if alone and alone.kind is TermKind.FACE:
            self.search.seek(alone.value)
            self._show(self.search, PHOTOS)
        elif alone and alone.kind is TermKind.PERSON:
            self.person.show_person(alone.value)
            self._show(self.person, alone.value)
        else:
            self.photos.show_search(terms)
            self._show(self.photos, alone.value if alone and isinstance(alone.value, Path) else PHOTOS)

    def choose_files(self) -> None:
        self.adder.choose_photos(self._person_shown())

    def open_files(self, paths: list[Path]) -> None:
        if isinstance(self.page, PeoplePage | PersonPage | Welcome):
            self.adder.add(paths, self._person_shown())
        elif isinstance(self.page, SearchPage) and len(paths) == 1 and not paths[0].is_dir():
            self.desk.search(face_term(paths[0]))
        else:
            self.adder.scan(paths)

    def open_photo(self, photo: Photo) -> None:
        if isinstance(self.page, SearchPage | PhotosPage):
            self.desk.search(face_term(photo))
        else:
            pick_face(self.desk, photo, self._person_shown())

    def showEvent(self, event: QShowEvent) -> None:
        self.desk.overview.set_in_view(True)
        self.context.immersed.emit(isinstance(self.page, Viewer))

    def hideEvent(self, event: QHideEvent) -> None:
        self.desk.overview.set_in_view(False)
        self.context.immersed.emit(False)

    def shut_down(self) -> None:
        self.desk.overview.set_in_view(False)
        if "viewer" in vars(self):
            self.viewer.shut_down()

    def _person_shown(self) -> str | None:
        return self.page.name if isinstance(self.page, PersonPage) else None

    def _welcome_if_empty(self) -> None:
        overview = self.desk.overview
        if overview.people is None or (not overview.people and overview.holdings is None):
            return
        empty = overview.is_empty and not self.context.importing
        if empty != isinstance(self.page, Welcome):
            self._show(self.welcome if empty else self.people, PEOPLE)
        self._reveal()

    def _reveal(self) -> None:
        if self._pages.isHidden():
            self._show(self.page, self._place)

    def _show_page(self, page: int) -> None:
        if isinstance(self.page, Welcome):
            return
        self.context.search_ended.emit()
        if page == PHOTOS:
            self.photos.show_search([])
        self._show(self.people if page == PEOPLE else self.photos if page == PHOTOS else self.review, page)

    def _show_person(self, name: str) -> None:
        if not name:
            return self._show_page(PEOPLE)
        self.context.search_ended.emit()
        self.person.show_person(name)
        self._show(self.person, name)

    def _review(self, pile: Pile | None) -> None:
        self._show_page(REVIEW)
        self.review.start_with(pile)

    def _view(self, reel: Reel, index: int) -> None:
        self.desk.notice.hide()
        self._behind_viewer = (self.page, self._place)
        self.viewer.show_reel(reel, index)
        self._show(self.viewer, self._place)

    def _leave_viewer(self, index: int) -> None:
        if isinstance(self.page, Viewer) and self._behind_viewer:
            page, place = self._behind_viewer
            self._show(page, place)
            if isinstance(page, PhotosPage | PersonPage) and not self.viewer.reel.of_faces:
                page.browser.view.go_to(index)

    def _leave_search(self) -> None:
        if isinstance(self.page, SearchPage):
            self._show_page(PEOPLE)

    def _show(self, page: Page, place: Hashable) -> None:
        if place != self._place:
            self.desk.notice.pass_over()
        self._place = place
        self.side_bar.mark(place)
        self.side_bar.setHidden(isinstance(page, Viewer | Welcome))
        self.context.immersed.emit(isinstance(page, Viewer) and self.isVisible())
        if self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        self._pages.show()
        self.setFocusProxy(page)
        if self.isVisible():
            page.setFocus()
