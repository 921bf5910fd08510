"""The card on which Review's question is answered."""

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy

from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.review.questions import Question
from facelens_ui.tabs.gallery.thumbnails import FacePicture
from facelens_ui.theme import GAP, colours, font
from facelens_ui.widgets.basics import Line, Paragraph, button, column, frame, keys_in_words, row
from facelens_ui.widgets.name_field import NameField

CARD_WIDTH = 362
_MARGIN = 18
_BETWEEN_FACES = 12
_FACE_SIDE = (CARD_WIDTH - 2 * _MARGIN - _BETWEEN_FACES) // 2


class AnswerCard(QFrame):
    """`slot` is a place at its top for the photo, which then stands in for the face that is asked about."""

    accepted = Signal()
    refused = Signal()
    moved = Signal()
    ignored = Signal()
    skipped = Signal()
    doubted = Signal()
    """The user asks why."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setFixedWidth(CARD_WIDTH)
        self.slot = column(gap=4)
        self.asked = FacePicture(desk.faces, _FACE_SIDE, 10)
        self.known = FacePicture(desk.faces, _FACE_SIDE, 10)
        self._small_known = FacePicture(desk.small_faces, 48)
        self.known_caption = Line(kind="caption")
        captions = (Line("This face", "caption"), self.known_caption)
        for caption in captions:
            caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
            caption.setFixedWidth(_FACE_SIDE)
        self._known_part = frame("", column(self.known, self.known_caption, gap=5))
        self._pair = frame("", row(column(self.asked, captions[0], gap=5), self._known_part, gap=_BETWEEN_FACES))
        self.verdict = Line(kind="heading")
        self.reasons = Paragraph()
        self._why = button("Why?", None, self.doubted.emit, "link", "Ctrl+I")
        self.yes = _KeyButton("primary", None)
        self.no = _KeyButton("", "Ctrl+R")
        self.instead = _KeyButton("", "Ctrl+M")
        self.field = NameField(desk.context)
        self._skip = button("Skip", None, self.skipped.emit, "subtle")
        self._skip.setToolTip(f"Skip ({keys_in_words('Down')})")
        self._ignore = button("Nobody I know", None, self.ignored.emit, "subtle", "Ctrl+D")
        self.yes.clicked.connect(self.accepted)
        self.no.clicked.connect(self.refused)
        self.instead.clicked.connect(self.moved)
        self.field.entered.connect(self.yes.click)

        words = row(column(self.verdict, self.reasons, row(self._why, None), gap=4), column(self._small_known, None))
        words.setStretch(0, 1)
        self._answers = column(self.yes, self.no, self.instead, self.field, gap=GAP)
        ways_on = row(None, self._skip, self._ignore, None, gap=0)
        layout = column(self.slot, self._pair, words, column(self._answers, ways_on, gap=6), gap=14)
        layout.setContentsMargins(_MARGIN, _MARGIN, _MARGIN, GAP)
        self.setLayout(layout)

    def show_faces(self, asked: int | None, known: int | None, caption: str, has_person: bool) -> None:
        """`known` is a face of the person in question, if it `has_person`."""
        self.asked.show_face(asked)
        for picture in (self.known, self._small_known):
            picture.show_face(known)
        self.known_caption.setText(caption)
        self._small_known.setAccessibleName(caption)
        self._known_part.setVisible(has_person)
        self._pair.setVisible(not self.slot.count())
        self._small_known.setVisible(has_person and bool(self.slot.count()))

    def ask(self, question: Question, selected: int, faces: int, can_name: bool, can_ignore: bool) -> None:
        """So many of the pile's `faces` are `selected`."""
        applies = bool(selected) or question.whole
        typed = can_name and bool(self.field.text().strip())
        self.verdict.setText(question.verdict)
        self.reasons.setText(" ".join(filter(None, [question.reasons, _advice(question, selected, faces, can_name)])))
        self.yes.say(question.yes.text if question.yes and not typed else self.field.caption("Give this name"))
        self.yes.setEnabled(applies and (typed or question.yes is not None))
        # Taking a whole group out of itself would mean nothing.
        self.no.say(question.no.text if question.no and (question.yes or selected) else "")
        self.instead.say(question.instead.text if question.instead else "")
        self.field.setPlaceholderText("Someone else: type a name" if question.yes else "Type a name")
        self.field.setVisible(can_name)
        place = self._answers.count() - 1 if question.yes else 0
        if self._answers.indexOf(self.field) != place:
            self._answers.removeWidget(self.field)
            self._answers.insertWidget(place, self.field)
        self._ignore.setVisible(can_ignore and applies)


def _advice(question: Question, selected: int, faces: int, can_name: bool) -> str:
    if not can_name or faces == 1:
        return ""
    if selected:
        return f"Your answer is for the {selected:,} selected."
    return "Select some to answer for those alone." if question.whole else "Select those of one person to name them."


class _KeyButton(QPushButton):
    """A wide button that shows its key. It is hidden while it has nothing to say."""

    def __init__(self, kind: str, keys: str | None) -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._key_name = keys_in_words(keys) if keys else "Enter"
        # Enter reaches the main button through whichever control has the keyboard.
        if keys:
            QShortcut(QKeySequence(keys), self, self.click)

    def say(self, text: str) -> None:
        self.setAccessibleName(text)
        self.setVisible(bool(text))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        theme = colours()
        primary = self.property("kind") == "primary"
        ink = QColor(theme.muted if not self.isEnabled() else theme.on_accent if primary else theme.text)
        large = QFontMetrics(font(weight=QFont.Weight.Medium))
        key_width = QFontMetrics(font(11)).horizontalAdvance(self._key_name) + GAP
        text = large.elidedText(self.accessibleName(), Qt.TextElideMode.ElideRight, self.width() - key_width - 24)
        left = (self.width() - large.horizontalAdvance(text) - key_width) // 2
        with QPainter(self) as painter:
            painter.setFont(font(weight=QFont.Weight.Medium))
            painter.setPen(ink)
            painter.drawText(QRect(left, 0, self.width(), self.height()), Qt.AlignmentFlag.AlignVCenter, text)
            ink.setAlphaF(0.7)
            painter.setFont(font(11))
            painter.setPen(ink)
            key_area = QRect(left + large.horizontalAdvance(text) + GAP, 2, key_width, self.height() - 2)
            painter.drawText(key_area, Qt.AlignmentFlag.AlignVCenter, self._key_name)
