"""A form made from a method's description of its own settings."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from facelens.methods.registry import MethodChoice, method_class
from facelens.methods.settings import Setting, Value
from facelens_ui.tabs.training.controls import folded
from facelens_ui.theme import GAP, icon
from facelens_ui.widgets.basics import column, frame, label, plain_tip, row
from facelens_ui.widgets.pickers import pick_folder

_FIELD_WIDTH = 128
_SEED = Setting("seed", "Seed", 0, "The same seed gives the same result.", (0, 2**31 - 1), expert=True)


class Field(QWidget):
    """The control that suits one setting."""

    changed = Signal()

    def __init__(self, setting: Setting) -> None:
        super().__init__()
        self.setting = setting
        low, high = setting.limits or (-1e9, 1e9)
        control: QCheckBox | QComboBox | QSpinBox | QDoubleSpinBox | QLineEdit
        if isinstance(setting.default, bool):
            control = QCheckBox()
            control.toggled.connect(self.changed)
        elif setting.choices:
            control = QComboBox()
            control.addItems(setting.choices)
            control.currentIndexChanged.connect(self.changed)
        elif isinstance(setting.default, str):
            control = line = QLineEdit(placeholderText="None")
            line.textChanged.connect(self.changed)
            if setting.folder:
                browse = line.addAction(
                    icon("folder-open-outline", "#808998"), QLineEdit.ActionPosition.TrailingPosition
                )
                browse.setText("Choose a folder")
                browse.triggered.connect(self._browse)
        else:
            control = (
                QSpinBox(minimum=int(low), maximum=int(high))
                if isinstance(setting.default, int)
                else _Decimal(low, high)
            )
            control.valueChanged.connect(self.changed)
        control.setAccessibleName(setting.title)
        control.setFixedWidth(_FIELD_WIDTH)
        self.control = control
        self.setLayout(row(None, control))
        self.value = setting.default

    @property
    def value(self) -> Value:
        match self.control:
            case QCheckBox():
                return self.control.isChecked()
            case QComboBox():
                return self.control.currentText()
            case QLineEdit():
                return self.control.text().strip()
        return self.control.value()

    @value.setter
    def value(self, value: Value) -> None:
        match self.control:
            case QCheckBox():
                self.control.setChecked(bool(value))
            case QComboBox():
                self.control.setCurrentText(str(value))
            case QLineEdit():
                self.control.setText(str(value))
            case _:
                self.control.setValue(value)  # type: ignore[arg-type]

    def _browse(self) -> None:
        if folder := pick_folder(self, self.setting.title):
            self.value = str(folder)


def fields_frame(*fields: Field) -> QWidget:
    """Each field beside its title, with its help as the tooltip."""
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setVerticalSpacing(GAP - 2)
    form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.DontWrapRows)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    for field in fields:
        title = label(field.setting.title, wrap=True)
        title.setFixedWidth(136)
        title.setMinimumHeight(field.sizeHint().height())
        for part in (title, field):
            part.setToolTip(plain_tip(field.setting.help) if field.setting.help else "")
        form.addRow(title, field)
    return frame("", form)


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self, choice: MethodChoice) -> None:
        super().__init__()
        self._method = method = method_class(choice.name)
        presets = Setting("preset", "Preset", "default", "A set of settings.", choices=("default", *method.presets))
        self._preset = Field(presets)
        self._seed = Field(_SEED)
        self._fields = {option.key: Field(option) for option in method.options}
        self._preset.value = choice.preset or "default"
        self._seed.value = choice.seed
        self._fill(method.resolve(choice.preset, choice.settings))

        every = [self._preset] * bool(method.presets) + [*self._fields.values(), self._seed]
        usual, expert = ([field for field in every if field.setting.expert is kind] for kind in (False, True))
        self.setLayout(column(fields_frame(*usual), folded("More settings", fields_frame(*expert))))
        self._preset.changed.connect(lambda: self._fill(method.resolve(str(self._preset.value), {})))
        for field in every:
            field.changed.connect(self.changed)

    @property
    def choice(self) -> MethodChoice:
        preset = None if self._preset.value == "default" else str(self._preset.value)
        usual = self._method.resolve(preset, {})
        changes = {key: field.value for key, field in self._fields.items() if field.value != usual[key]}
        return MethodChoice(self._method.name, preset, changes, int(self._seed.value))

    def _fill(self, values: dict[str, Value]) -> None:
        for key, value in values.items():
            self._fields[key].value = value


class _Decimal(QDoubleSpinBox):
    """Without trailing zeros, and with steps that suit the size of the number."""

    def __init__(self, low: float, high: float) -> None:
        super().__init__()
        self.setDecimals(8)
        self.setRange(low, high)
        self.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)

    def textFromValue(self, value: float) -> str:
        return super().textFromValue(value).rstrip("0").rstrip(self.locale().decimalPoint())

    def stepBy(self, steps: int) -> None:
        if self.value() == 0 and steps > 0:
            self.setValue(0.01)
        else:
            super().stepBy(steps)
