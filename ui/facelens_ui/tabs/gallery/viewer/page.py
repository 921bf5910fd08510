"""One photo or video in the whole window, with its people."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QPushButton

from facelens.workflows.enroll import enroll_faces
from facelens.workflows.records import ShownFace
from facelens.workflows.workspace import Workspace
from facelens_ui.tabs.gallery import photo_actions
from facelens_ui.tabs.gallery.box_view import BoxView, Marked
from facelens_ui.tabs.gallery.page import Desk, Page, Reel
from facelens_ui.tabs.gallery.player import Player
from facelens_ui.tabs.gallery.scene import Scene, scene_of, scene_of_face
from facelens_ui.tabs.gallery.sharing.dialog import ShareDialog
from facelens_ui.tabs.gallery.viewer.film_strip import FilmStrip
from facelens_ui.tabs.gallery.viewer.panel import WHO, ViewerPanel, prominent
from facelens_ui.theme import MARGIN, keep_dark
from facelens_ui.widgets.basics import Line, button, column, frame, inset, label, row

SLIDE_MILLISECONDS = 4000

_SHOWN_SIDE = 2000
_PANEL_SETTING = "gallery/viewer panel"
_CHILDHOOD_YEARS = 18


class Viewer(Page):
    closed = Signal(int)
    """With the index of the last photo shown."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.reel = Reel([])
        self.index = 0
        self.scene: Scene | None = None
        self._shown_key: int | None = None
        self._ahead: Scene | None = None
        self._state_before: Qt.WindowState | None = None
        self.slides = QTimer(self, interval=SLIDE_MILLISECONDS)
        self.slides.timeout.connect(lambda: self.go_to((self.index + 1) % len(self.reel.keys)))

        self.view = BoxView(framed=False)
        self.player = Player(self.view)
        self.strip = FilmStrip(desk)
        self.panel = ViewerPanel(desk)
        self.title = label(kind="heading")
        self.details = Line(kind="muted")
        self.position = label(kind="caption")
        self._draw = _tool("Mark a missed face", "vector-square-plus", self._start_drawing, "Ctrl+B")
        self._info = _tool("People and details", "information-outline", self._arrange, "Ctrl+Shift+I")
        self._info.setCheckable(True)
        self._info.setChecked(self.context.state.value(_PANEL_SETTING, "shown") == "shown")
        self._slide_show = _tool("Slide show", "play-outline", self._start_slides, "F5")
        more = button("More", "dots-horizontal", kind="subtle", show_text=False)
        more.setMenu(self._menu())
        bar = row(
            _tool("Back", "arrow-left", self._close, None),
            self.title,
            self.details,
            None,
            self.position,
            self._draw,
            _tool("Share", "export-variant", self._share, "Ctrl+E"),
            self._slide_show,
            _tool("Full screen", "fullscreen", lambda: self._fill_screen(self._state_before is None), "F11"),
            self._info,
            more,
            gap=12,
        )
        self._bar = frame("", inset(bar, MARGIN + 4, 0, MARGIN, 0))
        self._bar.setFixedHeight(52)
        picture = inset(column(self.view, self.player, self.strip, gap=0), 12, 0, 12, 0)
        self.setLayout(column(frame("canvas", column(self._bar, row(picture, self.panel, gap=0), gap=0))))
        self.setFocusProxy(self.view)
        keep_dark(self)
        self._connect()

    def show_reel(self, reel: Reel, index: int) -> None:
        self._clear()
        self.reel = reel
        self.index = index
        self._arrange()
        self.refresh()

    def go_to(self, index: int) -> None:
        if 0 <= index < len(self.reel.keys) and index != self.index:
            self.index = index
            self.player.stop()
            self.reload()

    def reload(self) -> None:
        if self.reel.keys:
            key = self.reel.keys[self.index]
            self.strip.show_place(self.reel, self.index)
            self.position.setText(f"{self.index + 1:,} of {len(self.reel.keys):,}")
            earlier = self.scene if key == self._shown_key else self._ahead
            self.load(partial(_read, self.reel, key, earlier), partial(self._show, key))

    def shut_down(self) -> None:
        self.player.stop()
        self._fill_screen(False)

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.pause()
        if not event.spontaneous():
            self._stop_slides()
            self._fill_screen(False)

    def _connect(self) -> None:
        self.view.changed.connect(self._describe)
        self.view.stepped.connect(lambda by: self.go_to(self.index + by))
        self.view.entered.connect(self.panel.field.setFocus)
        self.view.clicked.connect(self._stop_slides)
        self.strip.chosen.connect(self.go_to)
        self.panel.face_chosen.connect(self.view.choose)
        self.panel.face_pointed.connect(self.view.point_at)
        self.panel.box_named.connect(self._name_box)
        self.desk.forgotten.connect(self._leave)
        for keys, act in (
            ("Esc", self._back),
            ("PgUp", lambda: self.go_to(self.index - 1)),
            ("PgDown", lambda: self.go_to(self.index + 1)),
            ("Ctrl+N", self.view.choose_next),
        ):
            QShortcut(QKeySequence(keys), self, act)
        QShortcut(QKeySequence("Space"), self.view, self.player.toggle, context=Qt.ShortcutContext.WidgetShortcut)

    def _menu(self) -> QMenu:
        def for_photo(act: Callable[[Desk, int], object]) -> Callable[[], object]:
            return lambda: self.scene and act(self.desk, self.scene.photo.id)

        menu = QMenu(self)
        menu.addAction("Set the date…", "Ctrl+T", for_photo(lambda desk, photo: photo_actions.ask_date(desk, [photo])))
        menu.addAction("Show in folder", "Ctrl+L", for_photo(photo_actions.show_in_folder))
        menu.addAction("Open in another program", for_photo(photo_actions.open_elsewhere))
        menu.addSeparator()
        menu.addAction("Zoom in", "Ctrl+=", partial(self.view.zoom_by, 1.4))
        menu.addAction("Zoom out", "Ctrl+-", partial(self.view.zoom_by, 0.7))
        self.addActions(menu.actions())
        return menu

    def _arrange(self) -> None:
        """A slide show has nothing but the photo, and the names go with the panel."""
        playing = self.slides.isActive()
        informative = self._info.isChecked()
        self.context.state.setValue(_PANEL_SETTING, "shown" if informative else "hidden")
        several = len(self.reel.keys) > 1
        still = bool(self.scene and self.scene.image and self.scene.photo.duration is None)
        self._bar.setHidden(playing)
        self.strip.setVisible(several and not playing)
        self.panel.setVisible(informative and not playing)
        self._slide_show.setVisible(several)
        self._draw.setVisible(still)
        self.view.marks_shown = still and informative and not playing
        self.view.update()

    def _start_slides(self) -> None:
        self.view.choose(None)
        self.slides.start()
        self._fill_screen(True)
        self._arrange()

    def _stop_slides(self) -> None:
        if self.slides.isActive():
            self.slides.stop()
            self._fill_screen(False)
            self._arrange()

    def _fill_screen(self, full: bool) -> None:
        window = self.window()
        if full and self._state_before is None:
            self._state_before = window.windowState()
            window.setWindowState(Qt.WindowState.WindowFullScreen)
        elif not full and self._state_before is not None:
            window.setWindowState(self._state_before)
            self._state_before = None

    def _back(self) -> None:
        """Esc undoes one thing at a time."""
        if self.slides.isActive():
            self._stop_slides()
        elif self.view.drawn or (self.view.chosen is not None and not self.reel.of_faces):
            self.view.choose(None)
        elif self._state_before is not None:
            self._fill_screen(False)
        else:
            self._close()

    def _close(self) -> None:
        self.closed.emit(self.index)

    def _leave(self) -> None:
        self._close()
        self.show_reel(Reel([]), 0)

    def _clear(self) -> None:
        for slot in ("load", "ahead"):
            self.context.jobs.silence(self, slot)
        self.player.stop()
        self.scene = None
        self._ahead = None
        self._shown_key = None
        self.view.faces = []
        self.view.set_image(None)
        self.view.choose(None)
        self.title.clear()
        self.details.clear()

    def _show(self, key: int, scene: Scene) -> None:
        same = key == self._shown_key
        kept = self._chosen_face if same else key if self.reel.of_faces else None
        self._shown_key = key
        self.scene = scene
        self.title.setText(scene.day)
        self.details.setText(scene.problem or scene.folder)
        shown = set(prominent(scene.faces))
        self.view.faces = [
            Marked(face.record.detection, _caption(face), index not in shown) for index, face in enumerate(scene.faces)
        ]
        if not same:
            self.view.set_image(scene.image, scene.photo.size)
            self.view.bounds.setRect(0, 0, *scene.photo.size)
            self.player.open(scene.photo if scene.photo.duration is not None and scene.image else None, scene.moment)
        self._arrange()
        if not (same and self.view.drawn):
            self.view.choose(next((index for index, face in enumerate(scene.faces) if face.record.id == kept), None))
        if not same:
            self.view.setFocus()
            self._read_ahead()

    def _read_ahead(self) -> None:
        if self.index + 1 < len(self.reel.keys):
            workspace = self.context.workspace
            work = partial(_read, self.reel, self.reel.keys[self.index + 1], None, workspace)
            self.context.jobs.run(self, lambda _: work(), partial(setattr, self, "_ahead"), lambda _: None, "ahead")

    @property
    def _chosen_face(self) -> int | None:
        return None if self.scene is None or self.view.chosen is None else self.scene.faces[self.view.chosen].record.id

    def _describe(self) -> None:
        chosen = self.view.chosen
        self.panel.show_scene(self.scene, chosen, drawing=self.view.drawn is not None)
        if chosen is None or self.scene is None:
            if self.isVisible():
                self.view.setFocus()
            return
        self.panel.field.setFocus()
        if (moment := self.scene.faces[chosen].record.moment) is not None:
            self.player.seek(moment)

    def _start_drawing(self) -> None:
        self._info.setChecked(True)
        self._arrange()
        self.view.start_drawing()

    def _share(self) -> None:
        if self.scene:
            named = [face.name for face in self.scene.faces if face.name]
            ShareDialog(self.desk, [self.scene.photo.id], list(self.reel.people) or named).open()

    def _name_box(self, name: str) -> None:
        scene = self.scene
        box = self.view.drawn
        if not (scene and box and (pixels := scene.pixels)):
            return

        def enrol(workspace: Workspace) -> None:
            enroll_faces(workspace, name, [(pixels, workspace.models.detector.face_in(pixels, box))], scene.photo.path)

        self.context.edit(self, enrol, lambda _: self.view.choose(None), self.desk.notice.show_error)


def _tool(title: str, icon: str, act: Callable[[], object], keys: str | None) -> QPushButton:
    return button(title, icon, act, "subtle", keys, show_text=False)


def _caption(face: ShownFace) -> str:
    if face.name and face.age and 0 < face.age.oldest < _CHILDHOOD_YEARS:
        return f"{face.name}, {face.age}"
    return face.name or (f"{face.may_be}?" if face.may_be else WHO)


def _read(reel: Reel, key: int, earlier: Scene | None, workspace: Workspace) -> Scene:
    if reel.of_faces:
        return scene_of_face(workspace, key, _SHOWN_SIDE, earlier)
    return scene_of(workspace, key, reel.moments.get(key), _SHOWN_SIDE, earlier)
