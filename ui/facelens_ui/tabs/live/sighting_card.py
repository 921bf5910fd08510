"""Asking about a sighting: its best frame, beside the person whom it may show."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QWidget

from facelens.errors import PhotoError
from facelens.vision.portraits import portrait
from facelens.workflows.portraits import best_portraits
from facelens.workflows.records import SightingRecord
from facelens.workflows.sightings import assign_sighting, best_frame, mark_picture, recording_file
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.sheets.words import clock_text, day_text, picture_doubt
from facelens_ui.tabs.live.fields import check_box
from facelens_ui.tabs.live.log_model import place_of
from facelens_ui.theme import MARGIN, colours, font
from facelens_ui.widgets.basics import Dialog, button, column, frame, label, row, set_caption
from facelens_ui.widgets.images import rounded, to_qimage
from facelens_ui.widgets.name_field import NameField

_SIDE = 134
_DOUBTS = {
    "maybe": "It may have been a print or a phone that was held up. It counts unless you say so.",
    "still": "It is taken for a picture, and does not count.",
    None: "They did not turn their head, or did not move, so it does not count yet.",
}


class SightingCard(QWidget):
    answered = Signal()
    jump_wanted = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.sighting: SightingRecord | None = None
        self._guess: str | None = None
        self._question = label(kind="heading", wrap=True)
        self._account = label(kind="muted", wrap=True)
        self._problem = label(kind="warning", wrap=True)
        self._pictures = (label(), label())
        self._captions = (label(kind="caption"), label(kind="caption"))
        for picture in self._pictures:
            picture.setFixedSize(_SIDE, _SIDE)
        for part in (*self._pictures, *self._captions):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._jump = button("Show in the video", None, lambda: self.jump_wanted.emit(self.sighting), "link")

        self.name = NameField(context, "Someone else: type a name")
        self.enrol = check_box("Recognise them by this face too")
        self._yes = button("Yes", None, lambda: self._assign(self.name.text().strip() or self._guess), "primary")
        stranger = button("Nobody I know", None, lambda: self._assign(None))
        self._who = frame("", column(self._yes, self.name, self.enrol, stranger))
        self._in_person = button("Yes, in person", None, lambda: self._mark(False), "primary")
        self._whether = frame(
            "", column(self._in_person, button("No, it was a picture", None, lambda: self._mark(True)))
        )

        pairs = (column(*each, gap=4) for each in zip(self._pictures, self._captions, strict=True))
        texts = column(self._question, self._account, row(self._jump, None), gap=4)
        self.setLayout(column(row(*pairs, None), texts, self._who, self._whether, self._problem, gap=12))
        self.name.entered.connect(self._yes.click)
        self.name.meaning_changed.connect(self._caption)

    def ask(self, sighting: SightingRecord, guess: str | None = None, about_picture: bool = False) -> None:
        """Who it was, or else whether it was only a picture of them."""
        self.sighting = sighting
        self._guess = guess = guess or sighting.name or sighting.maybe
        if about_picture:
            self._question.setText(f"Was {guess} there in person?")
            self._account.setText(_DOUBTS[sighting.picture] if picture_doubt(sighting) else place_of(sighting))
        else:
            self._question.setText(f"Was this {guess}?" if guess else "Who was this?")
            self._account.setText(place_of(sighting))
        self._who.setHidden(about_picture)
        self._whether.setVisible(about_picture)
        self._captions[0].setText(f"{day_text(sighting.started.date())}, {clock_text(sighting.started)}")
        self._captions[1].setText(self.fontMetrics().elidedText(guess or "", Qt.TextElideMode.ElideRight, _SIDE))
        self.name.setPlaceholderText("Someone else: type a name" if guess else "Type a name")
        self.name.clear()
        self.enrol.setChecked(not guess)
        for part in (self._jump, self._problem):
            part.hide()
        for picture in self._pictures:
            picture.clear()
        self._caption()
        workspace = self._context.workspace
        jobs = self._context.jobs
        jobs.run(self, lambda _: _pictures(workspace, sighting, guess), self._show, self._fail, "pictures")
        jobs.run(self, lambda _: bool(recording_file(sighting)), self._jump.setVisible, slot="file")

    def take_focus(self) -> None:
        (self._in_person if self._who.isHidden() else self._yes if self._guess else self.name).setFocus()

    def _show(self, images: list[QImage | None]) -> None:
        for picture, image, missing in zip(self._pictures, images, ("No picture was kept", "No photo"), strict=True):
            picture.setPixmap(rounded(image or _blank(missing), _SIDE, 10))
            picture.setAccessibleName("" if image else missing)
        self._pictures[1].setVisible(bool(self._guess))
        self.enrol.setVisible(images[0] is not None)
        self.enrol.setChecked(self.enrol.isChecked() and images[0] is not None)

    def _caption(self) -> None:
        typed = self.name.text().strip()
        set_caption(self._yes, self.name.caption("Save") if typed or not self._guess else "Yes")
        self._yes.setEnabled(bool(typed or self._guess))

    def _assign(self, name: str | None) -> None:
        enrol = name is not None and self.enrol.isChecked()
        self._answer(lambda workspace, number: assign_sighting(workspace, number, name, enrol, new=True))

    def _mark(self, is_picture: bool) -> None:
        self._answer(lambda workspace, number: mark_picture(workspace, number, is_picture))

    def _answer(self, change: Callable[[Workspace, int], str]) -> None:
        def done(title: str) -> None:
            self._context.edited.emit(title)
            self.answered.emit()

        if sighting := self.sighting:
            self._context.edit(self, lambda workspace: change(workspace, sighting.id), done, self._fail)

    def _fail(self, error: Exception) -> None:
        self._problem.setText(explain(error))
        self._problem.show()


class SightingDialog(Dialog):
    def __init__(self, context: AppContext, sighting: SightingRecord, parent: QWidget, about_picture: bool) -> None:
        super().__init__(parent, "Was it a picture?" if about_picture else "Who was this?", 324)
        self.card = SightingCard(context)
        self.setLayout(column(self.card, margin=MARGIN + 8))
        for signal in (self.card.answered, self.card.jump_wanted, context.person_erased):
            signal.connect(self.close)
        self.card.ask(sighting, about_picture=about_picture)
        self.card.take_focus()


def _pictures(workspace: Workspace, sighting: SightingRecord, guess: str | None) -> list[QImage | None]:
    seen = None
    with suppress(PhotoError):
        seen = best_frame(workspace, sighting)[1]
    known = best_portraits(workspace, guess, 1, 2 * _SIDE) if guess else []
    return [to_qimage(portrait(seen, 2 * _SIDE)) if seen else None, to_qimage(known[0]) if known else None]


def _blank(text: str) -> QImage:
    image = QImage(2 * _SIDE, 2 * _SIDE, QImage.Format.Format_RGB32)
    image.fill(QColor(colours().hover))
    with QPainter(image) as painter:
        painter.setFont(font(24))
        painter.setPen(QColor(colours().muted))
        painter.drawText(image.rect(), Qt.AlignmentFlag.AlignCenter, text)
    return image
