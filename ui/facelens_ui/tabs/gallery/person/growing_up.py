"""A person's best face of each year: as a strip, and played one into the next."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QImage, QKeySequence, QPainter, QPaintEvent, QPixmap, QShortcut
from PySide6.QtWidgets import QSlider, QWidget

from facelens.dates import PartialDate
from facelens.workflows import lives, people
from facelens.workflows.records import Year
from facelens_ui.search.terms import age_term, period_term, person_term
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.tiles import TILE_INSET, Tile, TileGrid
from facelens_ui.theme import PAGE_MARGIN, colours, keep_dark, set_icon
from facelens_ui.widgets.basics import Dialog, Line, button, column, inset, label, row
from facelens_ui.widgets.feedback import JobBar, Notice
from facelens_ui.widgets.images import paint_picture, to_qimage
from facelens_ui.widgets.pickers import pick_save_path

_ADULT = 18
_PLAYED_SIDE = 460
_YEAR_MILLISECONDS = 1200
# The share of each year's time in which it stands still.
_HELD = 0.55


class GrowingUp(QWidget):
    """A click on a year finds their photos of that time."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._name = ""
        self._years: Sequence[Year] = ()
        self._title = label(kind="subtitle")
        play = button("Play", "play-circle-outline", self._play, "subtle", "Ctrl+G")
        self.strip = TileGrid("Their best face of each year", desk.years, lines=1, side=104, strip=True)
        self.strip.open_on_tap(self._find)
        self.strip.add_action("Show in its photo", "Ctrl+P", partial(desk.view_face, self.strip))
        self.strip.add_action("Use as portrait", "", self._use_as_portrait)
        head = inset(row(self._title, play, None, gap=4), PAGE_MARGIN, 0, 0, 0)
        edge = PAGE_MARGIN - TILE_INSET
        self.setLayout(column(head, inset(row(self.strip), edge, 0, edge, 0), gap=0))

    def show_years(self, name: str, years: Sequence[Year]) -> None:
        self._name = name
        self._years = years
        grown = years and years[0].age and years[0].age.youngest >= _ADULT
        self._title.setText("Through the years" if grown else "Growing up")
        self.strip.show_tiles([Tile(year.face, year.face, year.caption) for year in years])
        self.setVisible(len(years) > 1)

    def _find(self, face: int) -> None:
        year = next(year for year in self._years if year.face == face)
        whole = PartialDate.from_fields([year.date.start.year])
        self._desk.search(person_term(self._name), age_term(year.age.oldest) if year.age else period_term(whole, whole))

    def _use_as_portrait(self, face: int) -> None:
        self._desk.edit(partial(people.choose_portrait, name=self._name, face=face))

    def _play(self) -> None:
        GrowingUpPlayer(self._desk, self._name, self._years).open()


class GrowingUpPlayer(Dialog):
    def __init__(self, desk: Desk, name: str, years: Sequence[Year]) -> None:
        super().__init__(desk.tab, "Growing up")
        self._context = desk.context
        self._name = name
        self._years = years
        self.picture = _Fading()
        self.caption = label(kind="subtitle")
        self._date = label(kind="muted")
        self.notice = Notice()
        self._progress = JobBar()
        self._toggle = button("Play or pause", "pause", self._play_or_pause, "quiet", "Space", show_text=False)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(years) - 1)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Year")
        self.slider.actionTriggered.connect(lambda: self._go_to(self.slider.sliderPosition()))
        save = button("Save as a video…", "download", self._save)
        QShortcut(QKeySequence("Ctrl+E"), self, save.click)
        close = button("Close", "close", self.reject, "subtle", show_text=False)
        layout = column(
            row(Line(name, "title"), None, close),
            self.picture,
            row(self.caption, None, self._date),
            row(self._toggle, self.slider, save),
            self._progress,
            self.notice,
            margin=22,
            gap=12,
        )
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.setLayout(layout)
        keep_dark(self)
        self.slider.setFocus()

        self._clock = QVariantAnimation(self, startValue=0.0, endValue=float(len(years) - 1))
        self._clock.setDuration(_YEAR_MILLISECONDS * (len(years) - 1))
        self._clock.valueChanged.connect(self._show)
        self._clock.stateChanged.connect(self._show_state)
        self.finished.connect(self._progress.cancel)
        desk.forgotten.connect(self.reject)
        self._show(0.0)
        self._load()

    def _show_state(self, state: QVariantAnimation.State) -> None:
        set_icon(self._toggle, "pause" if state == QVariantAnimation.State.Running else "play")

    def _load(self) -> None:
        workspace = self._context.workspace
        side = round(_PLAYED_SIDE * self.devicePixelRatioF())

        def pictures(_: object) -> Iterator[QImage]:
            return (to_qimage(lives.year_picture(workspace, year, side)) for year in self._years)

        job = self._context.jobs.run(self, pictures, on_error=self.notice.show_error)
        job.produced.connect(self._add)
        self.finished.connect(job.cancel)

    def _add(self, images: list[QImage]) -> None:
        if not self.picture.pictures:
            self._clock.start()
        self.picture.pictures += map(QPixmap.fromImage, images)
        self.picture.update()

    def _play_or_pause(self) -> None:
        if self._clock.state() == QVariantAnimation.State.Stopped:
            self._clock.start()
        else:
            self._clock.setPaused(self._clock.state() == QVariantAnimation.State.Running)

    def _go_to(self, year: int) -> None:
        self._clock.start()
        self._clock.pause()
        self._clock.setCurrentTime(year * _YEAR_MILLISECONDS)

    def _show(self, place: float) -> None:
        index, part = divmod(round(place, 4), 1)
        self.picture.place = index + max(0.0, (part - _HELD) / (1 - _HELD))
        self.picture.update()
        nearest = round(self.picture.place)
        year = self._years[nearest]
        self.caption.setText(year.age.in_words().capitalize() if year.age else year.caption)
        self._date.setText(year.date.in_words().partition(",")[0])
        if not self.slider.isSliderDown():
            self.slider.setValue(nearest)

    def _save(self) -> None:
        file = re.sub(r'[\\/:*?"<>|]', "", self._name)
        if not (path := pick_save_path(self, "Save as a video", f"{file} growing up.mp4", "Videos (*.mp4)")):
            return
        self.notice.hide()
        work = partial(lives.save_growing_up, self._context.workspace, self._name, path)
        saved = f"Saved {path.name}."
        self._progress.follow(
            self._context.jobs.run(self, work, lambda _: self.notice.inform(saved), self.notice.show_error)
        )


class _Fading(QWidget):
    """`place` lies between the indices of two pictures, which are mixed accordingly."""

    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[QPixmap] = []
        self.place = 0.0
        self.setFixedSize(_PLAYED_SIDE, _PLAYED_SIDE)

    def paintEvent(self, event: QPaintEvent) -> None:
        index, part = divmod(min(self.place, max(len(self.pictures) - 1, 0)), 1)
        shown = self.pictures[int(index) : int(index) + 2]
        with QPainter(self) as painter:
            paint_picture(painter, QRectF(self.rect()), None, 14, colours(self).surface)
            for picture, opacity in zip(shown, (1, part), strict=False):
                painter.setOpacity(opacity)
                paint_picture(painter, QRectF(self.rect()), picture, 14, colours(self).surface)
