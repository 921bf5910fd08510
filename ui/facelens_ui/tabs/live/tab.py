"""The Live tab: starting and stopping a source, and putting its parts together."""

import threading
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from facelens.errors import FaceLensError
from facelens.video.capture import Capture, State
from facelens.video.guided_enrolment import Guidance
from facelens.video.preview import Preview, ShownFace
from facelens.video.session import Session
from facelens.video.sources import Camera, Source, Stream, VideoFile
from facelens.vision.photo_files import PICTURE_SUFFIXES
from facelens.vision.photos import Photo
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.tabs.live.enrol_panel import EnrolPanel
from facelens_ui.tabs.live.log_panel import LogPanel
from facelens_ui.tabs.live.picture import LivePicture
from facelens_ui.tabs.live.source_picker import SourcePicker
from facelens_ui.tabs.live.transport import Transport
from facelens_ui.widgets.basics import button, column, frame, row, side_panel, tool_bar
from facelens_ui.widgets.feedback import EmptyState, Notice
from facelens_ui.widgets.pickers import MethodPicker, pick_file
from facelens_ui.widgets.tab import Tab

_VIDEOS = "Videos (*.mp4 *.m4v *.mov *.mkv *.webm *.avi *.mpg *.mpeg *.mts *.ts *.wmv *.3gp);;All files (*)"
_STATUS_MILLISECONDS = 200


