"""Whether a face that gets no name shows its best guess."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox

from facelens.methods.registry import MethodChoice, method_class
from facelens_ui.widgets.basics import plain_tip
from facelens_ui.widgets.pickers import MethodPicker


class GuessSwitch(QCheckBox):
    """It follows the method that `picker` shows, and remembers the user's choice for each under `key`."""

    def __init__(self, state: QSettings, key: str, picker: MethodPicker) -> None:
        super().__init__("Best guess")
        self._state = state
        self._key = key
        self._picker = picker
        self.setAccessibleName(self.text())
        self.setToolTip(plain_tip("Show the nearest person to a face that gets no name. A guess is never logged."))
        self.clicked.connect(self._remember)
        picker.currentIndexChanged.connect(self._follow)
        self._follow()

    @property
    def _method(self) -> str:
        return MethodChoice.of(self._picker.method).name

    def _remember(self, wanted: bool) -> None:
        self._state.setValue(f"{self._key}/{self._method}", wanted)

    def _follow(self) -> None:
        usual = method_class(self._method).guesses
        self.setChecked(bool(self._state.value(f"{self._key}/{self._method}", usual, bool)))
