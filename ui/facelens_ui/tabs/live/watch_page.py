"""Starting and stopping sources, side by side, with the log or the enrolment beside them."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import QCameraPermission, QCoreApplication, Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QGridLayout, QStackedWidget, QWidget

from facelens.errors import FaceLensError
from facelens.video.cameras import Camera
from facelens.video.certificates import UntrustedCertificate, trust
from facelens.video.door_labels import labelled
from facelens.video.guided_enrolment import Guidance
from facelens.video.preview import ShownFace
from facelens.video.saved_sources import find_source
from facelens.video.sources import Source, Stream, VideoFile
from facelens.vision.photos import Photo
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.tabs.live.door_keeper import DoorKeeper
from facelens_ui.tabs.live.door_view import DoorView
from facelens_ui.tabs.live.enrol_panel import EnrolPanel
from facelens_ui.tabs.live.log_panel import LogPanel
from facelens_ui.tabs.live.options_dialog import OptionsDialog
from facelens_ui.tabs.live.pane import SourcePane
from facelens_ui.tabs.live.source_picker import SourcePicker
from facelens_ui.theme import GAP, MARGIN, PAGE_MARGIN
from facelens_ui.widgets.basics import button, column, frame, inset, keys_in_words, label, row, set_caption
from facelens_ui.widgets.feedback import EmptyState, Notice
from facelens_ui.widgets.pickers import VIDEOS, pick_file

_MOST_PANES = 4
_SIDE_WIDTH = 300


class WatchPage(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.panes: list[SourcePane] = []
        self.door: DoorView | None = None
        self._enrolling: SourcePane | None = None
        self._resumed: set[SourcePane] = set()
        self.sources = SourcePicker(context)
        self.options = OptionsDialog(context, self)
        self.methods = self.options.methods
        self.notice = Notice()
        self.log = LogPanel(context, self.methods)
        self.enrolment = EnrolPanel(context)
        self.keeper = DoorKeeper(context, self.panes, self)
        self._lay_out()

        self.sources.changed.connect(self._show_controls)
        self.sources.submitted.connect(self.start)
        self.sources.file_wanted.connect(self.choose_file)
        for signal in (self.options.changed, self._cover.toggled):
            signal.connect(self._apply_choices)
        self.log.failed.connect(self.notice.show_error)
        self.enrolment.guided.connect(self._show_guidance)
        self.enrolment.other_face_wanted.connect(self._enrol_other_face)
        self.enrolment.closed.connect(lambda: self._side.setCurrentWidget(self.log))
        self.keeper.start_wanted.connect(lambda source: self._open_once_permitted(source, None, resumed=True))
        self.keeper.stop_wanted.connect(self._close)
        self.keeper.door_view_wanted.connect(self.open_door_view)
        self.keeper.troubled.connect(self._warn)
        context.workspace_changed.connect(self._restart)
        context.person_erased.connect(self._drop_names)
        self._show_controls()

    def _lay_out(self) -> None:
        self._start = button("Start", "play", self.start)
        self._stop = button("Stop", "stop", self.stop)
        for each in (self._start, self._stop):
            each.setToolTip(f"Start or stop ({keys_in_words('Ctrl+R')})")
        QShortcut(QKeySequence("Ctrl+R"), self, lambda: self.stop() if self.panes else self.start())
        QShortcut(QKeySequence("Ctrl+Shift+M"), self, lambda: self.pane.mirror.click() if self.pane else None)
        self._cover = button("Show cover", "face-mask-outline", None, "subtle", "Ctrl+M", show_text=False)
        self._cover.setCheckable(True)
        self._cover.setChecked(self._context.state.value("live/cover") == "yes")
        running = row(
            self._cover,
            button("Snapshot", "camera-outline", self.snapshot, "subtle", "Ctrl+T", show_text=False),
            button("Door view", "fullscreen", self.open_door_view, "subtle", "F11", show_text=False),
            button("Add person", "account-plus-outline", self.add_person, shortcut="Ctrl+N"),
            gap=4,
        )
        self._while_running = frame("", running)
        options = button("Live settings", "tune-variant", self.options.show, show_text=False)
        heading = inset(row(label("Watch", "headline")), 0, 0, MARGIN, 0)
        self._head = row(heading, self.sources, self._start, self._stop, None, self._while_running, options)
        empty = EmptyState(
            "video-outline",
            "See who is there",
            "Use a camera or a network stream, or drop a video here. The camera stays off until you start it.",
            button("Start the camera", "webcam", self._start_camera, "primary"),
            button("Network stream…", "cctv", self.sources.ask_for_stream),
            button("Open a video…", "folder-open-outline", self.choose_file),
        )
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._stage = QStackedWidget()
        self._side = QStackedWidget()
        for stack, pages in ((self._stage, (empty, frame("", self._grid))), (self._side, (self.log, self.enrolment))):
            for page in pages:
                stack.addWidget(page)
        side = frame("card", inset(column(self._side), MARGIN, 10, MARGIN, MARGIN))
        side.setFixedWidth(_SIDE_WIDTH)
        body = column(self._head, row(self._stage, side, gap=MARGIN), gap=MARGIN)
        self.setLayout(column(self.notice, inset(body, PAGE_MARGIN, 20, PAGE_MARGIN, MARGIN), gap=0))

    @property
    def pane(self) -> SourcePane | None:
        """The one that has the keyboard, or else the one with the most faces in view."""
        return max(self.panes, key=lambda pane: (pane.picture.hasFocus(), len(_faces(pane))), default=None)

    def start(self, source: Source | None = None, moment: float | None = None) -> None:
        """The chosen source, unless one is given. It joins those that run, but a video takes another's place."""
        try:
            chosen = source or self.sources.source()
        except FaceLensError as error:
            self.notice.show_error(error)
            return
        if isinstance(chosen, str):
            # The keyring may ask to be unlocked.
            self._context.jobs.run(self, lambda _: find_source(chosen), self.start, self.notice.show_error, "keyring")
        else:
            self._open_once_permitted(chosen, moment)

    def stop(self) -> None:
        for pane in list(self.panes):
            self._stop_pane(pane)

    def snapshot(self) -> None:
        if self.pane and (view := self.pane.picture.view):
            self._context.show_photo.emit(Photo.from_pixels(view.frame.pixels))

    def add_person(self, pane: SourcePane | None = None, track: int | None = None) -> None:
        self._show_guidance(Guidance(""))
        self._enrolling = pane or self.pane
        if self._enrolling:
            self._side.setCurrentWidget(self.enrolment)
            self.enrolment.begin(self._enrolling.session, track)

    def open_door_view(self) -> None:
        self.enrolment.close_panel()
        self._close_door_view()
        self.door = DoorView(self, self.options.turn.isChecked())
        self.door.show_panes(self._shown_panes())
        self.door.showFullScreen()

    def choose_file(self) -> None:
        if path := pick_file(self, "Open a video", VIDEOS):
            self.start(VideoFile(path))

    def shut_down(self) -> None:
        self._close_door_view()
        self.log.shut_down()
        self.keeper.shut_down()
        for pane in self.panes:
            pane.stop()

    def hideEvent(self, event: QHideEvent) -> None:
        by_hand = (pane for pane in self.panes if pane.session.running and not self.keeper.keeps(pane.source.title))
        if live := [pane.source.title for pane in by_hand if not pane.capture.recording]:
            self._context.status.emit(f"Still on until you press Stop in Live: {', '.join(live)}.")

    def _restart(self) -> None:
        """Cameras go on under the new settings, or whoever came next would be absent."""
        live = [pane.source for pane in self.panes if not pane.capture.recording]
        for pane in list(self.panes):
            self._close(pane)
        for source in live:
            self._open(source, None)

    def _open_once_permitted(self, source: Source, moment: float | None, resumed: bool = False) -> None:
        opening = partial(self._open, source, moment, resumed)
        if isinstance(source, Camera):
            _once_permitted(self, opening)
        else:
            opening()

    def _open(self, source: Source, moment: float | None, resumed: bool = False) -> None:
        """A door that is `resumed` shows only once it gives a picture, and takes no attention."""
        try:
            source = labelled(source, [pane.source for pane in self.panes])
        except FaceLensError as error:
            self.notice.show_error(error)
            return
        for pane in list(self.panes):
            if pane.source == source or (isinstance(source, VideoFile) and isinstance(pane.source, VideoFile)):
                self._close(pane)
        if len(self.panes) == _MOST_PANES:
            self.notice.warn(f"The window shows {_MOST_PANES} sources at most. Stop one of them first.")
            return
        pane = SourcePane(
            self._context, source, self.methods.method, self.options.keep.isChecked(), moment, self.keeper.post
        )
        pane.logged.connect(self.log.reload)
        pane.dated.connect(self.log.show_day)
        pane.saved.connect(partial(self._rename, pane))
        pane.failed.connect(partial(self._fail, pane))
        pane.connected.connect(partial(self._connected, pane))
        pane.close_wanted.connect(partial(self._stop_pane, pane))
        pane.picture.face_clicked.connect(partial(self._face_clicked, pane))
        self.panes.append(pane)
        self.keeper.started(source.title)
        if resumed:
            self._resumed.add(pane)
        self._arrange()
        self._apply_choices()
        if not resumed:
            self.notice.hide()
            self.log.show_day(date.today())
            self.sources.show_source(source)
            pane.picture.setFocus()

    def _connected(self, pane: SourcePane) -> None:
        if self.keeper.gave_picture(pane.source.title):
            self.notice.hide()
        self._arrange()

    def _shown_panes(self) -> list[SourcePane]:
        return [pane for pane in self.panes if pane.has_picture or pane not in self._resumed]

    def _stop_pane(self, pane: SourcePane) -> None:
        self._close(pane)
        self.keeper.stopped_by_user(pane.source.title)

    def _warn(self, text: str) -> None:
        self.notice.warn(text)
        if not self.isVisible():
            self._context.status.emit(text)

    def _close(self, pane: SourcePane) -> None:
        def joined(_: object) -> None:
            pane.deleteLater()
            self.log.reload()
            if lost := pane.recorder.shortfall:
                self.notice.warn(lost)

        if pane is self._enrolling:
            self.enrolment.close_panel()
            self._enrolling = None
        pane.stop()
        pane.hide()
        pane.viewed.emit(pane, None)
        self.panes.remove(pane)
        self._resumed.discard(pane)
        self._grid.removeWidget(pane)
        self._arrange()
        self._context.jobs.run(self, lambda _: pane.session.join(), joined)

    def _rename(self, pane: SourcePane, saved: Source) -> None:
        self.sources.replace_with_saved(pane.source, saved.title)
        if pane in self.panes:
            self._close(pane)
            self._open(saved, None)

    def _fail(self, pane: SourcePane, error: Exception) -> None:
        self._close(pane)
        if self.keeper.keeps(pane.source.title):
            self.keeper.failed(pane.source.title, error)
            if not isinstance(error, UntrustedCertificate):
                return
        elif not self.isVisible():
            self._context.failed.emit(error)
        if isinstance(error, UntrustedCertificate):
            self.notice.warn(explain(error), ("Trust this certificate", partial(self._trust, error)))
        elif isinstance(pane.source, Stream) and self.sources.picked == pane.source:
            self.sources.ask_for_stream(pane.source.address)
            self.notice.warn(explain(error), ("Try again", self.start))
        else:
            self.notice.warn(explain(error), ("Try again", partial(self.start, pane.source)))

    def _trust(self, shown: UntrustedCertificate) -> None:
        self._context.jobs.run(
            self,
            lambda _: trust(shown.stream, shown.fingerprint),
            lambda _: self.start(shown.stream),
            self.notice.show_error,
        )

    def _arrange(self) -> None:
        shown = self._shown_panes()
        # Two wide pictures are larger one above the other.
        across = 1 if len(shown) <= 2 else 2
        for at, pane in enumerate(shown):
            self._grid.addWidget(pane, *divmod(at, across))
        if self.door and self.door.isVisible():
            self.door.show_panes(shown)
        for line in range(2):
            self._grid.setColumnStretch(line, int(across > line))
            self._grid.setRowStretch(line, int(len(shown) > across * line))
        self._show_controls()

    def _start_camera(self) -> None:
        self.sources.prefer_camera()
        self.start()

    def _apply_choices(self) -> None:
        self._context.state.setValue("live/cover", "yes" if self._cover.isChecked() else "no")
        for pane in self.panes:
            pane.picture.show_cover = self._cover.isChecked()
            pane.picture.show_guesses = self.options.guess.isChecked()
            pane.picture.update()
            pane.session.method = self.methods.method
            pane.recorder.enabled = self.options.keep.isChecked() and not pane.only_shown

    def _show_controls(self) -> None:
        running = [each for pane in self._shown_panes() for each in (pane.source, pane.source.title)]
        typing = not self.sources.address.isHidden()
        set_caption(self._start, "Watch too" if running else "Start")
        self._start.setVisible(self.sources.picked not in running)
        self._stop.setVisible(bool(running))
        # The address needs the room.
        self._while_running.setVisible(bool(running) and not typing)
        self._head.setStretch(1, 9 * typing)
        self._stage.setCurrentIndex(bool(running))

    def _close_door_view(self) -> None:
        if self.door:
            self.door.close()
            self.door.deleteLater()
            self.door = None

    def _drop_names(self) -> None:
        self.enrolment.close_panel()
        # Behind another tab, a picture keeps the names that it was last drawn with.
        for pane in self.panes:
            pane.picture.show_view(None)

    def _face_clicked(self, pane: SourcePane, face: ShownFace) -> None:
        if face.name is None or self.enrolment.active:
            self.add_person(pane, face.track)
            if face.maybe:
                self.enrolment.name.setText(face.maybe)

    def _enrol_other_face(self) -> None:
        faces = {face.track: pane for pane in self.panes for face in _faces(pane)}
        subject = (self._enrolling and self._enrolling.picture.subject) or 0
        if faces:
            track = min(faces, key=lambda track: (track <= subject, track))
            self.add_person(faces[track], track)

    def _show_guidance(self, guidance: Guidance) -> None:
        if pane := self._enrolling:
            pane.picture.subject = guidance.track
            pane.picture.caption = guidance.instruction
            pane.picture.update()


def _faces(pane: SourcePane) -> tuple[ShownFace, ...]:
    return pane.picture.view.faces if pane.picture.view else ()


def _once_permitted(owner: QWidget, then: Callable[[], object]) -> None:
    """macOS refuses a camera while its question is still up. After a refusal, opening it says where to allow it."""
    app = QCoreApplication.instance()
    if app and app.checkPermission(QCameraPermission()) == Qt.PermissionStatus.Undetermined:
        app.requestPermission(QCameraPermission(), owner, lambda *_: then())
    else:
        then()
