"""What can be done with photos of the library, from the timeline and from the viewer."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from facelens.dates import Dating
from facelens.workflows.find import file_of, photo_dating, set_date, stored_photo
from facelens_ui.tabs.gallery.date_dialog import DateDialog
from facelens_ui.tabs.gallery.page import Desk

_REVEALERS = {"win32": ("explorer", "/select,"), "darwin": ("open", "-R")}


def open_elsewhere(desk: Desk, photo: int) -> None:
    _with_file(desk, photo, lambda path: _launch(desk, path))


def show_in_folder(desk: Desk, photo: int) -> None:
    def reveal(path: Path) -> None:
        if command := _REVEALERS.get(sys.platform):
            subprocess.Popen([*command, path])
        else:
            _launch(desk, path.parent)

    _with_file(desk, photo, reveal)


def ask_date(desk: Desk, photos: Sequence[int]) -> None:
    def ask(dating: Dating | None) -> None:
        DateDialog(
            desk,
            "When was this photo taken?" if len(photos) == 1 else f"When were these {len(photos):,} photos taken?",
            "Leave it empty for the date in the file, which is never changed.",
            dating.date if dating else None,
            lambda workspace, when: set_date(workspace, photos, when),
        ).open()

    workspace = desk.context.workspace
    desk.context.jobs.run(desk, lambda _: photo_dating(workspace, photos[0]), ask, desk.notice.show_error)


def _with_file(desk: Desk, photo: int, act: Callable[[Path], object]) -> None:
    workspace = desk.context.workspace
    desk.context.jobs.run(desk, lambda _: file_of(stored_photo(workspace, photo)), act, desk.notice.show_error)


def _launch(desk: Desk, path: Path) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        desk.notice.warn(f"No program on this computer opens {path.name}.")
