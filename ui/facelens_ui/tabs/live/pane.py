"""One source on the screen: its picture, its own controls, and the session behind them."""

import threading
from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from facelens.errors import IncompleteWatch
from facelens.video.aspect import AS_STORED
from facelens.video.cameras import Camera
from facelens.video.capture import Capture, State
from facelens.video.preview import Preview
from facelens.video.saved_sources import save_source
from facelens.video.shortfalls import outages, reconnecting, unseen
from facelens.video.sources import Source, VideoFile
from facelens.workflows.recordings import date_recording
from facelens.workflows.records import Recording, time_in_words
from facelens.workflows.watch import Arrival, open_watch
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.tabs.live.fields import AspectPicker, ask_for_text, ask_for_time
from facelens_ui.tabs.live.picture import LivePicture
from facelens_ui.tabs.live.transport import Transport
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import Line, button, column, plain_tip, row, set_caption
from facelens_ui.widgets.feedback import Notice

_STATUS_MILLISECONDS = 200


class SourcePane(QFrame):
    """It runs from when it is made until `stop`. A recording that is opened at a `moment` waits there."""

    viewed = Signal(object, object)
    connected = Signal()
    dated = Signal(object)
    """The day of a recording, once it is known."""
    logged = Signal()
    saved = Signal(object)
    failed = Signal(object)
    close_wanted = Signal()
    _view_ready = Signal()

    def __init__(
        self,
        context: AppContext,
        source: Source,
        method: str,
        keep: bool,
        moment: float | None,
        on_live_arrival: Callable[[Arrival], object],
    ) -> None:
        super().__init__()
        self._context = context
        self.source = source
        watch = open_watch(
            context.workspace, source, method, lambda each: self.capture.recording or on_live_arrival(each)
        )
        assert isinstance(watch.feed, Capture)
        self.capture = watch.feed
        self.session = watch.session
        self.recorder = watch.recorder
        self._stretch = watch.stretch
        self.only_shown = moment is not None
        """It is there to be looked at, and adds nothing to the register."""
        self.recorder.enabled = keep and not self.only_shown
        self.notice = Notice()
        self.picture = LivePicture()
        self.transport = Transport()
        self.aspect = AspectPicker()
        self.has_picture = False
        self.covered = False
        """Whether the door view shows the pictures in its place."""
        self._announced = threading.Event()
        self._writes = 0
        self._remark = ""
        self._lay_out()
        self._view_ready.connect(self._show_view, Qt.ConnectionType.QueuedConnection)
        self.aspect.activated.connect(lambda: self._choose_aspect(self.aspect.aspect or AS_STORED))
        self._status = QTimer(self, interval=_STATUS_MILLISECONDS)
        self._status.timeout.connect(self._show_status)
        if moment is not None:
            self.capture.pause(True)
            self.capture.seek(moment)
        self.session.start()
        self._preview: Preview | None = Preview(self.session, self.capture, self._announce)
        self._status.start()

    def _lay_out(self) -> None:
        self.setProperty("kind", "card")
        title = Line(self.source.title, "heading")
        self._shape = button("Change the shape of the picture", "aspect-ratio", None, "subtle", show_text=False)
        self._shape.setCheckable(True)
        self._recorded = button("Recorded", "calendar-clock-outline", self._change_time, "subtle")
        self._recorded.hide()
        mirror = button("Mirror the picture", "flip-horizontal", None, "subtle", show_text=False)
        mirror.setCheckable(True)
        self.picture.mirrored = isinstance(self.source, Camera) and self._context.state.value("live/mirror") != "no"
        mirror.setChecked(self.picture.mirrored)
        mirror.toggled.connect(self._mirror)
        self.mirror = mirror
        save = button("Save this source…", "star-outline", self._save, "subtle", show_text=False)
        close = button("Stop this source", "close", self.close_wanted.emit, "subtle", show_text=False)
        head = row(title, self._recorded, self.aspect, self._shape, mirror, save, close, gap=2)
        head.setStretch(0, 1)
        head.setContentsMargins(MARGIN, GAP // 2, GAP, GAP // 2)
        self.setLayout(column(head, self.notice, self.picture, self.transport, gap=0))
        save.setVisible(not isinstance(self.source, VideoFile))
        self.aspect.hide()

    def stop(self) -> None:
        self._status.stop()
        self._preview = None
        self._announced.set()
        self.session.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.transport.toggle()
        else:
            super().keyPressEvent(event)

    def _announce(self) -> None:
        """On the preview's thread. One signal is on its way at most, so a busy window skips frames and queues none."""
        if not self._announced.is_set():
            self._announced.set()
            self._view_ready.emit()

    def _show_view(self) -> None:
        if self._preview:
            self._announced.clear()
            if self.covered:
                self.viewed.emit(self, None if self.picture.stale else self._preview.views.value)
            elif self.isVisible():
                self.picture.show_view(self._preview.views.value)

    def _show_status(self) -> None:
        session = self.session
        if session.error:
            self.failed.emit(session.error)
            return
        if not self.has_picture and self.capture.frames.value:
            self.has_picture = True
            self.connected.emit()
        if self.picture.stale != (self.capture.state is State.RECONNECTING):
            self.picture.stale = not self.picture.stale
            self.picture.update()
        if self._preview and (self.covered or self._preview.views.value is not self.picture.view):
            self._show_view()
        self.transport.show_state(self.capture, self.picture.pace())
        self.aspect.show_aspect(self._stretch.aspect)
        self.aspect.setVisible(self._shape.isChecked() or self._stretch.aspect not in (None, AS_STORED))
        if recording := self.recorder.recording:
            if self._recorded.isHidden():
                self.dated.emit(recording.started.date())
            set_caption(self._recorded, f"{recording.started:%a %d %b %Y, %H:%M}")
            self._recorded.setToolTip(plain_tip(f"{time_in_words(recording)} Click to change it."))
            self._recorded.show()
        if session.writes != self._writes:
            self._writes = session.writes
            self.logged.emit()
        self._show_remark()

    def _show_remark(self) -> None:
        trouble = self._trouble()
        better = self.session.suggested_aspect
        earlier = self._remark
        self._remark = trouble or ("The faces look squeezed, which hides who they are." if better else "")
        if self._remark == earlier:
            return
        if trouble:
            (self.notice.inform if self.session.preparing else self.notice.warn)(trouble)
            if not (self.isVisible() or self.session.preparing):
                self._context.failed.emit(IncompleteWatch(trouble))
        elif better:
            self.notice.warn(self._remark, (f"Stretch to {better}", lambda: self._choose_aspect(better)))
        else:
            self.notice.hide()

    def _choose_aspect(self, aspect: str) -> None:
        self._stretch.choose(aspect)
        if self.capture.recording and (frame := self.capture.frames.value):
            # What has been played was judged in the wrong shape.
            self.capture.seek(frame.time if self.capture.paused else 0)
            self.capture.pause(self.capture.paused)

    def _mirror(self, on: bool) -> None:
        self.picture.mirrored = on
        self.picture.update()
        if isinstance(self.source, Camera):
            self._context.state.setValue("live/mirror", "yes" if on else "no")

    def _change_time(self) -> None:
        def change(recording: Recording, started: datetime) -> None:
            self._context.edit(
                self, lambda workspace: date_recording(workspace, recording, started), changed, self.notice.show_error
            )

        def changed(recording: Recording) -> None:
            self.recorder.recording = recording

        if recording := self.recorder.recording:
            ask_for_time(self, time_in_words(recording), recording.started, lambda started: change(recording, started))

    def _save(self) -> None:
        def save(name: str) -> None:
            self._context.jobs.run(self, lambda _: save_source(name, self.source), saved, self.notice.show_error)

        def saved(source: Source) -> None:
            self._context.status.emit(f"{source.title} is now in the list of sources.")
            self.saved.emit(source)

        hint = "Name it after its place, such as “Front door”. A stream's address goes into the system's keyring."
        ask_for_text(self, "Save this source", hint, save)

    def _trouble(self) -> str:
        """What the user should know while the picture goes on."""
        if self.capture.state is State.RECONNECTING:
            return reconnecting(self.capture.source.title)
        if self.session.naming_error:
            return explain(self.session.naming_error)
        if step := self.session.preparing:
            return f"{step.stage}: {step.done:,} of {step.total:,}. Names follow." if step.done < step.total else ""
        if self.recorder.error:
            return f"Sightings are not being kept. {self.recorder.error}"
        return unseen(self.capture.source.title, self.capture.gaps) or outages(self.capture)
