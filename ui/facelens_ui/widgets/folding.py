"""The head of a page, which slides away when the list below it is scrolled."""

from PySide6.QtCore import QEvent, QObject, QSize, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QSizePolicy, QWidget


class FoldingHead(QWidget):
    """The wheel folds it before the list moves, and unfolds it once the list is back at its top."""

    folded = Signal(bool)
    """Whether most of it is out of sight."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self._offset = 0
        self._views: list[QAbstractScrollArea] = []
        content.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        QApplication.instance().focusChanged.connect(self._focus_moved)  # type: ignore[union-attr]

    def follow(self, view: QAbstractScrollArea) -> None:
        self._views.append(view)
        view.viewport().installEventFilter(self)
        view.verticalScrollBar().valueChanged.connect(self._scrolled)

    def unfold(self) -> None:
        self._slide_to(0)

    def sizeHint(self) -> QSize:
        return QSize(self._content.minimumSizeHint().width(), max(0, self._full_height() - self._offset))

    def minimumSizeHint(self) -> QSize:
        return QSize(self._content.minimumSizeHint().width(), 0)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._slide_to(self._offset)
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if view := next(filter(QWidget.isVisible, self._views), None):
            self._take_wheel(view, event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        view = watched.parent()
        return (
            isinstance(event, QWheelEvent) and isinstance(view, QAbstractScrollArea) and self._take_wheel(view, event)
        )

    def _take_wheel(self, view: QAbstractScrollArea, event: QWheelEvent) -> bool:
        bar = view.verticalScrollBar()
        down = -(event.pixelDelta().y() or event.angleDelta().y())
        folds = down > 0 and self._offset < self._full_height() and bar.maximum() > 0
        unfolds = down < 0 and self._offset > 0 and bar.value() == 0
        if event.modifiers() or not (folds or unfolds):
            return False
        self._slide_to(self._offset + down)
        return True

    def _scrolled(self, value: int) -> None:
        if value:
            self._slide_to(self._full_height())

    def _focus_moved(self, _: QWidget | None, now: QWidget | None) -> None:
        if now is not None and self.isAncestorOf(now):
            self.unfold()

    def _full_height(self) -> int:
        return self._content.sizeHint().height()

    def _slide_to(self, offset: int) -> None:
        height = self._full_height()
        self._offset = min(max(offset, 0), height)
        self._content.setGeometry(0, -self._offset, self.width(), height)
        self.updateGeometry()
        self.folded.emit(2 * self._offset > height)
