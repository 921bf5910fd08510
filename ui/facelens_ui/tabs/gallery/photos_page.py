"""The timeline of every photo, or of those of some people and some period."""

import calendar
import re
from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QStackedLayout

from facelens.errors import UnknownPerson, UsageError
from facelens.names import clean_name
from facelens.workflows.find import find_photos
from facelens.workflows.records import Search, StoredPhoto
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count, explain, left_out, typed_date
from facelens_ui.tabs.gallery import photo_actions
from facelens_ui.tabs.gallery.page import Desk, Page, Stop, panel_button
from facelens_ui.tabs.gallery.timeline import Timeline
from facelens_ui.widgets.basics import column, label, row, scrolling, set_caption, side_panel
from facelens_ui.widgets.feedback import EmptyState
from facelens_ui.widgets.name_field import NameField


class PhotosPage(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._names: list[str] = []
        self.grid = Timeline(self.context)
        desk.restored.connect(self.grid.thumbnails.clear)
        self.grid.opened.connect(self._view)
        self.grid.selection_changed.connect(self._describe)
        self.field = NameField(self.context, "Type a name and press Enter", unknown=None)
        self.field.entered.connect(self._add_name)
        self._chips = column(gap=4)
        self.since, self.until = (QLineEdit(placeholderText=text) for text in ("From", "To"))
        for day in (self.since, self.until):
            day.setAccessibleName(f"Taken {day.placeholderText().lower()}")
            day.editingFinished.connect(self.refresh)
        self._problem, self._summary = label(kind="warning", wrap=True), label(kind="heading")
        self._undated, self.blur = label(kind="muted", wrap=True), QCheckBox("Blur everybody else in the copies")
        self.blur.setAccessibleName(self.blur.text())
        self._actions = [
            self._action("Set the date…", "calendar-edit", partial(photo_actions.ask_date, desk)),
            self._action(
                "Show in folder", "folder-open-outline", lambda own: photo_actions.show_in_folder(desk, own[0])
            ),
            self._action(
                "Open in another program", "open-in-new", lambda own: photo_actions.open_elsewhere(desk, own[0])
            ),
        ]
        self._export = panel_button("Copy to a folder…", "export-variant", self._copy, "Ctrl+E")
        self.grid.addAction("Copy to a folder…").triggered.connect(self._export.click)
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
            self._undated,
            column(*self._actions, self._export, gap=0),
            self.blur,
            None,
        )
        self._empty = EmptyState("image-search-outline", "No photos", "Photos that you add or scan appear here.")
        self._views = QStackedLayout()
        for view in (self.grid, self._empty):
            self._views.addWidget(view)
        self.setLayout(row(self._views, side_panel(scrolling(panel)), gap=0))
        self.setFocusProxy(self.grid)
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

        def read(workspace: Workspace) -> tuple[list[StoredPhoto], int]:
            first, last = _day(since, last=False), _day(until, last=True)
            photos, found = find_photos(workspace, Search(names, since=first, until=last))
            newest = [photo for photo in reversed(photos) if photo.taken] + [
                photo for photo in photos if not photo.taken
            ]
            return newest, found.undated

        self.load(read, lambda found: self._show(*found))

    def load_failed(self, error: Exception) -> None:
        self._show([], 0)
        if isinstance(error, UsageError | UnknownPerson):
            self._problem.setText(explain(error))
        else:
            super().load_failed(error)

    def _show(self, photos: list[StoredPhoto], undated: int) -> None:
        self._problem.clear()
        self._undated.setText(left_out(undated, 0))
        self.grid.show_photos(photos)
        narrowed = self._names or self.since.text() or self.until.text()
        self._empty.text.setText("No photo matches." if narrowed else "Photos that you add or scan appear here.")
        self._views.setCurrentWidget(self.grid if photos else self._empty)
        self._describe()

    def _describe(self) -> None:
        selected, total = len(self.grid.selected), len(self.grid.photos)
        photos = count(total, "photo")
        self._summary.setText(f"{selected:,} of {photos} selected" if selected else photos)
        for number, action in enumerate(self._actions):
            action.setEnabled(selected == 1 or (selected > 1 and not number))
        set_caption(self._export, f"Copy {f'the {selected:,} selected' if selected else f'all {total:,}'} to a folder…")
        self._export.setEnabled(bool(total))
        self.blur.setVisible(bool(self._names))

    def _action(self, text: str, icon: str, act: Callable[[list[StoredPhoto]], object]) -> QPushButton:
        """In the panel and in the timeline's menu."""
        control = panel_button(text, icon, lambda: act(self.grid.selected))
        self.grid.addAction(text).triggered.connect(control.click)
        return control

    def _view(self, index: int) -> None:
        """Looking at a photo leaves it unselected, or a copy would take only that one."""
        stops = [Stop(photo.id, moment=photo.moment) for photo in self.grid.photos]
        if len(self.grid.selected) == 1:
            self.grid.choose(set())
        self.desk.view.emit(stops, index)

    def _add_name(self) -> None:
        if name := self.field.text().strip():
            self.field.clear()
            self.show_people([*self._names, clean_name(name)])

    def _copy(self) -> None:
        only = self._names if self._names and self.blur.isChecked() else None
        photo_actions.copy(self.desk, self.grid.selected or self.grid.photos, only)


def _day(text: str, last: bool) -> date | None:
    """The first or last day of a year, a month or a day."""
    if not text.strip():
        return None
    day, given = typed_date(text).date(), len(re.findall(r"\d+", text))
    if not last or given > 2:
        return day
    return day.replace(month=12, day=31) if given == 1 else day.replace(day=calendar.monthrange(day.year, day.month)[1])
