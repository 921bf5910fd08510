"""The controls under a picture with which one of its faces is chosen, boxed and named."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from facelens_ui.context import AppContext
from facelens_ui.tabs.gallery.box_view import BoxView
from facelens_ui.tabs.gallery.page import panel_button
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import button, label, row, set_caption
from facelens_ui.widgets.name_field import NameField


class NamingBar(QFrame):
    named = Signal(str)

    def __init__(self, context: AppContext, view: BoxView) -> None:
        super().__init__()
        self._view = view
        self.setProperty("kind", "bar")
        self.field, self.hint = NameField(context), label("Opening…", "muted")
        self.field.setFixedWidth(200)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._save = button("Name this face", on_click=lambda: self.named.emit(self.field.text()))
        self._next = panel_button("Next face", "arrow-right", self._choose_next, "Ctrl+N")
        self._draw = panel_button("Draw a box", "vector-square-plus", view.start_drawing, "Ctrl+B")
        self._line = row(self._next, self._draw, self.hint, self.field, self._save)
        self._line.setContentsMargins(MARGIN, GAP, MARGIN, GAP)
        self._line.setStretchFactor(self.hint, 1)
        self.setLayout(self._line)
        self.field.entered.connect(self._save.click)
        self.field.meaning_changed.connect(self._enable)
        view.changed.connect(self._describe)
        view.entered.connect(self.field.setFocus)
        self._enable()

    def add(self, *parts: QWidget) -> None:
        """Before the name."""
        for part in parts:
            self._line.insertWidget(self._line.indexOf(self.field), part)

    def _describe(self) -> None:
        view = self._view
        mark = None if view.chosen is None else view.faces[view.chosen]
        if view.drawn:
            self.hint.setText("Drag round the face. Arrows move the box, Shift+arrows size it.")
        elif mark:
            self.hint.setText(f"Named {mark.name} automatically." if mark.automatic else mark.name or "")
            self.field.setFocus()
        elif view.quiet:
            names = [each.name for each in view.faces if each.name]
            self.hint.setText(", ".join(names) or ("Click a face to name it." if view.faces else ""))
        else:
            self.hint.setText("Click the face that you want to name." if view.faces else "No face was found.")
        if view.quiet:
            self.field.clear()
            self.field.setPlaceholderText("Someone else?" if mark and mark.name else "Who is this?")
        self._enable()

    def _enable(self) -> None:
        view = self._view
        chosen = bool(view.drawn) or view.chosen is not None
        set_caption(self._save, self.field.caption("Name this face"))
        self._next.setEnabled(bool(view.faces))
        self._draw.setEnabled(view.boxes_shown and not view.bounds.isEmpty())
        self._save.setEnabled(chosen and bool(self.field.text().strip()))
        for part in (self.field, self._save):
            part.setVisible(chosen or not view.quiet)

    def _choose_next(self) -> None:
        view = self._view
        view.choose(0 if view.chosen is None else (view.chosen + 1) % len(view.faces))