class LiveTab(Tab):
    _view_ready = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.capture = Capture(Camera(0))
        """The latest. None is opened before `start`."""
        self.session: Session | None = None
        self._preview: Preview | None = None
        self._announced = threading.Event()
        self._writes = 0
        self._remark = ""
        self.sources, self.methods = SourcePicker(context), MethodPicker(context, "live/method")
        self.notice, self.picture, self.transport = Notice(), LivePicture(), Transport()
        self.log, self.enrolment = LogPanel(context, self.methods), EnrolPanel(context)
        self._status = QTimer(self, interval=_STATUS_MILLISECONDS)
        self._lay_out()

        self._view_ready.connect(self._show_view, Qt.ConnectionType.QueuedConnection)
        self._status.timeout.connect(self._show_status)
        self.sources.changed.connect(self.stop)
        self.sources.submitted.connect(self.start)
        self.sources.file_wanted.connect(self.choose_files)
        for signal in (self.methods.currentIndexChanged, self.log.keep.toggled, self._cover.toggled):
            signal.connect(self._apply_choices)
        self._mirror.clicked.connect(self._choose_mirror)
        self.picture.face_clicked.connect(self._face_clicked)
        self.log.failed.connect(self.notice.show_error)
        self.enrolment.guided.connect(self._show_guidance)
        self.enrolment.other_face_wanted.connect(self._enrol_other_face)
        self.enrolment.closed.connect(lambda: self._side.setCurrentWidget(self.log))
        context.workspace_changed.connect(self.stop)
        context.person_erased.connect(self.enrolment.close_panel)
        # Behind another tab, the picture keeps the names that it was last drawn with.
        context.person_erased.connect(lambda: self.picture.show_view(None))
        self._show_controls()

    def _lay_out(self) -> None:
        self._start = button("Start", "play", self.start, shortcut="Ctrl+R")
        self._stop = button("Stop", "stop", self.stop, shortcut="Ctrl+R")
        self._cover = button("Show cover", "face-mask-outline", None, "quiet", "Ctrl+M", show_text=False)
        self._mirror = button("Mirror the picture", "flip-horizontal", None, "quiet", "Ctrl+Shift+M", show_text=False)
        self._snapshot = button("Snapshot", "camera-outline", self.snapshot, shortcut="Ctrl+T")
        self._add = button("Add person", "account-plus-outline", self.add_person, shortcut="Ctrl+N")
        self._cover.setCheckable(True)
        self._mirror.setCheckable(True)
        self._cover.setChecked(self.context.state.value("live/cover") == "yes")
        viewing = (self._cover, self._mirror, self._snapshot, self._add)
        bar = tool_bar(self.sources, self._start, self._stop, None, self.methods, *viewing)
        empty = EmptyState(
            "video-outline",
            "See who is there",
            "Use a camera or a network stream, or drop a video here. The camera stays off until you start it.",
            button("Start the camera", "webcam", self._start_camera, "primary"),
            button("Network stream…", "cctv", self.sources.ask_for_stream),
            button("Open a video…", "folder-open-outline", self.choose_files),
        )
        self._stage, self._side = QStackedWidget(), QStackedWidget()
        for stack, pages in (
            (self._stage, (empty, frame("", column(self.picture, self.transport, gap=0)))),
            (self._side, (self.log, self.enrolment)),
        ):
            for page in pages:
                stack.addWidget(page)
        body = row(column(self.notice, self._stage, gap=0), side_panel(self._side), gap=0)
        self.setLayout(column(bar, body, gap=0))

    def start(self, source: Source | None = None) -> None:
        """The chosen source, unless one is given."""
        self.stop()
        try:
            source = source or self.sources.source()
        except FaceLensError as error:
            self.notice.show_error(error)
            return
        self.sources.show_source(source)
        self.capture = Capture(source)
        self.session = session = Session(self.context.workspace.index, self.capture, self.methods.method)
        self._mirror.setChecked(isinstance(source, Camera) and self.context.state.value("live/mirror") != "no")
        self._apply_choices()
        session.start()
        self._announced.clear()
        self._preview = Preview(session, self.capture, self._announce)
        self._status.start()
        self._show_controls()
        self._show_status()
        self.picture.setFocus()

    def stop(self) -> None:
        session, self.session, self._preview = self.session, None, None
        self._status.stop()
        self.enrolment.close_panel()
        self.transport.forget()
        self.picture.show_view(None)
        self._remark = ""
        self.notice.hide()
        self._show_controls()
        if session:
            session.stop()
            self.context.jobs.run(self, lambda _: session.join(), lambda _: self.log.reload())

    def snapshot(self) -> None:
        if view := self.picture.view:
            self.context.show_photo.emit(Photo.from_pixels(view.frame.pixels))

    def add_person(self, track: int | None = None) -> None:
        if self.session:
            self._side.setCurrentWidget(self.enrolment)
            self.enrolment.begin(self.session, track)

    def choose_files(self) -> None:
        if path := pick_file(self, "Open a video", _VIDEOS):
            self.open_files([path])

    def open_files(self, paths: list[Path]) -> None:
        if paths[0].is_dir() or paths[0].suffix.lower() in PICTURE_SUFFIXES:
            super().open_files(paths)
        else:
            self.start(VideoFile(paths[0]))

    def shut_down(self) -> None:
        self._status.stop()
        self.log.shut_down()
        self._preview = None
        self._announced.set()
        if self.session:
            self.session.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.transport.toggle()
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.session and self.session.running and not self.capture.recording:
            self.context.status.emit(f"{self.capture.source.title} stays on until you stop it in Live.")

    def _start_camera(self) -> None:
        self.sources.prefer_camera()
        self.start()

    def _apply_choices(self) -> None:
        self.picture.show_cover, self.picture.mirrored = self._cover.isChecked(), self._mirror.isChecked()
        self.picture.update()
        self.context.state.setValue("live/cover", "yes" if self._cover.isChecked() else "no")
        if self.session:
            self.session.method = self.methods.method
            self.session.recorder.enabled = self.log.keep.isChecked()

    def _choose_mirror(self, on: bool) -> None:
        if self.session and isinstance(self.capture.source, Camera):
            self.context.state.setValue("live/mirror", "yes" if on else "no")
        self._apply_choices()

    def _show_controls(self) -> None:
        running = self.session is not None
        self._start.setVisible(not running)
        self._stop.setVisible(running)
        self._stage.setCurrentIndex(int(running))
        for control in (self._mirror, self._snapshot, self._add):
            control.setEnabled(running)

    def _announce(self) -> None:
        """On the preview's thread. One signal is on its way at most, so a busy window skips frames and queues none."""
        if not self._announced.is_set():
            self._announced.set()
            self._view_ready.emit()

    def _show_view(self) -> None:
        if self._preview:
            self._announced.clear()
            if self.isVisible():
                self.picture.show_view(self._preview.views.value)

    def _show_status(self) -> None:
        if (session := self.session) is None:
            return
        if error := session.error:
            self.stop()
            if isinstance(self.capture.source, Stream):
                self.sources.ask_for_stream()
            self.notice.warn(explain(error), ("Try again", self.start))
            return
        if self._preview and self._preview.views.value is not self.picture.view:
            self._show_view()
        self.transport.show_state(self.capture, self.picture.pace())
        if self.picture.stale != (self.capture.state is State.RECONNECTING):
            self.picture.stale = not self.picture.stale
            self.picture.update()
        if session.writes != self._writes:
            self._writes = session.writes
            self.log.reload()
        earlier, self._remark = self._remark, _remark(session, self.capture)
        if self._remark and self._remark != earlier:
            (self.notice.inform if session.preparing else self.notice.warn)(self._remark)
        elif earlier and not self._remark:
            self.notice.hide()

    def _face_clicked(self, face: ShownFace) -> None:
        if face.name is None or self.enrolment.active:
            self.add_person(face.track)
            if face.maybe:
                self.enrolment.name.setText(face.maybe)

    def _enrol_other_face(self) -> None:
        faces = self.picture.view.faces if self.picture.view else ()
        if tracks := sorted(face.track for face in faces):
            self.add_person(next((track for track in tracks if track > (self.picture.subject or 0)), tracks[0]))

    def _show_guidance(self, guidance: Guidance) -> None:
        self.picture.subject, self.picture.caption = guidance.track, guidance.instruction
        self.picture.update()


def _remark(session: Session, capture: Capture) -> str:
    """What the user should know while the picture goes on."""
    if capture.state is State.RECONNECTING:
        return f"{capture.source.title} sends no picture. Reconnecting…"
    if session.naming_error:
        return explain(session.naming_error)
    if step := session.preparing:
        return f"{step.stage}: {step.done:,} of {step.total:,}. Names follow." if step.done < step.total else ""
    return f"Sightings are not being kept. {session.recorder.error}" if session.recorder.error else ""
