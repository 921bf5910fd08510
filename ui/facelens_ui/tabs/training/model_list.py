"""The library's trained models."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from facelens.workflows.train import SavedModel
from facelens_ui.phrases import count
from facelens_ui.theme import GAP
from facelens_ui.widgets.basics import Part, button, column, frame, label, row


class ModelList(QWidget):
    retrain = Signal(object)
    delete = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.models: Sequence[SavedModel] = ()
        self._cards = frame("", column())
        self._layout = column(label("Trained models", "heading"), self._cards)
        self.setLayout(self._layout)
        self.hide()

    def show_models(self, models: Sequence[SavedModel]) -> None:
        if models == self.models:
            return
        self.models = models
        old = self._cards
        self._cards = frame("", column(*map(self._card, models)))
        self._layout.replaceWidget(old, self._cards)
        old.hide()
        old.deleteLater()
        self.setVisible(bool(models))

    def _card(self, model: SavedModel) -> QWidget:
        title = model.choice.title
        source = f"the folder {model.folder.name}" if model.folder else "the library"
        details = f"{model.people} people, {count(model.faces, 'face')} from {source}. {model.trained:%d %b %Y, %H:%M}."
        remove = button(f"Delete {title}", "delete-outline", partial(self.delete.emit, model), "quiet", show_text=False)
        heading = row(label(title, "heading", wrap=True), remove)
        heading.setStretch(0, 1)
        parts: list[Part] = [heading, label(details, "muted", wrap=True)]
        if model.outlook:
            parts.append(label(model.outlook.words, "muted", wrap=True))
        if model.outdated:
            again = button("Retrain", "refresh", partial(self.retrain.emit, model))
            again.setAccessibleName(f"Retrain {title}")
            parts += [label(f"Out of date. {model.outdated}", "warning", wrap=True), row(again, None)]
        return frame("card", column(*parts, margin=GAP + 2, gap=4))
