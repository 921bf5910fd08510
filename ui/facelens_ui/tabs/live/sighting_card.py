"""Asking who was seen: the sighting's best frame, beside the person whom it may show."""

from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QCheckBox, QWidget

from facelens.errors import PhotoError
from facelens.vision.portraits import portrait
from facelens.workflows.portraits import best_portraits
from facelens.workflows.records import SightingRecord
from facelens.workflows.sightings import assign_sighting, best_frame, recording_file
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.tabs.live.log_model import place_of
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import Dialog, button, column, label, row, set_caption
from facelens_ui.widgets.images import rounded, to_qimage
from facelens_ui.widgets.name_field import NameField

_SIDE = 136


class SightingCard(QWidget):
    answered = Signal()
    jump_wanted = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.sighting: SightingRecord | None = None
        self._question, self._when = label(kind="title", wrap=True), label(kind="muted", wrap=True)
        self._problem = label(kind="warning", wrap=True)
        self._pictures = label(kind="card", wrap=True), label(kind="card", wrap=True)
        self._captions = label("Seen", "muted"), label(kind="muted")
        for picture in self._pictures:
            picture.setFixedSize(_SIDE, _SIDE)
            picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.name = NameField(context)
        self.enrol = QCheckBox("Also enrol this picture")
        self.enrol.setAccessibleName(self.enrol.text())
        self._yes = button("Yes", "check", lambda: self._answer(self.name.text()), "primary")
        self._jump = button("Show in the video", "filmstrip", lambda: self.jump_wanted.emit(self.sighting), "quiet")
        pairs = (
            column(picture, caption, gap=2) for picture, caption in zip(self._pictures, self._captions, strict=True)
        )
        answers = row(button("A stranger", None, lambda: self._answer(None)), self._yes)
        self.setLayout(
            column(
                self._question,
                self._when,
                row(*pairs, None),
                row(self._jump, None),
                self.name,
                self.enrol,
                answers,
                self._problem,
            )
        )
        self.name.entered.connect(self._yes.click)
        self.name.meaning_changed.connect(self._caption)

    def ask(self, sighting: SightingRecord) -> None:
        self.sighting, guess = sighting, sighting.name or sighting.maybe
        self._question.setText(f"Was this {guess}?" if guess else "Who was this?")
        self._when.setText(f"{sighting.started:%a %d %b, %H:%M}\n{place_of(sighting)}")
        self._captions[1].setText("In the library" if guess else "")
        self._pictures[1].setVisible(bool(guess))
        self._jump.hide()
        self.name.setText(guess or "")
        self.enrol.setChecked(not guess)
        self._problem.clear()
        self._caption()
        for picture in self._pictures:
            picture.clear()
        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: _pictures(workspace, sighting), self._show, self._fail, "pictures")
        self._context.jobs.run(self, lambda _: bool(recording_file(sighting)), self._jump.setVisible, slot="file")

    def _show(self, images: list[QImage | None]) -> None:
        for picture, image in zip(self._pictures, images, strict=True):
            picture.setPixmap(rounded(image, _SIDE)) if image else picture.setText("No picture was kept")
        self.enrol.setEnabled(images[0] is not None)
        self.enrol.setChecked(self.enrol.isChecked() and self.enrol.isEnabled())

    def _caption(self) -> None:
        guessed = self.sighting and self.name.text() == (self.sighting.name or self.sighting.maybe)
        set_caption(self._yes, self.name.caption("Yes" if guessed else "Assign"))
        self._yes.setEnabled(bool(self.name.text().strip()))

    def _answer(self, name: str | None) -> None:
        if sighting := self.sighting:
            enrol = name is not None and self.enrol.isChecked()
            self._context.edit(
                self,
                lambda workspace: assign_sighting(workspace, sighting.id, name, enrol, new=True),
                lambda _: self.answered.emit(),
                self._fail,
            )

    def _fail(self, error: Exception) -> None:
        self._problem.setText(explain(error))


class SightingDialog(Dialog):
    def __init__(self, context: AppContext, sighting: SightingRecord, parent: QWidget) -> None:
        super().__init__(parent, "Who was this?", 340)
        self.card = SightingCard(context)
        self.setLayout(column(self.card, margin=MARGIN))
        for signal in (self.card.answered, self.card.jump_wanted, context.person_erased):
            signal.connect(self.close)
        self.card.ask(sighting)
        self.card.name.setFocus()


def _pictures(workspace: Workspace, sighting: SightingRecord) -> list[QImage | None]:
    seen = None
    with suppress(PhotoError):
        seen = best_frame(workspace, sighting)[1]
    name = sighting.name or sighting.maybe
    known = best_portraits(workspace, name, 1, 2 * _SIDE) if name else []
    return [to_qimage(portrait(seen, 2 * _SIDE)) if seen else None, to_qimage(known[0]) if known else None]
