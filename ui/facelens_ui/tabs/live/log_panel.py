"""The side panel: a day's sightings, and its register."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from PySide6.QtCore import QDate, QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDateEdit,
    QHeaderView,
    QListView,
    QSpinBox,
    QStackedWidget,
    QTreeView,
    QWidget,
)

from facelens.library.sightings import SightingRecord
from facelens.progress import Progress
from facelens.workflows import register as log
from facelens.workflows.explain import sighting_question
from facelens.workflows.register import Attendance
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.register_export import write_register_csv
from facelens_ui.tabs.live.log_models import THUMBNAIL_SIDE, RegisterModel, SightingsModel
from facelens_ui.widgets.basics import button, column, export_button, frame, label, page_bar, row, with_menu
from facelens_ui.widgets.feedback import confirm
from facelens_ui.widgets.pickers import MethodPicker, pick_save_path

_LISTED = 500
# For what `watch` writes from another process, and for midnight.
_POLL_MILLISECONDS = 5000


class LogPanel(QWidget):
    failed = Signal(object)

    def __init__(self, context: AppContext, methods: MethodPicker) -> None:
        super().__init__()
        self._context, self._methods = context, methods
        self._today = date.today()
        self.sightings, self.register = SightingsModel(), RegisterModel()
        self.pages = page_bar("Sightings or register", ("Sightings", "Register"))
        self.pages.setExpanding(True)
        self.day = QDateEdit(QDate.currentDate())
        self.day.setCalendarPopup(True)
        self.day.setDisplayFormat("ddd d MMM yyyy")
        self.day.setAccessibleName("Day")
        earlier = button("Previous day", "chevron-left", lambda: self._step(-1), "quiet", show_text=False)
        later = button("Next day", "chevron-right", lambda: self._step(1), "quiet", show_text=False)
        days = row(earlier, self.day, later, gap=2)
        days.setStretch(1, 1)
        stack = QStackedWidget()
        for page in (self._sightings_page(), self._register_page()):
            stack.addWidget(page)
        self.setLayout(column(self.pages, days, stack))

        self.pages.currentChanged.connect(stack.setCurrentIndex)
        self.register.ticked.connect(self._tick)
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        for signal in (self.day.dateChanged, self.person.activated, context.library_changed):
            signal.connect(lambda *_: self.reload())
        self._poll.timeout.connect(lambda: self.reload() if self.isVisible() else None)
        self._poll.start()
        self.reload()

    def _sightings_page(self) -> QWidget:
        self.person = QComboBox()
        self.person.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.person.setAccessibleName("Person")
        self.person.addItem("Everybody")
        self._remark = label(kind="muted", wrap=True)
        self.listing = listing = QListView(uniformItemSizes=True)
        listing.setIconSize(QSize(THUMBNAIL_SIDE, THUMBNAIL_SIDE))
        listing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        listing.setAccessibleName("Sightings")
        listing.setModel(self.sightings)
        self._why = button("Why?", None, self._explain, "quiet", "Ctrl+I")
        self._why.setEnabled(False)
        listing.activated.connect(self._why.click)
        for signal in (listing.selectionModel().currentChanged, self.sightings.modelReset, self.sightings.dataChanged):
            signal.connect(lambda *_: self._why.setEnabled(self._explainable() is not None))
        self.keep = QCheckBox("Keep a log of sightings")
        self.keep.setChecked(self._context.state.value("live/keep") != "no")
        self.keep.setAccessibleName(self.keep.text())
        self.keep.toggled.connect(lambda on: self._context.state.setValue("live/keep", "yes" if on else "no"))
        self._days = QSpinBox(maximum=log.MAX_THUMBNAIL_DAYS, suffix=" days")
        self._days.setAccessibleName("Days for which thumbnails are kept")
        self._kept_days: int | None = None
        # Only on Enter or leaving: a turn of the wheel on the way to 40 days must not delete anything.
        self._days.editingFinished.connect(self._keep_thumbnails)
        period = row(label("Keep thumbnails for"), None, self._days)
        chooser = row(self.person, self._why)
        chooser.setStretch(0, 1)
        promise = label("No picture of a stranger is kept.", "muted", wrap=True)
        return frame("", column(chooser, self._remark, listing, self.keep, period, promise))

    def _register_page(self) -> QWidget:
        self._count = label(kind="title")
        self.table = QTreeView(rootIsDecorated=False, uniformRowHeights=True)
        self.table.setAccessibleName("Register")
        self.table.setModel(self.register)
        self.table.header().setStretchLastSection(False)
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.table.header().resizeSection(1, 112)
        clear = with_menu(
            button("Clear", "delete-outline"),
            ("This day…", lambda: self._clear(everything=False)),
            ("All days…", lambda: self._clear(everything=True)),
        )
        promise = label("The register stays until you clear it or erase the person.", "muted", wrap=True)
        actions = row(export_button(self._choose_export), clear)
        return frame("", column(self._count, self.table, actions, promise))

    def shut_down(self) -> None:
        self._poll.stop()

    def reload(self) -> None:
        if not self._poll.isActive():
            return
        earlier, self._today = self._today, date.today()
        if earlier != self._today and self._day() == earlier:
            self.day.setDate(QDate.currentDate())
        workspace, day = self._context.workspace, self._day()
        name = self.person.currentText() if self.person.currentIndex() > 0 else None

        def read(progress: Progress) -> tuple[list[SightingRecord], list[Attendance], int]:
            seen = log.sightings(workspace, day, name, _LISTED)
            return seen, log.register(workspace, day, day)[day], log.thumbnail_days(workspace)

        self._context.jobs.run(self, read, lambda found: self._show(*found), self._show_problem, "reload")

    def _show(self, sightings: list[SightingRecord], everybody: list[Attendance], days: int) -> None:
        names, chosen = [each.name for each in everybody], self.person.currentIndex()
        if names != [each.name for each in self.register.rows]:
            name = self.person.currentText() if chosen else None
            self.person.clear()
            self.person.addItems(["Everybody", *names])
            self.person.setCurrentIndex(names.index(name) + 1 if name in names else 0)
            if name and name not in names:
                self.reload()
        self.sightings.show(sightings)
        self.register.show(everybody)
        present = sum(each.present for each in everybody)
        self._count.setText(f"{present} of {len(everybody)} present" if everybody else "Nobody is enrolled")
        self._remark.setText(f"The latest {_LISTED} are shown." if sightings else "No sightings on this day.")
        self._remark.setVisible(len(sightings) in (0, _LISTED))
        if days != self._kept_days:
            self._kept_days = days
            self._days.setValue(days)

    def _show_problem(self, error: Exception) -> None:
        self.sightings.show([])
        self.register.show([])
        self._remark.setText(explain(error))
        self._remark.show()

    def _explainable(self) -> SightingRecord | None:
        """The chosen sighting, if its picture was kept."""
        row = self.listing.currentIndex().row()
        chosen = self.sightings.rows[row] if 0 <= row < len(self.sightings.rows) else None
        return chosen if chosen and chosen.thumbnail else None

    def _explain(self) -> None:
        if sighting := self._explainable():
            workspace, method = self._context.workspace, self._methods.method
            self._context.jobs.run(
                self,
                lambda _: sighting_question(workspace, sighting, method),
                self._context.show_why.emit,
                self.failed.emit,
            )

    def _day(self) -> date:
        return date.fromisoformat(self.day.date().toString(Qt.DateFormat.ISODate))

    def _step(self, days: int) -> None:
        self.day.setDate(self.day.date().addDays(days))

    def _change(self, change: Callable[[Workspace], object]) -> None:
        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: change(workspace), lambda _: self.reload(), self.failed.emit)

    def _tick(self, name: str, present: bool) -> None:
        day = self._day()
        self._change(lambda workspace: log.tick(workspace, name, day, present))

    def _keep_thumbnails(self) -> None:
        if (days := self._days.value()) != self._kept_days:
            self._change(lambda workspace: log.keep_thumbnails_for(workspace, days))

    def _clear(self, everything: bool) -> None:
        period = (date.min, date.max) if everything else (self._day(), self._day())
        which = "every day" if everything else self.day.text()
        if confirm(self, "Clear the register", f"Delete the sightings and ticks of {which} for good?", "Delete"):
            self._change(lambda workspace: log.clear_register(workspace, *period))

    def _choose_export(self) -> None:
        if path := pick_save_path(self, "Export the register", "register.csv", "CSV (*.csv)"):
            self.export(path)

    def export(self, path: Path) -> None:
        """Every day on which anyone was seen."""
        workspace = self._context.workspace
        self._context.jobs.run(
            self,
            lambda _: write_register_csv(path, log.register(workspace)),
            lambda _: self._context.status.emit(f"Saved {path.name}."),
            self.failed.emit,
        )
