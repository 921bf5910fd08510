"""A method's description of its own settings, from which forms and command-line checks are made."""

from dataclasses import dataclass

from facelens.errors import UsageError
from facelens.vision.alignment import Crop

Value = bool | int | float | str

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    """The type of `default` is the setting's type. Numbers lie in `limits`; text is one of `choices`, if any."""

    key: str
    title: str
    default: Value
    help: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    folder: bool = False
    """The text is a folder's path, or empty."""
    expert: bool = False
    """Folded away in the window."""
    describes: bool = False
    """Changing it changes the features, so they are computed again."""

    def parse(self, value: Value) -> Value:
        """`value`, typed or as text, checked and in the setting's type."""
        text = str(value).strip()
        if isinstance(self.default, bool):
            if text.lower() not in _BOOLEANS:
                raise UsageError(f"{self.key} is true or false, not “{text}”.")
            return _BOOLEANS[text.lower()]
        if isinstance(self.default, str):
            if self.choices and text not in self.choices:
                raise UsageError(f"{self.key} is one of {', '.join(self.choices)}, not “{text}”.")
            return text
        try:
            number = type(self.default)(text)
        except ValueError:
            kind = "a whole number" if isinstance(self.default, int) else "a number such as 0.5"
            raise UsageError(f"{self.key} is {kind}, not “{text}”.") from None
        if self.limits and not self.limits[0] <= number <= self.limits[1]:
            raise UsageError(f"{self.key} lies between {self.limits[0]:g} and {self.limits[1]:g}, not at {text}.")
        return number


CROP = Setting(
    "crop",
    "Crop",
    Crop.LOOSE.value,
    "Forehead to chin, the whole head, or the picture as it is.",
    choices=tuple(map(str, Crop)),
    expert=True,
    describes=True,
)
"""For methods that let the user choose `Method.crop`."""
