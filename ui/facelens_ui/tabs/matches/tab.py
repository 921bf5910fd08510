"""The Matches tab: two faces, their matches and the controls that change them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QPushButton, QStackedWidget

from facelens.errors import FaceLensError
from facelens.explanation.keypoints.details import COLUMNS, match_detail, match_rows
from facelens.explanation.keypoints.pair import FacePair, PairMatches, keypoint_methods
from facelens.explanation.keypoints.turning import correct_by_angle
from facelens.methods.keypoints import SiftRitf
from facelens.methods.registry import DEFAULT_METHOD, method_class
from facelens.vision.faces import Face
from facelens.vision.photos import Photo
from facelens.workflows.compare import PhotoFaces, faces_in
from facelens_ui.context import AppContext
from facelens_ui.exports import write_csv
from facelens_ui.figures.drawing import Drawing, save_drawing
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.jobs import Job
from facelens_ui.tabs.matches.choosing import SIDES, GalleryDialog, GroupPage, StartPage
from facelens_ui.tabs.matches.controls import ControlPanel
from facelens_ui.tabs.matches.view import DrawingView
from facelens_ui.tabs.matches.views import VIEWS, STACKED, TURNING, Request, draw
from facelens_ui.widgets.basics import button, column, export_button, frame, row, tool_bar, with_menu
from facelens_ui.widgets.feedback import Notice
from facelens_ui.widgets.pickers import pick_file, pick_save_path
from facelens_ui.widgets.tab import Tab

_EXPORTS = {"png": "Picture as PNG", "svg": "Picture as SVG", "csv": "Matches as CSV"}
_SECOND_OPINION = "The lines are a second opinion, and few match across a change of pose, light or age."


class MatchesTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.faces: list[Face | None] = [None, None]
        self.matches: PairMatches | None = None
        self._pair: FacePair | None = None
        self._drawing_job: Job | None = None
        self._stale = False
        self._curves: Mapping[str, Sequence[int]] = {}
        self._curves_for: object = None
        self._waiting: list[tuple[int, Path | Photo]] = []
        self._asked_side = 0

        self.notice, self.view, self.panel = Notice(), DrawingView(), ControlPanel(context.state)
        self.start, self.group = StartPage(self._from_file, self._from_gallery), GroupPage()
        self.method = self._combo("Method", {each.title: each.name for each in keypoint_methods()}, SiftRitf.name)
        self.mode = self._combo("View", dict(zip(VIEWS, VIEWS, strict=True)), VIEWS[0])
        exports = [(f"{text}…", partial(self._choose_export, kind)) for kind, text in _EXPORTS.items()]
        bar = tool_bar(
            self._face_button(0),
            button("Swap the faces", "swap-horizontal", self._swap, "quiet", "X", show_text=False),
            self._face_button(1),
            None,
            self.method,
            self.mode,
            button("Reset the sliders", "restore", self.panel.reset, "quiet", show_text=False),
            with_menu(export_button(), *exports),
        )
        self._inspection = frame("", column(bar, row(self.view, self.panel, gap=0), gap=0))
        self._pages = QStackedWidget()
        for page in (self.start, self.group, self._inspection):
            self._pages.addWidget(page)
        self.setLayout(column(self.notice, self._pages, gap=0))

        self.panel.changed.connect(self._redraw)
        self.panel.stepped.connect(self.view.step)
        self.view.pointed.connect(self._show_detail)
        self.group.chosen.connect(lambda face: self._place(self._asked_side, face))
        context.workspace_changed.connect(self._start_afresh)
        # A face here does not say whose it is.
        context.person_erased.connect(self._forget)
        self._follow_method()

    def open_faces(self, first: Face, second: Face, answer: str = "") -> None:
        self._stop_reading()
        self.faces = [first, second]
        self._start_afresh()
        if answer:
            self.notice.inform(f"{answer.removesuffix('.')}. {_SECOND_OPINION}")

    def open_files(self, paths: list[Path]) -> None:
        """Two photos become the pair, and one fills the empty side or replaces the second face."""
        self._open(list(enumerate(paths[:2])) if len(paths) > 1 else [(self._free_side(), paths[0])])
        if len(paths) > 2:
            self.context.status.emit("Two faces are compared at a time, so only the first two photos were opened.")

    def open_photo(self, photo: Photo) -> None:
        self._open([(self._free_side(), photo)])

    def export(self, path: Path, as_table: bool = False) -> None:
        """Save the view as it stands, or the chosen method's matches."""
        if self.view.drawing is None or self.matches is None:
            return
        try:
            if as_table:
                write_csv(path, COLUMNS, match_rows(self.matches))
            else:
                save_drawing(self.view.drawing, path)
        except (FaceLensError, OSError) as error:
            self.notice.show_error(error)
        else:
            self.context.status.emit(f"Saved {path.name}.")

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
                self._place(side, result.faces[0])
            else:
                self._asked_side = side
                self._pages.setCurrentWidget(self.group)
                self.group.ask(result, side)

        def failed(error: Exception) -> None:
            self.notice.show_error(error)
            self._place(side, None)

        self.context.jobs.run(self, lambda _: faces_in(workspace, source), found, failed, "photo")

    def _place(self, side: int, face: Face | None) -> None:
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
        first, second = self.faces
        self._pair = FacePair(first, second) if first and second else None
        self.matches, self._curves, self._curves_for = None, {}, None
        self.view.show_drawing(None)
        self.start.show_faces(self.faces)
        self._pages.setCurrentWidget(self._inspection if self._pair else self.start)
        if first and second:
            workspace = self.context.workspace
            show = partial(self.panel.show_verdict, 1, method_class(DEFAULT_METHOD).title)
            show(None)
            self.view.setFocus()
            self._redraw()
            self.context.jobs.run(
                self,
                lambda _: workspace.method().compare(first, second).at_risk(workspace.risk),
                show,
                self.notice.show_error,
                "default",
            )

    def _follow_method(self) -> None:
        stacked = self.mode.currentData() == STACKED
        self.method.setEnabled(not stacked)
        self._chosen = SiftRitf.name if stacked else self.method.currentData()
        self.panel.follow(method_class(self._chosen))
        self._redraw()

    def _redraw(self) -> None:
        """While a slider moves, one drawing is finished before the next is begun, so that the picture keeps up."""
        self._stale = self._drawing_job is not None
        if self._stale or self._pair is None:
            return
        settings = {each.name: self.panel.settings(each) for each in keypoint_methods()}
        request = Request(self.mode.currentData(), self._chosen, settings, self.panel.turn.number, self.panel.layers)
        workspace, pair, curves = self.context.workspace, self._pair, self._curves
        self._drawing_job = self.context.jobs.run(
            self, lambda _: draw(workspace, pair, request, curves), partial(self._show, pair), self.notice.show_error
        )
        self._drawing_job.ended.connect(self._drawn)
        if request.view == TURNING and self._curves_for != settings:
            self._curves_for = settings
            self.context.jobs.run(
                self,
                lambda progress: correct_by_angle(pair, list(request.methods(workspace).values()), progress),
                partial(self._show_curves, pair),
                self.notice.show_error,
                "curves",
            )

    def _drawn(self) -> None:
        self._drawing_job = None
        if self._stale:
            self._redraw()

    def _show(self, pair: FacePair, result: tuple[Drawing, PairMatches]) -> None:
        if pair is self._pair:
            drawing, self.matches = result
            self.view.show_drawing(drawing)
            self.panel.show_matches(self.matches)

    def _show_curves(self, pair: FacePair, curves: Mapping[str, Sequence[int]]) -> None:
        if pair is self._pair:
            self._curves = curves
            self._redraw()

    def _show_detail(self, match: tuple[int, int] | None) -> None:
        drawing = self.view.drawing
        if match and isinstance(drawing, MatchDrawing):
            self.panel.show_detail(match_detail(drawing.rows[match[0]].matches, match[1]))
        else:
            self.panel.show_detail(None)

    def _choose_export(self, kind: str) -> None:
        if path := pick_save_path(self, _EXPORTS[kind], f"matches.{kind}", f"{kind.upper()} (*.{kind})"):
            self.export(path, as_table=kind == "csv")

    def _combo(self, name: str, items: Mapping[str, str], default: str) -> QComboBox:
        """Its choice is remembered."""
        box, state, key = QComboBox(), self.context.state, f"matches/{name.lower()}"
        box.setAccessibleName(name)
        for text, value in items.items():
            box.addItem(text, value)
        remembered = box.findData(state.value(key))
        box.setCurrentIndex(remembered if remembered >= 0 else box.findData(default))
        box.currentIndexChanged.connect(lambda: state.setValue(key, box.currentData()))
        box.currentIndexChanged.connect(self._follow_method)
        return box

    def _face_button(self, side: int) -> QPushButton:
        return with_menu(
            button(SIDES[side], "account-box-outline"),
            ("Open a photo…", partial(self._from_file, side)),
            ("From the gallery…", partial(self._from_gallery, side)),
        )
