"""The Live tab: watching sources on one page, and the register on the other."""

from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from facelens.video.sources import VideoFile
from facelens.vision.photo_files import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from facelens.workflows.records import SightingRecord
from facelens_ui.context import AppContext
from facelens_ui.tabs.live.register_page import RegisterPage
from facelens_ui.tabs.live.watch_page import WatchPage
from facelens_ui.widgets.basics import column, page_bar, tool_bar
from facelens_ui.widgets.tab import Tab


class LiveTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.watching = WatchPage(context)
        self.register = RegisterPage(context, self.watching.methods)
        self.pages = page_bar("Watch or register", ("Watch", "Register"))
        controls, bodies = QStackedWidget(), QStackedWidget()
        for page in (self.watching, self.register):
            controls.addWidget(page.controls)
            bodies.addWidget(page)
        for stack in (controls, bodies):
            self.pages.currentChanged.connect(stack.setCurrentIndex)
        self.setLayout(column(tool_bar(self.pages, controls), bodies, gap=0))
        self.watching.log.jump_wanted.connect(self._jump)
        self.register.questions.card.jump_wanted.connect(self._jump)

    def choose_files(self) -> None:
        (self.register.choose_recordings if self.pages.currentIndex() else self.watching.choose_file)()

    def open_files(self, paths: list[Path]) -> None:
        """One video plays. Several go straight into the register, as does anything dropped on its page."""
        found = [each for path in paths for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
        videos = [path for path in found if path.suffix.lower() in VIDEO_SUFFIXES]
        if paths[0].suffix.lower() == ".csv":
            self.pages.setCurrentIndex(1)
            self.register.edit_members().take_in(paths[0])
        elif len(videos) > 1 or (videos and (self.pages.currentIndex() or paths[0].is_dir())):
            self.pages.setCurrentIndex(1)
            self.register.add_recordings(videos)
        elif paths[0].is_dir() or paths[0].suffix.lower() in PICTURE_SUFFIXES:
            super().open_files(paths)
        else:
            self.pages.setCurrentIndex(0)
            self.watching.start(VideoFile(paths[0]))

    def shut_down(self) -> None:
        self.watching.shut_down()
        self.register.shut_down()

    def _jump(self, sighting: SightingRecord) -> None:
        if sighting.file:
            self.pages.setCurrentIndex(0)
            self.watching.start(VideoFile(sighting.file), sighting.trail[0].seconds)
