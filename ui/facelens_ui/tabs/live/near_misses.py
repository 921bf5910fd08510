"""The strangers who may have been someone who is marked absent, one at a time."""

from PySide6.QtWidgets import QWidget

from facelens.workflows.records import SightingRecord
from facelens_ui.context import AppContext
from facelens_ui.tabs.live.sighting_card import SightingCard
from facelens_ui.widgets.basics import button, column, label, row


class NearMisses(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.card, self._count = SightingCard(context), label(kind="heading")
        self._sightings: list[SightingRecord] = []
        self._at = 0
        self._next = button("Next near miss", "chevron-right", self._skip, "quiet", show_text=False)
        self.setLayout(column(row(self._count, None, self._next), self.card, None))

    def show_sightings(self, sightings: list[SightingRecord]) -> None:
        self._sightings = sightings
        self._at %= len(sightings) or 1
        self._count.setText(f"Near miss {self._at + 1} of {len(sightings)}")
        self._next.setVisible(len(sightings) > 1)
        if sightings and sightings[self._at] != self.card.sighting:
            self.card.ask(sightings[self._at])

    def _skip(self) -> None:
        self._at += 1
        self.show_sightings(self._sightings)
