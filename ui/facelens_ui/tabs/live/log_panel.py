"""The side panel: a day's sightings, and what is kept of them."""

from datetime import date, timedelta

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QListView, QSpinBox, QWidget

from facelens.progress import Progress
from facelens.workflows import sightings as log
from facelens.workflows.explain import sighting_question
from facelens.workflows.people import people
from facelens.workflows.records import Keeping, SightingRecord
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.sheets.words import day_text
from facelens_ui.tabs.live.fields import open_calendar
from facelens_ui.tabs.live.log_model import THUMBNAIL_SIDE, SightingsModel
from facelens_ui.tabs.live.sighting_card import SightingDialog
from facelens_ui.widgets.basics import button, column, label, row, set_caption
from facelens_ui.widgets.pickers import MethodPicker

_LISTED = 500
POLL_MILLISECONDS = 5000
"""For what `watch` writes from another process, and for midnight."""


class LogPanel(QWidget):
    failed = Signal(object)
    jump_wanted = Signal(object)

    def __init__(self, context: AppContext, methods: MethodPicker) -> None:
        super().__init__()
        self._context, self._methods = context, methods
        self._today = date.today()
        self._names: list[str] = []
        self._kept: Keeping | None = None
        self.day = self._today
        self.sightings = SightingsModel()
        self._day = button("Today", None, lambda: open_calendar(self._day, self.day, self.show_day), "quiet")
        earlier = button("Previous day", "chevron-left", lambda: self._step(-1), "quiet", show_text=False)
        later = button("Next day", "chevron-right", lambda: self._step(1), "quiet", show_text=False)
        days = row(earlier, self._day, later, gap=2)
        days.setStretch(1, 1)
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
        self._assign, self._why = (
            button("Who was this?", None, self._ask),
            button("Why?", None, self._explain, shortcut="Ctrl+I"),
        )
        actions = row(self._assign, self._why)
        self.setLayout(
            column(label("Sightings", "heading"), days, self.person, self._remark, listing, actions, self._settings())
        )

        listing.activated.connect(
            lambda: (self._why if (chosen := self._chosen()) and chosen.name else self._assign).click()
        )
        for signal in (listing.selectionModel().currentChanged, self.sightings.modelReset, self.sightings.dataChanged):
            signal.connect(lambda *_: self._enable())
        for signal in (self.person.activated, context.library_changed):
            signal.connect(lambda *_: self.reload())
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(lambda: self.reload() if self.isVisible() else None)
        self._poll.start()
        self._enable()
        self.reload()

    def _settings(self) -> QLayout:
        self.keep, self.strangers = QCheckBox("Keep a log of sightings"), QCheckBox("Keep pictures of strangers too")
        for box in (self.keep, self.strangers):
            box.setAccessibleName(box.text())
        self.keep.setChecked(self._context.state.value("live/keep") != "no")
        self.keep.toggled.connect(lambda on: self._context.state.setValue("live/keep", "yes" if on else "no"))
        self._days = QSpinBox(maximum=log.MAX_THUMBNAIL_DAYS, suffix=" days")
        self._days.setAccessibleName("Days for which pictures are kept")
        # Only on Enter or leaving: a turn of the wheel on the way to 40 days must not delete anything.
        self._days.editingFinished.connect(self._keep_pictures)
        self.strangers.clicked.connect(self._keep_pictures)
        return column(self.keep, row(label("Keep pictures for"), None, self._days), self.strangers, gap=4)

    def show_day(self, day: date) -> None:
        self.day = day
        self.reload()

    def shut_down(self) -> None:
        self._poll.stop()

    def reload(self) -> None:
        if not self._poll.isActive():
            return
        earlier, self._today = self._today, date.today()
        if earlier != self._today and self.day == earlier:
            self.day = self._today
        set_caption(self._day, "Today" if self.day == self._today else f"{day_text(self.day)} {self.day.year}")
        workspace, day = self._context.workspace, self.day
        name = self.person.currentText() if self.person.currentIndex() > 0 else None

        def read(progress: Progress) -> tuple[list[SightingRecord], list[str], Keeping]:
            seen = log.sightings(workspace, day, name, _LISTED)
            return seen, [person.name for person in people(workspace)], log.keeping(workspace)

        self._context.jobs.run(self, read, lambda found: self._show(*found), self._show_problem, "reload")

    def _show(self, sightings: list[SightingRecord], names: list[str], kept: Keeping) -> None:
        if names != self._names:
            self._names, name = names, self.person.currentText() if self.person.currentIndex() else None
            self.person.clear()
            self.person.addItems(["Everybody", *names])
            self.person.setCurrentIndex(names.index(name) + 1 if name in names else 0)
            if name and name not in names:
                self.reload()
        chosen = self._chosen()
        self.sightings.show(sightings)
        if chosen and chosen.id in (numbers := [each.id for each in sightings]):
            self.listing.setCurrentIndex(self.sightings.index(numbers.index(chosen.id)))
        self._remark.setText(f"The latest {_LISTED} are shown." if sightings else "No sightings on this day.")
        self._remark.setVisible(len(sightings) in (0, _LISTED))
        if kept != self._kept:
            self._kept = kept
            self._days.setValue(kept.days)
            self.strangers.setChecked(kept.strangers)

    def _show_problem(self, error: Exception) -> None:
        self.sightings.show([])
        self._remark.setText(explain(error))
        self._remark.show()

    def _chosen(self) -> SightingRecord | None:
        row = self.listing.currentIndex().row()
        return self.sightings.rows[row] if 0 <= row < len(self.sightings.rows) else None

    def _enable(self) -> None:
        chosen = self._chosen()
        self._assign.setEnabled(chosen is not None)
        self._why.setEnabled(bool(chosen and chosen.thumbnail))

    def _ask(self) -> None:
        if sighting := self._chosen():
            dialog = SightingDialog(self._context, sighting, self, about_picture=False)
            dialog.card.jump_wanted.connect(self.jump_wanted)
            dialog.open()

    def _explain(self) -> None:
        if sighting := self._chosen():
            workspace, method = self._context.workspace, self._methods.method
            self._context.jobs.run(
                self,
                lambda _: sighting_question(workspace, sighting, method),
                self._context.show_why.emit,
                self.failed.emit,
            )

    def _step(self, days: int) -> None:
        self.show_day(self.day + timedelta(days))

    def _keep_pictures(self) -> None:
        workspace, chosen = self._context.workspace, Keeping(self._days.value(), self.strangers.isChecked())
        if chosen != self._kept:
            self._context.jobs.run(
                self, lambda _: log.keep_pictures(workspace, chosen), lambda _: self.reload(), self.failed.emit
            )
