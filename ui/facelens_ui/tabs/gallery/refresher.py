"""Keeping the groups and suggestions up to date while they are on show, without starving a scan."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from facelens.progress import Progress
from facelens.workflows.review import Pile, label_audit
from facelens.workflows.suggest import refresh_suggestions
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
        self._busy = self._sort_again = self._check_again = False
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._sort_if_needed)

    @property
    def resting(self) -> bool:
        return self._rest.isActive()

    def doubt_again(self) -> None:
        """The named faces have changed, so the next sort checks them too, and does not wait."""
        self._check_again = True
        self._rest.stop()

    def request(self) -> None:
        self._sort_again = True
        if not self.resting:
            self._sort_if_needed()

    def _sort_if_needed(self) -> None:
        if self._busy or not self._sort_again or not self._page.isVisible():
            return
        context = self._page.context
        workspace, check, started = context.workspace, self._check_again, time.monotonic()
        self._busy, self._sort_again, self._check_again = True, False, False

        def work(progress: Progress) -> list[Pile] | None:
            refresh_suggestions(workspace, progress)
            return label_audit(workspace, progress) if check else None

        def done(found: list[Pile] | None) -> None:
            self.sorted.emit(None if self._check_again else found)

        def ended() -> None:
            self._busy = False
            self._rest.start(0 if self._check_again else round(1000 * _REST * (time.monotonic() - started)))

        self.bar.follow(context.jobs.run(self, work, done, self._page.load_failed), "Sorting").ended.connect(ended)
