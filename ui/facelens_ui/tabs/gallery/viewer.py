"""One photo or video in the whole window, with its people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import QSizePolicy

from facelens.errors import PhotoError
from facelens.video.clock import clock
from facelens.vision.photos import Photo
from facelens.workflows import people
from facelens.workflows.enroll import enroll_faces
from facelens.workflows.explain import WhyQuestion
from facelens.workflows.find import faces_shown, locate_faces, names_found, open_photo, stored_photo
from facelens.workflows.records import FaceRecord, StoredPhoto
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import explain
from facelens_ui.tabs.gallery import photo_actions
from facelens_ui.tabs.gallery.box_view import BoxView, Marked
from facelens_ui.tabs.gallery.naming_bar import NamingBar
from facelens_ui.tabs.gallery.page import Desk, Page, Stop
from facelens_ui.tabs.gallery.player import Player
from facelens_ui.widgets.basics import button, column, label, tool_bar
from facelens_ui.widgets.images import to_qimage

_SHOWN_SIDE = 2000


@dataclass(frozen=True)
class _Shown:
    """`automatic` are names by face. Without `pixels`, `problem` says why."""

    stop: Stop
    photo: StoredPhoto
    faces: list[FaceRecord]
    automatic: dict[int, str]
    moment: float = 0.0
    pixels: Photo | None = None
    image: QImage | None = None
    problem: str = ""


class Viewer(Page):
    closed = Signal(int)
    """With the index of the last stop shown."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.shown: _Shown | None = None
        self.index = 0
        self._stops: Sequence[Stop] = []
        self.view = BoxView(quiet=True)
        self.player, self.naming = Player(self.view), NamingBar(self.context, self.view)
        self.title, self.details = label(kind="heading"), label(kind="muted")
        self.details.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._steps = [
            button(text, icon, lambda by=by: self.step(by), "quiet", key, show_text=False)  # type: ignore[misc]
            for text, icon, by, key in (
                ("Previous", "chevron-left", -1, "PgUp"),
                ("Next", "chevron-right", 1, "PgDown"),
            )
        ]
        tools = [
            button(text, icon, lambda act=act: self.shown and act(self.shown.photo), "quiet", key, show_text=False)  # type: ignore[misc]
            for text, icon, key, act in (
                ("Set the date…", "calendar-edit", "Ctrl+T", lambda photo: photo_actions.ask_date(desk, [photo])),
                ("Show in folder", "folder-open-outline", "Ctrl+L", lambda p: photo_actions.show_in_folder(desk, p)),
                ("Open in another program", "open-in-new", None, lambda p: photo_actions.open_elsewhere(desk, p)),
            )
        ]
        zooms = (
            button("Zoom out", "magnify-minus-outline", lambda: self.view.zoom_by(0.7), "quiet", "Ctrl+-", False),
            button("Zoom in", "magnify-plus-outline", lambda: self.view.zoom_by(1.4), "quiet", "Ctrl+=", False),
        )
        back = button("Back", "arrow-left", lambda: self.closed.emit(self.index), "quiet", "Esc")
        bar = tool_bar(back, self.title, self.details, *zooms, *tools, *self._steps)
        bar.layout().setStretchFactor(self.details, 1)  # type: ignore[union-attr]
        self._confirm = button("Confirm", "check", lambda: self._answer(people.name_faces), "primary", "Ctrl+Return")
        self._reject = button("Not them", "close", lambda: self._answer(people.reject_faces), shortcut="Ctrl+R")
        self._why = button("Why?", None, self._explain, "quiet", "Ctrl+I")
        self._search = button("Search by this face", "magnify", self._search_by_face, "quiet", "Ctrl+F")
        self.naming.add(self._search, self._why, self._reject, self._confirm)
        self.setLayout(column(bar, self.view, self.player, self.naming, gap=0))
        self.setFocusProxy(self.view)

        self.view.changed.connect(self._describe)
        self.view.stepped.connect(self.step)
        self.naming.named.connect(self._name)
        QShortcut(QKeySequence("Space"), self.view, self.player.toggle, context=Qt.ShortcutContext.WidgetShortcut)
        for signal in (self.context.person_erased, self.context.workspace_changed, desk.restored):
            signal.connect(self._leave)

    def show_stops(self, stops: Sequence[Stop], index: int) -> None:
        self._stops, self.index = stops, index
        self._clear()
        self.refresh()

    def step(self, by: int) -> None:
        if 0 <= self.index + by < len(self._stops):
            self.index += by
            self.player.stop()
            self.reload()

    def reload(self) -> None:
        if self._stops:
            stop, earlier = self._stops[self.index], self.shown
            self._steps[0].setEnabled(self.index > 0)
            self._steps[1].setEnabled(self.index < len(self._stops) - 1)
            self.load(lambda workspace: _load(workspace, stop, earlier), self._show)

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.pause()

    def _clear(self) -> None:
        self.context.jobs.silence(self, "load")
        self.player.stop()
        self.shown, self.view.faces = None, []
        self.view.set_image(None)
        self.view.choose(None)
        for part in (self.title, self.details):
            part.clear()

    def _leave(self) -> None:
        self._stops = []
        self._clear()
        self.closed.emit(self.index)

    def _show(self, shown: _Shown) -> None:
        same, self.shown, photo = bool(self.shown and self.shown.stop == shown.stop), shown, shown.photo
        self.title.setText(photo.date.in_words() if photo.date else "No date")
        place = f"{photo.path.name}  ·  {photo.path.parent}" if photo.path else ""
        self.details.setText(f"{self.index + 1:,} of {len(self._stops):,}  ·  {shown.problem or place}")
        video = photo.duration is not None
        if not same:
            self.view.set_image(shown.image, photo.size)
            self.view.bounds.setRect(0, 0, *photo.size)
            self.player.open(photo if video and shown.image else None, shown.moment)
        self.view.faces = [
            Marked(face.detection, face.current_name or shown.automatic.get(face.id), face.id in shown.automatic)
            for face in shown.faces
        ]
        self.view.boxes_shown = not video and shown.image is not None
        chosen = [index for index, face in enumerate(shown.faces) if face.id == shown.stop.face and not same]
        self.view.choose(next(iter(chosen), None))
        self.view.setFocus()

    @property
    def _face(self) -> tuple[FaceRecord, Marked] | None:
        chosen = self.view.chosen
        return (self.shown.faces[chosen], self.view.faces[chosen]) if self.shown and chosen is not None else None

    def _describe(self) -> None:
        face, mark = self._face or (None, None)
        self._search.setVisible(face is not None)
        for part in (self._why, self._reject):
            part.setVisible(bool(mark and mark.name))
        self._confirm.setVisible(bool(mark and mark.automatic))
        if face and face.moment is not None:
            self.player.seek(face.moment)
            self.naming.hint.setText(f"{(mark and mark.name) or 'Someone'} appears at {clock(face.moment)}.")

    def _answer(self, act: people.FaceEdit) -> None:
        if (chosen := self._face) and (name := chosen[1].name):
            self.desk.edit(lambda workspace: act(workspace, [chosen[0].id], name))

    def _explain(self) -> None:
        if chosen := self._face:
            self.context.show_why.emit(WhyQuestion(chosen[0].id, chosen[1].name))

    def _search_by_face(self) -> None:
        if chosen := self._face:
            self.desk.search.emit(chosen[0].id)

    def _name(self, name: str) -> None:
        shown, box, chosen = self.shown, self.view.drawn, self._face
        if chosen:
            self.desk.edit(lambda workspace: people.name_faces(workspace, [chosen[0].id], name, new=True))
        elif shown and box and (pixels := shown.pixels):
            self.context.edit(
                self,
                lambda workspace: enroll_faces(
                    workspace, name, [(pixels, workspace.models.detector.face_in(pixels, box))], shown.photo.path
                ),
                on_error=self.desk.notice.show_error,
            )


def _load(workspace: Workspace, stop: Stop, earlier: _Shown | None) -> _Shown:
    places = locate_faces(workspace, [stop.face]) if stop.face else []
    if not (photo := stored_photo(workspace, places[0].photo if places else stop.photo or 0)):
        raise PhotoError("The photo is no longer in the library.")
    faces, automatic = faces_shown(workspace, photo.id), names_found(workspace, photo.id)
    if earlier and earlier.stop == stop:
        return replace(earlier, photo=photo, faces=faces, automatic=automatic)
    shown = _Shown(stop, photo, faces, automatic, (places[0].moment if places else stop.moment) or 0)
    try:
        pixels = open_photo(photo, _SHOWN_SIDE, shown.moment)[1]
    except PhotoError as error:
        return replace(shown, problem=explain(error))
    return replace(shown, pixels=pixels, image=to_qimage(pixels.pixels))
