"""The first start, which asks what the user would like to do."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QPushButton

from facelens_ui.models_dialog import ModelsDialog, download_size
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.theme import GAP, MARGIN, NAMED, icon
from facelens_ui.widgets.basics import Paragraph, button, column, frame, label, row


class Welcome(Page):
    def __init__(self, desk: Desk, adder: Adder) -> None:
        super().__init__(desk)
        self._declined = False
        choose = button("Choose a folder", on_click=partial(self._with_models, adder.choose_scan), kind="primary")
        cards = row(
            None,
            _card(
                "image-multiple-outline",
                "Name my photos",
                "FaceLens groups the faces in a folder, and you name each person once.",
                choose,
            ),
            _card(
                "video-outline",
                "Recognise people live",
                "Add yourself from the camera in ten seconds, or take a group’s attendance.",
                button("Open the camera", on_click=partial(self._open_tab, "Live")),
            ),
            _card(
                "vector-polyline",
                "See how it works",
                "Compare two faces point by point, and train the methods of five papers.",
                button("Compare two faces", on_click=partial(self._open_tab, "Matches")),
            ),
            None,
            gap=MARGIN,
        )
        add = button("Add a folder of people", on_click=partial(self._with_models, adder.choose_folder), kind="link")
        get = button("Get them now", on_click=lambda: ModelsDialog(self.context, self).open(), kind="link")
        needed = label(f"FaceLens will ask before it downloads its face models ({download_size()}, once).", "muted")
        self._about_models = frame("", row(None, needed, get, None, gap=4))
        self._about_models.hide()
        title = label("What would you like to do?", "display")
        promise = label("Everything stays on this computer, and your photos are never changed.", "lead")
        for text in (title, promise):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        notes = column(
            row(None, label("Are your photos already sorted by person?", "muted"), add, None, gap=4),
            self._about_models,
            gap=GAP,
        )
        layout = column(None, column(title, promise, gap=12), cards, notes, None, gap=36)
        layout.setContentsMargins(0, 0, 0, 40)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def reload(self) -> None:
        workspace = self.context.workspace
        shown = self._about_models.setVisible
        self.context.jobs.run(self, lambda _: workspace.models.built_in, shown, lambda _: None, "load")

    def showEvent(self, event: QShowEvent) -> None:
        self.context.welcoming.emit(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.context.welcoming.emit(False)

    def _open_tab(self, name: str) -> None:
        self._with_models(partial(self.context.tab_asked.emit, name))

    def _with_models(self, go_on: Callable[[], object]) -> None:
        def answered() -> None:
            self._declined = True
            go_on()

        def ask_if(missing: bool) -> None:
            if missing and not self._declined:
                ModelsDialog(self.context, self, answered).open()
            else:
                go_on()

        workspace = self.context.workspace
        self.context.jobs.run(self, lambda _: workspace.models.built_in, ask_if, lambda _: ask_if(True), "ask")


def _card(icon_name: str, title: str, text: str, action: QPushButton) -> QFrame:
    picture = QLabel()
    picture.setPixmap(icon(icon_name, NAMED).pixmap(QSize(36, 36)))
    action.setStyleSheet("padding-top: 8px; padding-bottom: 8px")
    made = frame(
        "card",
        column(picture, label(title, "subtitle"), Paragraph(text), None, action, margin=24, gap=10),
    )
    made.setFixedSize(312, 228)
    return made
