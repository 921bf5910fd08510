"""Choosing a camera by name, a stream or a video file."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from facelens.video.sources import Camera, Source, SourceError, Stream, list_cameras
from facelens_ui.context import AppContext
from facelens_ui.theme import icon
from facelens_ui.widgets.basics import row

_NEW_STREAM, _NEW_FILE = "stream", "file"


class _Choices(QComboBox):
    opening = Signal()

    def showPopup(self) -> None:
        self.opening.emit()
        super().showPopup()


class SourcePicker(QWidget):
    """Between runs it remembers a camera's name and a stream's host, and nothing that could hold a password."""

    changed = Signal()
    file_wanted = Signal()
    submitted = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._cameras: list[Camera] = []
        self._opened: list[Source] = []
        self._choices: list[Source | str] = []
        self._picked: Source | str | None = None
        self.box = _Choices(minimumContentsLength=22, placeholderText="No camera found")
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setAccessibleName("Source")
        self.address = QLineEdit(str(context.state.value("live/stream") or ""))
        self.address.setPlaceholderText("rtsp://user:password@host/path")
        self.address.setAccessibleName("Stream address")
        self.address.setMinimumWidth(340)
        self.setLayout(row(self.box, self.address))
        self.box.opening.connect(self.look_for_cameras)
        self.box.activated.connect(self._pick)
        self.address.returnPressed.connect(self.submitted)
        self._fill()
        self.look_for_cameras()

    def source(self) -> Source:
        if self._picked == _NEW_STREAM:
            return Stream.at(self.address.text())
        if self._picked is None:
            self._set_cameras(list_cameras())
        if self._picked is None or isinstance(self._picked, str):
            raise SourceError("No camera was found. Plug one in and try again, or open a stream or a video file.")
        return self._picked

    def show_source(self, source: Source) -> None:
        """It has been started. A stream's address leaves the screen."""
        if isinstance(source, Camera):
            self._context.state.setValue("live/camera", source.title)
        else:
            self._opened = [source, *(each for each in self._opened if type(each) is not type(source))]
        if isinstance(source, Stream) and "://" in source.title:
            self._context.state.setValue("live/stream", source.title)
        self._picked = source
        self._fill()

    def prefer_camera(self) -> None:
        if not isinstance(self._picked, Camera):
            self._picked = self._usual_camera()
            self._fill()

    def ask_for_stream(self) -> None:
        self._picked = _NEW_STREAM
        self._fill()
        self.address.setFocus()

    def look_for_cameras(self) -> None:
        self._context.jobs.run(self, lambda _: list_cameras(), self._set_cameras, slot="cameras")

    def _set_cameras(self, cameras: list[Camera]) -> None:
        if cameras != self._cameras:
            self._cameras = cameras
            if cameras and (self._picked is None or (isinstance(self._picked, Camera) and self._picked not in cameras)):
                self._picked = self._usual_camera()
            self._fill()

    def _usual_camera(self) -> Camera | None:
        usual = self._context.state.value("live/camera")
        return min(self._cameras, key=lambda camera: camera.title != usual, default=None)

    def _fill(self) -> None:
        self._choices = [*self._cameras, *self._opened, _NEW_STREAM, _NEW_FILE]
        self.box.clear()
        for choice in self._choices:
            title, icon_name = _caption(choice)
            self.box.addItem(icon(icon_name, "#808998"), title)
        self.box.setCurrentIndex(self._choices.index(self._picked) if self._picked in self._choices else -1)
        self.address.setVisible(self._picked == _NEW_STREAM)

    def _pick(self, index: int) -> None:
        choice = self._choices[index]
        if choice == _NEW_FILE:
            self._fill()
            self.file_wanted.emit()
        elif choice == _NEW_STREAM:
            self.changed.emit()
            self.ask_for_stream()
        elif choice != self._picked:
            self._picked = choice
            self._fill()
            self.changed.emit()


def _caption(choice: Source | str) -> tuple[str, str]:
    if isinstance(choice, str):
        return ("Network stream…", "plus") if choice == _NEW_STREAM else ("Video file…", "folder-open-outline")
    return choice.title, {Camera: "webcam", Stream: "cctv"}.get(type(choice), "filmstrip")
