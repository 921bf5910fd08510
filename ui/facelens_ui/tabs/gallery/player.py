"""Playing a video of the library in the viewer, without sound."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from facelens.video.capture import Capture, State
from facelens.video.clock import clock
from facelens.video.frames import Frame
from facelens.video.sources import VideoFile
from facelens.workflows.records import StoredPhoto
from facelens_ui.theme import GAP, MARGIN, set_icon
from facelens_ui.widgets.basics import button, label, row
from facelens_ui.widgets.images import to_qimage
from facelens_ui.widgets.photo_view import PhotoView

_POLL_MILLISECONDS = 15


class Player(QWidget):
    """The file is not opened until it is played or moved in."""

    def __init__(self, view: PhotoView) -> None:
        super().__init__()
        self._view = view
        self._video: StoredPhoto | None = None
        self._capture: Capture | None = None
        self._frame: Frame | None = None
        self._play = button("Play or pause", "play", self.toggle, "quiet", show_text=False)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self._time = label(kind="muted")
        self.slider.setSingleStep(10)
        self.slider.setPageStep(100)
        self.slider.setAccessibleName("Place in the video")
        self.slider.actionTriggered.connect(lambda: self.seek(self.slider.sliderPosition() / 10))
        self._poll = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll.timeout.connect(self._follow)
        layout = row(self._play, self.slider, self._time)
        layout.setContentsMargins(MARGIN, GAP // 2, MARGIN, GAP // 2)
        self.setLayout(layout)
        self.hide()

    def open(self, video: StoredPhoto | None, moment: float) -> None:
        """The view already shows the frame at `moment`."""
        self.stop()
        self._video = video
        self.setVisible(video is not None)
        self.slider.setRange(0, round(10 * (video.duration or 0)) if video else 0)
        self._show_time(moment)

    def toggle(self) -> None:
        if capture := self._opened():
            capture.pause(not capture.paused and capture.state is not State.ENDED)

    def pause(self) -> None:
        if self._capture:
            self._capture.pause(True)

    def seek(self, seconds: float) -> None:
        if (self._capture or round(10 * seconds) != self.slider.value()) and (capture := self._opened()):
            capture.seek(seconds)

    def stop(self) -> None:
        self._poll.stop()
        if self._capture:
            self._capture.stop()
        self._capture = self._frame = self._video = None
        set_icon(self._play, "play")

    def _opened(self) -> Capture | None:
        if self._capture is None and self._video and (path := self._video.path):
            self._capture = Capture(VideoFile(path))
            self._capture.pause(True)
            self._capture.seek(self.slider.value() / 10)
            self._capture.start()
            self._poll.start()
        return self._capture

    def _follow(self) -> None:
        assert self._capture is not None
        icon = "pause" if self._capture.state is State.PLAYING else "play"
        if icon != self._play.property("iconName"):
            set_icon(self._play, icon)
        if (frame := self._capture.frames.value) is not self._frame and frame:
            self._frame = frame
            self._view.set_image(to_qimage(frame.pixels), keep_view=True)
            self._show_time(frame.time)

    def _show_time(self, seconds: float) -> None:
        if not self.slider.isSliderDown():
            self.slider.setValue(round(10 * seconds))
        self._time.setText(f"{clock(seconds)} of {clock(self.slider.maximum() / 10)}")
