"""The tab: its pages, and the data that they work on."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QPushButton, QStackedWidget

from facelens.evaluation.orl import has_sample_faces, sample_faces
from facelens.vision.photo_files import PICTURE_SUFFIXES
from facelens_ui.context import AppContext
from facelens_ui.tabs.training.controls import named
from facelens_ui.tabs.training.evaluate_page import EvaluatePage
from facelens_ui.tabs.training.page import Bench, Page
from facelens_ui.tabs.training.reproduce_page import ReproducePage
from facelens_ui.tabs.training.timed_bar import TimedBar
from facelens_ui.tabs.training.train_page import TrainPage
from facelens_ui.widgets.basics import button, column, export_button, label, page_bar, tool_bar, with_menu
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.pickers import pick_folder
from facelens_ui.widgets.tab import Tab

_SAMPLES = "samples"


class TrainingTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.bench = bench = Bench(context, Notice(), TimedBar())
        self.training = TrainPage(bench, *self._offers("Choose a folder of people…"))
        self.evaluating = EvaluatePage(bench, *self._offers("Choose a folder of people…"))
        self.reproducing = ReproducePage(bench, *self._offers("Choose the data…"))
        self._pages = QStackedWidget()
        self.modes = page_bar("Train, evaluate or reproduce", ("Train", "Evaluate", "Reproduce"))
        for page in (self.training, self.evaluating, self.reproducing):
            self._pages.addWidget(page)
        self.data = named(QComboBox(), "Data")
        self.data.setMinimumWidth(200)
        self.data.addItem("The library", None)
        if has_sample_faces():
            self.data.addItem("Sample faces (ORL)", _SAMPLES)
        exports = with_menu(export_button())
        self.export_menu = exports.menu()
        folder = button("Choose a folder", "folder-open-outline", self.choose_files, show_text=False)
        layout = column(
            tool_bar(self.modes, None, label("Data", "muted"), self.data, folder, exports),
            bench.bar,
            bench.notice,
            gap=0,
        )
        layout.addWidget(self._pages, 1)
        self.setLayout(layout)

        self.export_menu.aboutToShow.connect(self._fill_exports)
        self.modes.setCurrentIndex(context.state.value("training/mode") == "Evaluate")
        for chosen in (self.modes.currentChanged, self.data.currentIndexChanged):
            chosen.connect(bench.notice.hide)
            chosen.connect(self._refresh)
        context.library_changed.connect(self._refresh)
        context.person_erased.connect(self._forget_faces)
        context.workspace_changed.connect(self._forget_faces)
        self._refresh()

    @property
    def page(self) -> Page:
        return (self.training, self.evaluating, self.reproducing)[self.modes.currentIndex()]

    def choose_files(self) -> None:
        if folder := pick_folder(self, "Choose a folder with a sub-folder for each person"):
            self.open_files([folder])

    def open_files(self, paths: list[Path]) -> None:
        """A folder becomes the data, and a text file the pairs to evaluate on. Photos go to Identify."""
        if len(paths) == 1 and paths[0].is_dir():
            if self.data.findData(str(paths[0])) < 0:
                self.data.addItem(f"Folder: {paths[0].name}", str(paths[0]))
            self.data.setCurrentIndex(self.data.findData(str(paths[0])))
        elif len(paths) == 1 and paths[0].suffix.lower() in (".txt", ".csv", ".tsv"):
            self.evaluating.panel.use_pairs(paths[0])
            self.modes.setCurrentIndex(1)
        elif all(path.suffix.lower() in PICTURE_SUFFIXES for path in paths):
            super().open_files(paths)
        else:
            self.bench.notice.warn("Drop one folder that has a sub-folder for each person, or one pairs file.")

    def _offers(self, choosing: str) -> list[QPushButton]:
        """The ways to data that an empty page shows."""
        offers = [button(choosing, "folder-open-outline", self.choose_files)]
        if has_sample_faces():
            offers.insert(0, button("Use the sample faces", "account-multiple-outline", self._use_samples))
        return offers

    def _use_samples(self) -> None:
        self.data.setCurrentIndex(self.data.findData(_SAMPLES))

    def _refresh(self) -> None:
        chosen = self.data.currentData()
        try:
            self.bench.folder = sample_faces() if chosen == _SAMPLES else Path(chosen) if chosen else None
        except OSError as error:
            self.data.setCurrentIndex(0)
            return self.bench.notice.show_error(error)
        self.context.state.setValue("training/mode", self.modes.tabText(self.modes.currentIndex()))
        self._pages.setCurrentWidget(self.page)
        self.page.refresh()

    def _forget_faces(self) -> None:
        self.bench.bar.cancel()
        self.bench.notice.hide()
        for page in (self.training, self.evaluating, self.reproducing):
            page.forget_faces()

    def _fill_exports(self) -> None:
        self.export_menu.clear()
        self.page.fill_exports(self.export_menu)
