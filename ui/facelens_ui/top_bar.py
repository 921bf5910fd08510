"""The bar across the top of the window: the tabs, the search field, Settings and the menu."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QMenuBar, QWidget

from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, row, with_menu
from facelens_ui.widgets.pills import Place


class TopBar(QFrame):
    def __init__(
        self,
        tabs: Mapping[str, str],
        show_tab: Callable[[str], object],
        search: QWidget,
        open_settings: Callable[[], object],
    ) -> None:
        """`tabs` are the icons by title."""
        super().__init__()
        self.setProperty("kind", "bar")
        self.setFixedHeight(52)
        self.tabs = {name: Place(name, icon, partial(show_tab, name), subtle=True) for name, icon in tabs.items()}
        settings = button("Settings", "cog-outline", open_settings, "subtle", show_text=False)
        self._more = with_menu(button("Menu", "menu", kind="subtle", shortcut="F10", show_text=False))
        layout = row(row(*self.tabs.values(), gap=4), None, search, row(settings, self._more, gap=0))
        layout.setContentsMargins(MARGIN, 0, MARGIN - 4, 0)
        self.setLayout(layout)

    def mark(self, current: str) -> None:
        for name, tab in self.tabs.items():
            tab.setChecked(name == current)

    def take_over(self, menu_bar: QMenuBar) -> None:
        """One button stands for the menu bar, unless the system shows that outside the window, as macOS does."""
        if menu_bar.isNativeMenuBar():
            self._more.hide()
            return
        menu_bar.hide()
        menu = self._more.menu()
        for title in menu_bar.actions():
            entries = title.menu().actions()  # type: ignore[attr-defined]
            # The keys of a hidden menu bar would do nothing.
            self.window().addActions(entries)
            if title.text() != "&View":
                menu.addActions(entries)
                menu.addSeparator()
