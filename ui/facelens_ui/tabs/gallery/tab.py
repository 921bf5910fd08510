"""The Gallery tab: its bar, and the way between its pages."""

from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facelens.vision.photos import Photo
from facelens.workflows.records import Activity, Freshness
from facelens.workflows.review import activity, refresh_suggestions
from facelens_ui.context import AppContext
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.folders_dialog import FoldersDialog
from facelens_ui.tabs.gallery.page import Desk, Page, Stop
from facelens_ui.tabs.gallery.people_page import PeoplePage
from facelens_ui.tabs.gallery.person_page import PersonPage
from facelens_ui.tabs.gallery.photo_dialog import pick_face
from facelens_ui.tabs.gallery.photos_page import PhotosPage
from facelens_ui.tabs.gallery.review_page import ReviewPage
from facelens_ui.tabs.gallery.search_page import SearchPage, Sought
from facelens_ui.tabs.gallery.viewer import Viewer
from facelens_ui.widgets.basics import button, column, page_bar, tool_bar, with_menu
from facelens_ui.widgets.tab import Tab

PEOPLE, REVIEW, PHOTOS, SEARCH = range(4)
_POLL_MILLISECONDS = 1000


class GalleryTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.desk = desk = Desk(context, self)
        self.adder = adder = Adder(desk)
        self._activity: Activity | None = None
        self.sections = page_bar("Gallery pages", ("People", "Review", "Photos", "Search"))
        self.sections.currentChanged.connect(self._show_section)
        self.sections.tabBarClicked.connect(self._show_section)
        scan = with_menu(
            button("Scan", "folder-search-outline"),
            ("Scan unsorted photos…", adder.choose_scan),
            ("Scan the same folders again", lambda: adder.scan([])),
            ("Folders…", lambda: FoldersDialog(desk).open()),
        )
        add = with_menu(
            button("Add people", "plus", kind="primary"),
            ("A folder of people…", adder.choose_folder),
            ("Photos of one person…", adder.choose_photos),
        )
        self._pages = QStackedWidget()
        self._bar = tool_bar(self.sections, None, scan, add)
        self._behind: tuple[Page, int] = self.people, PEOPLE
        self._sorting = False
        self._sorted_for: int | None = None
        layout = column(self._bar, adder.job_bar, desk.job_bar, desk.notice, desk.files, gap=0)
        layout.addWidget(self._pages, 1)
        self.setLayout(layout)
        self._show(self.people, PEOPLE)

        desk.show_person.connect(self._show_person)
        desk.show_photos.connect(self._show_photos)
        desk.show_review.connect(lambda: self._show_section(REVIEW))
        desk.view.connect(self._view)
        desk.search.connect(self._search)
        context.photos_changed.connect(self._refresh_page)
        context.person_erased.connect(desk.files.clear)
        context.person_erased.connect(desk.notice.hide)
        context.person_erased.connect(self.people.search.clear)
        context.workspace_changed.connect(desk.files.clear)
        context.workspace_changed.connect(desk.notice.hide)
        # A scan changes no enrolled face, so the window's own watch on the library misses it.
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._look_for_activity)
        self._poll.start()
        context.library_changed.connect(self._look_for_activity)
        QTimer.singleShot(0, self, self._look_for_activity)

    @cached_property
    def people(self) -> PeoplePage:
        return PeoplePage(self.desk, self.adder)

    @cached_property
    def person(self) -> PersonPage:
        return PersonPage(self.desk, self.adder)

    @cached_property
    def review(self) -> ReviewPage:
        return ReviewPage(self.desk, self.adder)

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

    def choose_files(self) -> None:
        if self.sections.currentIndex() == SEARCH:
            self.search.choose()
        else:
            self.adder.choose_photos(self._person_shown())

    def open_files(self, paths: list[Path]) -> None:
        if self.sections.currentIndex() == PEOPLE:
            self.adder.add(paths, self._person_shown())
        elif self.sections.currentIndex() == SEARCH and len(paths) == 1 and not paths[0].is_dir():
            self._search(paths[0])
        else:
            self.adder.scan(paths)

    def open_photo(self, photo: Photo) -> None:
        if self.sections.currentIndex() == SEARCH:
            self._search(photo)
        else:
            pick_face(self.desk, photo, self._person_shown())

    def showEvent(self, event: QShowEvent) -> None:
        self.context.immersed.emit(self._bar.isHidden())

    def hideEvent(self, event: QHideEvent) -> None:
        self.context.immersed.emit(False)

    def shut_down(self) -> None:
        self._poll.stop()
        if "viewer" in vars(self):
            self.viewer.player.stop()

    def _person_shown(self) -> str | None:
        page = self._pages.currentWidget()
        return page.name if isinstance(page, PersonPage) else None

    def _show_section(self, section: int) -> None:
        if section >= 0:
            self._show(getattr(self, ("people", "review", "photos", "search")[section]), section)

    def _show_person(self, name: str) -> None:
        if name:
            self.person.show_person(name)
        self._show(self.person if name else self.people, PEOPLE)

    def _show_photos(self, names: list[str]) -> None:
        self.photos.show_people(names)
        self._show(self.photos, PHOTOS)

    def _search(self, sought: Sought) -> None:
        self.search.seek(sought)
        self._show(self.search, SEARCH)

    def _view(self, stops: list[Stop], index: int) -> None:
        self.desk.notice.hide()
        self.viewer.show_stops(stops, index)
        self._show(self.viewer, self.sections.currentIndex())

    def _leave_viewer(self, index: int) -> None:
        if self._pages.currentWidget() is self.viewer:
            self._show(*self._behind)
            if isinstance(self._behind[0], PhotosPage):
                self.photos.grid.go_to(index, select=False)

    def _refresh_page(self) -> None:
        if isinstance(page := self._pages.currentWidget(), PhotosPage | PersonPage):
            page.refresh()

    def _show(self, page: Page, section: int) -> None:
        viewing = isinstance(page, Viewer)
        self._behind = self._behind if viewing else (page, section)
        self._bar.setHidden(viewing)
        self.context.immersed.emit(viewing and self.isVisible())
        if self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        self._pages.setCurrentWidget(page)
        with QSignalBlocker(self.sections):
            self.sections.setCurrentIndex(section)
        self.setFocusProxy(page)
        if not self.sections.hasFocus():
            page.setFocus()

    def _look_for_activity(self) -> None:
        if self.isVisible() and self._poll.isActive():
            workspace = self.context.workspace
            # The page in front reports a library that cannot be read.
            self.context.jobs.run(self, lambda _: activity(workspace), self._follow, lambda _: None, "poll")

    def _follow(self, now: Activity) -> None:
        earlier, self._activity = self._activity, now
        self.sections.setTabText(REVIEW, f"Review ({now.questions:,})" if now.questions else "Review")
        if earlier and earlier.epoch != now.epoch:
            self.desk.restored.emit()
        if earlier and earlier != now and isinstance(page := self._pages.currentWidget(), ReviewPage):
            page.follow_scan()
        elif not (now.up_to_date or self._sorting or self.context.importing) and self._sorted_for != now.mark:
            self._sorted_for = now.mark
            self._sort()

    def _sort(self) -> None:
        """Automatic names and the count of questions follow each edit, whichever page is in front."""
        workspace, self._sorting = self.context.workspace, True
        job = self.context.jobs.run(
            self,
            partial(refresh_suggestions, workspace, freshness=Freshness.IF_CHEAP),
            lambda _: self._refresh_page(),
            lambda _: None,
        )
        job.ended.connect(lambda: setattr(self, "_sorting", False))
