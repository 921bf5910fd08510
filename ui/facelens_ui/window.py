"""The main window: navigation, menus, and handing dropped or pasted photos to the tab in front."""

import importlib
from functools import partial

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QAbstractButton, QApplication, QMainWindow, QMessageBox, QStackedWidget, QTabBar

from facelens import __version__
from facelens.compute.model_files import WEIGHTS_SUFFIXES
from facelens_ui.context import AppContext
from facelens_ui.folder_watcher import FolderWatcher
from facelens_ui.library_menu import add_library_actions
from facelens_ui.models_banner import ModelsBanner
from facelens_ui.preferences import Preferences
from facelens_ui.search.field import SearchField
from facelens_ui.top_bar import TopBar
from facelens_ui.widgets.basics import column, frame
from facelens_ui.widgets.feedback import Notice, Toast
from facelens_ui.widgets.images import pasted_photo
from facelens_ui.widgets.pickers import local_files
from facelens_ui.widgets.tab import Tab

# Each is the class <Name>Tab of the package tabs.<name>.
TABS = {
    "Gallery": "image-multiple-outline",
    "Identify": "face-recognition",
    "Live": "video-outline",
    "Matches": "vector-polyline",
    "Training": "chart-line",
}

_SIZE = QSize(1280, 720)
# The most that a window manager adds round it.
_FRAME = QSize(16, 48)

_ABOUT = f"""FaceLens {__version__}

Recognises faces on this computer, and shows why. No photo, face or name leaves it unless you send it.

A video of someone can pass for them, so do not use it as a lock."""


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.context = context = AppContext(preferences, self)
        self.setWindowTitle("FaceLens")
        self.setAcceptDrops(True)
        self._tabs: dict[str, Tab] = {}
        self._pages = QStackedWidget()
        self._current = "Gallery"
        self._previous = "Gallery"
        self.search = SearchField(context)
        self.top_bar = TopBar(TABS, self.show_tab, self.search, self.open_settings)
        self.banner = ModelsBanner(context)
        self.notice = Notice()
        self.watcher = FolderWatcher(context)
        page = column(self.top_bar, self.banner, self.notice, gap=0)
        page.addWidget(self._pages, 1)
        content = frame("", page)
        self.setCentralWidget(content)
        self.toast = Toast(content, lambda: self._undo.trigger())
        self._add_menus()
        self.top_bar.take_over(self.menuBar())

        context.immersed.connect(self.top_bar.setHidden)
        context.failed.connect(self.notice.show_error)
        context.status.connect(self.toast.say)
        context.edited.connect(lambda title: self.toast.say(f"Done: {title}.", undoable=True))
        context.person_erased.connect(self.toast.clear)
        context.person_erased.connect(self.notice.hide)
        context.tab_asked.connect(self.show_tab)
        context.went_back.connect(lambda: self.show_tab(self._previous).setFocus())
        context.search_asked.connect(lambda terms: self.show_tab("Gallery").show_search(terms))
        context.search_left.connect(lambda: self.current_tab.setFocus())
        context.show_files.connect(lambda paths: self.show_tab("Identify").open_files(paths))
        context.identify_with.connect(lambda method: self.show_tab("Identify").choose_method(method))
        context.show_photo.connect(lambda photo: self.show_tab("Identify").open_photo(photo))
        context.show_why.connect(lambda question: self.show_tab("Matches").open_question(question))
        context.show_matches.connect(lambda *case: self.show_tab("Matches").open_faces(*case))

        self._restore_geometry()
        last = str(context.state.value("tab"))
        self.show_tab(last if last in TABS else "Gallery").setFocus()

    @property
    def current_tab(self) -> Tab:
        return self._tabs[self._current]

    def show_tab(self, name: str) -> Tab:
        if name not in self._tabs:
            package = importlib.import_module(f"facelens_ui.tabs.{name.lower()}")
            self._tabs[name] = getattr(package, f"{name}Tab")(self.context)
            self._pages.addWidget(self._tabs[name])
        self._pages.setCurrentWidget(self._tabs[name])
        if name != self._current:
            self._previous = self._current
        self._current = name
        self.top_bar.mark(name)
        # Qt hands the keyboard to the tab's first button, whose ring would puzzle someone who uses the mouse.
        if isinstance(self.focusWidget(), QAbstractButton | QTabBar):
            self._tabs[name].setFocus()
        return self._tabs[name]

    def open_settings(self) -> None:
        from facelens_ui.settings_dialog import SettingsDialog

        SettingsDialog(self.context, self).open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()) or event.mimeData().hasImage():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        # Accepting a move would let the file manager delete the originals.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._receive(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        self.context.state.setValue("tab", self._current)
        self.watcher.stop()
        for tab in self._tabs.values():
            tab.shut_down()
        # Only now has the viewer given the screen back.
        self.context.state.setValue("geometry", self.saveGeometry())
        self.context.shut_down()
        super().closeEvent(event)

    def _start_search(self) -> None:
        if self.search.isVisible():
            self.search.setFocus()

    def _restore_geometry(self) -> None:
        room = self.screen().availableSize()
        self.resize(_SIZE.boundedTo(room))
        if isinstance(geometry := self.context.state.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        elif not (room - _SIZE - _FRAME).isValid():
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _receive(self, data: QMimeData) -> None:
        paths = local_files(data)
        if paths and all(path.suffix.lower() in WEIGHTS_SUFFIXES for path in paths):
            self.banner.changes.take_in(paths)
        elif paths:
            self.current_tab.open_files(paths)
        elif photo := pasted_photo(data):
            self.current_tab.open_photo(photo)
        else:
            self.context.status.emit("The clipboard holds no picture or file.")

    def _add_menus(self) -> None:
        keys = QKeySequence.StandardKey
        file, edit, view, about = map(self.menuBar().addMenu, ("&File", "&Edit", "&View", "&Help"))
        file.addAction("&Open…", keys.Open, lambda: self.current_tab.choose_files())
        self._undo: QAction = add_library_actions(file, edit, self.context, self)
        edit.addAction("&Paste photo", keys.Paste, lambda: self._receive(QApplication.clipboard().mimeData()))
        edit.addAction("&Find", keys.Find, self._start_search)
        for number, name in enumerate(TABS, 1):
            view.addAction(f"&{name}", QKeySequence(f"Ctrl+{number}"), partial(self.show_tab, name))
        # macOS moves these three into the application's own menu.
        about.addAction("&Settings…", QKeySequence("Ctrl+,"), self.open_settings)
        about.addAction("&About FaceLens", lambda: QMessageBox.about(self, "About FaceLens", _ABOUT))
        about.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)
