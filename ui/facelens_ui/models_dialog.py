"""Asking whether to download the face models, and getting them that way or another."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from facelens.compute.catalogue import default_models
from facelens.workflows.models import ModelOffer, model_offers
from facelens_ui.context import AppContext
from facelens_ui.model_changes import ModelChanges, link, linked
from facelens_ui.phrases import BUILT_IN_LIMITS
from facelens_ui.theme import MARGIN, PAGE_MARGIN
from facelens_ui.widgets.basics import Dialog, button, column, label, row
from facelens_ui.widgets.feedback import JobBar, Notice
from facelens_ui.widgets.pickers import local_files, pick_folder


def download_size() -> str:
    return f"{sum(model.size for model in default_models()) / 1e6:.0f} MB"


class ModelsDialog(Dialog):
    """Nothing is fetched until the user says so. `then` follows once the models are here, or are done without."""

    def __init__(self, context: AppContext, parent: QWidget, then: Callable[[], object] | None = None) -> None:
        super().__init__(parent, "The face models", 560)
        self._context = context
        self.setAcceptDrops(True)
        self.notice = Notice()
        self._progress = JobBar()
        self._changes = ModelChanges(context, self, self._progress, self._failed)
        files = " and ".join(link(model, model.file) for model in default_models())
        self._by_hand = linked(f"You can also fetch {files} in a browser, and drop them on this window.")
        self._by_hand.setWordWrap(True)
        self._by_hand.hide()
        self._at_hand = column()
        self._download = button("Download", "download", self._start, "primary")
        self._download.setDefault(True)
        about = (
            f"FaceLens needs two small networks to tell faces apart in everyday photos. They come once from Hugging "
            f"Face ({download_size()}), and nothing about you or your photos is sent."
        )
        ways = row(
            button("I already have them…", on_click=self._choose_folder, kind="link"),
            None,
            button("Go on without them" if then else "Not now", on_click=self.accept),
            self._download,
        )
        layout = column(
            label("Download the face models?", "title"),
            label(about, wrap=True),
            label(f"FaceLens also runs without them. {BUILT_IN_LIMITS}", "muted", wrap=True),
            self._at_hand,
            self.notice,
            self._by_hand,
            self._progress,
            ways,
            margin=PAGE_MARGIN,
            gap=MARGIN - 2,
        )
        layout.setSizeConstraints(layout.SizeConstraint.SetNoConstraint, layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        self._download.setFocus()

        context.workspace_changed.connect(self._check)
        self.finished.connect(self._progress.cancel)
        if then:
            self.accepted.connect(then)
        workspace = context.workspace
        context.jobs.run(self, lambda _: model_offers(workspace), self._offer_found, lambda _: None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._changes.take_in(local_files(event.mimeData()))

    def _offer_found(self, offers: list[ModelOffer]) -> None:
        if found := next((offer for offer in offers if offer.program and offer.model.feed), None):
            words = label(
                f"You can also use {found.model.title}, which {found.program} has on this computer.", wrap=True
            )
            use = button(f"Use {found.model.title}", on_click=partial(self._changes.take_up, offers, found))
            line = row(words, use)
            line.setStretch(0, 1)
            self._at_hand.addLayout(line)

    def _start(self) -> None:
        if not self._progress.busy:
            self.notice.hide()
            self._changes.download()

    def _choose_folder(self) -> None:
        if folder := pick_folder(self, "Choose a folder of face models"):
            self._changes.use_folder(str(folder))

    def _check(self) -> None:
        """The detector may have been dropped alone, or the chosen folder may hold no models."""
        workspace = self._context.workspace

        def loaded(built_in: bool) -> None:
            if built_in:
                self.notice.inform("The model that tells faces apart is still missing.")
            else:
                self.accept()

        self._context.jobs.run(self, lambda _: workspace.models.built_in, loaded, self._failed, "check")

    def _failed(self, error: Exception) -> None:
        self.notice.show_error(error)
        self._by_hand.show()
