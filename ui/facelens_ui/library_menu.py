"""Menu entries that act on the whole library: undo, redo, sidecars, backup and restore."""

from collections.abc import Callable
from datetime import date
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from facelens.errors import NoStep
from facelens.progress import Progress
from facelens.workflows import backup, people
from facelens.workflows.export import write_sidecars
from facelens.workflows.records import History, Sidecar
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count, explain
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, label, row
from facelens_ui.widgets.feedback import JobBar, confirm
from facelens_ui.widgets.pickers import pick_file, pick_save_path

_BACKUPS = f"FaceLens backups (*{backup.SUFFIX});;All files (*)"
_SIDECARS = """Write the names into an XMP sidecar beside each named photo?

digiKam and other programs read these files. The photos are not changed, and a sidecar keeps whatever else it holds."""
_RESTORE = """Replace the library with {file}?

Everything added since the backup is lost, and people erased since then come back. This cannot be undone."""
_LISTED_PROBLEMS = 5


def add_library_actions(file_menu: QMenu, edit_menu: QMenu, context: AppContext, window: QWidget) -> QAction:
    """Returns the action that undoes."""
    actions = _LibraryActions(context, window, edit_menu)
    file_menu.addSeparator()
    file_menu.addAction("Write &XMP sidecars…", actions.write_sidecars)
    file_menu.addAction("&Back up the library…", actions.back_up)
    file_menu.addAction("&Restore a backup…", actions.restore)
    return actions.undo


class _LibraryActions(QObject):
    def __init__(self, context: AppContext, window: QWidget, edit_menu: QMenu) -> None:
        super().__init__(window)
        self._context, self._window = context, window
        keys = QKeySequence.StandardKey
        self.undo = edit_menu.addAction("&Undo", keys.Undo, lambda: self._step(people.undo, "Undone"))
        self._redo = edit_menu.addAction("&Redo", lambda: self._step(people.redo, "Redone"))
        self._redo.setShortcuts(keys.Redo)
        edit_menu.addSeparator()
        # Both stay enabled: another program may have made the last edit, and a key must not wait for a title.
        edit_menu.aboutToShow.connect(self._read_history)
        context.library_changed.connect(self._read_history)

    def write_sidecars(self) -> None:
        if confirm(self._window, "Write XMP sidecars", _SIDECARS, "Write sidecars"):
            self._run(
                "Write XMP sidecars", lambda ws, progress: list(write_sidecars(ws, (), progress)), _sidecar_report
            )

    def back_up(self) -> None:
        name = f"FaceLens {date.today()}{backup.SUFFIX}"
        if file := pick_save_path(self._window, "Back up the library", name, _BACKUPS):
            done = f"The library was backed up to {file}. It holds faces and names, so keep it private."
            self._run("Back up the library", lambda ws, progress: backup.backup(ws, file, progress), lambda _: done)

    def restore(self) -> None:
        context, file = self._context, pick_file(self._window, "Restore a backup", _BACKUPS)
        if not file or not confirm(self._window, "Restore a backup", _RESTORE.format(file=file.name), "Restore"):
            return

        def restored(_: None) -> str:
            context.apply(context.preferences)
            return f"The library was restored from {file}."

        self._run("Restore a backup", lambda ws, progress: backup.restore(ws, file, progress), restored)

    def _step(self, step: Callable[[Workspace], str], done: str) -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, NoStep):
                self._context.status.emit(str(error))
            else:
                self._context.failed.emit(error)

        def taken(title: str) -> None:
            self._context.status.emit(f"{done}: {title}.")
            if step is people.undo:
                self._context.undone.emit(title)

        self._context.edit(self, step, taken, failed)

    def _read_history(self) -> None:
        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: people.history(workspace), self._show_history, lambda _: None, "history")

    def _show_history(self, history: History) -> None:
        for action, verb, title in ((self.undo, "&Undo", history.undo), (self._redo, "&Redo", history.redo)):
            shown = self._window.fontMetrics().elidedText(title or "", Qt.TextElideMode.ElideRight, 360)
            action.setText(f"{verb}: {shown.replace('&', '&&')}" if title else verb)

    def _run(self, title: str, work: Callable[[Workspace, Progress], Any], report: Callable[[Any], str]) -> None:
        """In a dialog that shows the progress, and then how it went."""
        dialog, bar, message = QDialog(self._window), JobBar(), label(wrap=True)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(title)
        dialog.setMinimumWidth(520)
        close = button("Close", on_click=dialog.accept, kind="primary")
        close.setDefault(True)
        close.hide()
        dialog.setLayout(column(bar, message, row(None, close), margin=MARGIN))
        workspace = self._context.workspace
        job = self._context.jobs.run(
            dialog,
            lambda progress: work(workspace, progress),
            lambda result: message.setText(report(result)),
            lambda error: message.setText(explain(error)),
        )
        bar.follow(job)
        job.ended.connect(close.show)
        job.ended.connect(self._context.library_edited)
        dialog.rejected.connect(job.cancel)
        dialog.open()


def _sidecar_report(results: list[Sidecar]) -> str:
    written, failed = sum(result.written for result in results), [result for result in results if result.error]
    lines = [f"Wrote {count(written, 'sidecar')}; {len(results) - written - len(failed):,} already up to date."]
    if taken := sum(len(result.taken) for result in results):
        lines.append(f"Took {count(taken, 'name')} that another program had corrected.")
    if failed:
        lines.append(f"\n{count(len(failed), 'sidecar')} could not be written. “facelens xmp” lists them all.")
    return "\n".join(lines + [f"{result.photo.name}: {result.error}" for result in failed[:_LISTED_PROBLEMS]])
