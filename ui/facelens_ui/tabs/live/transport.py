"""The strip under the picture: pause and seek for a recording, and how fast frames come."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QSlider, QStyle

from facelens.video.capture import Capture, State
from facelens.video.clock import clock
from facelens_ui.theme import GAP, MARGIN, set_icon
from facelens_ui.widgets.basics import button, frame, label, row

_TICKS_PER_SECOND = 10


class _SeekSlider(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        # A player jumps to the click, where a slider would step towards it.
        self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), round(event.position().x()), self.width()))
        super().mousePressEvent(event)


class Transport(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._capture: Capture | None = None
        self._play = button("Pause", "pause", self.toggle, "quiet", show_text=False)
        self.slider = _SeekSlider(Qt.Orientation.Horizontal)
        self.slider.setSingleStep(2 * _TICKS_PER_SECOND)
        self.slider.setPageStep(10 * _TICKS_PER_SECOND)
        self.slider.setAccessibleName("Position")
        self.slider.valueChanged.connect(self._seek)
        self._time = label(kind="caption")
        self._pace = label(kind="caption")
        self._player = frame("", row(self._play, self.slider, self._time))
        line = row(self._pace, gap=MARGIN)
        line.insertWidget(0, self._player, 1)
        line.setContentsMargins(MARGIN, GAP // 2, MARGIN, GAP // 2)
        self._pace.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._pace.setMinimumSize(self.fontMetrics().horizontalAdvance("Reconnecting"), 24)
        self.setLayout(line)

    def show_state(self, capture: Capture, pace: tuple[float, float] | None) -> None:
        self._capture = capture
        state = capture.state
        self._player.setVisible(capture.recording)
        running = pace and state is State.PLAYING
        self._pace.setText(f"{pace[0]:.0f} frames/s" if pace and running else state.title())
        self._pace.setToolTip(f"The picture is {1000 * pace[1]:.0f} ms behind." if pace and running else "")
        now = capture.frames.value.time if capture.frames.value else 0
        if state is State.ENDED:
            now = max(now, capture.duration)
        self._time.setText(f"{clock(now)} / {clock(max(now, capture.duration))}")
        action = "Pause" if state is State.PLAYING else "Play"
        if action != self._play.accessibleName():
            self._play.setAccessibleName(action)
            set_icon(self._play, action.lower())
        self._play.setToolTip(f"{action} (Space)")
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setMaximum(min(round(capture.duration * _TICKS_PER_SECOND), 2**31 - 1))
            self.slider.setValue(min(round(now * _TICKS_PER_SECOND), self.slider.maximum()))
            self.slider.blockSignals(False)

    def toggle(self) -> None:
        if self._capture and self._capture.recording:
            self._capture.pause(self._capture.state is State.PLAYING)

    def _seek(self, ticks: int) -> None:
        if self._capture:
            self._capture.seek(ticks / _TICKS_PER_SECOND)
