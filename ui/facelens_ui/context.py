"""What the window shares with its tabs."""

import os
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from facelens.compute.folders import settings_folder
from facelens.workflows.sightings import expire_thumbnails
from facelens.workflows.workspace import LibraryState, Workspace
from facelens_ui.jobs import Job, JobRunner
from facelens_ui.preferences import Preferences

_POLL_MILLISECONDS = 1500


class AppContext(QObject):
    library_changed = Signal()
    """People or faces changed, here or in another program, or another library was chosen."""
    workspace_changed = Signal()
    """`workspace` is a new one: the library folder, models, device or risk changed."""
    person_erased = Signal()
    """Here or in another program. Tabs drop every name and face that they may still show of the person."""
    photos_changed = Signal()
    """A scan in the background has ended."""
    folders_changed = Signal()
    """Other folders are to be watched."""
    immersed = Signal(bool)
    """Whether a picture wants the whole window."""
    failed = Signal(object)
    """An error that has no better place to appear than the window's banner."""
    status = Signal(str)
    """A passing remark, which floats at the foot of the window."""
    edited = Signal(str)
    """The title of an edit that has just been made. The window says so, and offers Undo."""
    undone = Signal(str)
    """The title of the edit that the user has just taken back."""
    welcoming = Signal(bool)
    """Whether the first start's question is in front."""
    tab_asked = Signal(str)
    """The name of a tab to show."""
    went_back = Signal()
    """The window returns to the tab that was in front before this one."""
    search_asked = Signal(object)
    """A list of `Term`s for the search field to show and the Gallery to find."""
    search_ended = Signal()
    """The Gallery has gone on to something else, so the search field is emptied."""
    search_left = Signal()
    """The keyboard goes from the search field back to the tab."""
    identify_with = Signal(str)
    """A method's name, for Identify."""
    show_files = Signal(object)
    """A list of paths for Identify."""
    show_photo = Signal(object)
    """A `Photo` that has no file, for Identify."""
    show_why = Signal(object)
    """A `WhyQuestion` for Matches."""
    show_matches = Signal(object, object, str)
    """Two `Face`s for Matches, and what an evaluation made of them."""

    def __init__(self, preferences: Preferences, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.workspace: Workspace = preferences.workspace()
        # What the window remembers between runs. Never a name or a password, which erasing could not reach.
        self.state = QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        # Qt's own file dialog would keep a history of folders, which are often named after people.
        QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)
        self.jobs = JobRunner(self)
        self.jobs.failed.connect(self.failed)
        self.importing = False
        """Whether the user's own scan or enrolment is running."""
        self.person_erased.connect(lambda: self.workspace.glimpses.clear())
        self._seen: object = None
        self._erasures: int | None = None
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._look_for_changes)
        self._poll.start()
        self._look_for_changes()
        self._expire_thumbnails()

    def apply(self, preferences: Preferences) -> None:
        self.workspace = preferences.workspace()
        self.preferences = preferences
        self._erasures = None
        self.workspace_changed.emit()
        self.library_edited()
        self._expire_thumbnails()

    def edit(
        self,
        owner: QObject,
        change: Callable[[Workspace], Any],
        on_result: Callable[[Any], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
    ) -> Job:
        """Run a workflow that changes the library, then tell every tab."""
        workspace = self.workspace
        job = self.jobs.run(owner, lambda _: change(workspace), on_result, on_error)
        job.ended.connect(self.library_edited)
        return job

    def library_edited(self) -> None:
        self._seen = None
        self.library_changed.emit()
        self._look_for_changes()

    def announce_erasure(self) -> None:
        self._erasures = None
        self.person_erased.emit()
        self.library_edited()

    def shut_down(self) -> None:
        self._poll.stop()
        self.jobs.shut_down()
        self.state.sync()

    def _expire_thumbnails(self) -> None:
        """The promised period must hold even if Live is never opened again."""
        workspace = self.workspace
        self.jobs.run(self, lambda _: expire_thumbnails(workspace), on_error=lambda _: None)

    def _look_for_changes(self) -> None:
        if not self._poll.isActive():
            return
        workspace = self.workspace
        # A library that cannot be read is reported by the tab that wants it, and not again every second.
        self.jobs.run(self, lambda _: workspace.library_state(), self._compare, lambda _: None, "poll")

    def _compare(self, state: LibraryState) -> None:
        someone_went = self._erasures is not None and state.erasures > self._erasures
        changed = self._seen not in (None, state)
        self._seen = state
        self._erasures = state.erasures
        if someone_went:
            self.person_erased.emit()
        if changed or someone_went:
            self.library_changed.emit()
