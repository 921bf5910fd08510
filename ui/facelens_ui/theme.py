"""The typeface, colours, icons and spacing, in light and dark."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from facelens_resources import resource

GAP = 8
MARGIN = 16
PAGE_MARGIN = 28
PANEL_WIDTH = 320
TEXT_PIXELS = 14

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999", "#B8A800")
# Drawn over photos, and so the same in both themes.
NAMED = "#2F7DF6"
UNNAMED = "#F2A91E"


@dataclass(frozen=True)
class Colours:
    window: str
    """Behind a page."""
    surface: str
    """Side bars, side panels and cards."""
    panel: str
    """Menus, and the paper of figures."""
    canvas: str
    """Round a picture, and in its place until it comes."""
    field: str
    hover: str
    line: str
    text: str
    muted: str
    accent: str
    accent_hover: str
    accent_soft: str
    accent_focus: str
    """The ring round a button of the accent's own colour."""
    on_accent: str
    warning: str
    warning_soft: str


# fmt: off
LIGHT = Colours(
    window="#FFFFFF", surface="#F5F6F8", panel="#FFFFFF", canvas="#EDEFF2", field="#FFFFFF", hover="#EAECF0",
    line="#E0E3E8", text="#16181D", muted="#636B78",
    accent="#1E63DC", accent_hover="#1855C0", accent_soft="#E4EDFC", accent_focus="#0B3483", on_accent="#FFFFFF",
    warning="#8A5300", warning_soft="#FDF3DE",
)
DARK = Colours(
    window="#131519", surface="#1C1F24", panel="#1C1F24", canvas="#0B0C0E", field="#24282E", hover="#2C3038",
    line="#30353D", text="#ECEEF1", muted="#9AA2AF",
    accent="#6FA8FF", accent_hover="#8CBAFF", accent_soft="#1E2E49", accent_focus="#DCEAFF", on_accent="#0B1526",
    warning="#F5C15E", warning_soft="#362C17",
)
# fmt: on

_ALWAYS_DARK = "alwaysDark"
_current = LIGHT


def colours(widget: QWidget | None = None) -> Colours:
    """Read it when painting, not once: the system may switch theme, which sends every widget a PaletteChange.

    Name the `widget` if it may stand in a part of the window that is always dark.
    """
    while widget is not None:
        if widget.property(_ALWAYS_DARK):
            return DARK
        widget = widget.parentWidget()
    return _current


def font(pixels: int = TEXT_PIXELS, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """The window's typeface, for text that is painted."""
    chosen = QApplication.font()
    chosen.setPixelSize(pixels)
    chosen.setWeight(weight)
    return chosen


def icon(name: str, colour: str | None = None) -> QIcon:
    """A Material Design icon by its name, such as "folder-open-outline"."""
    return _icon(name, colour or _current.text, _current.muted)


def set_icon(button: QAbstractButton, name: str) -> None:
    """An icon that follows the theme and the kind of button."""
    own = colours(button)
    by_kind = {"primary": own.on_accent, "link": own.accent, "subtle": own.muted}
    button.setProperty("iconName", name)
    button.setIcon(icon(name, by_kind.get(button.property("kind"), own.text)))


def install_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(resource("icon.svg"))))
    app.setFont(_typeface())
    hints = QGuiApplication.styleHints()
    hints.colorSchemeChanged.connect(lambda scheme: apply_theme(app, scheme == Qt.ColorScheme.Dark))
    apply_theme(app, hints.colorScheme() == Qt.ColorScheme.Dark)


def apply_theme(app: QApplication, dark: bool) -> None:
    global _current
    _current = DARK if dark else LIGHT
    app.setPalette(_palette(_current))
    app.setStyleSheet(_style_sheet(_current))
    _redraw_icons(app.allWidgets())


def keep_dark(widget: QWidget) -> None:
    """Make `widget` and everything in it dark in both themes."""
    widget.setProperty(_ALWAYS_DARK, True)
    widget.setPalette(_palette(DARK))
    widget.setStyleSheet(_style_sheet(DARK))
    _redraw_icons(widget.findChildren(QWidget))


def _typeface() -> QFont:
    for file in resource("fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    typeface = QFont("Inter")
    typeface.setPointSizeF(TEXT_PIXELS * 72 / QGuiApplication.primaryScreen().logicalDotsPerInch())
    # Full hinting would snap each letter to whole pixels, which spaces Inter unevenly.
    typeface.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    typeface.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return typeface


@cache
def _icon(name: str, colour: str, disabled: str) -> QIcon:
    import qtawesome

    return qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled=disabled, scale_factor=1.12)


def _redraw_icons(widgets: list[QWidget]) -> None:
    for widget in widgets:
        if isinstance(widget, QAbstractButton) and widget.property("iconName"):
            set_icon(widget, widget.property("iconName"))


def _style_sheet(own: Colours) -> str:
    sheet = Template(resource("theme.qss").read_text("utf-8"))
    return sheet.substitute(asdict(own), resources=resource("theme.qss").parent.as_posix())


def _palette(own: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(own.field), QColor(own.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (own.field, (role.Base,)),
        (own.panel, (role.ToolTipBase,)),
        (own.surface, (role.AlternateBase,)),
        (own.text, texts),
        (own.muted, (role.PlaceholderText,)),
        (own.accent, (role.Highlight, role.Accent, role.Link)),
        (own.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(own.muted))
    return palette
