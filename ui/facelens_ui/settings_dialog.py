"""The risk, the models, the device and the library's folder."""

from dataclasses import asdict, replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QComboBox, QLayout, QLineEdit, QStackedWidget, QWidget

from facelens.compute.folders import default_library
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.models_page import ModelsPage
from facelens_ui.phrases import explain
from facelens_ui.preferences import Preferences
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import Dialog, button, column, frame, label, page_bar, row
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.pickers import local_files, pick_folder

_RISKS = {0.05: "names the most people", 0.01: "recommended", 0.001: "careful", 0.0001: "very careful"}
_DEVICES = {"auto": "Automatic", "cpu": "CPU", "gpu": "GPU", "cuda": "NVIDIA GPU, through CuPy"}


class SettingsDialog(Dialog):
    def __init__(self, context: AppContext, parent: QWidget) -> None:
        super().__init__(parent, "Settings", 660)
        self._context = context
        self.setAcceptDrops(True)
        now = context.preferences
        self.risk = QComboBox()
        self.device = QComboBox()
        for risk in sorted({*_RISKS, now.risk}, reverse=True):
            self.risk.addItem(f"1 in {1 / risk:,.0f} ({_RISKS.get(risk, 'your own')})", risk)
        self.risk.setCurrentIndex(self.risk.findData(now.risk))
        for name, title in _DEVICES.items():
            self.device.addItem(title, name)
        self.device.setCurrentIndex(self.device.findData(now.device))
        self.models = QLineEdit(now.models, placeholderText="The downloaded models")
        self.library = QLineEdit(now.library, placeholderText=str(default_library()))
        self.notice = Notice()
        save = button("Save", on_click=self._check, kind="primary")
        save.setDefault(True)
        device = self._section("Device", self.device, "Automatic uses a GPU only where it is right and faster.")
        self._device_status = label("", "muted", wrap=True)
        device.addWidget(self._device_status)
        general = column(
            self._section("Risk of naming a stranger", self.risk, "A lower risk leaves more faces unknown."),
            self._section(
                "Models folder", self.models, "Choose one only for weights that the Models page does not list."
            ),
            device,
            self._section("Library folder", self.library, "Opens the library there. Nothing is moved or deleted."),
            None,
            self.notice,
            row(None, button("Cancel", on_click=self.reject), save),
            gap=MARGIN + 2,
        )
        self.pages = page_bar("Settings pages", ("General", "Models"))
        self.models_page = ModelsPage(context)
        stack = QStackedWidget()
        for page in (frame("", general), self.models_page):
            stack.addWidget(page)
        self.pages.currentChanged.connect(stack.setCurrentIndex)
        self.setLayout(column(self.pages, stack, margin=MARGIN, gap=MARGIN))
        self.resize(660, 620)
        context.workspace_changed.connect(self._follow_models)
        workspace = context.workspace
        context.jobs.run(
            self,
            lambda _: workspace.models.device.status,
            self._device_status.setText,
            lambda error: self._device_status.setText(explain(error)),
            "device",
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.pages.setCurrentIndex(1)
        self.models_page.changes.take_in(local_files(event.mimeData()))

    def _follow_models(self) -> None:
        self.models.setText(self._context.preferences.models)

    def _section(self, title: str, field: QComboBox | QLineEdit, help_text: str) -> QLayout:
        field.setAccessibleName(title)
        line = row(field)
        if isinstance(field, QLineEdit):
            choose = button("Choose…", on_click=lambda: field.setText(str(pick_folder(self, title) or field.text())))
            choose.setAccessibleName(f"Choose the {title.lower()}")
            line.addWidget(choose)
        return column(label(title, "heading"), line, label(help_text, "muted"), gap=4)

    def _check(self) -> None:
        chosen = Preferences(
            self.library.text().strip(), self.models.text().strip(), self.device.currentData(), self.risk.currentData()
        )

        def try_out(workspace: Workspace) -> object:
            return workspace.models, workspace.library_state()

        self._context.jobs.run(
            self, lambda _: try_out(chosen.workspace()), lambda _: self._save(chosen), self.notice.show_error, "check"
        )

    def _save(self, chosen: Preferences) -> None:
        # What came from this run's command line and was left alone is not made permanent.
        before = asdict(self._context.preferences)
        replace(Preferences.load(), **{key: new for key, new in asdict(chosen).items() if new != before[key]}).save()
        if chosen != self._context.preferences:
            self._context.apply(chosen)
        self.accept()
