"""What can be done with photos of the library, from the timeline and from the viewer."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QInputDialog

from facelens.workflows.export import export_photos
from facelens.workflows.find import file_of, set_date
from facelens.workflows.records import Copy, StoredPhoto
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.pickers import pick_folder

_REVEALERS = {"win32": ("explorer", "/select,"), "darwin": ("open", "-R")}


def open_elsewhere(desk: Desk, photo: StoredPhoto) -> None:
    desk.context.jobs.run(desk, lambda _: file_of(photo), lambda path: _launch(desk, path), desk.notice.show_error)


def show_in_folder(desk: Desk, photo: StoredPhoto) -> None:
    def reveal(path: Path) -> None:
        if command := _REVEALERS.get(sys.platform):
            subprocess.Popen([*command, path])
        else:
            _launch(desk, path.parent)

    desk.context.jobs.run(desk, lambda _: file_of(photo), reveal, desk.notice.show_error)


def ask_date(desk: Desk, photos: Sequence[StoredPhoto]) -> None:
    dialog = QInputDialog(desk.tab)
    dialog.setWindowTitle("Set the date")
    dialog.setLabelText(
        f"When {'was this photo' if len(photos) == 1 else f'were these {len(photos):,} photos'} taken? Write 1987, "
        "1987-06 or 1987-06-14.\nLeave it empty for the date in the file, which is never changed."
    )
    dialog.setTextValue(str(photos[0].date or "")[:16].replace("T", " "))
    chosen = [photo.id for photo in photos]
    dialog.textValueSelected.connect(
        lambda text: desk.edit(lambda workspace: set_date(workspace, chosen, text.strip() or None))
    )
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def copy(desk: Desk, photos: Sequence[StoredPhoto], only: Sequence[str] | None) -> None:
    """With `only`, everybody else is blurred."""
    workspace, chosen = desk.context.workspace, [photo.id for photo in photos]
    if not (folder := pick_folder(desk.tab, f"Copy {count(len(photos), 'photo')} to")):
        return

    def report(copies: list[Copy]) -> None:
        check = " Look through them before you share them, since a face can be missed." * (only is not None)
        desk.notice.inform(f"Copied {count(sum(bool(c.target) for c in copies), 'photo')} to {folder}.{check}")
        desk.files.show_remarks("Not copied", [Remark(c.source or Path("No file"), c.error) for c in copies if c.error])

    job = desk.context.jobs.run(
        desk,
        lambda progress: list(export_photos(workspace, chosen, folder, progress, only)),
        report,
        desk.notice.show_error,
    )
    desk.job_bar.follow(job)


def _launch(desk: Desk, path: Path) -> None:
    if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        desk.notice.warn(f"No program on this computer opens {path.name}.")
