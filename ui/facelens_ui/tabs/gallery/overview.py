"""What the Gallery knows of the library, kept fresh in the background."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from facelens.progress import Progress
from facelens.workflows import people, review
from facelens.workflows.overview import Holdings, clearest_first, grouping, holdings
from facelens.workflows.records import Freshness, GroupingState, Person, Pile
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.tabs.gallery.agenda import Agenda, Section, agenda_of

_POLL_MILLISECONDS = 1000
# While a scan runs, a chore rests this many times as long as it last took.
_REST_FACTOR = 4


class Overview(QObject):
    """The one object that asks for new groups and suggestions. Pages show what it holds, and so open at once.

    `people` and `holdings` are None until they have been read.
    """

    people_changed = Signal()
    agenda_changed = Signal()
    holdings_changed = Signal()
    sorted = Signal()
    """New suggestions have been worked out, so other faces may be named automatically."""
    busy_changed = Signal()
    restored = Signal()
    """The library was replaced, so the numbers of faces and photos may mean others."""
    failed = Signal(object)

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self.people: dict[str, Person] | None = None
        self.holdings: Holdings | None = None
        self.agenda: Agenda = agenda_of([])
        self.agenda_read = False
        self._doubts: list[Pile] = []
        self._state: GroupingState | None = None
        self._agenda_state: GroupingState | None = None
        self._in_view = False
        self._reviewing = False
        self._people = _Chore(self, context, _read_people, self._show_people, self._fail)
        self._holdings = _Chore(self, context, lambda workspace, _: holdings(workspace), self._show_holdings)
        self._agenda = _Chore(self, context, _read_agenda, self._take_agenda)
        self._sorting = _Chore(self, context, self._sort, self._show_sorted, self._fail_to_sort)
        self._checking = _Chore(self, context, review.label_audit, self._show_doubts, self._fail_to_sort)
        self._checked = False
        self._sorting.ended.connect(self._check_if_wanted)
        self._sorting.ended.connect(self.busy_changed)
        # A scan changes no enrolled face, so the window's own watch on the library misses it.
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._look)
        context.library_changed.connect(self._read_all)
        context.photos_changed.connect(self._holdings.request)
        for signal in (context.person_erased, context.workspace_changed, self.restored):
            signal.connect(self._forget)

    @property
    def sorting(self) -> bool:
        return self._sorting.busy

    @property
    def is_empty(self) -> bool:
        return self.people == {} and self.holdings == Holdings(0, [])

    def set_in_view(self, in_view: bool) -> None:
        """Nothing is read or worked out while another tab is in front."""
        self._in_view = in_view
        if in_view:
            self._poll.start()
            self._read_all()
        else:
            self._poll.stop()

    def set_reviewing(self, reviewing: bool) -> None:
        """Only Review is worth describing every face again for, after a change of models, and checking the names."""
        self._reviewing = reviewing
        if reviewing:
            self._look()
            self._request_sort()

    def _read_all(self) -> None:
        self._checked = False
        if self._in_view:
            for chore in (self._agenda, self._checking):
                chore.discard()
            for chore in (self._people, self._agenda):
                chore.request()
            self._look()

    def _look(self) -> None:
        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: grouping(workspace), self._follow, lambda _: None, "poll")

    def _follow(self, state: GroupingState) -> None:
        earlier = self._state
        self._state = state
        # A library that does not exist yet has epoch 0.
        if earlier and earlier.epoch not in (0, state.epoch):
            self.restored.emit()
            return self._read_all()
        if earlier != state or self._context.importing:
            self._holdings.request()
        if state != self._agenda_state and not self._agenda.busy:
            self._agenda.request()
        if not earlier or earlier.activity != state.activity:
            self._request_sort()
        self._check_if_wanted()

    def _request_sort(self) -> None:
        self._sorting.request()
        self.busy_changed.emit()

    def _sort(self, workspace: Workspace, progress: Progress) -> bool:
        """Returns whether anything was worked out."""
        before = grouping(workspace)
        eager = self._reviewing or self._context.importing
        review.refresh_suggestions(workspace, progress, Freshness.CURRENT if eager else Freshness.IF_CHEAP)
        return grouping(workspace) != before

    def _check_if_wanted(self) -> None:
        if self._reviewing and not (self._checked or self.sorting):
            self._checked = True
            self._checking.request()

    def _show_people(self, everybody: dict[str, Person]) -> None:
        if everybody != self.people:
            self.people = everybody
            self.people_changed.emit()

    def _show_holdings(self, held: Holdings) -> None:
        if held != self.holdings:
            self.holdings = held
            self.holdings_changed.emit()

    def _take_agenda(self, read: tuple[GroupingState, Agenda]) -> None:
        self._agenda_state, agenda = read
        self._show_agenda(agenda)

    def _show_agenda(self, agenda: Agenda) -> None:
        self.agenda = agenda | {Section.TO_CHECK: self._doubts}
        self.agenda_read = True
        self.agenda_changed.emit()

    def _show_doubts(self, doubts: list[Pile]) -> None:
        self._doubts = doubts
        self._show_agenda(self.agenda)

    def _show_sorted(self, changed: bool) -> None:
        if changed:
            self._look()
            self._people.request()
            self.sorted.emit()

    def _fail(self, error: Exception) -> None:
        self._forget()
        self.failed.emit(error)

    def _fail_to_sort(self, error: Exception) -> None:
        if self._reviewing:
            self.failed.emit(error)

    def _forget(self) -> None:
        for chore in (self._people, self._holdings, self._agenda, self._sorting, self._checking):
            chore.discard()
        self.people = None
        self._state = None
        self._doubts = []
        self.agenda = agenda_of([])
        self.agenda_read = False
        self.people_changed.emit()
        self.agenda_changed.emit()


class _Chore(QObject):
    """Background work of which one run is under way at a time. Requests meanwhile lead to one more run."""

    ended = Signal()

    def __init__(
        self,
        parent: QObject,
        context: AppContext,
        work: Callable[[Workspace, Progress], Any],
        on_result: Callable[[Any], object],
        on_error: Callable[[Exception], object] = lambda _: None,
    ) -> None:
        super().__init__(parent)
        self._context = context
        self._work = work
        self._on_result = on_result
        self._on_error = on_error
        self._wanted = False
        self._running = False
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._start_if_wanted)
        # The end of a scan ends the rest.
        context.library_changed.connect(self._start_if_wanted)

    @property
    def busy(self) -> bool:
        return self._wanted or self._running

    def request(self) -> None:
        self._wanted = True
        self._start_if_wanted()

    def discard(self) -> None:
        """The run that is under way is out of date, so its result is dropped."""
        self._context.jobs.silence(self, "chore")

    def _start_if_wanted(self) -> None:
        if not self._wanted or self._running or (self._rest.isActive() and self._context.importing):
            return
        self._wanted = False
        self._running = True
        workspace = self._context.workspace
        started = time.monotonic()
        job = self._context.jobs.run(self, partial(self._work, workspace), self._on_result, self._on_error, "chore")
        job.ended.connect(lambda: self._finish(time.monotonic() - started))

    def _finish(self, seconds: float) -> None:
        self._running = False
        self._rest.start(round(1000 * _REST_FACTOR * seconds))
        self._start_if_wanted()
        self.ended.emit()


def _read_people(workspace: Workspace, _: Progress) -> dict[str, Person]:
    return {person.name: person for person in people.people(workspace)}


def _read_agenda(workspace: Workspace, _: Progress) -> tuple[GroupingState, Agenda]:
    state = grouping(workspace)
    hidden = {name for name, is_hidden in people.names(workspace).items() if is_hidden}
    return state, agenda_of(clearest_first(workspace, review.piles(workspace, Freshness.STORED)), hidden)
