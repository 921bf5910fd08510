"""The opened photos in a row, each with who is in it."""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QImage
from PySide6.QtWidgets import QListView

from facelens.errors import PhotoError
from facelens.vision.faces import resized
from facelens.vision.photos import Photo, decode_photo, encode_jpeg
from facelens.workflows.identify import IdentifiedPhoto
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.theme import font
from facelens_ui.widgets.basics import plain_tip
from facelens_ui.widgets.images import rounded, to_qimage

_SIDE = 64
_KEPT_THUMBNAILS = 400
# So many photos are identified within a second or two.
_SOON = 24

Index = QModelIndex | QPersistentModelIndex


def title_of(photo: IdentifiedPhoto) -> str:
    return photo.path.name if photo.path else "Pasted picture"


def thumbnail_of(photo: Photo) -> bytes:
    return encode_jpeg(resized(photo.pixels, min(1, 2 * _SIDE / min(photo.pixels.shape[:2]))), 80)


def summary_of(photo: IdentifiedPhoto) -> str:
    if photo.error:
        return "Not readable"
    if not photo.faces:
        return "No face" if photo.described_by else "Waiting"
    names = [face.name for face in photo.faces if face.name]
    unknown = len(photo.faces) - len(names)
    return ", ".join(names + ([f"{unknown} unknown"] if unknown else []))


class PhotoList(QAbstractListModel):
    """A thumbnail comes with its photo's result, or is read when its row comes into view before that."""

    def __init__(self, context: AppContext, parent: QListView) -> None:
        super().__init__(parent)
        self.photos: list[IdentifiedPhoto] = []
        self._context = context
        self._thumbnails: OrderedDict[int, QIcon] = OrderedDict()
        self._wanted: dict[int, None] = {}
        self._coming: tuple[Job | None, Sequence[int]] = (None, ())
        self._soon = QTimer(self, singleShot=True, interval=20)
        self._soon.timeout.connect(self._fetch)
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(QColor(128, 137, 152, 60))
        self._blank = untinted_icon(blank, _SIDE)

    def replace(self, photos: Sequence[IdentifiedPhoto]) -> None:
        self.beginResetModel()
        self.photos = list(photos)
        self._thumbnails.clear()
        self._wanted.clear()
        self._fetch()
        self.endResetModel()

    def expect(self, rows: Sequence[int], job: Job) -> None:
        """`job` will identify these rows in turn, so the first of them need not be decoded a second time."""
        self._coming = (job, rows[:_SOON])
        job.ended.connect(lambda: self._stop_expecting(job))

    def update(self, results: Sequence[tuple[int, IdentifiedPhoto]]) -> None:
        for row, photo in results:
            self.photos[row] = photo
        rows = [row for row, _ in results]
        self.dataChanged.emit(self.index(min(rows)), self.index(max(rows)))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.photos)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = index.row()
        photo = self.photos[row]
        if role == Qt.ItemDataRole.DisplayRole:
            return summary_of(photo)
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain_tip(f"{title_of(photo)}\n{photo.error or summary_of(photo)}")
        if role == Qt.ItemDataRole.DecorationRole:
            if row not in self._thumbnails and row not in self._wanted and not self._is_coming(row):
                self._wanted[row] = None
                self._soon.start()
            return self._thumbnails.get(row, self._blank)
        return None

    def _is_coming(self, row: int) -> bool:
        return row in self._coming[1] and not self.photos[row].described_by

    def _stop_expecting(self, job: Job) -> None:
        if self._coming[0] is job:
            self._coming = (None, ())
            self.dataChanged.emit(self.index(0), self.index(len(self.photos) - 1))

    def _fetch(self) -> None:
        # Rows asked for long ago have scrolled out of sight.
        self._wanted = dict.fromkeys(row for row in list(self._wanted)[-40:] if not self._is_coming(row))
        wanted = [(row, self.photos[row]) for row in self._wanted]

        def thumbnails() -> Iterator[tuple[int, QImage]]:
            for row, photo in wanted:
                with suppress(PhotoError):
                    jpeg = photo.thumbnail or thumbnail_of(photo.read(4 * _SIDE))
                    yield row, to_qimage(decode_photo(jpeg).pixels)

        self._context.jobs.run(self, lambda _: thumbnails(), slot="thumbnails").produced.connect(self._arrived)

    def _arrived(self, thumbnails: list[tuple[int, QImage]]) -> None:
        for row, image in thumbnails:
            self._wanted.pop(row, None)
            self._thumbnails[row] = untinted_icon(image, _SIDE)
            self.dataChanged.emit(self.index(row), self.index(row))
        while len(self._thumbnails) > _KEPT_THUMBNAILS:
            self._thumbnails.popitem(last=False)


class FilmStrip(QListView):
    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.list = PhotoList(context, self)
        self.setModel(self.list)
        self.setAccessibleName("Opened photos")
        self.setFont(font(12))
        lay_out_as_strip(self, _SIDE, QSize(_SIDE + 44, _SIDE + self.fontMetrics().height() + 14))


def lay_out_as_strip(view: QListView, icon_side: int, cell: QSize) -> None:
    view.setViewMode(QListView.ViewMode.IconMode)
    view.setMovement(QListView.Movement.Static)
    view.setWrapping(False)
    view.setUniformItemSizes(True)
    view.setIconSize(QSize(icon_side, icon_side))
    view.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    view.setProperty("kind", "strip")
    view.setStyleSheet(f"QListView::item {{ width: {cell.width()}px; height: {cell.height() - 8}px; }}")
    view.setFixedHeight(cell.height() + 14)


def untinted_icon(image: QImage, side: int, radius: float = 6) -> QIcon:
    """Qt would wash a selected picture with the accent colour."""
    pixmap = rounded(image, side, radius)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
