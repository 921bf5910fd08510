"""The page of Settings that shows the models in use and those that can be had."""

from functools import partial

from PySide6.QtWidgets import QWidget

from facelens.features.models import Models
from facelens.progress import Progress
from facelens.workflows.models import ModelOffer, check_on_own_faces, model_offers
from facelens_ui.context import AppContext
from facelens_ui.model_changes import ModelChanges, link, linked
from facelens_ui.phrases import BUILT_IN_LIMITS, own_check
from facelens_ui.widgets.basics import button, column, frame, label, plain_tip, row, scrolling
from facelens_ui.widgets.feedback import JobBar, Notice
from facelens_ui.widgets.pickers import pick_files


class ModelsPage(QWidget):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.notice = Notice()
        self._progress = JobBar()
        self.changes = ModelChanges(context, self, self._progress, self.notice.show_error)
        self._in_use = label(wrap=True)
        self._cards = column(None, gap=6)
        add = button(
            "Add a file…",
            "plus",
            lambda: self.changes.take_in(pick_files(self, "Add a model", "Models (*.onnx *.dat)")),
        )
        actions = row(button("Check on my photos", "check-circle-outline", self._check), add, None)
        hint = label(
            "After a change, FaceLens describes the library's faces again. No name is lost.", "muted", wrap=True
        )
        self.setLayout(column(self._in_use, actions, self.notice, self._progress, scrolling(self._cards), hint))
        context.workspace_changed.connect(self._reload)
        context.workspace_changed.connect(self._suggest_check)
        self._reload()

    def _reload(self) -> None:
        workspace = self._context.workspace
        self._context.jobs.run(
            self,
            lambda _: (_described(workspace.models), model_offers(workspace)),
            lambda found: self._show(*found),
            self.notice.show_error,
            "offers",
        )

    def _show(self, in_use: str, offers: list[ModelOffer]) -> None:
        self._in_use.setText(in_use)
        self._in_use.setToolTip(plain_tip(self._context.workspace.models.device.status))
        while self._cards.count() > 1 and (item := self._cards.takeAt(0)) and (old := item.widget()):
            old.hide()
            old.deleteLater()
        for at, offer in enumerate(offers):
            model = offer.model
            facts = f"Licence: {model.licence}. {max(model.size / 1e6, 1):.0f} MB."
            facts += f" {offer.program} has it on this computer." if offer.program else ""
            about = label(facts, "muted" if model.commercial else "warning", wrap=True)
            line = row(column(label(model.title, "heading"), label(model.summary, wrap=True), about, gap=2), margin=10)
            line.setStretch(0, 1)
            line.addWidget(self._action(offers, offer))
            self._cards.insertWidget(at, frame("card", line))

    def _action(self, offers: list[ModelOffer], offer: ModelOffer) -> QWidget:
        if offer.in_use:
            return label("In use", "heading")
        if not (offer.path or offer.model.repository):
            return linked(link(offer.model, "Get it from its publisher"))
        verb = "Use" if offer.path else "Download"
        choose = button(verb, on_click=partial(self.changes.take_up, offers, offer))
        choose.setAccessibleName(f"{verb} {offer.model.title}")
        return choose

    def _suggest_check(self) -> None:
        self.notice.inform("The models have changed. Check them on your photos to see how well they name your people.")

    def _check(self) -> None:
        workspace = self._context.workspace

        def check(progress: Progress) -> str:
            return own_check(check_on_own_faces(workspace, progress), workspace.models.embedder.title)

        self.notice.hide()
        self._progress.follow(self._context.jobs.run(self, check, self.notice.inform, self.notice.show_error, "check"))


def _described(models: Models) -> str:
    parts = (
        ("Detector", models.detector.title, models.files.detector),
        ("Embedder", models.embedder.title, models.files.embedder),
    )
    lines = [
        f"{role}: {title}. Licence: {file.licence if file else 'part of FaceLens'}." for role, title, file in parts
    ]
    lines.append(f"Device: {models.device.summary}")
    return "\n".join([*lines, *models.files.notes, *[BUILT_IN_LIMITS] * models.built_in])
