"""One face beside the people it is most like, where the user names or corrects it."""

import math
from itertools import pairwise

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from facelens.features.occlusion import is_covered
from facelens.recognition.decision import Candidate, Verdict
from facelens.vision.faces import Face
from facelens.vision.portraits import portrait
from facelens.workflows.portraits import nearest_faces, stored_portraits
from facelens_ui.context import AppContext
from facelens_ui.widgets.basics import Line, button, column, label, row, scrolling, set_caption
from facelens_ui.widgets.cover_overlay import cover_text
from facelens_ui.widgets.face_boxes import caption
from facelens_ui.widgets.images import rounded, to_qimage
from facelens_ui.widgets.name_field import NameField

_PORTRAIT = 84
_THUMBNAIL = 52
_SHOWN_CANDIDATES = 3


class CandidateCard(QFrame):
    def __init__(self, candidate: Candidate, panel: "FacePanel", best: bool) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.picture = QLabel()
        self.picture.setFixedSize(_THUMBNAIL, _THUMBNAIL)
        self.why = button(
            "Why?", None, lambda: panel.why_asked.emit(candidate.name), "link", "Ctrl+I" if best else None
        )
        self.why.setAccessibleName(f"Why {candidate.name}?")
        self.accept = button("Yes", on_click=lambda: panel.named.emit(candidate.name))
        self.accept.setAccessibleName(f"This is {candidate.name}")
        words = column(Line(candidate.name, "heading"), Line(candidate.strength, "caption"), row(self.why, None), gap=0)
        line = row(self.picture, words, self.accept, margin=10, gap=10)
        line.setStretch(1, 1)
        self.setLayout(line)


class FacePanel(QWidget):
    named = Signal(str)
    why_asked = Signal(str)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._cards: dict[str, CandidateCard] = {}
        self._portrait = QLabel()
        self._portrait.setFixedSize(_PORTRAIT, _PORTRAIT)
        self.name = _squeezable("", "title")
        self.remark = _squeezable("", "muted")
        self._list = column(None, gap=6)
        self._heading = label("Most alike", "section")
        self._scroll = scroll = scrolling(self._list)
        self.field = NameField(context)
        self.field.entered.connect(self._submit)
        self._save = button("Save name", on_click=self._submit, kind="primary")
        self.field.textChanged.connect(lambda text: self._save.setEnabled(bool(text.strip())))
        self.field.meaning_changed.connect(lambda: set_caption(self._save, self.field.caption("Save name")))
        self._save.setEnabled(False)
        head = row(self._portrait, gap=12)
        head.addLayout(column(None, self.name, self.remark, None, gap=2), 1)
        hint = label("Naming a face adds it to the library.", "caption")
        self.setLayout(column(head, self._heading, scroll, row(self.field, self._save), hint, gap=10))
        self.layout().setStretchFactor(scroll, 1)  # type: ignore[union-attr]

    def show_face(self, face: Face, verdict: Verdict, guess: str | None) -> None:
        self._portrait.setPixmap(rounded(to_qimage(portrait(face, 2 * _PORTRAIT)), _PORTRAIT, _PORTRAIT / 2))
        self.name.setText(caption(verdict.name, verdict.maybe, guess))
        self.remark.setText(_remark(verdict, guess) + (f"\n{cover_text(face)}" if is_covered(face) else ""))
        self.field.setPlaceholderText("Someone else?" if verdict.name else "Who is this?")
        self._remove_cards()
        shown = verdict.candidates[:_SHOWN_CANDIDATES]
        self._cards = {one.name: CandidateCard(one, self, best=one is shown[0]) for one in shown}
        for card in self._cards.values():
            self._list.insertWidget(self._list.count() - 1, card)
        # New widgets would come after the name field, which lies below them.
        order = [part for card in self._cards.values() for part in (card.accept, card.why)]
        for earlier, later in pairwise([self._scroll, *order, self.field, self._save]):
            self.setTabOrder(earlier, later)
        self._heading.setVisible(bool(self._cards))
        workspace = self._context.workspace
        names = list(self._cards)

        def pictures() -> dict[str, QImage]:
            nearest = nearest_faces(workspace, face, names)
            portraits = stored_portraits(workspace, list(nearest.values()), 2 * _THUMBNAIL)
            return {name: to_qimage(portraits[own]) for name, own in nearest.items() if own in portraits}

        self._context.jobs.run(self, lambda _: pictures(), self._show_pictures, slot="pictures")

    def clear(self) -> None:
        self._context.jobs.silence(self, "pictures")
        self._remove_cards()
        for part in (self._portrait, self.name, self.remark, self.field):
            part.clear()

    def _remove_cards(self) -> None:
        for card in self._cards.values():
            card.hide()
            card.deleteLater()
        self._cards = {}

    def _show_pictures(self, pictures: dict[str, QImage]) -> None:
        for name, image in pictures.items():
            self._cards[name].picture.setPixmap(rounded(image, _THUMBNAIL, _THUMBNAIL / 2))

    def _submit(self) -> None:
        if name := self.field.text().strip():
            self.field.clear()
            self.named.emit(name)


def _remark(verdict: Verdict, guess: str | None) -> str:
    if not verdict.candidates:
        return "Nobody is enrolled yet."
    best = verdict.candidates[0]
    if verdict.name:
        return best.strength
    if guess and not verdict.maybe:
        return "Only the nearest person. It may be a stranger."
    if verdict.taken:
        return "Another face here matches better."
    if math.isinf(best.threshold):
        return "There is too little to judge by."
    return "Confirm it below if you know that it is." if verdict.maybe else "Nobody is alike enough to be named."


def _squeezable(text: str, kind: str) -> QLabel:
    """A long name wraps or is cut, and never widens the panel."""
    widget = label(text, kind, wrap=True)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget
