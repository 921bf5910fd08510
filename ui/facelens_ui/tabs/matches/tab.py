"""The Matches tab: why two faces are one person or two, and their keypoints as a second opinion."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QMenu, QPushButton, QStackedWidget

from facelens.errors import FaceLensError
from facelens.explanation.keypoints.pair import FacePair
from facelens.explanation.verdicts import Explanation, Subject
from facelens.vision.faces import Face
from facelens.vision.photos import Photo
from facelens.workflows.compare import PhotoFaces, faces_in
from facelens.workflows.explain import WhyQuestion
from facelens_ui.context import AppContext
from facelens_ui.phrases import explain
from facelens_ui.tabs.matches.choosing import SIDES, GalleryDialog, GroupPage, StartPage
from facelens_ui.tabs.matches.keypoint_page import KeypointPage
from facelens_ui.tabs.matches.methods_page import MethodsPage
from facelens_ui.tabs.matches.reply_bar import ReplyBar
from facelens_ui.tabs.matches.why_page import WhyPage
from facelens_ui.widgets.basics import button, column, export_button, frame, page_bar, row, tool_bar, with_menu
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.pickers import pick_file, pick_save_path
from facelens_ui.widgets.tab import Tab

Page = WhyPage | KeypointPage | MethodsPage


class MatchesTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.faces: list[Subject | None] = [None, None]
        self._waiting: list[tuple[int, Path | Photo]] = []
        self._asked_side = 0

        self.notice = Notice()
        self.why = WhyPage(context)
        self.keypoints = KeypointPage(context)
        self.start = StartPage(self._from_file, self._from_gallery, self._ask_all)
        self.group = GroupPage()
        self.methods = MethodsPage(context)
        self._all_pages: tuple[Page, ...] = (self.why, self.keypoints, self.methods)
        self.pages = page_bar("Verdict, keypoints or all methods", ("Why?", "Keypoints", "All methods"))
        export = with_menu(export_button())
        self.export_menu: QMenu = export.menu()
        swap = button("Swap the faces", "swap-horizontal", self._swap, "quiet", "X", show_text=False)
        self._choosing = frame("", row(self._face_button(0), swap, self._face_button(1)))
        self.reply = ReplyBar(context)
        self._asked: WhyQuestion | None = None
        controls = (self.why.controls, self.keypoints.controls)
        bar = tool_bar(self.reply.back, self.pages, self._choosing, None, *controls, export, self.reply)
        self._views = QStackedWidget()
        self._steps = QStackedWidget()
        for page in self._all_pages:
            self._views.addWidget(page)
            page.failed.connect(self.notice.show_error)
        self._inspection = frame("", column(bar, self._views, gap=0))
        for step in (self.start, self.group, self._inspection):
            self._steps.addWidget(step)
        self.setLayout(column(self.notice, self._steps, gap=0))

        self.pages.currentChanged.connect(self._show_page)
        self.why.explained.connect(self._explained)
        self.why.failed.connect(self._fail)
        self.why.retried.connect(self.notice.hide)
        self.methods.asked.connect(self._explain_opinion)
        self.group.chosen.connect(lambda face: self._place(self._asked_side, face))
        context.workspace_changed.connect(self._start_afresh)
        # A face here does not say whose it is.
        context.person_erased.connect(self._forget)
        self._show_page()

    @property
    def page(self) -> Page:
        return self._all_pages[self.pages.currentIndex()]

    def open_question(self, question: WhyQuestion) -> None:
        self._forget()
        self._offer_reply(question)
        self.pages.setCurrentIndex(0)
        self._steps.setCurrentWidget(self._inspection)
        self.why.setFocus()
        self.why.ask(question)

    def open_faces(self, first: Face, second: Face, answer: str = "") -> None:
        self._stop_reading()
        self.faces = [Subject(first), Subject(second)]
        self._start_afresh()
        if answer:
            self.notice.inform(f"{answer.removesuffix('.')}. Here the two faces are compared afresh.")

    def open_files(self, paths: list[Path]) -> None:
        """Two photos become the pair, and one fills the empty side or replaces the second face."""
        self._open(list(enumerate(paths[:2])) if len(paths) > 1 else [(self._free_side(), paths[0])])
        if len(paths) > 2:
            self.context.status.emit("Two faces are compared at a time, so only the first two photos were opened.")

    def open_photo(self, photo: Photo) -> None:
        self._open([(self._free_side(), photo)])

    def export(self, path: Path, kind: str = "png") -> None:
        """Save the page as it stands, as one of its `exports`."""
        try:
            self.page.export(path, kind)
        except (FaceLensError, OSError) as error:
            self.notice.show_error(error)
        else:
            self.context.status.emit(f"Saved {path.name}.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._asked:
            self.reply.back.click()
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        """The question may be answered elsewhere meanwhile. Its faces stay, as a pair to look at."""
        if not event.spontaneous():
            self._offer_reply(None)

    def _offer_reply(self, question: WhyQuestion | None, name: str | None = None) -> None:
        self._asked = question
        # The bar has no room for both, even for an instant.
        self._choosing.hide()
        self.reply.ask(question, name)
        self._choosing.setVisible(question is None)

    def _fail(self, error: Exception) -> None:
        """A question that cannot be answered at all is told so where it was asked."""
        if self._asked and not self.why.explanation:
            self.notice.hide()
            self.context.went_back.emit()
            self.context.status.emit(explain(error))
        self._show_step()

    def _ask_all(self) -> None:
        self.pages.setCurrentIndex(self._all_pages.index(self.methods))
        self._steps.setCurrentWidget(self._inspection)

    def _explain_opinion(self, question: WhyQuestion) -> None:
        """The opinions stay, to go back to."""
        self.why.clear()
        self.pages.setTabEnabled(0, True)
        self.pages.setCurrentIndex(0)
        self.why.setFocus()
        self.why.ask(question)

    def _free_side(self) -> int:
        return 0 if self.faces[0] is None else 1

    def _from_file(self, side: int) -> None:
        if path := pick_file(self, SIDES[side]):
            self._open([(side, path)])

    def _from_gallery(self, side: int) -> None:
        self._stop_reading()
        dialog = GalleryDialog(self.context, side, self)
        dialog.chosen.connect(partial(self._place, side))
        dialog.open()

    def _open(self, sources: list[tuple[int, Path | Photo]]) -> None:
        self._stop_reading()
        self._waiting = sources
        self._read_next()

    def _stop_reading(self) -> None:
        self._waiting = []
        self.notice.hide()
        self.group.clear()
        self.context.jobs.silence(self, "photo")

    def _read_next(self) -> None:
        side, source = self._waiting.pop(0)
        workspace = self.context.workspace

        def found(result: PhotoFaces) -> None:
            if len(result.faces) == 1:
                self._place(side, result.subject(result.faces[0]))
            else:
                self._asked_side = side
                self._steps.setCurrentWidget(self.group)
                self.group.ask(result, side)

        def failed(error: Exception) -> None:
            self.notice.show_error(error)
            self._place(side, None)

        self.context.jobs.run(self, lambda _: faces_in(workspace, source), found, failed, "photo")

    def _place(self, side: int, face: Subject | None) -> None:
        self.faces[side] = face or self.faces[side]
        if self._waiting:
            self._read_next()
        else:
            self._start_afresh()

    def _swap(self) -> None:
        self.faces.reverse()
        self._start_afresh()

    def _forget(self) -> None:
        self._stop_reading()
        self.faces = [None, None]
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._offer_reply(None)
        self.why.clear()
        self._show_faces()
        self._show_step()
        first, second = self.faces
        if first and second:
            if self.page is self.methods:
                self.pages.setCurrentIndex(0)
            self.page.setFocus()
            self.why.compare(first, second)

    def _explained(self, explanation: Explanation) -> None:
        if self.faces != [explanation.subject, explanation.other]:
            self.faces = [explanation.subject, explanation.other]
            self._show_faces(explanation.name)
        self._offer_reply(self._asked, explanation.name)
        self.keypoints.panel.show_explanation(explanation)

    def _show_faces(self, sought: str | None = None) -> None:
        first, second = self.faces
        self.start.show_faces(self.faces)
        self.keypoints.show_pair(FacePair(first.face, second.face) if first and second else None)
        self.methods.show_subject(first, sought)
        self.pages.setTabEnabled(0, first is None or second is not None or self.why.question is not None)
        self.pages.setTabEnabled(1, all(self.faces))

    def _show_step(self) -> None:
        self._steps.setCurrentWidget(self._inspection if all(self.faces) or self.why.explanation else self.start)

    def _show_page(self) -> None:
        self._views.setCurrentWidget(self.page)
        for page in self._all_pages:
            page.controls.setVisible(page is self.page)
        self.export_menu.clear()
        for kind, title in self.page.exports:
            self.export_menu.addAction(f"{title}…", partial(self._choose_export, kind, title))

    def _choose_export(self, kind: str, title: str) -> None:
        name = ("why", "matches", "methods")[self.pages.currentIndex()]
        if path := pick_save_path(self, title, f"{name}.{kind}", f"{kind.upper()} (*.{kind})"):
            self.export(path, kind)

    def _face_button(self, side: int) -> QPushButton:
        return with_menu(
            button(SIDES[side], "account-box-outline"),
            ("Open a photo…", partial(self._from_file, side)),
            ("From the gallery…", partial(self._from_gallery, side)),
        )
