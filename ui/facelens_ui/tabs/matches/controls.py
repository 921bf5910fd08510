"""The side panel: verdicts, sliders, layers and the selected match."""

from collections.abc import Callable

from PySide6.QtCore import QSettings, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QSlider, QWidget

from facelens.explanation.keypoints.details import MatchDetail
from facelens.explanation.keypoints.pair import PairMatches
from facelens.explanation.verdicts import Explanation
from facelens.methods.base import Method
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.settings import Setting, Value
from facelens_ui.figures.match_row import GRADES, Layers
from facelens_ui.figures.matches import OUTCOMES
from facelens_ui.tabs.matches.detail import DetailView
from facelens_ui.theme import MARGIN, PANEL_WIDTH
from facelens_ui.widgets.basics import button, column, frame, label, plain_tip, row, scrolling

_TURN = Setting("turn", "Turn", 0, "Turn the second face after it has been aligned.", (-180, 180))
_POINTS = "face_points"
_LAYERS = {"keypoints": "Keypoints", "misplaced": "Failed the check", "cover": "Cover", "weak": "Weak matches"}


class SettingSlider(QSlider):
    """A number between a setting's limits, with a `title` and a `readout` to place beside it."""

    def __init__(self, name: str, steps: int, words: Callable[[float], str]) -> None:
        """`steps` to each unit of the setting."""
        super().__init__(Qt.Orientation.Horizontal)
        self.title = label(name)
        self.readout = label(kind="muted")
        self._steps = steps
        self._words = words
        self.readout.setFixedWidth(48)
        self.readout.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.valueChanged.connect(lambda: self.readout.setText(words(self.number)))
        self.setAccessibleName(name)

    @property
    def number(self) -> float:
        return self.value() / self._steps

    def stand_for(self, setting: Setting | None, number: Value | None = None) -> None:
        """Greyed out with None, for a method that has no such setting. Emits nothing."""
        self.blockSignals(True)
        for part in (self, self.title):
            part.setEnabled(setting is not None)
        if setting and setting.limits:
            self.setRange(*(round(limit * self._steps) for limit in setting.limits))
            self.setValue(round(float(setting.default if number is None else number) * self._steps))
            self.setToolTip(plain_tip(setting.help))
        self.readout.setText(self._words(self.number) if setting else "–")
        self.blockSignals(False)


