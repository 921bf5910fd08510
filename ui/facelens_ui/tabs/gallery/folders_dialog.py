"""The scanned folders, and the photos that have gone from them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from facelens.workflows import folders as workflow
from facelens.workflows.records import Folder
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.theme import icon
from facelens_ui.widgets.basics import Dialog, button, column, frame, label, row, set_caption
from facelens_ui.widgets.feedback import Notice, confirm
from facelens_ui.widgets.pickers import pick_folder

_KEPT = "Its photos leave the library, with their unnamed faces. Named faces stay, and no file is changed."


class FoldersDialog(Dialog):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.tab, "Folders", 680)
        self._context = desk.context
        self._folders: list[Folder] = []
        self._notice = Notice()
        self.list = QListWidget()
        self.list.setSpacing(3)
        self.list.setIconSize(QSize(26, 26))
        self.list.setAccessibleName("Scanned folders")
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._enable)
        self._move = button("It has moved…", "folder-move-outline", self._move_folder)
        self._remove = button("Remove", "folder-remove-outline", self._remove_folder)
        self._clear = button("Clear out", "delete-sweep-outline", self._clear_missing)
        self._missing = label(kind="muted")
        words = label("FaceLens scans these folders again when it starts and when they change.", "muted", wrap=True)
        exclude = button("Exclude a folder…", "folder-cancel-outline", self._exclude_folder)
        self._deleted = frame("", row(self._missing, None, self._clear))
        actions = row(self._move, self._remove, exclude, None, button("Close", on_click=self.reject, kind="primary"))
        parts = (label("Folders", "subtitle"), words, self._notice, self.list, self._deleted, actions)
        self.setLayout(column(*parts, margin=24, gap=12))
        self._show(([], 0))
        self._context.jobs.run(self, lambda _: _state(desk.context.workspace), self._show, self._notice.show_error)

    def _show(self, state: tuple[list[Folder], int]) -> None:
        self._folders, missing = state
        self.list.clear()
        for folder in self._folders:
            absent = "" if folder.present else ". It is not there now, so its photos are kept as they are."
            detail = "Excluded" if folder.excluded else count(folder.files, "file") + absent
            self.list.addItem(QListWidgetItem(icon(_icon_name(folder)), f"{folder.path}\n{detail}"))
        self.list.setCurrentRow(0)
        self._missing.setText(
            f"{count(missing, 'photo has', 'photos have')} been deleted from them." if missing else ""
        )
        self._deleted.setVisible(bool(missing))
        self._enable()

    @property
    def _chosen(self) -> Folder | None:
        return self._folders[self.list.currentRow()] if 0 <= self.list.currentRow() < len(self._folders) else None

    def _enable(self) -> None:
        chosen = self._chosen
        self._remove.setEnabled(chosen is not None)
        self._move.setEnabled(bool(chosen and not chosen.excluded))
        set_caption(self._remove, "Stop excluding" if chosen and chosen.excluded else "Remove")

    def _change(self, act: Callable[..., object], *folders: Path) -> None:
        def change(workspace: Workspace) -> tuple[list[Folder], int]:
            act(workspace, *folders)
            return _state(workspace)

        self._notice.hide()
        self._context.edit(self, change, self._show, self._notice.show_error).ended.connect(
            self._context.folders_changed
        )

    def _move_folder(self) -> None:
        if (chosen := self._chosen) and (new := pick_folder(self, f"Where is {chosen.path.name} now?")):
            self._change(workflow.move_folder, chosen.path, new)

    def _remove_folder(self) -> None:
        chosen = self._chosen
        if chosen and (chosen.excluded or confirm(self, "Remove", f"Stop scanning {chosen.path}? {_KEPT}", "Remove")):
            self._change(workflow.remove_folder, chosen.path)

    def _exclude_folder(self) -> None:
        folder = pick_folder(self, "Choose a folder to pass over")
        if folder and confirm(self, "Exclude", f"Exclude {folder}? {_KEPT}", "Exclude"):
            self._change(workflow.exclude_folder, folder)

    def _clear_missing(self) -> None:
        if confirm(
            self, "Clear out", "Take the deleted photos out of the library? Their named faces stay.", "Clear out"
        ):
            self._change(workflow.clear_missing)


def _icon_name(folder: Folder) -> str:
    if folder.excluded:
        return "folder-cancel-outline"
    return "folder-outline" if folder.present else "folder-alert-outline"


def _state(workspace: Workspace) -> tuple[list[Folder], int]:
    return workflow.folders(workspace), len(workflow.missing(workspace))
