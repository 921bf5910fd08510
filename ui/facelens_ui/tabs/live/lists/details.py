"""The card beside the sheet. It shows a cell, a meeting, or a question about a sighting."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from facelens_ui.context import AppContext
from facelens_ui.tabs.live.lists.cell_card import CellCard
from facelens_ui.tabs.live.lists.meeting_card import MeetingCard
from facelens_ui.tabs.live.sighting_card import SightingCard
from facelens_ui.theme import MARGIN, PANEL_WIDTH
from facelens_ui.widgets.basics import button, column, label, row, scrolling


class Details(QFrame):
    changed = Signal()
    closed = Signal()
    skipped = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setFixedWidth(PANEL_WIDTH + 4)
        self.cell = CellCard(context)
        self.meeting = MeetingCard()
        self.question = SightingCard(context)
        self._cards = (self.cell, self.meeting, self.question)
        self.current: QWidget | None = None
        self._title = label(kind="subtitle", wrap=True)
        self._skip = button("Next question", "chevron-right", self.skipped.emit, "subtle", show_text=False)
        close = button("Close", "close", self.put_away, "subtle", "Esc", show_text=False)
        head = row(self._title, self._skip, close, gap=0)
        head.setStretch(0, 1)
        head.setContentsMargins(MARGIN, 10, 8, 0)
        body = column(*self._cards, None)
        body.setContentsMargins(MARGIN, 0, MARGIN, MARGIN)
        self.setLayout(column(head, scrolling(body), gap=2))
        self.hide()

    def bring(self, card: QWidget, title: str, can_skip: bool = False) -> None:
        self.current = card
        self._title.setText(title)
        self._skip.setVisible(can_skip)
        for each in self._cards:
            each.setVisible(each is card)
        self.show()
        self.changed.emit()

    def hide_card(self) -> None:
        self.current = None
        self.hide()
        self.changed.emit()

    def put_away(self) -> None:
        """And give the focus back."""
        if self.current:
            self.hide_card()
            self.closed.emit()
