"""Loads the models in the background, says which run, and offers better ones than the built-in pair."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from facelens.compute.download import download_models
from facelens.compute.folders import downloaded_models
from facelens.compute.model_files import manifest
from facelens.features.models import Models
from facelens_ui.context import AppContext
from facelens_ui.phrases import BUILT_IN_LIMITS, explain
from facelens_ui.preferences import Preferences
from facelens_ui.widgets.basics import column, label
from facelens_ui.widgets.feedback import JobBar, Notice
from facelens_ui.widgets.pickers import pick_folder


class ModelsBanner(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.summary = label("", "muted")
        self.summary.setContentsMargins(0, 2, 12, 2)
        self.notice, self._progress = Notice(), JobBar()
        self._offers = (("Download", self._download), ("Choose folder…", self._choose_folder))
        self.setLayout(column(self.notice, self._progress, gap=0))
        self._models: Models | None = None
        # Any job may have fallen back from the GPU.
        context.jobs.ended.connect(self._summarise)
        context.workspace_changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        workspace = self._context.workspace
        self._models = None
        self.summary.setText("Loading the models…")
        self._context.jobs.run(self, lambda _: workspace.models, self._loaded, self._load_failed, "load")

    def _loaded(self, models: Models) -> None:
        self._models = models
        self._summarise()
        self.notice.hide()
        if models.built_in:
            megabytes = sum(entry["size"] for entry in manifest().values()) / 1e6
            offer = f"For everyday photos, download the face models ({megabytes:.0f} MB, once, from Hugging Face)."
            self.notice.inform(" ".join([*models.files.notes, BUILT_IN_LIMITS, offer]), *self._offers)

    def _summarise(self) -> None:
        if models := self._models:
            self.summary.setText(f"{models.detector.title} + {models.embedder.title}  ·  {models.device.status}")

    def _load_failed(self, error: Exception) -> None:
        self.summary.setText("No models are loaded")
        self.notice.warn(explain(error), *self._offers)

    def _download(self) -> None:
        self.notice.hide()
        job = self._context.jobs.run(
            self,
            lambda progress: download_models(downloaded_models(), progress),
            lambda _: self._use(""),
            lambda error: self.notice.warn(f"{explain(error)} {BUILT_IN_LIMITS}", *self._offers),
        )
        job.ended.connect(lambda: self.notice.show() if job.cancelled else None)
        self._progress.follow(job, "Connecting")

    def _choose_folder(self) -> None:
        if folder := pick_folder(self, "Choose a folder of face models"):
            self._use(str(folder))

    def _use(self, folder: str) -> None:
        self._context.apply(replace(self._context.preferences, models=folder))
        replace(Preferences.load(), models=folder).save()
