"""Menu entries that act on the whole library: undo, redo, sidecars, backup and restore."""

from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from facelens.errors import NoStep
from facelens.progress import Progress
from facelens.workflows import backup, folders, people
from facelens.workflows.export import unconfirmed_faces, write_sidecars
from facelens.workflows.records import Folder, History, Sidecar
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count, erased_again, explain
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, label, row
from facelens_ui.widgets.feedback import RESTORE_ACTION, JobBar, confirm, confirm_with_option
from facelens_ui.widgets.pickers import pick_file, pick_folder, pick_save_path

_BACKUPS = f"FaceLens backups (*{backup.SUFFIX});;All files (*)"
_SIDECARS = """Write the names into an XMP sidecar beside each named photo?

digiKam and other programs read these files. The photos are not changed, and a sidecar keeps whatever else it holds."""
_RESTORE = """Replace the library with {file}?

Everything added since the backup is lost. Anyone who has since been erased here stays erased. This cannot be undone."""
_LISTED_PROBLEMS = 5


def add_library_actions(file_menu: QMenu, edit_menu: QMenu, context: AppContext, window: QWidget) -> QAction:
    """Returns the action that undoes."""
    actions = _LibraryActions(context, window, edit_menu)
    file_menu.addSeparator()
    file_menu.addAction("Write &XMP sidecars…", actions.write_sidecars)
    file_menu.addAction("&Back up the library…", actions.back_up)
    file_menu.addAction("&Restore a backup…", actions.restore).setObjectName(RESTORE_ACTION)
    return actions.undo


class _LibraryActions(QObject):
    def __init__(self, context: AppContext, window: QWidget, edit_menu: QMenu) -> None:
        super().__init__(window)
        self._context = context
        self._window = window
        keys = QKeySequence.StandardKey
        self.undo = edit_menu.addAction("&Undo", keys.Undo, lambda: self._step(people.undo, "Undone"))
        self._redo = edit_menu.addAction("&Redo", lambda: self._step(people.redo, "Redone"))
        self._redo.setShortcuts(keys.Redo)
        edit_menu.addSeparator()
        # Both stay enabled: another program may have made the last edit, and a key must not wait for a title.
        edit_menu.aboutToShow.connect(self._read_history)
        context.library_changed.connect(self._read_history)

    def write_sidecars(self) -> None:
        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: unconfirmed_faces(workspace), self._ask_about_sidecars)

    def _ask_about_sidecars(self, automatic: dict[str, list[int]]) -> None:
        names = count(sum(map(len, automatic.values())), "automatic name")
        option = f"Confirm {names}, and write them too" if automatic else None
        confirming = confirm_with_option(self._window, "Write XMP sidecars", _SIDECARS, "Write sidecars", option)
        left_out = f" Left out {names}." if automatic and not confirming else ""

        def write(workspace: Workspace, progress: Progress) -> list[Sidecar]:
            if confirming:
                people.name_each(workspace, automatic)
            return list(write_sidecars(workspace, (), progress))

        if confirming is not None:
            self._run("Write XMP sidecars", write, partial(_sidecar_report, left_out))

    def back_up(self) -> None:
        name = f"FaceLens {date.today()}{backup.SUFFIX}"
        if file := pick_save_path(self._window, "Back up the library", name, _BACKUPS):
            done = f"The library was backed up to {file}. It holds faces and names, so keep it private."
            self._run("Back up the library", lambda ws, progress: backup.backup(ws, file, progress), lambda _: done)

    def restore(self) -> None:
        context = self._context
        if not (file := pick_file(self._window, "Restore a backup", _BACKUPS)):
            return
        question = _RESTORE.format(file=file.name)
        option = "Bring the erased people back"
        if (with_erased := confirm_with_option(self._window, "Restore a backup", question, "Restore", option)) is None:
            return
        lost: list[Folder] = []

        def work(workspace: Workspace, progress: Progress) -> list[str]:
            erased = backup.restore(workspace, file, progress, with_erased)
            lost.extend(folders.lost_folders(workspace))
            return erased

        def restored(erased: list[str]) -> str:
            context.apply(context.preferences)
            return f"The library was restored from {file}. {erased_again(erased)}".strip()

        self._run("Restore a backup", work, restored).finished.connect(lambda: self._ask_where(lost))

    def _ask_where(self, lost: list[Folder]) -> None:
        """After a restore on another computer, the photos are somewhere else."""
        for folder in lost:
            text = f"{count(folder.files, 'photo was', 'photos were')} in {folder.path}, which is not on this computer."
            if not confirm(self._window, "Where are the photos?", text, "Choose the folder…"):
                continue
            if new := pick_folder(self._window, f"Where is {folder.path.name} now?"):
                move = partial(_move_folder, folder.path, new)
                self._context.edit(self, move).ended.connect(self._context.folders_changed)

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

    def _run(self, title: str, work: Callable[[Workspace, Progress], Any], report: Callable[[Any], str]) -> QDialog:
        """In a dialog that shows the progress, and then how it went."""
        dialog = QDialog(self._window)
        bar = JobBar()
        message = label(wrap=True)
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
        return dialog


def _move_folder(old: Path, new: Path, workspace: Workspace) -> None:
    folders.move_folder(workspace, old, new)


def _sidecar_report(left_out: str, results: list[Sidecar]) -> str:
    written = sum(result.written for result in results)
    failed = [result for result in results if result.error]
    lines = [
        f"Wrote {count(written, 'sidecar')}; {len(results) - written - len(failed):,} already up to date.{left_out}"
    ]
    if taken := sum(len(result.taken) for result in results):
        lines.append(f"Took {count(taken, 'name')} that another program had corrected.")
    if failed:
        lines.append(f"\n{count(len(failed), 'sidecar')} could not be written. “facelens xmp” lists them all.")
    return "\n".join(lines + [f"{result.photo.name}: {result.error}" for result in failed[:_LISTED_PROBLEMS]])
