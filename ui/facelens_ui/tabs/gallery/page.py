"""What the Gallery's pages share."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from facelens.workflows.portraits import stored_portraits
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.tabs.gallery.file_list import FileList
from facelens_ui.tabs.gallery.thumbnails import Thumbnails
from facelens_ui.tabs.gallery.tiles import TileGrid
from facelens_ui.widgets.basics import button
from facelens_ui.widgets.feedback import JobBar, Notice


class Stop(NamedTuple):
    """A place in the viewer's round: a photo, perhaps a video at a moment, or else the photo of a face."""

    photo: int | None = None
    face: int | None = None
    moment: float | None = None


class Desk(QObject):
    """The tab's places for messages and progress, its pictures of faces, and the ways from one page to another."""

    show_person = Signal(object)
    """An empty name shows everybody."""
    show_photos = Signal(object)
    """Of the people with these names."""
    show_review = Signal()
    review_person = Signal(str)
    """Review is to come to this person's suggestions."""
    view = Signal(object, int)
    """`Stop`s for the viewer, and the index of the first to show."""
    search = Signal(object)
    """What the page of search is to seek."""
    restored = Signal()
    """The library was replaced, so the numbers of faces and photos may mean others."""

    def __init__(self, context: AppContext, tab: QWidget) -> None:
        super().__init__(tab)
        self.context, self.tab = context, tab
        self.notice, self.job_bar, self.files = Notice(), JobBar(), FileList()
        self.faces = Thumbnails(context, stored_portraits, side=112, batch=24)
        self.restored.connect(self.faces.clear)

    def view_face(self, grid: TileGrid, face: int) -> None:
        """With the photos of the grid's other faces before and after it."""
        self.view.emit([Stop(face=each) for each in grid.keys], grid.keys.index(face))

    def offer_face_actions(self, grid: TileGrid, on_enter: bool = True) -> None:
        """For a grid whose keys are faces."""
        for signal in (grid.double_clicked, grid.entered)[: 1 + on_enter]:
            signal.connect(partial(self.view_face, grid))
        grid.add_action("Show in its photo", "", partial(self.view_face, grid))
        grid.add_action("Search by this face", "Ctrl+F", self.search.emit)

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
        self.desk, self.context = desk, desk.context
        self.context.library_changed.connect(self.refresh)

    def reload(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible():
            self.reload()

    def load(self, read: Callable[[Workspace], Any], show: Callable[[Any], object]) -> None:
        workspace = self.context.workspace
        self.context.jobs.run(self, lambda _: read(workspace), show, self.load_failed, "load")

    def load_failed(self, error: Exception) -> None:
        self.desk.notice.show_error(error)

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()


def panel_button(text: str, icon: str, on_click: Callable[[], object], shortcut: str | None = None) -> QPushButton:
    """One of a side panel's list of actions."""
    widget = button(text, icon, on_click, "quiet", shortcut)
    widget.setStyleSheet("text-align: left")
    return widget
