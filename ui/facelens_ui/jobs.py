"""The one way that the window runs a workflow: on the thread pool, with progress and cancelling."""

import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

import shiboken6
from PySide6.QtCore import QObject, Qt, QThreadPool, Signal

from facelens.errors import Cancelled, FaceLensError
from facelens.progress import Progress, Step

_UPDATE_SECONDS = 0.05


class Job(QObject):
    """Its signals arrive on the window's thread, so connect them right after starting it.

    Work that returns a generator hands over what it yields in batches, through `produced`. `progressed` is throttled,
    but no step that carries values is dropped. `ended` always comes last, and nothing else follows a cancel except
    what was already produced.
    """

    progressed = Signal(object)
    produced = Signal(object)
    succeeded = Signal(object)
    failed = Signal(object)
    ended = Signal()
    _relayed = Signal(object, object)

    def __init__(self, work: Callable[[Progress], Any], owner: QObject) -> None:
        super().__init__()
        self.running = True
        self.replaced = False
        self._work: Callable[[Progress], Any] | None = work
        self._owner = owner
        self._cancel = threading.Event()
        self._items: list[Any] = []
        self._updated = 0.0
        self._relayed.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    def cancel(self) -> None:
        self._cancel.set()

    def execute(self) -> None:
        try:
            self._stop_if_cancelled()
            assert self._work is not None
            result = self._work(self._report)
            if isinstance(result, Generator):
                with closing(result):
                    for item in result:
                        self._items.append(item)
                        self._report(None)
                result = None
            self._flush()
            self._relayed.emit("succeeded", result)
        except Cancelled:
            self._flush()
        except Exception as error:
            if not isinstance(error, FaceLensError | OSError):
                logging.getLogger("facelens").exception("A job failed")
            self._flush()
            self._relayed.emit("failed", error)
        self._relayed.emit("ended", None)

    def _report(self, step: Step | None) -> None:
        self._stop_if_cancelled()
        due = time.monotonic() - self._updated > _UPDATE_SECONDS
        if step and (due or step.values):
            self._relayed.emit("progressed", step)
            self._updated = time.monotonic()
        if due:
            self._flush()

    def _stop_if_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled

    def _flush(self) -> None:
        if self._items:
            items = self._items
            self._items = []
            self._relayed.emit("produced", items)

    def _deliver(self, signal: str, value: Any) -> None:
        if signal == "ended":
            # Let go of the work here, so that no widget it refers to is destroyed on a pool thread.
            self.running = False
            self._work = None
            self.ended.emit()
        elif shiboken6.isValid(self._owner) and not self.replaced and (signal == "produced" or not self.cancelled):
            getattr(self, signal).emit(value)


class JobRunner(QObject):
    failed = Signal(object)
    """Errors of jobs that have no `on_error`."""
    ended = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = QThreadPool(self)
        # Jobs mostly wait for the engine's own threads, and a thumbnail must not queue behind an import.
        self._pool.setMaxThreadCount(8)
        self._jobs: dict[Job, tuple[QObject, str | None]] = {}

    @property
    def idle(self) -> bool:
        return not self._jobs

    def run(
        self,
        owner: QObject,
        work: Callable[[Progress], Any],
        on_result: Callable[[Any], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        slot: str | None = None,
    ) -> Job:
        """Start `work(progress)`. It silences and cancels the earlier job of `owner` in the same `slot`."""
        if slot:
            self.silence(owner, slot)
        job = Job(work, owner)
        job.setParent(self)
        self._jobs[job] = (owner, slot)
        if on_result:
            job.succeeded.connect(on_result)
        job.failed.connect(on_error or self.failed)
        job.ended.connect(lambda: self._forget(job))
        self._pool.start(job.execute)
        return job

    def silence(self, owner: QObject, slot: str) -> None:
        """Cancel the job in that slot, and deliver nothing more of it."""
        for job, place in self._jobs.items():
            if place == (owner, slot):
                job.replaced = True
                job.cancel()

    def shut_down(self) -> None:
        for job in self._jobs:
            job.replaced = True
            job.cancel()
        self._pool.waitForDone()

    def _forget(self, job: Job) -> None:
        del self._jobs[job]
        job.deleteLater()
        self.ended.emit()
