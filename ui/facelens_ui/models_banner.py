"""Loads the models in the background, and says so if only the built-in pair is there."""

from PySide6.QtWidgets import QWidget

from facelens.features.models import Models
from facelens_ui.context import AppContext
from facelens_ui.model_changes import ModelChanges
from facelens_ui.models_dialog import ModelsDialog
from facelens_ui.phrases import BUILT_IN_LIMITS, explain
from facelens_ui.widgets.basics import column, frame
from facelens_ui.widgets.feedback import JobBar, Notice


class ModelsBanner(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.notice = Notice()
        self._advice = Notice()
        progress = JobBar()
        self.changes = ModelChanges(context, self, progress, self.notice.show_error)
        self._offer = ("Get the face models…", lambda: ModelsDialog(context, self.window()).open())
        unless_welcoming = frame("", column(self._advice))
        self.setLayout(column(unless_welcoming, self.notice, progress, gap=0))
        # The first start has its own words about the models.
        context.welcoming.connect(unless_welcoming.setHidden)
        context.workspace_changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        workspace = self._context.workspace
        self.notice.hide()
        self._advice.hide()
        self._context.jobs.run(self, lambda _: workspace.models, self._loaded, self._load_failed, "load")

    def _loaded(self, models: Models) -> None:
        if models.built_in:
            self._advice.inform(" ".join([*models.files.notes, BUILT_IN_LIMITS]), self._offer)
        elif models.files.detector is None and self._context.workspace.models_folder is None:
            self._advice.inform("Without its detector, FaceLens finds only faces that look at the camera.", self._offer)

    def _load_failed(self, error: Exception) -> None:
        self.notice.warn(explain(error), self._offer)
