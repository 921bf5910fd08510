"""Asking for a date, of which the year is enough."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from facelens.dates import PartialDate
from facelens.errors import UsageError
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import explain, spelt_date
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.basics import Dialog, button, column, label, row


class DateDialog(Dialog):
    """It says how it reads what is typed, and stays open if `change` refuses that. An empty field means None."""

    def __init__(
        self,
        desk: Desk,
        question: str,
        advice: str,
        present: PartialDate | None,
        change: Callable[[Workspace, PartialDate | None], str],
    ) -> None:
        super().__init__(desk.tab, "Set the date", 460)
        self._desk = desk
        self._change = change
        self.field = QLineEdit(
            str(present or "")[:16].replace("T", " "), placeholderText="1987, June 1987 or 1987-06-14"
        )
        self.field.setAccessibleName(question)
        self.field.selectAll()
        self._reading = label(kind="muted", wrap=True)
        save = button("Save", on_click=self._save, kind="primary")
        save.setDefault(True)
        buttons = row(None, button("Cancel", on_click=self.reject), save)
        parts = (label(question, "subtitle", wrap=True), label(advice, "muted", wrap=True), self.field, self._reading)
        self.setLayout(column(*parts, buttons, margin=24, gap=10))
        self.field.textChanged.connect(self._describe)
        self._describe()

    def _typed(self) -> PartialDate | None:
        text = self.field.text().strip()
        return spelt_date(text) or PartialDate.of(text) if text else None

    def _describe(self) -> None:
        try:
            when = self._typed()
        except UsageError:
            when = None
        self._reading.setText(when.in_words() if when else "")

    def _save(self) -> None:
        try:
            when = self._typed()
        except UsageError as error:
            return self._refuse(error)
        self._desk.edit(lambda workspace: self._change(workspace, when), self.accept, self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._reading.setText(explain(error))
