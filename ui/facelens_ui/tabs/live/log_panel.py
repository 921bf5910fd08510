"""The side panel: a day's sightings."""

from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from facelens.progress import Progress
from facelens.workflows import sightings as log
from facelens.workflows.explain import WhyQuestion, sighting_question
from facelens.workflows.records import SightingRecord
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.sheets.words import day_text
from facelens_ui.tabs.live.calendar_popup import open_calendar
from facelens_ui.tabs.live.log_model import SightingPainter, SightingsModel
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
        self._context = context
        self._methods = methods
        self._today = date.today()
        self._names: list[str] = []
        self.day = self._today
        self.sightings = SightingsModel()
        self._day = button("Today", None, lambda: open_calendar(self._day, self.day, self.show_day), "quiet")
        earlier = button("Previous day", "chevron-left", partial(self._step, -1), "subtle", show_text=False)
        later = button("Next day", "chevron-right", partial(self._step, 1), "subtle", show_text=False)
        self.person = QComboBox()
        self.person.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.person.setAccessibleName("Person")
        self.person.addItem("Everybody")
        self.person.hide()
        self._remark = label(kind="muted", wrap=True)
        self.listing = listing = QListView(uniformItemSizes=True)
        listing.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        listing.setAccessibleName("Sightings")
        listing.setModel(self.sightings)
        listing.setItemDelegate(SightingPainter(self.sightings))
        self._assign = button("Who was this?", None, partial(self._ask, about_picture=False))
        self._why = button("Why?", None, self._explain, shortcut="Ctrl+I")
        self._picture = button("Was it a picture?", None, partial(self._ask, about_picture=True), "link")
        head = row(label("Sightings", "subtitle"), None, earlier, self._day, later, gap=0)
        actions = row(self._assign, self._why)
        self.setLayout(column(head, self.person, self._remark, listing, actions, row(None, self._picture, None)))

        listing.activated.connect(lambda: (self._why if self._why.isVisible() else self._assign).click())
        for signal in (listing.selectionModel().currentChanged, self.sightings.modelReset, self.sightings.dataChanged):
            signal.connect(lambda *_: self._offer_actions())
        for signal in (self.person.activated, context.library_changed):
            signal.connect(lambda *_: self.reload())
        self._poll = QTimer(self, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(lambda: self.reload() if self.isVisible() else None)
        self._poll.start()
        self._offer_actions()
        self.reload()

    def show_day(self, day: date) -> None:
        self.day = day
        self.reload()

    def shut_down(self) -> None:
        self._poll.stop()

    def reload(self) -> None:
        if not self._poll.isActive():
            return
        if self.day == self._today:
            self.day = date.today()
        self._today = date.today()
        set_caption(self._day, "Today" if self.day == self._today else day_text(self.day))
        workspace = self._context.workspace
        day = self.day
        name = self.person.currentText() if self.person.currentIndex() > 0 else None

        def read(progress: Progress) -> tuple[list[SightingRecord], list[str]]:
            return log.sightings(workspace, day, name, _LISTED), log.names_seen(workspace, day)

        self._context.jobs.run(self, read, lambda found: self._show(*found), self._show_problem, "reload")

    def _show(self, sightings: list[SightingRecord], names: list[str]) -> None:
        if names != self._names:
            self._names = names
            name = self.person.currentText() if self.person.currentIndex() else None
            self.person.clear()
            self.person.addItems(["Everybody", *names])
            self.person.setCurrentIndex(names.index(name) + 1 if name in names else 0)
            self.person.setVisible(len(names) > 1)
            if name and name not in names:
                self.reload()
        chosen = self._chosen()
        self.sightings.show(sightings)
        if chosen and chosen.id in (numbers := [each.id for each in sightings]):
            self.listing.setCurrentIndex(self.sightings.index(numbers.index(chosen.id)))
        self._remark.setText(f"The latest {_LISTED} are shown." if sightings else "Nobody was seen on this day.")
        self._remark.setVisible(len(sightings) in (0, _LISTED))

    def _show_problem(self, error: Exception) -> None:
        self.sightings.show([])
        self._remark.setText(explain(error))
        self._remark.show()

    def _chosen(self) -> SightingRecord | None:
        row = self.listing.currentIndex().row()
        return self.sightings.rows[row] if 0 <= row < len(self.sightings.rows) else None

    def _offer_actions(self) -> None:
        chosen = self._chosen()
        self._assign.setVisible(chosen is not None)
        self._why.setVisible(bool(chosen and chosen.thumbnail and chosen.name))
        self._picture.setVisible(bool(chosen and chosen.name))

    def _ask(self, about_picture: bool) -> None:
        if sighting := self._chosen():
            dialog = SightingDialog(self._context, sighting, self, about_picture)
            dialog.card.jump_wanted.connect(self.jump_wanted)
            dialog.open()

    def _explain(self) -> None:
        if not (sighting := self._chosen()):
            return
        workspace = self._context.workspace
        method = self._methods.method

        def question(progress: Progress) -> WhyQuestion:
            asked = sighting_question(workspace, sighting, method)
            return replace(asked, confirm=lambda own, name: log.assign_sighting(own, sighting.id, name, new=True))

        self._context.jobs.run(self, question, self._context.show_why.emit, self.failed.emit)

    def _step(self, days: int) -> None:
        self.show_day(self.day + timedelta(days))
