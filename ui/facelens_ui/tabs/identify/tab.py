"""The Identify tab: open photos, see who is in them, export the answer."""

from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QStackedWidget

from facelens.progress import Progress
from facelens.vision.photos import Photo
from facelens.workflows.identify import IdentifiedPhoto, identify_each, list_photos
from facelens_ui.context import AppContext
from facelens_ui.exports import write_results_csv, write_results_json
from facelens_ui.figures.annotated import save_annotated
from facelens_ui.phrases import count
from facelens_ui.tabs.identify.film_strip import FilmStrip, thumbnail_of, title_of
from facelens_ui.tabs.identify.result_view import ResultView
from facelens_ui.widgets.basics import button, column, export_button, label, tool_bar, with_menu
from facelens_ui.widgets.feedback import EmptyState, JobBar, Notice
from facelens_ui.widgets.guess_switch import GuessSwitch
from facelens_ui.widgets.pickers import MethodPicker, pick_folder, pick_save_path
from facelens_ui.widgets.tab import Tab


class IdentifyTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._out_of_date = False
        self.strip = FilmStrip(context)
        self.strip.selectionModel().currentChanged.connect(self._show_current)
        self.result = ResultView(context, self.strip)
        self.method = MethodPicker(context, "identify/method")
        self.guess = GuessSwitch(context.state, "identify/guess", self.method)
        self.notice = Notice()
        self.progress = JobBar(delay=300)
        self._place = label("", "muted")
        self._place.setContentsMargins(12, 0, 0, 0)

        covers = button("Show cover", "face-mask-outline", kind="quiet", shortcut="Ctrl+M")
        covers.setCheckable(True)
        covers.toggled.connect(self.result.show_covers)
        export = with_menu(
            export_button(),
            ("Annotated picture…", self._export_picture),
            ("Results as CSV…", lambda: self._export_results("csv", write_results_csv)),
            ("Results as JSON…", lambda: self._export_results("json", write_results_json)),
        )
        self.export_menu = export.menu()
        zoom = self.result.view.zoom_by
        self._need_photo = [
            covers,
            button("Zoom out", "magnify-minus-outline", lambda: zoom(0.7), "quiet", "Ctrl+-", show_text=False),
            button("Zoom in", "magnify-plus-outline", lambda: zoom(1.4), "quiet", "Ctrl+=", show_text=False),
            button("Fit the photo", "fit-to-screen-outline", lambda: zoom(0), "quiet", "Ctrl+0", show_text=False),
            export,
        ]
        bar = tool_bar(
            button("Open photos…", "image-plus-outline", self.choose_files),
            button("Open a folder", "folder-open-outline", self._choose_folder, show_text=False),
            self.method,
            self.guess,
            self._place,
            None,
            *self._need_photo,
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(
            EmptyState(
                "face-recognition",
                "Who is in the photo?",
                "Drop photos or a folder here, or paste a picture. People from your gallery are named, "
                "and everyone else stays unknown.",
                button("Open photos…", "image-plus-outline", self.choose_files, "primary"),
            )
        )
        self._pages.addWidget(self.result)
        layout = column(bar, self.notice, self.progress, gap=0)
        layout.addWidget(self._pages, 1)
        self.setLayout(layout)
        for control in self._need_photo:
            control.hide()
        for key, step in (("PgUp", -1), ("PgDown", 1)):
            QShortcut(QKeySequence(key), self).activated.connect(lambda step=step: self._step(step))

        self.method.currentIndexChanged.connect(self._identify)
        self.guess.clicked.connect(self._identify)
        context.library_changed.connect(self._library_changed)
        context.person_erased.connect(self._forget_names)

    @property
    def photos(self) -> list[IdentifiedPhoto]:
        return self.strip.list.photos

    def choose_method(self, method: str) -> None:
        self.method.choose(method)

    def open_files(self, paths: list[Path]) -> None:
        job = self.context.jobs.run(self, lambda p: list_photos(paths, p), self._open, self.notice.show_error, "open")
        self.progress.follow(job, "Finding photos")

    def open_photo(self, photo: Photo) -> None:
        self._open([IdentifiedPhoto(photo)])

    def showEvent(self, event: QShowEvent) -> None:
        if self._out_of_date:
            self._identify()

    def _choose_folder(self) -> None:
        if folder := pick_folder(self, "Identify every photo in a folder"):
            self.open_files([folder])

    def _open(self, photos: list[IdentifiedPhoto]) -> None:
        if not photos:
            return self.notice.warn("No pictures were found there.")
        self.strip.list.replace(photos)
        self.strip.setVisible(len(photos) > 1)
        self.strip.setCurrentIndex(self.strip.list.index(0))
        self._pages.setCurrentWidget(self.result)
        for control in self._need_photo:
            control.show()
        self.result.view.setFocus()
        self._identify()

    def _library_changed(self) -> None:
        self._out_of_date = True
        if self.isVisible():
            self._identify()

    def _identify(self) -> None:
        self._out_of_date = False
        self.notice.hide()
        if not self.photos:
            return
        # The photo on show comes first.
        first = self.strip.currentIndex().row()
        rows = [*range(first, len(self.photos)), *range(first)]
        workspace = self.context.workspace
        method = self.method.method
        photos = [self.photos[row] for row in rows]
        guess = self.guess.isChecked()

        def work(progress: Progress) -> Iterator[tuple[int, IdentifiedPhoto]]:
            yield from zip(rows, identify_each(workspace, photos, method, progress, guess, thumbnail_of), strict=True)

        job = self.context.jobs.run(self, work, on_error=self._failed, slot="identify")
        job.produced.connect(self._arrived)
        self.strip.list.expect(rows, job)
        self.progress.follow(job, "Identifying")

    def _arrived(self, results: list[tuple[int, IdentifiedPhoto]]) -> None:
        self.strip.list.update(results)
        if self.strip.currentIndex().row() in dict(results):
            self._show_current(self.strip.currentIndex())

    def _failed(self, error: Exception) -> None:
        # Names from another method or library must not stay on show as if they were this one's.
        self._drop_results()
        self.notice.show_error(error)

    def _forget_names(self) -> None:
        """At once, since identifying every photo again takes a while and can be cancelled."""
        if self.photos:
            self.context.jobs.silence(self, "identify")
            self.result.forget_faces()
            self._drop_results()

    def _drop_results(self) -> None:
        self._arrived([(row, IdentifiedPhoto(photo.source)) for row, photo in enumerate(self.photos)])

    def _show_current(self, index: QModelIndex) -> None:
        if index.isValid():
            photo = self.photos[index.row()]
            title = self._place.fontMetrics().elidedText(title_of(photo), self.strip.textElideMode(), 260)
            self._place.setText(title + (f"  ·  {index.row() + 1:,} of {len(self.photos):,}" * (len(self.photos) > 1)))
            self.result.show_result(photo)

    def _step(self, step: int) -> None:
        if (index := self.strip.list.index(self.strip.currentIndex().row() + step)).isValid():
            self.strip.setCurrentIndex(index)

    def _export_picture(self) -> None:
        photo = self.photos[self.strip.currentIndex().row()]
        if photo.error or not photo.described_by:
            return self.notice.warn("This photo has no result to draw.")
        name = f"{photo.path.stem if photo.path else 'picture'}-named.jpg"
        if path := pick_save_path(self, "Save the annotated picture", name, "Pictures (*.jpg *.png)"):
            self._export(lambda: save_annotated(photo, path), f"Saved {path.name}.")

    def _export_results(self, kind: str, write: Callable[[Path, list[IdentifiedPhoto]], None]) -> None:
        done = [photo for photo in self.photos if photo.described_by]
        if path := pick_save_path(self, "Export the results", f"results.{kind}", f"{kind.upper()} (*.{kind})"):
            self._export(lambda: write(path, done), f"Saved {count(len(done), 'photo')} to {path.name}.")

    def _export(self, write: Callable[[], None], done: str) -> None:
        self.context.jobs.run(self, lambda _: write(), lambda _: self.context.status.emit(done), self.notice.show_error)
