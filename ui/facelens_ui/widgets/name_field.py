"""Typing a person's name. Someone who is already in the library comes first, and a new person is a visible choice."""

import unicodedata
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit, QStyledItemDelegate

from facelens.names import MAX_NAME_LENGTH, folded, name_key, natural_key, near_key
from facelens.workflows.people import names
from facelens_ui.context import AppContext
from facelens_ui.theme import icon

NEW_PERSON = "New person “{}”"

_NAME = Qt.ItemDataRole.UserRole
_MOST_LISTED = 50


class _Spellings(NamedTuple):
    key: str
    near: str
    folded: str

    @classmethod
    def of(cls, name: str) -> "_Spellings":
        return cls(name_key(name), near_key(name), folded(name))


class NameField(QLineEdit):
    """While the user types, a list shows whom Enter will take. `entered` comes once the field holds that name.

    `unknown` is the list's line for a name that nobody has, or None to offer no such line. With `unknown_first`, that
    line is the one that Enter takes.
    """

    entered = Signal()
    meaning_changed = Signal()
    """The text has changed, or `is_new` may have."""

    def __init__(
        self,
        context: AppContext,
        placeholder: str = "Name",
        unknown: str | None = NEW_PERSON,
        unknown_first: bool = False,
    ) -> None:
        super().__init__(placeholderText=placeholder, maxLength=MAX_NAME_LENGTH)
        self.setAccessibleName("Name")
        self._context = context
        self._unknown = unknown
        self._unknown_first = unknown_first
        self._names: dict[str, _Spellings] = {}
        self._keys: set[str] = set()
        self._choices = QStandardItemModel(self)
        self._completer, self.popup = choice_list(self, self._choices, "People")
        self._completer.setCompletionRole(_NAME)
        self._completer.activated.connect(self.setText)
        self.popup.installEventFilter(self)
        self.textEdited.connect(self._offer)
        self.textChanged.connect(self._text_changed)
        context.library_changed.connect(self._reload)

    @property
    def is_new(self) -> bool:
        """Whether the text as it stands would create a person."""
        return bool(self._typed) and name_key(self._typed) not in self._keys

    def caption(self, usual: str) -> str:
        """For the button that takes the name."""
        return "Add new person" if self.is_new and self._unknown == NEW_PERSON else usual

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._reload()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _is_enter(event):
            super().keyPressEvent(event)
        elif self.is_new and self.isModified() and not self.popup.isVisible() and self._matches():
            self._offer()
        else:
            self._enter()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and _is_enter(event):
            self._enter()
            return True
        return False

    @property
    def _typed(self) -> str:
        return " ".join(unicodedata.normalize("NFC", self.text()).split())

    def _enter(self) -> None:
        if self.popup.isVisible() and self.popup.currentIndex().isValid():
            self.setText(self.popup.currentIndex().data(_NAME))
        self.popup.hide()
        self.entered.emit()

    def _matches(self) -> list[str]:
        """The very name, then near ones, then those that start as the text does, or have a word that does."""
        typed = _Spellings.of(self._typed)

        def rank(name: str) -> tuple[bool, ...]:
            own = self._names[name]
            return (
                name != self._typed,
                own.key != typed.key,
                own.near != typed.near,
                not own.folded.startswith(typed.folded),
            )

        found = (
            name
            for name, own in self._names.items()
            if own.near == typed.near or f" {typed.folded}" in f" {own.folded}"
        )
        return sorted(found, key=rank)

    def _offer(self) -> None:
        self._choices.clear()
        lines = [(name, name, "account-outline") for name in self._matches()[:_MOST_LISTED] if self._typed]
        if self._unknown and self.is_new:
            line = (self._unknown.format(self._typed), self._typed, "pencil-outline" if self._unknown_first else "plus")
            lines.insert(0 if self._unknown_first else len(lines), line)
        for text, name, picture in lines:
            item = QStandardItem(icon(picture), text)
            item.setData(name, _NAME)
            self._choices.appendRow(item)
        if lines:
            self._completer.complete()
            self.popup.setCurrentIndex(self.popup.model().index(0, 0))
        else:
            self.popup.hide()

    def _text_changed(self) -> None:
        if not self.isModified():
            self.popup.hide()
        self.meaning_changed.emit()

    def _reload(self) -> None:
        if not self.isVisible():
            return
        workspace = self._context.workspace
        self._context.jobs.run(
            self,
            lambda _: {name: _Spellings.of(name) for name in sorted(names(workspace), key=natural_key)},
            self._know,
            lambda _: None,
            "names",
        )

    def _know(self, names: dict[str, _Spellings]) -> None:
        changed = names != self._names
        self._names = names
        self._keys = {each.key for each in names.values()}
        if changed and self.popup.isVisible():
            self._offer()
        self.meaning_changed.emit()


def choice_list(field: QLineEdit, choices: QStandardItemModel, name: str) -> tuple[QCompleter, QAbstractItemView]:
    """The list that drops from a field. It shows `choices` as they are, and leaves the text alone."""
    completer = QCompleter(choices, field, maxVisibleItems=9)
    completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
    completer.setWidget(field)
    popup = completer.popup()
    assert popup is not None
    popup.setAccessibleName(name)
    popup.setProperty("kind", "choices")
    # The completer's own delegate ignores the style sheet.
    popup.setItemDelegate(QStyledItemDelegate(popup))
    return completer, popup


def _is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
