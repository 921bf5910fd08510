"""A timeline with its scrubber, and the tools that go above it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QSlider, QWidget

from facelens.dates import PartialDate
from facelens.workflows.records import Timeline
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery import photo_actions
from facelens_ui.tabs.gallery.page import Desk, Reel
from facelens_ui.tabs.gallery.sharing.dialog import ShareDialog
from facelens_ui.tabs.gallery.timeline.scrubber import Scrubber
from facelens_ui.tabs.gallery.timeline.view import TimelineView
from facelens_ui.widgets.basics import button, frame, label, row

_ROW_HEIGHTS = (84, 110, 134, 160, 200, 250, 320)
_USUAL_SIZE = 3
_SIZE_SETTING = "gallery/photo size"


class PhotoBrowser(QWidget):
    """The page places `tools`, which are the size of the photos, or what can be done with the selected ones."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._found: Timeline | None = None
        self._people: list[str] = []
        self.view = TimelineView(desk.context, desk.photos, _ROW_HEIGHTS[_USUAL_SIZE])
        self.scrubber = Scrubber(self.view)
        self.setLayout(row(self.view, self.scrubber, gap=0))
        self.setFocusProxy(self.view)

        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setMaximum(len(_ROW_HEIGHTS) - 1)
        self.size_slider.setValue(_USUAL_SIZE)
        self.size_slider.setAccessibleName("Size of the photos")
        self.size_slider.setToolTip("Size of the photos (+ and -)")
        self.size_slider.setPageStep(1)
        self.size_slider.setFixedWidth(96)
        self.size_slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.size_slider.valueChanged.connect(self._resize_photos)
        self._sizing = frame(
            "", row(self._zoom_button("minus", -1), self.size_slider, self._zoom_button("plus", 1), gap=0)
        )
        self._count = label(kind="heading")
        self._selection = frame(
            "",
            row(
                self._count,
                button("Set the date…", "calendar-edit", self._ask_date),
                button("Share the selected", "export-variant", self.share, "primary"),
                button("Select none", "close", lambda: self.view.choose(set()), "subtle", show_text=False),
            ),
        )
        self.tools = frame("", row(self._sizing, self._selection))
        self.tools.setFixedHeight(36)
        self._describe()

        self._add_action("Share…", "Ctrl+E", self.share)
        self._add_action("Set the date…", "Ctrl+T", self._ask_date)
        self._add_action("Show in folder", "Ctrl+L", lambda: self._with_current(photo_actions.show_in_folder))
        self._add_action("Open in another program", "", lambda: self._with_current(photo_actions.open_elsewhere))
        self.view.opened.connect(self._open)
        self.view.selection_changed.connect(self._describe)
        self.view.zoom_asked.connect(self._zoom)
        desk.forgotten.connect(self.clear)

    def show_timeline(self, found: Timeline, people: list[str], born: PartialDate | None) -> None:
        """Newest first, and undated last. `people` are those whom it was searched for."""
        self._found = found
        self._people = people
        dated = np.count_nonzero(found.rows["date"])
        self.view.born = born
        self.view.show_photos(np.concatenate([found.rows[:dated][::-1], found.rows[dated:]]))

    def clear(self) -> None:
        self._found = None
        self.view.clear()

    def share(self) -> None:
        """The selected photos, or else all."""
        if photos := self.view.selected or self.view.ids:
            ShareDialog(self._desk, photos, self._people).open()

    def showEvent(self, event: QShowEvent) -> None:
        """The size is one for all timelines."""
        self.size_slider.setValue(int(str(self._desk.context.state.value(_SIZE_SETTING, _USUAL_SIZE))))

    def _zoom_button(self, icon: str, step: int) -> QPushButton:
        title = "Larger photos" if step > 0 else "Smaller photos"
        made = button(title, f"magnify-{icon}-outline", lambda: self._zoom(step), "subtle", show_text=False)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return made

    def _zoom(self, step: int) -> None:
        self.size_slider.setValue(self.size_slider.value() + step)

    def _resize_photos(self, size: int) -> None:
        self._desk.context.state.setValue(_SIZE_SETTING, size)
        self.view.set_row_height(_ROW_HEIGHTS[size])

    def _add_action(self, title: str, keys: str, act: Callable[[], object]) -> None:
        self.view.addAction(title, keys).triggered.connect(lambda: act())

    def _current(self) -> list[int]:
        current = self.view.current
        return [] if current is None else [int(self.view.places.photos["id"][current])]

    def _with_current(self, act: Callable[[Desk, int], object]) -> None:
        for photo in self._current():
            act(self._desk, photo)

    def _ask_date(self) -> None:
        if photos := self.view.selected or self._current():
            photo_actions.ask_date(self._desk, photos)

    def _describe(self) -> None:
        selected = len(self.view.selected)
        self._count.setText(f"{count(selected, 'photo')} selected ")
        self._selection.setVisible(bool(selected))
        self._sizing.setVisible(not selected and bool(self.view.places.rows))

    def _open(self, index: int) -> None:
        seen = self._found.seen if self._found else {}
        moments = {photo: each.moment for photo, each in seen.items() if each.moment}
        self._desk.view.emit(Reel(self.view.ids, moments=moments, people=self._people), index)


def contents_in_words(found: Timeline) -> str:
    """Such as "412 photos and 9 videos, 2004 to 2026"."""
    videos = int(np.count_nonzero(found.rows["duration"] >= 0))
    kinds = ((len(found.rows) - videos, "photo"), (videos, "video"))
    contents = " and ".join(count(number, kind) for number, kind in kinds if number) or "No photos"
    dates = found.rows["date"][: np.count_nonzero(found.rows["date"])]
    years = dict.fromkeys(dates[end][:4].decode() for end in (0, -1)) if len(dates) else ()
    return ", ".join(filter(None, [contents, " to ".join(years)]))
