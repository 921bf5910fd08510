"""Choosing a saved source, a camera by name, a stream or a video file."""

from enum import Enum

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit, QWidget

from facelens.errors import SourceError
from facelens.video.cameras import Camera, list_cameras
from facelens.video.saved_sources import remove_source, saved_sources
from facelens.video.sources import Source, Stream, VideoFile
from facelens_ui.context import AppContext
from facelens_ui.theme import colours, icon
from facelens_ui.widgets.basics import button, row
from facelens_ui.widgets.feedback import confirm


class _New(Enum):
    STREAM = ("Network stream…", "plus")
    FILE = ("Video file…", "folder-open-outline")


Choice = Source | str | _New
"""A string is the name of a saved source."""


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
        self._saved: list[str] = []
        self._choices: list[Choice] = []
        self._picked: Choice | None = None
        self._forget = button(
            "Forget this saved source", "star-off-outline", self._forget_saved, "quiet", show_text=False
        )
        self.box = _Choices(minimumContentsLength=18, placeholderText="No camera found")
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.setAccessibleName("Source")
        self.address = QLineEdit()
        self._last_host = QStringListModel([str(context.state.value("live/stream") or "")], self)
        self.address.setCompleter(QCompleter(self._last_host, self))
        self.address.setPlaceholderText("rtsp://user:password@host/path")
        self.address.setAccessibleName("Stream address")
        self.address.setMinimumWidth(200)
        self.setLayout(row(self.box, self.address, self._forget))
        self.box.opening.connect(self.look_for_sources)
        self.box.activated.connect(self._pick)
        self.address.returnPressed.connect(self.submitted)
        self._fill()
        self.look_for_sources()

    @property
    def picked(self) -> Choice | None:
        return self._picked

    def source(self) -> Source | str:
        if self._picked == _New.STREAM:
            return Stream.at(self.address.text())
        if self._picked is None:
            self._set_cameras(list_cameras())
        if self._picked is None or isinstance(self._picked, _New):
            raise SourceError("No camera was found. Plug one in and try again, or open a stream or a video file.")
        return self._picked

    def show_source(self, source: Source) -> None:
        """It has been started. A stream's address leaves the screen."""
        saved = source.title in self._saved and not isinstance(source, VideoFile)
        if saved or isinstance(source, Camera):
            self._context.state.setValue("live/camera", source.title)
        else:
            self._opened = [source, *(each for each in self._opened if not _replaces(source, each))]
        if isinstance(source, Stream) and "://" in source.title:
            host = Stream.at(source.address).title
            self._context.state.setValue("live/stream", host)
            self._last_host.setStringList([host])
        self.address.clear()
        self._picked = source.title if saved else source
        self._fill()

    def replace_with_saved(self, source: Source, name: str) -> None:
        self._opened = [each for each in self._opened if each != source]
        self._saved = sorted({*self._saved, name})
        self._fill()

    def prefer_camera(self) -> None:
        if not isinstance(self._picked, Camera):
            self._picked = self._usual_camera()
            self._fill()

    def ask_for_stream(self, address: str = "") -> None:
        """`address` is one that has just failed, to be mended."""
        self.address.setText(address)
        self._picked = _New.STREAM
        self._fill()
        self.address.setFocus()

    def look_for_sources(self) -> None:
        self._context.jobs.run(self, lambda _: list_cameras(), self._set_cameras, slot="cameras")
        self._context.jobs.run(self, lambda _: list(saved_sources()), self._set_saved, slot="saved")

    def _set_saved(self, names: list[str]) -> None:
        if names != self._saved:
            self._saved = names
            usual = self._context.state.value("live/camera")
            if isinstance(self._picked, str) and self._picked not in names:
                self._picked = self._usual_camera()
            if names and (self._picked is None or (usual in names and isinstance(self._picked, Camera))):
                self._picked = str(usual) if usual in names else names[0]
            self._fill()

    def _forget_saved(self) -> None:
        name = str(self._picked)
        if confirm(self, "Forget the source", f"Forget {name}, and its address?", "Forget"):
            self._context.jobs.run(self, lambda _: remove_source(name), lambda _: self.look_for_sources())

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
        self._choices = [*self._saved, *self._cameras, *self._opened, *_New]
        self.box.clear()
        for choice in self._choices:
            title, icon_name = _caption(choice)
            self.box.addItem(icon(icon_name, colours().muted), title)
        self.box.setCurrentIndex(self._choices.index(self._picked) if self._picked in self._choices else -1)
        self.address.setVisible(self._picked == _New.STREAM)
        self._forget.setVisible(isinstance(self._picked, str))
        self.changed.emit()

    def _pick(self, index: int) -> None:
        choice = self._choices[index]
        if choice == _New.FILE:
            self._fill()
            self.file_wanted.emit()
        elif choice == _New.STREAM:
            self.ask_for_stream()
        else:
            self._picked = choice
            self._fill()


def _replaces(new: Source, old: Source) -> bool:
    """Every door stays in the list, but only the latest video."""
    return new.title == old.title or (isinstance(new, VideoFile) and isinstance(old, VideoFile))


def _caption(choice: Choice) -> tuple[str, str]:
    if isinstance(choice, str | _New):
        return (choice, "star-outline") if isinstance(choice, str) else choice.value
    return choice.title, {Camera: "webcam", Stream: "cctv"}.get(type(choice), "filmstrip")
