"""Keeping the groups and suggestions up to date while they are on show, without starving a scan."""

import time
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from facelens.workflows.records import Pile
from facelens.workflows.review import label_audit, refresh_suggestions
from facelens_ui.tabs.gallery.page import Page
from facelens_ui.widgets.feedback import JobBar

# While a scan runs, sorting rests this many times as long as it last took.
_REST = 3


class Refresher(QObject):
    sorted = Signal(object)
    """With the doubtful piles, or None if they were not looked for or are already out of date."""

    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.bar = JobBar(delay=1000)
        self._page = page
        self._busy = self._sort_again = self._check_again = self._sorted_last = False
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._sort_if_needed)

    @property
    def resting(self) -> bool:
        return self._rest.isActive()

    def doubt_again(self) -> None:
        """The named faces have changed, so the next sort does not wait, and a check of them follows it."""
        self._check_again, self._sorted_last = True, False
        self._rest.stop()

    def request(self) -> None:
        self._sort_again = True
        if not self.resting:
            self._sort_if_needed()

    def _sort_if_needed(self) -> None:
        """New suggestions come first, since the user is waiting for them. The check of named faces follows."""
        if self._busy or not (self._sort_again or self._check_again) or not self._page.isVisible():
            return
        context, started = self._page.context, time.monotonic()
        sorting = self._sort_again and not (self._check_again and self._sorted_last)
        work = partial(refresh_suggestions if sorting else label_audit, context.workspace)
        self._busy, self._sorted_last = True, sorting
        if sorting:
            self._sort_again = False
        else:
            self._check_again = False

        def done(found: list[Pile] | None) -> None:
            self.sorted.emit(None if self._check_again else found)

        def ended() -> None:
            self._busy = False
            if self._check_again:
                self._sort_if_needed()
            else:
                self._rest.start(round(1000 * _REST * (time.monotonic() - started)))

        self.bar.follow(context.jobs.run(self, work, done, self._page.load_failed), "Sorting").ended.connect(ended)
