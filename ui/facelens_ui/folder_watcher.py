"""Scanning the scanned folders again in the background: at the start, and when they change."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer

from facelens.progress import Progress
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count

SETTLING_MILLISECONDS = 4000
# For network drives, which tell of no changes, and for folders beyond what the system will watch.
_ROUND_MILLISECONDS = 30 * 60 * 1000
_MOST_WATCHED = 4000
_ADDED_AT_ONCE = 100


class FolderWatcher(QObject):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._context = context
        self._watcher = QFileSystemWatcher(self)
        self._running = False
        # A copy of many photos is waited for.
        self.timer = QTimer(self, singleShot=True, interval=SETTLING_MILLISECONDS)
        self._round = QTimer(self, interval=_ROUND_MILLISECONDS)
        self.timer.timeout.connect(self._rescan)
        for signal in (self._watcher.directoryChanged, self._round.timeout, context.folders_changed):
            signal.connect(lambda *_: self.timer.start())
        context.workspace_changed.connect(lambda: context.jobs.silence(self, "scan"))
        context.workspace_changed.connect(self.timer.start)
        self.timer.start()
        self._round.start()

    def stop(self) -> None:
        self._watcher.blockSignals(True)
        for timer in (self.timer, self._round):
            timer.blockSignals(True)

    def _rescan(self) -> None:
        if self._running or self._context.importing:
            return self.timer.start()
        workspace, self._running = self._context.workspace, True
        # Whatever is wrong is reported by a scan that the user starts, and not every half hour.
        job = self._context.jobs.run(self, lambda p: _rescan(workspace, p), self._scanned, lambda _: None, "scan")
        job.ended.connect(lambda: setattr(self, "_running", False))

    def _scanned(self, outcome: tuple[Sequence[Path], int]) -> None:
        folders, read = outcome
        wanted, watched = {str(path) for path in folders}, set(self._watcher.directories())
        if gone := watched - wanted:
            self._watcher.removePaths(list(gone))
        self._watch(list(wanted - watched))
        if read:
            self._context.status.emit(f"Found {count(read, 'new photo')} in your folders.")
        if folders:
            self._context.photos_changed.emit()

    def _watch(self, folders: list[str]) -> None:
        """A few at a time, so that the window does not stall."""
        if folders:
            self._watcher.addPaths(folders[:_ADDED_AT_ONCE])
            QTimer.singleShot(0, self, lambda: self._watch(folders[_ADDED_AT_ONCE:]))


def _rescan(workspace: Workspace, progress: Progress) -> tuple[list[Path], int]:
    from facelens.workflows.folders import watched_folders
    from facelens.workflows.records import Outcome
    from facelens.workflows.scan import may_scan_unasked, scan

    folders = sorted(watched_folders(workspace), key=lambda path: len(path.parts))[:_MOST_WATCHED]
    if not folders or not may_scan_unasked(workspace):
        return folders, 0
    return folders, sum(result.outcome is Outcome.READ for result in scan(workspace, (), progress))
