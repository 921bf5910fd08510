"""Asking for a person's name."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from facelens_ui.context import AppContext
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import Action, Dialog, button, column, label, row, set_caption
from facelens_ui.widgets.name_field import NameField


class NameDialog(Dialog):
    """`action` is the main button's text and what it does with the name. `other` is a way out that needs no name.

    `field` replaces the usual one, in which a name that nobody has makes a new person.
    """

    def __init__(
        self,
        context: AppContext,
        parent: QWidget,
        question: str,
        action: tuple[str, Callable[[str], object]],
        name: str = "",
        other: Action | None = None,
        field: NameField | None = None,
    ) -> None:
        super().__init__(parent, action[0])
        self.field = field or NameField(context)
        self.field.setText(name)
        self.field.selectAll()
        accept = button(action[0], on_click=self.accept, kind="primary")
        self.field.entered.connect(accept.click)
        accept.setEnabled(bool(name))
        self.field.textChanged.connect(lambda text: accept.setEnabled(bool(text.strip())))
        self.field.meaning_changed.connect(lambda: set_caption(accept, self.field.caption(action[0])))
        self.accepted.connect(lambda: action[1](self.field.text()))
        buttons = row(None, button("Cancel", on_click=self.reject), accept)
        if other:
            way_out = button(other[0], on_click=self.reject)
            way_out.clicked.connect(lambda: other[1]())
            buttons.insertWidget(0, way_out)
        self.setLayout(column(label(question, "heading", wrap=True), self.field, buttons, margin=24, gap=MARGIN))
