"""Someone at the Gallery tab."""

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog

from facelens_ui.theme import PAGE_MARGIN
from tests.support.ui import click, drop, settle

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


class User:
    """Each act waits until the window has dealt with it."""

    def __init__(self, qtbot, window, monkeypatch):
        self.qtbot, self.window, self.monkeypatch = qtbot, window, monkeypatch
        self.tab = window.current_tab
        self.wait()

    @property
    def dialog(self):
        return next(dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible())

    @property
    def front(self):
        return QApplication.activeModalWidget() or self.window

    def wait(self):
        settle(self.qtbot, self.window)
        self.front.activateWindow()
        settle(self.qtbot, self.window)

    def drop(self, *paths):
        drop(self.window, *paths)
        self.wait()

    def click(self, name):
        click(self.front, name)
        self.wait()

    def click_tile(self, grid, row, modifiers=Qt.KeyboardModifier.NoModifier):
        middle = grid.visualRect(grid.model().index(row)).center()
        QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, modifiers, middle)
        self.wait()

    def click_photo(self, view, index, modifiers=Qt.KeyboardModifier.NoModifier):
        view.go_to(index)
        self.wait()
        left, top, width, height = view.places.area(index)
        middle = QPointF(PAGE_MARGIN + left + width / 2, top + height / 2 - view.verticalScrollBar().value())
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifiers, middle.toPoint())
        self.wait()

    def search(self, text):
        self.press(Key.Key_F, CTRL)
        self.enter(text)

    def press(self, key, modifiers=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(self.front.windowHandle(), key, modifiers)
        self.wait()

    def enter(self, text):
        for letter in text:
            QTest.keyClick(QApplication.focusWidget(), letter)
        QTest.keyClick(QApplication.activePopupWidget() or QApplication.focusWidget(), Key.Key_Return)
        self.wait()

    def menu(self, text):
        """Those of the page in front come first."""
        actions = self.tab.page.findChildren(QAction) + self.window.findChildren(QAction)
        next(action for action in actions if action.text().replace("&", "").startswith(text)).trigger()
        self.wait()

    def will_answer(self, name):
        """The next question, which blocks until it is answered."""

        def answer():
            box = QApplication.activeModalWidget()
            if box and box.inherits("QMessageBox"):
                timer.stop()
                next(button for button in box.buttons() if button.text().replace("&", "") == name).click()

        timer = QTimer(self.window, interval=5)
        timer.timeout.connect(answer)
        timer.start()

    def will_choose(self, path):
        self.monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        for method in ("getOpenFileName", "getSaveFileName"):
            self.monkeypatch.setattr(QFileDialog, method, lambda *_: (str(path), ""))
