"""Telling the user what to do, what is going on and what went wrong."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QMessageBox, QProgressBar, QPushButton, QSizePolicy, QWidget

from facelens.errors import DamagedLibrary
from facelens.progress import Step
from facelens_ui.jobs import Job
from facelens_ui.phrases import explain
from facelens_ui.theme import GAP, MARGIN, NAMED, UNNAMED, icon
from facelens_ui.widgets.basics import Action, Paragraph, button, clear, column, label, row

RESTORE_ACTION = "restore"
"""The object name of the window's action that restores a backup."""


class EmptyState(QWidget):
    """What an empty tab shows: what to do, and the buttons that do it."""

    def __init__(self, icon_name: str, title: str, text: str, *buttons: QPushButton) -> None:
        super().__init__()
        if buttons:
            self.setFocusProxy(buttons[0])
        picture = QLabel()
        picture.setPixmap(icon(icon_name, NAMED).pixmap(QSize(56, 56)))
        self.title = label(title, "title")
        self.text = Paragraph(text)
        self.text.setFixedWidth(460)
        for part in (picture, self.title, self.text):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            column(None, picture, self.title, row(None, self.text, None), row(None, *buttons, None), None, gap=14)
        )

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)


class _Strip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "info")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.line = row()
        self.line.setContentsMargins(MARGIN - 2, GAP - 2, GAP - 2, GAP - 2)
        self.setLayout(self.line)
        self.hide()


class Notice(_Strip):
    """A message in place, with the buttons that deal with it. Hidden while there is nothing to say."""

    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._icon = QLabel()
        self.message = label(wrap=True)
        self._actions = row()
        self.line.addWidget(self._icon)
        self.line.addWidget(self.message, 1)
        self.line.addLayout(self._actions)
        self._dismiss = button("Dismiss", "close", self.hide, "quiet", show_text=False)
        self._dismiss.clicked.connect(self.dismissed)
        self.line.addWidget(self._dismiss)

    def inform(self, text: str, *actions: Action) -> None:
        self._say("info", text, actions)

    def warn(self, text: str, *actions: Action) -> None:
        self._say("problem", text, actions)

    def pass_over(self) -> None:
        """The user has gone on. A mere remark goes, and a problem or an offer stays."""
        if self.property("kind") == "info" and not self._actions.count():
            self.hide()

    def show_error(self, error: BaseException) -> None:
        restore = self.window().findChild(QAction, RESTORE_ACTION) if isinstance(error, DamagedLibrary) else None
        self.warn(explain(error), *([("Restore a backup…", restore.trigger)] if restore else []))

    def _say(self, kind: str, text: str, actions: tuple[Action, ...]) -> None:
        self.setProperty("kind", kind)
        self.style().polish(self)
        name, colour = ("information-outline", NAMED) if kind == "info" else ("alert-outline", UNNAMED)
        self._icon.setPixmap(icon(name, colour).pixmap(QSize(20, 20)))
        self.message.setText(text)
        self.setAccessibleName(text)
        clear(self._actions)
        for title, action in actions:
            self._actions.addWidget(offer := button(title, on_click=action))
            # A new button would come last of all for the Tab key. This swaps it in before Dismiss.
            self.setTabOrder(self._dismiss, offer)
            self.setTabOrder(offer, self._dismiss)
        self.show()


class JobBar(_Strip):
    """Progress and Cancel, while the job that it follows runs. A `delay` (ms) keeps quick jobs from showing."""

    def __init__(self, delay: int = 0) -> None:
        super().__init__()
        self._reveal = QTimer(self, singleShot=True, interval=delay)
        self._reveal.timeout.connect(lambda: self.setVisible(self.busy))
        self._job: Job | None = None
        self._stage = label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.line.addWidget(self._stage)
        self.line.addWidget(self._bar, 1)
        self.line.addWidget(button("Cancel", on_click=self.cancel))

    @property
    def busy(self) -> bool:
        return self._job is not None

    def follow(self, job: Job, stage: str = "Starting") -> Job:
        self._job = job
        self._show(Step(stage))
        job.progressed.connect(self._show)
        job.ended.connect(lambda: self._finish(job))
        if self._reveal.interval():
            self._reveal.start()
        else:
            self.show()
        return job

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._show(Step("Stopping"))

    def _show(self, step: Step) -> None:
        # Very large totals are bytes, which nobody wants to read.
        amount = f"{step.done:,} of {step.total:,}" if step.total < 200_000 else f"{step.done / step.total:.0%}"
        self._stage.setText(f"{step.stage}: {amount}" if step.total else f"{step.stage}…")
        self._bar.setRange(0, 1000 if step.total else 0)
        self._bar.setValue(1000 * step.done // step.total if step.total else 0)

    def _finish(self, job: Job) -> None:
        if self._job is job:
            self._job = None
            self.hide()


class Toast(QFrame):
    """A passing remark that floats at the foot of `parent`. After an edit, it offers Undo."""

    _MILLISECONDS = 6000

    def __init__(self, parent: QWidget, undo: Callable[[], object]) -> None:
        super().__init__(parent)
        self._host = parent
        self.setProperty("kind", "toast")
        self.message = label()
        self._undo = button("Undo", on_click=undo, kind="link")
        self._undo.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = row(self.message, self._undo, gap=MARGIN)
        layout.setContentsMargins(MARGIN, 10, MARGIN, 10)
        self.setLayout(layout)
        self._timer = QTimer(self, singleShot=True, interval=self._MILLISECONDS)
        self._timer.timeout.connect(self.clear)
        parent.installEventFilter(self)
        self.hide()

    def say(self, text: str, undoable: bool = False) -> None:
        self.message.setText(
            self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self._host.width() - 200)
        )
        self.setAccessibleName(text)
        self._undo.setVisible(undoable)
        self.show()
        self._place()
        self.raise_()
        self._timer.start()

    def clear(self) -> None:
        self.hide()
        self.message.clear()
        self.setAccessibleName("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        self.adjustSize()
        self.move(GAP + 2, self._host.height() - self.height() - GAP - 2)


def confirm(parent: QWidget, title: str, text: str, action: str) -> bool:
    """Ask before something that matters. Cancel is the default."""
    return confirm_with_option(parent, title, text, action, None) is not None


def confirm_with_option(parent: QWidget, title: str, text: str, action: str, option: str | None) -> bool | None:
    """Whether the user ticked the `option`, or None if they cancelled."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    accept = box.addButton(action.replace("&", "&&"), QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    tick = QCheckBox(option or "")
    if option:
        box.setCheckBox(tick)
    box.exec()
    box.deleteLater()
    return tick.isChecked() if box.clickedButton() is accept else None
