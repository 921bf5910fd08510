"""Starting and stopping the doors that the user has left to FaceLens, and posting their arrivals."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from facelens.video.certificates import UntrustedCertificate
from facelens.video.sources import Source, Stream
from facelens.workflows import unattended as workflow
from facelens.workflows.door_plan import saved_receiver
from facelens.workflows.records import Duty, Poster
from facelens.workflows.watch import Arrival
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.tabs.live.pane import SourcePane


class DoorKeeper(QObject):
    """`panes` is the page's own list. A door that the user stops stays off until it is next due."""

    start_wanted = Signal(object)
    stop_wanted = Signal(object)
    door_view_wanted = Signal()
    troubled = Signal(str)
    status_changed = Signal(str)

    def __init__(self, context: AppContext, panes: list[SourcePane], parent: QObject) -> None:
        super().__init__(parent)
        self._context = context
        self._panes = panes
        self._duty = workflow.door_duty(context.workspace)
        self._due: tuple[str, ...] = ()
        self._stopped: set[str] = set()
        self._opening: set[str] = set()
        self._poster: Poster | None = None
        self._looking = False
        self._timer = QTimer(self, interval=round(1000 * workflow.LOOK_SECONDS))
        self._timer.timeout.connect(self.look)
        self._timer.start()
        context.workspace_changed.connect(self._change_library)
        QTimer.singleShot(0, self, self.follow_new_plan)

    def keeps(self, door: str) -> bool:
        return door in self._due and door not in self._stopped

    def follow_new_plan(self) -> None:
        self._stopped.clear()
        self._open_poster()
        self.look()

    def look(self) -> None:
        if self._looking or not self._timer.isActive():
            return
        self._looking = True
        duty = self._duty
        busy = {pane.source.title for pane in self._panes} | self._stopped | self._opening
        job = self._context.jobs.run(self, lambda _: duty.look(busy), self._follow, self._cannot_look, "look")
        job.ended.connect(lambda: setattr(self, "_looking", False))

    def started(self, door: str) -> None:
        self._stopped.discard(door)
        if not self._poster:
            self._open_poster()

    def stopped_by_user(self, door: str) -> None:
        if door in self._due:
            self._stopped.add(door)
            self.look()

    def gave_picture(self, door: str) -> bool:
        return self._duty.gave_picture(door)

    def failed(self, door: str, error: Exception) -> None:
        def noted(first: bool) -> None:
            if first and not isinstance(error, UntrustedCertificate):
                self.troubled.emit(f"{explain(error)} FaceLens keeps trying.")

        duty = self._duty
        self._opening.add(door)
        job = self._context.jobs.run(self, lambda _: duty.failed(door), noted)
        job.ended.connect(partial(self._opening.discard, door))

    def post(self, arrival: Arrival) -> None:
        """Any thread may call it."""
        if poster := self._poster:
            poster.send(arrival.as_json())

    def shut_down(self) -> None:
        self._timer.stop()
        self._use_poster(None)
        self._duty.release()

    def _follow(self, duty: Duty) -> None:
        earlier = self._due
        self._due = duty.due
        self._stopped &= set(duty.due)
        for pane in [pane for pane in self._panes if pane.source.title in set(earlier) - set(duty.due)]:
            self.stop_wanted.emit(pane)
        for door in duty.to_start:
            self._start(door)
        if duty.due and not earlier and duty.plan.door_view:
            self.door_view_wanted.emit()
        if self._stopped:
            self.status_changed.emit(f"You have stopped {', '.join(sorted(self._stopped))}.")
        else:
            self.status_changed.emit(workflow.duty_in_words(duty) if duty.plan.doors else "")

    def _start(self, door: str) -> None:
        def found(source: Source) -> None:
            self._opening.discard(door)
            if self.keeps(door) and door not in {pane.source.title for pane in self._panes}:
                self.start_wanted.emit(source)

        self._opening.add(door)
        # The keyring may ask to be unlocked.
        self._context.jobs.run(self, lambda _: workflow.saved_source(door), found, partial(self.failed, door))

    def _cannot_look(self, error: Exception) -> None:
        self.status_changed.emit(explain(error))

    def _open_poster(self) -> None:
        def fail(error: Exception) -> None:
            self.troubled.emit(f"Arrivals are not being posted: {explain(error)}")

        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: saved_receiver(workspace), self._use_poster, fail, "poster")

    def _use_poster(self, receiver: Stream | None) -> None:
        if self._poster:
            self._poster.close(wait=False)
        self._poster = Poster(receiver, self.troubled.emit) if receiver else None

    def _change_library(self) -> None:
        self._context.jobs.silence(self, "look")
        self._duty.release()
        self._duty = workflow.door_duty(self._context.workspace)
        self.follow_new_plan()
