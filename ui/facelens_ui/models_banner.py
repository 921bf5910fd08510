"""Loads the models in the background, and offers better ones than the built-in pair."""

from functools import partial

from PySide6.QtWidgets import QWidget

from facelens.compute.catalogue import default_models
from facelens.features.models import Models
from facelens.workflows.models import ModelOffer, model_offers
from facelens_ui.context import AppContext
from facelens_ui.model_changes import ModelChanges, link, linked
from facelens_ui.phrases import BUILT_IN_LIMITS, explain
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import Action, column, frame, row
from facelens_ui.widgets.feedback import JobBar, Notice
from facelens_ui.widgets.pickers import pick_folder


class ModelsBanner(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.notice, self._progress = Notice(), JobBar()
        self.changes = ModelChanges(context, self, self._progress, self._failed)
        self._offers: tuple[Action, ...] = (("Download", self._download), ("Choose folder…", self._choose_folder))
        files = " and ".join(link(model, model.file) for model in default_models())
        advice = linked(f"You can also fetch {files} in a browser, and drop them on this window.")
        advice.setWordWrap(True)
        advice.setContentsMargins(MARGIN + 20 + GAP, GAP, MARGIN, GAP)
        self._by_hand = frame("problem", row(advice))
        self.setLayout(column(self.notice, self._by_hand, self._progress, gap=0))
        self.notice.dismissed.connect(self._by_hand.hide)
        context.workspace_changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        workspace = self._context.workspace
        self._by_hand.hide()
        self._context.jobs.run(self, lambda _: workspace.models, self._loaded, self._load_failed, "load")

    def _loaded(self, models: Models) -> None:
        workspace = self._context.workspace
        self.notice.hide()
        if models.built_in:
            self._context.jobs.run(self, lambda _: model_offers(workspace), partial(self._offer, models), slot="load")
        elif models.files.detector is None and workspace.models_folder is None:
            self.notice.inform(
                "Without the detector YuNet, FaceLens finds only faces that look at the camera.", *self._offers
            )

    def _offer(self, models: Models, offers: list[ModelOffer]) -> None:
        megabytes = sum(model.size for model in default_models()) / 1e6
        text = [*models.files.notes, BUILT_IN_LIMITS]
        text.append(f"For everyday photos, download the face models ({megabytes:.0f} MB, once, from Hugging Face).")
        found = [offer for offer in offers if offer.program and offer.model.feed][:1]
        text += [
            f"You can also use {offer.model.title}, which {offer.program} has on this computer." for offer in found
        ]
        uses = [(f"Use {offer.model.title}", partial(self.changes.take_up, offers, offer)) for offer in found]
        self._offers = (("Download", self._download), *uses, ("Choose folder…", self._choose_folder))
        self.notice.inform(" ".join(text), *self._offers)

    def _load_failed(self, error: Exception) -> None:
        self.notice.warn(explain(error), *self._offers)

    def _failed(self, error: Exception) -> None:
        self.notice.warn(explain(error), *self._offers)
        self._by_hand.show()

    def _download(self) -> None:
        self.notice.hide()
        self._by_hand.hide()
        job = self.changes.download()
        job.ended.connect(lambda: self.notice.show() if job.cancelled else None)

    def _choose_folder(self) -> None:
        if folder := pick_folder(self, "Choose a folder of face models"):
            self.changes.use_folder(str(folder))