class ControlPanel(QWidget):
    changed = Signal()
    stepped = Signal(int)
    """The next match is wanted, or the previous one."""

    def __init__(self, state: QSettings) -> None:
        super().__init__()
        self._state = state
        self._method: type[Method] | None = None
        self._with_points = True
        self._moved: dict[tuple[str, str], Value] = {}
        self.verdict = label(kind="subtitle", wrap=True)
        self.counts = label(kind="caption")
        self._decided_by = label(kind="caption", wrap=True)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.paper = QCheckBox("The paper's settings")
        self.paper.setAccessibleName(self.paper.text())
        self.paper.setToolTip(plain_tip("The method as its paper describes it, such as RITF's raw codes."))
        self.paper.toggled.connect(self.reset)
        self.points = QCheckBox("Face points")
        self.points.setAccessibleName(self.points.text())
        self.points.clicked.connect(self._switch_points)
        self.sliders = {
            "alpha": SettingSlider("SIFT weight α", 100, "{:.2f}".format),
            "ratio": SettingSlider("Ratio test", 100, "{:.2f}".format),
            "tolerance": SettingSlider("Geometric check", 2, lambda pixels: f"{pixels:g} px" if pixels else "off"),
        }
        self.turn = SettingSlider("Turn", 1, "{:g}°".format)
        self.turn.stand_for(_TURN)
        self.turn.setSingleStep(5)
        self.turn.setPageStep(30)
        self.turn.valueChanged.connect(self.changed)
        self.switches = {key: QCheckBox(text) for key, text in _LAYERS.items()}
        self.switches["cover"].setShortcut("Ctrl+M")
        self.detail = DetailView()
        self.outcome = label(kind="heading")

        card = frame("card", column(self.verdict, self._decided_by, margin=12, gap=3))
        steps = (
            button("Previous match", "chevron-up", lambda: self.stepped.emit(-1), "quiet", "PgUp", show_text=False),
            button("Next match", "chevron-down", lambda: self.stepped.emit(1), "quiet", "PgDown", show_text=False),
        )
        parts = self._slider_grid(), self._switch_grid(), row(self.outcome, None, *steps, gap=0), self.detail
        content = column(card, self.counts, *parts, None, gap=14)
        content.setContentsMargins(MARGIN, MARGIN, MARGIN, 0)
        self.setLayout(column(frame("panel", column(scrolling(content)))))
        self.setFixedWidth(PANEL_WIDTH)
        self.show_detail(None)

    @property
    def layers(self) -> Layers:
        return Layers(**{key: switch.isChecked() for key, switch in self.switches.items()})

    @property
    def preset(self) -> str | None:
        return "paper" if self.paper.isChecked() else None

    def settings(self, method: type[Method]) -> dict[str, Value]:
        """What the sliders say for `method`."""
        keys = {option.key: _slot(option) for option in method.options}
        return {key: self._moved[slot] for key, slot in keys.items() if slot in self._moved}

    def follow(self, method: type[Method], with_points: bool) -> None:
        """Let the controls stand for the settings of `method`. Some views are of keypoints alone."""
        self._method = method
        self._with_points = with_points
        options = {option.key: option for option in method.options}
        values = method.resolve(self.preset, self.settings(method))
        for key, slider in self.sliders.items():
            slider.stand_for(options.get(key), values.get(key))
        self.points.setEnabled(_POINTS in options and with_points)
        self.points.setChecked(self.points.isEnabled() and bool(values[_POINTS]))
        self.points.setToolTip(plain_tip(options[_POINTS].help) if _POINTS in options else "")

    def reset(self) -> None:
        self._moved.clear()
        self.turn.stand_for(_TURN)
        if self._method:
            self.follow(self._method, self._with_points)
        self.changed.emit()

    def start_afresh(self) -> None:
        """For a new pair. Emits nothing."""
        self.turn.stand_for(_TURN)
        for part in (self.verdict, self._decided_by, self.counts):
            part.clear()

    def show_explanation(self, explanation: Explanation) -> None:
        self.verdict.setText(explanation.headline)
        opinion = "" if explanation.evidence.matches else " These lines are a second opinion, and can miss a person."
        self._decided_by.setText(f"Decided by {explanation.method.title}.{opinion}")

    def show_matches(self, matches: PairMatches) -> None:
        points = len(matches.points)
        first, second = (len(side.frames) - points for side in matches.sides)
        accepted = len(matches.keypoints(Outcome.ACCEPTED))
        lines = [f"{len(matches.having(Outcome.ACCEPTED)) - accepted} of {points} face points accepted"] * bool(points)
        lines.append(f"{first} and {second} keypoints, {accepted} accepted")
        lines += [f"{len(matches.keypoints(outcome))} {OUTCOMES[outcome]}" for outcome in matches.method.rejections]
        self.counts.setText("\n".join(lines))

    def show_detail(self, detail: MatchDetail | None) -> None:
        self.detail.show_detail(detail)
        self.outcome.setText(_outcome_words(detail) if detail else "Match")

    def _slider_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for line, slider in enumerate([*self.sliders.values(), self.turn]):
            for place, part in enumerate((slider.title, slider, slider.readout)):
                grid.addWidget(part, line, place)
        for key, slider in self.sliders.items():
            slider.valueChanged.connect(lambda _, key=key: self._set(key, self.sliders[key].number))
        return grid

    def _switch_grid(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        for number, (key, switch) in enumerate(self.switches.items()):
            switch.setAccessibleName(f"Show: {switch.text()}")
            switch.setChecked(bool(self._state.value(f"matches/layers/{key}", getattr(Layers(), key), bool)))
            switch.toggled.connect(lambda shown, key=key: self._state.setValue(f"matches/layers/{key}", shown))
            switch.toggled.connect(self.changed)
            grid.addWidget(switch, *divmod(number, 2))
        line = grid.rowCount()
        grid.addWidget(self.points, line, 0)
        grid.addWidget(self.paper, line, 1)
        return grid

    def _switch_points(self, wanted: bool) -> None:
        self._set(_POINTS, wanted)

    def _set(self, key: str, value: Value) -> None:
        assert self._method is not None
        option = next(option for option in self._method.options if option.key == key)
        self._moved[_slot(option)] = value
        self.changed.emit()


def _outcome_words(detail: MatchDetail) -> str:
    if detail.chance is None:
        return OUTCOMES[detail.outcome].capitalize()
    if detail.outcome is not Outcome.ACCEPTED:
        return "Strangers often agree as well"
    rarest = min(GRADES)
    return (
        f"Rarer than 1 in {1 / rarest:,.0f}" if detail.chance < rarest else f"As rare as 1 in {1 / detail.chance:.0f}"
    )


def _slot(option: Setting) -> tuple[str, str]:
    """Methods that mean the same by a setting share its value, so that they are compared fairly."""
    return option.key, option.help
