"""Yes, No and Back, for a question that came from another tab."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from facelens.workflows.explain import WhyQuestion, say_yes
from facelens.workflows.people import reject_faces
from facelens_ui.context import AppContext
from facelens_ui.widgets.basics import button, row, set_caption

_WIDEST_NAME = 110


class ReplyBar(QWidget):
    """The tab places `back` apart. An answer is about the name that is being explained, and leads back too."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._question: WhyQuestion | None = None
        self._name = ""
        self.back = button("Back", "arrow-left", context.went_back.emit, "quiet")
        self._no = button("No", None, self._say_no, shortcut="Ctrl+R")
        self._yes = button("Yes", None, self._say_yes, "primary", "Ctrl+Return")
        self.setLayout(row(self._no, self._yes))
        self.ask(None, None)

    def ask(self, question: WhyQuestion | None, name: str | None) -> None:
        self._question = question
        self._name = name or ""
        in_library = bool(question and isinstance(question.subject, int))
        self.back.setVisible(question is not None)
        self.setVisible(bool(question and name and (in_library or question.confirm)))
        shown = self.fontMetrics().elidedText(self._name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
        set_caption(self._yes, f"Yes, this is {shown}")

    def _say_yes(self) -> None:
        if self._question:
            self._answer(partial(say_yes, question=self._question, name=self._name))

    def _say_no(self) -> None:
        """Nothing is kept about a face that is not in the library."""
        if self._question and isinstance(face := self._question.subject, int):
            self._answer(partial(reject_faces, faces=[face], name=self._name))
        else:
            self.back.click()

    def _answer(self, change: partial[str]) -> None:
        def done(title: str) -> None:
            self._context.edited.emit(title)
            self.back.click()

        self._context.edit(self, change, done)
