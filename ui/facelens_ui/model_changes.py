"""Changing the models from the window: by a download, a file, or another program's copy."""

import html
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QLabel, QWidget

from facelens.compute.catalogue import KnownModel
from facelens.compute.download import download_models
from facelens.compute.folders import downloaded_models
from facelens.progress import Progress
from facelens.workflows.models import ModelOffer, identify_weights, take_up, use_weights
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.preferences import Preferences
from facelens_ui.widgets.feedback import JobBar, confirm


class ModelChanges(QObject):
    def __init__(self, context: AppContext, owner: QWidget, bar: JobBar, failed: Callable[[Exception], object]) -> None:
        super().__init__(owner)
        self._context = context
        self._owner = owner
        self._bar = bar
        self._failed = failed

    def download(self) -> Job:
        return self._change(lambda progress: download_models(downloaded_models(), progress))

    def take_up(self, offers: Sequence[ModelOffer], chosen: ModelOffer) -> None:
        if self._accepted(chosen.model) and self._may_leave_folder():
            self._change(lambda progress: take_up(offers, chosen, progress))

    def take_in(self, paths: Sequence[Path]) -> None:
        def identified(models: list[KnownModel]) -> None:
            if all(map(self._accepted, models)) and self._may_leave_folder():
                self._change(lambda _: use_weights(paths))

        if paths:
            self._context.jobs.run(self, lambda _: list(map(identify_weights, paths)), identified, self._failed)

    def use_folder(self, folder: str) -> None:
        """Empty for FaceLens's own."""
        self._context.apply(replace(self._context.preferences, models=folder))
        replace(Preferences.load(), models=folder).save()

    def _change(self, work: Callable[[Progress], object]) -> Job:
        job = self._context.jobs.run(self, work, lambda _: self.use_folder(""), self._failed)
        return self._bar.follow(job, "Getting the models")

    def _may_leave_folder(self) -> bool:
        folder = self._context.preferences.models
        question = f"The models now come from your folder {folder}. Use FaceLens's own folder instead?"
        return not folder or confirm(self._owner, "Change the models", question, "Use it instead")

    def _accepted(self, model: KnownModel) -> bool:
        terms = f"Its publisher allows {model.title} for {model.licence.lower()}. Use it only if your use is such."
        return model.commercial or confirm(self._owner, f"The licence of {model.title}", terms, "Use it")


def link(model: KnownModel, text: str) -> str:
    return f'<a href="{html.escape(model.page)}">{html.escape(text)}</a>'


def linked(markup: str = "") -> QLabel:
    """Its links open in the browser."""
    widget = QLabel(markup, textFormat=Qt.TextFormat.RichText, openExternalLinks=True)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
    return widget
