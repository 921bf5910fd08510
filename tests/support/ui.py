"""Acting on the window as a user does."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel


def find_button(parent, name):
    """The visible button with this accessible name."""
    found = [b for b in parent.findChildren(QAbstractButton) if b.accessibleName() == name and b.isVisible()]
    assert found, f"There is no button {name!r} by {visible_text(parent)!r}"
    return found[0]


def click(parent, name):
    QTest.mouseClick(find_button(parent, name), Qt.MouseButton.LeftButton)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(9, 9), *how))
    QApplication.sendEvent(window, QDropEvent(QPointF(9, 9), *how))


def settle(qtbot, window):
    """Wait until every job has ended, and the jobs that those started."""
    for _ in range(2):
        qtbot.waitUntil(lambda: window.context.jobs.idle, timeout=120_000)
        qtbot.wait(5)


def captions(grid):
    return [(tile.title, tile.detail) for tile in grid.tiles]


def visible_text(parent):
    return "\n".join(label.text() for label in parent.findChildren(QLabel) if label.isVisible())
