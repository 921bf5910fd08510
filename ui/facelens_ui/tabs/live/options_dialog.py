"""The choices of Live that are seldom changed."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QSpinBox, QWidget

from facelens.workflows import sightings as log
from facelens.workflows.records import Keeping
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.tabs.live.fields import check_box, section
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import button, column, label, row
from facelens_ui.widgets.guess_switch import GuessSwitch
from facelens_ui.widgets.pickers import MethodPicker

_TURN_NOTE = (
    "Only those who do are counted. A flat picture cannot pass, but a video of the person can, so this is no lock."
)


class OptionsDialog(QDialog):
    """It lasts as long as the page, which reads its controls. Every change holds at once."""

    changed = Signal()

    def __init__(self, context: AppContext, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Live settings")
        self._context = context
        self._kept: Keeping | None = None
        self.keep = self._remembered("Keep a log of sightings", "live/keep", usual=True)
        self.turn = self._remembered("Ask each arrival to turn their head", "live/turn", usual=False)
        self.strangers = check_box("Keep pictures of strangers too")
        self.days = QSpinBox(maximum=log.MAX_THUMBNAIL_DAYS, suffix=" days")
        self.days.setAccessibleName("Days for which pictures are kept")
        self.methods = MethodPicker(context, "live/method")
        self.guess = GuessSwitch(context.state, "live/guess", self.methods)
        self._problem = label(kind="warning", wrap=True)
        self._problem.hide()
        self.setLayout(
            column(
                label("Live settings", "title"),
                section("The register", self.keep, row(label("Keep pictures for"), self.days, None), self.strangers),
                section("The door view", self.turn, label(_TURN_NOTE, "caption", wrap=True)),
                section("How faces are named", row(self.methods, self.guess, None)),
                self._problem,
                row(None, button("Done", None, self.accept, "primary")),
                margin=MARGIN + 8,
                gap=20,
            )
        )
        self.setMinimumWidth(460)
        # Only on Enter or leaving: a turn of the wheel on the way to 40 days must not delete anything.
        self.days.editingFinished.connect(self._keep_pictures)
        self.strangers.clicked.connect(self._keep_pictures)
        for signal in (self.methods.currentIndexChanged, self.guess.toggled, self.keep.toggled):
            signal.connect(self.changed)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._kept = None
        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: log.keeping(workspace), self._show, self._fail)

    def _remembered(self, text: str, key: str, usual: bool) -> QCheckBox:
        state = self._context.state
        box = check_box(text, state.value(key, "yes" if usual else "no") == "yes")
        box.toggled.connect(lambda on: state.setValue(key, "yes" if on else "no"))
        return box

    def _show(self, kept: Keeping) -> None:
        self._kept = kept
        self.days.setValue(kept.days)
        self.strangers.setChecked(kept.strangers)

    def _fail(self, error: Exception) -> None:
        self._problem.setText(explain(error))
        self._problem.show()

    def _keep_pictures(self) -> None:
        chosen = Keeping(self.days.value(), self.strangers.isChecked())
        if self._kept and chosen != self._kept:
            self._kept = chosen
            self._context.edit(self, lambda workspace: log.keep_pictures(workspace, chosen), on_error=self._fail)
