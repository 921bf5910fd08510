"""The Live tab: watching the doors, and a page for each list whose register they fill."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facelens.names import name_key
from facelens.video.sources import VideoFile
from facelens.vision.photo_files import PICTURE_SUFFIXES, VIDEO_SUFFIXES
from facelens.workflows.members import list_summaries, make_list
from facelens.workflows.records import ListSummary, SightingRecord
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.tabs.live.fields import ask_for_text, edit_from_form
from facelens_ui.tabs.live.lists.list_page import ListPage
from facelens_ui.tabs.live.unattended_dialog import open_unattended_dialog
from facelens_ui.tabs.live.watch_page import WatchPage
from facelens_ui.widgets.basics import clear, column, label, row, scrolling
from facelens_ui.widgets.pills import Place, side_bar, side_heading
from facelens_ui.widgets.tab import Tab

_LIST_SUFFIXES = (".csv", ".tsv")


class LiveTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.watching = WatchPage(context)
        self.list = ListPage(context, self.watching.methods)
        self._lists: dict[str, ListSummary] = {}
        self._places: dict[str | None, Place] = {}
        self._title: str | None = None
        self._chosen = False
        self._waiting: Path | None = None
        self._watch = Place("Watch", "cctv", self.show_watch)
        self._rows = column(gap=2)
        new_list = Place("New list", "plus", self.ask_for_list, subtle=True)
        lists = scrolling(column(self._rows, new_list, None, gap=2))
        self._stage = QStackedWidget()
        self._stage.addWidget(self.watching)
        self._stage.addWidget(self.list)
        unattended = Place("Unattended…", "timer-play-outline", self.ask_about_unattended, subtle=True)
        self._duty = label(kind="caption", wrap=True)
        self._duty.setContentsMargins(12, 0, 4, 4)
        self._duty.hide()
        places = side_bar(self._watch, side_heading("Registers"), lists, unattended, self._duty)
        self.setLayout(row(places, self._stage, gap=0))

        QShortcut(QKeySequence("Alt+1"), self, self.show_watch)
        QShortcut(QKeySequence("Alt+2"), self, self.show_register)
        self.watching.log.jump_wanted.connect(self._jump)
        self.list.register.details.question.jump_wanted.connect(self._jump)
        self.watching.keeper.status_changed.connect(self._show_duty)
        self.list.register.list_wanted.connect(self.ask_for_list)
        self.list.renamed.connect(self._expect)
        context.library_changed.connect(self._reload)
        self._show_places()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def show_watch(self) -> None:
        self._stage.setCurrentIndex(0)
        self._mark()

    def show_register(self) -> None:
        """That of the list which was shown last, or else of the first."""
        self.show_list(self._title if self._chosen else next(iter(self._lists), None))

    def show_list(self, title: str | None) -> None:
        self._expect(title)
        self.list.show_list(self._lists.get(title or ""))
        self._stage.setCurrentWidget(self.list)
        self.list.register.sheet.setFocus()
        self._mark()

    def ask_for_list(self, members: Path | None = None) -> None:
        """A new one, into which the file or folder of `members` is then imported."""

        def make(title: str) -> Job:
            job = edit_from_form(self.context, self, lambda workspace: make_list(workspace, title))
            job.succeeded.connect(lambda: made(title))
            return job

        def made(title: str) -> None:
            self._expect(title)
            self._waiting = members
            self._stage.setCurrentWidget(self.list)

        hint = "Name the class, the team or the club whose attendance you take."
        ask_for_text(self, "New list", hint, make, members.stem if members else "")

    def ask_about_unattended(self) -> None:
        open_unattended_dialog(self.context, self, self.watching.keeper.follow_new_plan)

    def choose_files(self) -> None:
        (self.list.choose_files if self.list.isVisible() else self.watching.choose_file)()

    def open_files(self, paths: list[Path]) -> None:
        """One video plays. Several go straight into the register, as does anything dropped on its page."""
        first = paths[0]
        found = [each for path in paths for each in (sorted(path.iterdir()) if path.is_dir() else [path])]
        videos = [path for path in found if path.suffix.lower() in VIDEO_SUFFIXES]
        on_list = self.list.isVisible()
        if len(videos) > 1 or (videos and (on_list or first.is_dir())):
            self.show_register()
            self.list.add_recordings(videos)
        elif first.suffix.lower() in _LIST_SUFFIXES or (on_list and first.is_dir()):
            if on_list and self._title:
                self.list.take_in(first)
            else:
                self.ask_for_list(first)
        elif first.is_dir() or first.suffix.lower() in PICTURE_SUFFIXES:
            super().open_files(paths)
        else:
            self.show_watch()
            self.watching.start(VideoFile(first))

    def shut_down(self) -> None:
        self.watching.shut_down()
        self.list.register.shut_down()

    def _show_duty(self, text: str) -> None:
        self._duty.setText(text)
        self._duty.setVisible(bool(text))

    def _expect(self, title: str | None) -> None:
        """The list to show, which the next reload may be the first to know."""
        self._title = title
        self._chosen = True

    def _reload(self) -> None:
        if self.isVisible():
            workspace = self.context.workspace
            self.context.jobs.run(self, lambda _: list_summaries(workspace), self._show_lists, lambda _: None, "lists")

    def _show_lists(self, summaries: list[ListSummary]) -> None:
        earlier = list(self._lists)
        self._lists = {each.title: each for each in summaries}
        if earlier != list(self._lists):
            self._show_places()
        if self._title:
            # A list that has gone gives way to another.
            same = (title for title in self._lists if name_key(title) == name_key(self._title or ""))
            self._title = next(same, None) or next(iter(self._lists), None)
        self.list.show_list(self._lists.get(self._title or ""))
        self._mark()
        if self._waiting:
            self.list.take_in(self._waiting)
            self._waiting = None

    def _show_places(self) -> None:
        clear(self._rows)
        self._places = {}
        before = self._watch
        for title in (*self._lists, None):
            picture = "clipboard-check-outline" if title else "account-multiple-outline"
            self._places[title] = place = Place(title or "Everybody", picture, partial(self.show_list, title))
            self._rows.addWidget(place)
            self.setTabOrder(before, place)
            before = place
        self._mark()

    def _mark(self) -> None:
        on_list = self._stage.currentWidget() is self.list
        self._watch.setChecked(not on_list)
        for title, place in self._places.items():
            place.setChecked(on_list and title == self._title)

    def _jump(self, sighting: SightingRecord) -> None:
        if sighting.file:
            self.show_watch()
            self.watching.start(VideoFile(sighting.file), sighting.trail[0].seconds)
