"""What the Gallery's pages share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from facelens.workflows.explain import WhyQuestion
from facelens.workflows.find import previews
from facelens.workflows.portraits import stored_portraits
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.search.terms import Term, face_term
from facelens_ui.tabs.gallery.file_list import FileList
from facelens_ui.tabs.gallery.overview import Overview
from facelens_ui.tabs.gallery.thumbnails import Thumbnails
from facelens_ui.tabs.gallery.tiles import TileGrid
from facelens_ui.widgets.feedback import JobBar, Notice


@dataclass(frozen=True)
class Reel:
    """What the viewer steps through: the ids of photos, or of faces whose photos it shows.

    A video that is among `moments` opens at that second. The photos were found by `people`.
    """

    keys: Sequence[int]
    of_faces: bool = False
    moments: Mapping[int, float | None] = field(default_factory=dict)
    people: Sequence[str] = ()


class Desk(QObject):
    """The tab's places for messages and progress, its pictures, and the ways from one page to another."""

    show_person = Signal(str)
    """An empty name shows everybody."""
    review = Signal(object)
    """The `Pile` that Review is to start with, or None."""
    view = Signal(object, int)
    """A `Reel` for the viewer, and the index in it to show first."""
    forgotten = Signal()
    """Somebody was erased or the library was replaced, so pages drop all that they hold."""

    def __init__(self, context: AppContext, tab: QWidget) -> None:
        super().__init__(tab)
        self.context = context
        self.tab = tab
        self.notice = Notice()
        self.job_bar = JobBar()
        self.files = FileList()
        self.overview = Overview(context, self)
        self.faces = Thumbnails(context, stored_portraits, side=156, batch=16)
        self.small_faces = Thumbnails(context, stored_portraits, side=48, batch=16)
        self.years = Thumbnails(context, partial(stored_portraits, by_the_eyes=True), side=104, batch=8)
        self.photos = Thumbnails(context, previews, side=200, batch=6)
        self.small_photos = Thumbnails(context, previews, side=72, batch=6)
        for pictures in (self.faces, self.small_faces, self.years, self.photos, self.small_photos):
            self.overview.restored.connect(pictures.clear)
        for signal in (context.person_erased, context.workspace_changed, self.overview.restored):
            signal.connect(self.forgotten)
        self.overview.failed.connect(self.notice.show_error)

    def search(self, *terms: Term) -> None:
        self.context.search_asked.emit(list(terms))

    def view_face(self, grid: TileGrid, face: int) -> None:
        """With the photos of the grid's other faces before and after it."""
        faces = grid.keys
        self.view.emit(Reel(faces, of_faces=True), faces.index(face))

    def offer_face_actions(self, grid: TileGrid, on_enter: bool = True) -> None:
        """For a grid whose keys are faces."""
        for signal in (grid.double_clicked, grid.entered)[: 1 + on_enter]:
            signal.connect(partial(self.view_face, grid))
        grid.add_action("Show in its photo", "Ctrl+P", partial(self.view_face, grid))
        grid.add_action("Search by this face", "Ctrl+Shift+F", lambda face: self.search(face_term(face)))

    def ask_why(self, face: int, name: str | None = None, beside: int | None = None) -> None:
        self.context.show_why.emit(WhyQuestion(face, name, beside=beside))

    def edit(
        self,
        change: Callable[[Workspace], str],
        then: Callable[[], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
    ) -> Job:
        """Run an edit that returns its title."""

        def done(title: str) -> None:
            self.context.edited.emit(title)
            if then:
                then()

        return self.context.edit(self, change, done, on_error or self.notice.show_error)


class Page(QWidget):
    """It reads the library when it comes into view, and whenever the library changes while it is in view."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk = desk
        self.context = desk.context
        for signal in (self.context.library_changed, self.context.photos_changed, desk.overview.sorted):
            signal.connect(self.refresh)

    def reload(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible():
            self.reload()

    def load(self, read: Callable[[Workspace], Any], show: Callable[[Any], object], slot: str = "load") -> None:
        workspace = self.context.workspace
        self.context.jobs.run(self, lambda _: read(workspace), show, self.load_failed, slot)

    def load_failed(self, error: Exception) -> None:
        self.desk.notice.show_error(error)

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()
