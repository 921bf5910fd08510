"""Choosing files, folders, a method or a name."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QStandardPaths, Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QWidget

from facelens.methods.registry import method_class, method_names
from facelens.vision.photo_files import PICTURE_SUFFIXES, VIDEO_SUFFIXES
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
    """Every method, with the last choice remembered under `key`."""

    def __init__(self, context: AppContext, key: str) -> None:
        super().__init__()
        self.setAccessibleName("Method")
        for index, name in enumerate(method_names()):
            self.addItem(method_class(name).title, name)
            self.setItemData(index, plain_tip(method_class(name).summary), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(max(0, self.findData(context.state.value(key))))
        self.currentIndexChanged.connect(lambda: context.state.setValue(key, self.method))

    @property
    def method(self) -> str:
        return self.currentData()
