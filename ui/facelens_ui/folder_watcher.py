"""Scanning the scanned folders again in the background: at the start, and when they change."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from facelens.progress import Progress
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count

SETTLING_MILLISECONDS = 4000
# For network drives, which tell of no changes, and for trees beyond what the system will watch.
_ROUND_MILLISECONDS = 30 * 60 * 1000


class FolderWatcher(QObject):
    _changed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._context = context
        self._trees = _Trees(self._changed.emit)
        self._running = False
        # A copy of many photos is waited for.
        self.timer = QTimer(self, singleShot=True, interval=SETTLING_MILLISECONDS)
        self._round = QTimer(self, interval=_ROUND_MILLISECONDS)
        self.timer.timeout.connect(self._rescan)
        for signal in (self._changed, self._round.timeout, context.folders_changed, context.workspace_changed):
            signal.connect(self.timer.start)
        context.workspace_changed.connect(lambda: context.jobs.silence(self, "scan"))
        self.timer.start()
        self._round.start()

    def stop(self) -> None:
        for timer in (self.timer, self._round):
            timer.blockSignals(True)
        self._trees.stop()

    def _rescan(self) -> None:
        if self._running or self._context.importing:
            return self.timer.start()
        workspace = self._context.workspace
        self._running = True
        # Whatever is wrong is reported by a scan that the user starts, and not every half hour.
        job = self._context.jobs.run(
            self, lambda progress: _rescan(workspace, self._trees, progress), self._scanned, lambda _: None, "scan"
        )
        job.ended.connect(lambda: setattr(self, "_running", False))

    def _scanned(self, new_photos: int | None) -> None:
        if new_photos:
            self._context.status.emit(f"Found {count(new_photos, 'new photo')} in your folders.")
        if new_photos is not None:
            self._context.photos_changed.emit()


class _Trees:
    """Each root is watched as one tree. On Windows, the parents of a watched folder cannot be renamed."""

    def __init__(self, on_change: Callable[[], object]) -> None:
        self._on_change = on_change
        self._observer: Any = None
        self._watched: tuple[list[Path], Path] | None = None
        self._stopped = False
        self._lock = threading.Lock()

    def watch(self, roots: Sequence[Path], library: Path) -> None:
        """It lists every folder on some systems, so it is not for the window's thread."""
        from watchdog import events
        from watchdog.observers import Observer

        present = [root for root in roots if root.is_dir()]
        alive = self._observer and all(each.is_alive() for each in self._observer.emitters)
        if self._stopped or (alive and (present, library) == self._watched):
            return
        self._watched = present, library
        observer = Observer()
        observer.start()
        # Not the opening of a file, which the scan itself does.
        kinds: list[Any] = [
            events.FileCreatedEvent,
            events.FileModifiedEvent,
            events.FileDeletedEvent,
            events.FileMovedEvent,
        ]
        kinds += [events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent]
        for root in present:
            with suppress(OSError):
                observer.schedule(self, str(root), recursive=True, event_filter=kinds)  # type: ignore[arg-type]
        self._replace_observer(observer)

    def stop(self) -> None:
        self._stopped = True
        self._replace_observer(None)

    def dispatch(self, event: Any) -> None:
        """Called by the observer. The library may lie in a scanned folder, and a scan itself changes that."""
        if self._watched and not self._stopped and not Path(event.src_path).is_relative_to(self._watched[1]):
            self._on_change()

    def _replace_observer(self, observer: Any) -> None:
        with self._lock:
            ended = [self._observer, observer if self._stopped else None]
            self._observer = None if self._stopped else observer
        for each in filter(None, ended):
            each.stop()
            each.join()


def _rescan(workspace: Workspace, trees: _Trees, progress: Progress) -> int | None:
    """How many photos were new, or None if there was no scan."""
    from facelens.workflows.folders import scanned_roots
    from facelens.workflows.records import Outcome
    from facelens.workflows.scan import may_scan_unasked, scan

    if not (roots := scanned_roots(workspace)):
        return None
    trees.watch(roots, workspace.library_folder.resolve())
    if not may_scan_unasked(workspace):
        return None
    return sum(result.outcome is Outcome.READ and not result.copy for result in scan(workspace, (), progress))
