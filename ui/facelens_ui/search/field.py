"""The one search field: people, ages, dates and folders as chips, or a dropped face."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QModelIndex, QObject, QRect, QSize, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QSizePolicy

from facelens.workflows.find import folder_names
from facelens.workflows.people import names
from facelens_ui.context import AppContext
from facelens_ui.search.reading import Vocabulary
from facelens_ui.search.terms import Term, extended, face_term
from facelens_ui.theme import icon
from facelens_ui.widgets.basics import button, clear, row
from facelens_ui.widgets.images import pasted_photo
from facelens_ui.widgets.name_field import choice_list
from facelens_ui.widgets.pickers import local_files, pick_file
from facelens_ui.widgets.pills import Chip

_PROMPT = "People, ages, dates, folders, or drop a face"
_WIDTH = 390
_ROOM_TO_TYPE = 190


class SearchField(QFrame):
    """While the user types, a list shows how the words are understood, and Enter takes the marked line."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.terms: list[Term] = []
        self._vocabulary: Vocabulary | None = None
        self._readings: list[list[Term]] = []
        self._entered_early = False
        self.setProperty("kind", "search")
        self.setAcceptDrops(True)
        self.setFixedHeight(34)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

        self.text = QLineEdit(placeholderText=_PROMPT, maxLength=400)
        self.text.setAccessibleName("Search")
        self.text.setAcceptDrops(False)
        self.text.setMinimumWidth(70)
        self.text.textEdited.connect(self._offer)
        self.setFocusProxy(self.text)
        self._choices = QStandardItemModel(self)
        self._completer, self.popup = choice_list(self.text, self._choices, "Searches")
        self._completer.activated[QModelIndex].connect(lambda index: self._take(index.row()))  # type: ignore[index]
        for widget in (self.text, self.popup):
            widget.installEventFilter(self)

        self._chips = row(gap=4)
        lens = button("Search", "magnify", self.text.setFocus, "subtle", show_text=False)
        lens.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._by_picture = button("Search by a picture…", "image-search-outline", self._choose, "subtle", None, False)
        self._clear = button("Clear the search", "close", partial(self._ask, []), "subtle", show_text=False)
        layout = row(lens, self._chips, self.text, self._by_picture, self._clear, gap=2)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setStretchFactor(self.text, 1)
        self.setLayout(layout)
        self.show_terms([])

        context.search_asked.connect(self.show_terms)
        context.search_ended.connect(partial(self.show_terms, []))
        for signal in (context.person_erased, context.workspace_changed):
            signal.connect(self._forget)

    def show_terms(self, terms: Sequence[Term]) -> None:
        self.terms = list(terms)
        clear(self._chips)
        for term in terms:
            others = [each for each in terms if each is not term]
            chip = Chip(term.title, term.kind.value, partial(self._ask, others))
            self._chips.addWidget(chip)
            self.setTabOrder(self.text, chip)
            self.setTabOrder(chip, self.text)
        self.text.setPlaceholderText("" if terms else _PROMPT)
        self._by_picture.setVisible(not terms)
        self._clear.setVisible(bool(terms))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(max(_WIDTH, self._chips.sizeHint().width() + _ROOM_TO_TYPE), 34)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()) or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._search_by_picture(event.mimeData())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut) and watched is self.text:
            self._focus_moved()
        if not isinstance(event, QKeyEvent):
            return False
        empty = not self.text.text()
        if event.type() == QEvent.Type.ShortcutOverride:
            # An empty field has nothing to undo, so that key is the window's.
            return empty and event.matches(QKeySequence.StandardKey.Undo)
        return event.type() == QEvent.Type.KeyPress and self._pressed(event, empty)

    def _pressed(self, event: QKeyEvent, empty: bool) -> bool:
        key = event.key()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not empty:
            self._take(max(self.popup.currentIndex().row(), 0) if self.popup.isVisible() else 0)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down) and empty:
            self._context.search_left.emit()
        elif key == Qt.Key.Key_Backspace and empty and self.terms:
            self._ask(self.terms[:-1])
        elif key == Qt.Key.Key_Escape and not self.popup.isVisible():
            self.text.clear()
            self._context.search_left.emit()
        else:
            pasted = event.matches(QKeySequence.StandardKey.Paste)
            return pasted and self._search_by_picture(QApplication.clipboard().mimeData())
        return True

    def _focus_moved(self) -> None:
        focused = self.text.hasFocus()
        if focused == bool(self.property("focused")):
            return
        self.setProperty("focused", focused)
        self.style().polish(self)
        if focused:
            self._learn_words()

    def _learn_words(self) -> None:
        workspace = self._context.workspace

        def learnt(vocabulary: Vocabulary) -> None:
            self._vocabulary = vocabulary
            self._offer()
            if self._entered_early:
                self._take(0)

        self._context.jobs.run(
            self, lambda _: Vocabulary(names(workspace), folder_names(workspace)), learnt, slot="words"
        )

    def _offer(self) -> None:
        readings = self._vocabulary.readings(self.text.text()) if self._vocabulary else []
        if readings == self._readings and self.popup.isVisible():
            return
        self._readings = readings
        self._choices.clear()
        for terms in readings:
            title = "  ·  ".join(term.title for term in terms)
            self._choices.appendRow(QStandardItem(icon(terms[-1].kind.value), title))
        if readings and self.text.hasFocus():
            self._completer.complete(QRect(-self.text.x(), 0, self.width(), self.height() - self.text.y() + 4))
            self.popup.setCurrentIndex(self.popup.model().index(0, 0))
        else:
            self.popup.hide()

    def _take(self, row: int) -> None:
        self.popup.hide()
        self._entered_early = self._vocabulary is None
        if row < len(self._readings):
            added = self._readings[row]
            self._readings = []
            self.text.clear()
            self._ask(extended(self.terms, added))

    def _ask(self, terms: list[Term]) -> None:
        """The keyboard stays here, for the next term."""
        self._context.search_asked.emit(terms)
        self.text.setFocus()

    def _choose(self) -> None:
        if path := pick_file(self, "Choose a picture of the person"):
            self._context.search_asked.emit([face_term(path)])

    def _search_by_picture(self, data: QMimeData) -> bool:
        if picture := next(iter(local_files(data)), None) or pasted_photo(data):
            self._context.search_asked.emit([face_term(picture)])
        return picture is not None

    def _forget(self) -> None:
        self._vocabulary = None
        self.text.clear()
        self.show_terms([])
        self._offer()
        if self.text.hasFocus():
            self._learn_words()
