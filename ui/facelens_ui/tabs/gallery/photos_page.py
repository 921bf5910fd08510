"""The photos of one person or several together, by capture date."""

import calendar
import re
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit, QStackedLayout

from facelens.errors import UsageError
from facelens.library.people import UnknownPerson, clean_name
from facelens.workflows.find import Copy, export_photos, find, photo_file, previews
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count, explain
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.page import Desk, Page, panel_button
from facelens_ui.tabs.gallery.photo_dialog import show_photo
from facelens_ui.tabs.gallery.thumbnails import Thumbnails
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.widgets.basics import column, label, row, scrolling, side_panel
from facelens_ui.widgets.feedback import EmptyState
from facelens_ui.widgets.name_field import NameField
from facelens_ui.widgets.pickers import pick_folder


class PhotosPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._names: list[str] = []
        self.grid = TileGrid("Photos", Thumbnails(self.context, previews, side=168, batch=6), lines=1)
        desk.restored.connect(self.grid.thumbnails.clear)
        for signal in (self.grid.entered, self.grid.double_clicked):
            signal.connect(partial(show_photo, desk))
        self.grid.selection_changed.connect(self._describe)
        self.field = NameField(self.context, "Type a name and press Enter", unknown=None)
        self.field.entered.connect(self._add_name)
        self._chips = column(gap=4)
        self.since, self.until = (QLineEdit(placeholderText=text) for text in ("From", "To"))
        for day in (self.since, self.until):
            day.setAccessibleName(f"Taken {day.placeholderText().lower()}")
            day.editingFinished.connect(self.refresh)
        self._problem, self._summary = label(kind="warning", wrap=True), label(kind="heading")
        self._actions = [
            panel_button("Show its faces", "face-recognition", lambda: show_photo(desk, self.grid.selected[0])),
            panel_button("Open in another program", "open-in-new", self._open),
        ]
        self._export = panel_button("Copy to a folder…", "export-variant", self._copy, "Ctrl+E")
        panel = column(
            label("With these people", "heading"),
            self._chips,
            self.field,
            label(),
            label("Taken", "heading"),
            row(self.since, self.until),
            label("Such as 2019, 2019-07 or 2019-07-14", "muted"),
            self._problem,
            self._summary,
            column(*self._actions, self._export, gap=0),
            None,
        )
        self._empty = EmptyState("image-search-outline", "No photos", "Photos that you add or scan appear here.")
        self._views = QStackedLayout()
        for view in (self.grid, self._empty):
            self._views.addWidget(view)
        self.setLayout(row(self._views, side_panel(scrolling(panel)), gap=0))
        self.setFocusProxy(self.field)
        self.context.person_erased.connect(lambda: self.show_people([]))

    def show_people(self, names: list[str]) -> None:
        self._names = list(dict.fromkeys(names))
        while item := self._chips.takeAt(0):
            if chip := item.widget():
                chip.hide()
                chip.deleteLater()
        for name in self._names:
            others = [each for each in self._names if each != name]
            self._chips.addWidget(panel_button(name, "close-circle-outline", partial(self.show_people, others)))
        self.refresh()

    def reload(self) -> None:
        names, since, until = self._names, self.since.text(), self.until.text()

        def read(workspace: Workspace) -> list[Tile]:
            photos = find(workspace, names, _day(since, last=False), _day(until, last=True))
            return [Tile(p.id, p.id, f"{p.taken.day} {p.taken:%b %Y}" if p.taken else "No date") for p in photos]

        self.load(read, self._show)

    def load_failed(self, error: Exception) -> None:
        self._show([])
        if isinstance(error, UsageError | UnknownPerson):
            self._problem.setText(explain(error))
        else:
            super().load_failed(error)

    def _show(self, tiles: list[Tile]) -> None:
        self._problem.clear()
        self.grid.show_tiles(tiles)
        narrowed = self._names or self.since.text() or self.until.text()
        self._empty.text.setText("No photo matches." if narrowed else "Photos that you add or scan appear here.")
        self._views.setCurrentWidget(self.grid if tiles else self._empty)
        self._describe()

    def _describe(self) -> None:
        selected, photos = len(self.grid.selected), count(len(self.grid.tiles), "photo")
        self._summary.setText(f"{selected:,} of {photos} selected" if selected else photos)
        for action in self._actions:
            action.setEnabled(selected == 1)
        self._export.setEnabled(bool(self.grid.tiles))

    def _add_name(self) -> None:
        if name := self.field.text().strip():
            self.field.clear()
            self.show_people([*self._names, clean_name(name)])

    def _open(self) -> None:
        def launch(path: Path) -> None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
                self.desk.notice.warn(f"No program on this computer opens {path.name}.")

        workspace, photo = self.context.workspace, self.grid.selected[0]
        self.context.jobs.run(self, lambda _: photo_file(workspace, photo), launch, self.desk.notice.show_error)

    def _copy(self) -> None:
        desk, workspace, photos = self.desk, self.context.workspace, self.grid.selected or self.grid.keys
        if not (folder := pick_folder(self, f"Copy {count(len(photos), 'photo')} to")):
            return

        def report(copies: list[Copy]) -> None:
            desk.notice.inform(f"Copied {count(sum(bool(c.target) for c in copies), 'photo')} to {folder}.")
            failed = [Remark(copy.source or Path("No file"), copy.error) for copy in copies if copy.error]
            desk.files.show_remarks("Not copied", failed)

        job = self.context.jobs.run(
            self,
            lambda progress: list(export_photos(workspace, photos, folder, progress)),
            report,
            desk.notice.show_error,
        )
        desk.job_bar.follow(job)


def _day(text: str, last: bool) -> date | None:
    """The first or last day of a year, a month or a day."""
    if not text.strip():
        return None
    try:
        year, *rest = map(int, re.split(r"[-/. ]", text.strip(), maxsplit=2))
        month = rest[0] if rest else 12 if last else 1
        return date(year, month, rest[1] if len(rest) > 1 else calendar.monthrange(year, month)[1] if last else 1)
    except (ValueError, OverflowError) as error:
        raise UsageError(f"“{text}” is not a date. Write the year first.") from error
