"""Choosing files, folders, a method or a name."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtCore import QMimeData, QSignalBlocker, QStandardPaths, Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from facelens.methods.registry import DEFAULT_METHOD, MethodChoice, method_class, method_names
from facelens.vision.photo_files import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from facelens.workflows.methods import method_choices
from facelens_ui.context import AppContext
from facelens_ui.widgets.basics import plain_tip

_PHOTOS = f"Pictures ({' '.join(f'*{suffix}' for suffix in sorted(PICTURE_SUFFIXES))});;All files (*)"
VIDEOS = f"Videos ({' '.join(f'*{suffix}' for suffix in sorted({*VIDEO_SUFFIXES, '.ts'}))});;All files (*)"

_PICTURES = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.PicturesLocation))
# Only for this run: a folder is often named after a person, and must not outlast their erasure.
_last_folder = str(_PICTURES if _PICTURES.is_dir() else Path.home())


def pick_photos(parent: QWidget, title: str = "Open photos") -> list[Path]:
    return pick_files(parent, title, _PHOTOS)


def pick_files(parent: QWidget, title: str, filters: str) -> list[Path]:
    return _remember(QFileDialog.getOpenFileNames(parent, title, _last_folder, filters)[0])


def pick_file(parent: QWidget, title: str, filters: str = _PHOTOS) -> Path | None:
    return next(iter(_remember([QFileDialog.getOpenFileName(parent, title, _last_folder, filters)[0]])), None)


def pick_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_remember([QFileDialog.getExistingDirectory(parent, title, _last_folder)])), None)


def pick_save_path(parent: QWidget, title: str, name: str, filters: str) -> Path | None:
    """Where to save, starting from `name`, whose suffix is added if the user types none."""
    chosen = _remember([QFileDialog.getSaveFileName(parent, title, str(Path(_last_folder, name)), filters)[0]])
    if not chosen or chosen[0].suffix:
        return next(iter(chosen), None)
    completed = chosen[0].with_suffix(Path(name).suffix)
    # The dialog has not asked about replacing this one.
    return pick_save_path(parent, title, completed.name, filters) if completed.exists() else completed


def local_files(data: QMimeData) -> list[Path]:
    """Those that were dropped or pasted."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _remember(names: list[str]) -> list[Path]:
    global _last_folder
    paths = [Path(name) for name in names if name]
    if paths:
        _last_folder = str(paths[0].parent)
    return paths


class MethodPicker(QComboBox):
    """Every method, and each trained model of another preset, with the last choice remembered under any `key`."""

    def __init__(self, context: AppContext, key: str | None = None) -> None:
        super().__init__()
        self._context = context
        self.setAccessibleName("Method")
        for name in method_names():
            self._offer(name)
        if key:
            self.choose(str(context.state.value(key, DEFAULT_METHOD)))
            self.currentIndexChanged.connect(lambda: context.state.setValue(key, self.method))
        context.library_changed.connect(self._look_for_models)
        self._look_for_models()

    @property
    def method(self) -> str:
        """A `MethodChoice.key`."""
        return self.currentData()

    def choose(self, method: str) -> None:
        if MethodChoice.of(method).name in method_names():
            self._offer(method)
            self.setCurrentIndex(self.findData(method))

    def _look_for_models(self) -> None:
        workspace = self._context.workspace
        self._context.jobs.run(self, lambda _: method_choices(workspace), self._show_models, lambda _: None, "models")

    def _show_models(self, methods: Collection[str]) -> None:
        if self.method not in methods:
            self.choose(MethodChoice.of(self.method).name)
        # The choice only moves along the list, which is no news.
        with QSignalBlocker(self):
            for index in reversed(range(self.count())):
                if self.itemData(index) not in methods:
                    self.removeItem(index)
        for method in methods:
            self._offer(method)

    def _offer(self, method: str) -> None:
        if self.findData(method) >= 0:
            return
        choice = MethodChoice.of(method)
        index = self.count() if method == choice.name else self.findData(choice.name) + 1
        with QSignalBlocker(self):
            self.insertItem(index, choice.title, method)
        self.setItemData(index, plain_tip(method_class(choice.name).summary), Qt.ItemDataRole.ToolTipRole)
