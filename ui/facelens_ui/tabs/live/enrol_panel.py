"""The side panel while a person is added from the camera."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from facelens.features.occlusion import is_covered
from facelens.names import clean_name
from facelens.video.guided_enrolment import POSES, Guidance, Shot, guide_enrolment
from facelens.video.session import Session
from facelens.vision.portraits import portrait
from facelens.workflows.enroll import enroll_faces, find_clash
from facelens.workflows.records import Clash
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.phrases import count, explain
from facelens_ui.widgets.basics import button, column, label, row
from facelens_ui.widgets.images import rounded, to_qimage
from facelens_ui.widgets.name_field import NameField

_SHOT_SIDE = 50


class EnrolPanel(QWidget):
    """Nothing is stored before Save. A face or a name that the library has already needs a second Save."""

    guided = Signal(object)
    other_face_wanted = Signal()
    closed = Signal()

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._session: Session | None = None
        self._job: Job | None = None
        self._warned: tuple[str, Clash] | None = None
        self._saving = False
        self.guidance = Guidance("")
        self._instruction = label(wrap=True)
        self._progress = QProgressBar(maximum=len(POSES), textVisible=False)
        self._progress.setAccessibleName("Poses done")
        self._shots = [QLabel() for _ in POSES]
        for slot in self._shots:
            slot.setFixedSize(_SHOT_SIDE, _SHOT_SIDE)
            slot.setProperty("kind", "card")
        self.name = NameField(context)
        self._meaning = label(kind="muted", wrap=True)
        self._warning = label(kind="warning", wrap=True)
        self._saved = label(kind="muted", wrap=True)
        self._next = button("Save and next", None, lambda: self._save(go_on=True), "primary")
        self._done = button("Save", None, lambda: self._save(go_on=False))
        again = button("Start again", "refresh", lambda: self.follow(self.guidance.track), "quiet")
        other = button("Other face", "account-switch-outline", self.other_face_wanted.emit, "quiet")
        close = button("Close", "close", self.close_panel, "subtle", show_text=False)
        self.setLayout(
            column(
                row(label("Add person", "subtitle"), None, close),
                self._instruction,
                self._progress,
                row(*self._shots, gap=4),
                row(again, other),
                column(self.name, self._meaning, gap=2),
                self._warning,
                row(self._done, self._next),
                self._saved,
                None,
                label("Ask before you add someone. Their pictures stay on this computer.", "caption", wrap=True),
                gap=12,
            )
        )
        self.name.meaning_changed.connect(self._enable)
        self.name.entered.connect(self._next.click)

    @property
    def active(self) -> bool:
        return self._session is not None

    def begin(self, session: Session, track: int | None) -> None:
        self._session = session
        self.follow(track)

    def follow(self, track: int | None, previous: Shot | None = None) -> None:
        """Start on the face of `track`, or on whoever comes to the front after `previous`."""
        if (session := self._session) is None:
            return
        self._warned = None
        self._warn("")
        self._show(Guidance("Step in front of the camera", track=track))
        self._job = self._context.jobs.run(
            self, lambda _: guide_enrolment(session, track, previous), None, self._fail, "guide"
        )
        self._job.produced.connect(lambda steps: self._show(steps[-1]) if self.active else None)
        self.name.setFocus()

    def close_panel(self) -> None:
        if self._job:
            self._job.cancel()
        self._session = self._job = None
        self.name.clear()
        self._saved.clear()
        self._show(Guidance(""))
        self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close_panel()
        else:
            super().keyPressEvent(event)

    def _show(self, guidance: Guidance) -> None:
        earlier = self.guidance
        self.guidance = guidance
        self._instruction.setText("Done. Type the name and save." if guidance.done else guidance.instruction)
        self._progress.setValue(guidance.step)
        if guidance.shots != earlier.shots:
            for slot in self._shots:
                slot.clear()
            for slot, shot in zip(self._shots, guidance.shots, strict=False):
                slot.setPixmap(rounded(to_qimage(portrait(shot.face, 2 * _SHOT_SIDE)), _SHOT_SIDE))
        if guidance.step > earlier.step and not self._warned:
            workspace = self._context.workspace
            self._context.jobs.run(
                self,
                lambda _: find_clash(workspace, "", [shot.face for shot in guidance.shots]),
                self._forewarn,
                self._fail,
                "clash",
            )
        self._enable()
        self.guided.emit(guidance)

    def _forewarn(self, clash: Clash) -> None:
        if self._warned or not self.guidance.shots:
            return
        if clash.face_of:
            self._warn(f"This face is already in the library, as {clash.face_of}.")
        else:
            covered = all(is_covered(shot.face) for shot in self.guidance.shots)
            self._warn("The face is partly covered. Clear shots are recognised better." if covered else "")

    def _enable(self) -> None:
        self._meaning.setText("Saving adds a new person." if self.name.is_new else "")
        for save in (self._next, self._done):
            save.setEnabled(bool(self.guidance.shots and self.name.text().strip()) and not self._saving)

    def _warn(self, text: str) -> None:
        self._warning.setText(text)
        self._warning.setVisible(bool(text))

    def _fail(self, error: Exception) -> None:
        self._saving = False
        self._enable()
        self._warn(explain(error))

    def _save(self, go_on: bool) -> None:
        workspace = self._context.workspace
        name = clean_name(self.name.text())
        shots = self.guidance.shots

        def checked(clash: Clash) -> None:
            if (question := _question(name, clash)) and self._warned != (name, clash):
                self._warned = (name, clash)
                self._saving = False
                self._enable()
                self._warn(question)
                return
            person = clash.name_of or name
            pictures = [(shot.photo, shot.face) for shot in shots]
            self._context.edit(
                self, lambda _: enroll_faces(workspace, person, pictures), lambda _: saved(person), self._fail
            )

        def saved(person: str) -> None:
            self._saving = False
            remark = f"{person} was saved with {count(len(shots), 'picture')}."
            self._context.status.emit(remark)
            if go_on and self.active:
                self.name.clear()
                self._saved.setText(remark)
                self.follow(None, shots[0])
            else:
                self.close_panel()

        self._saving = True
        self._enable()
        self._context.jobs.run(
            self, lambda _: find_clash(workspace, name, [shot.face for shot in shots]), checked, self._fail
        )


def _question(name: str, clash: Clash) -> str | None:
    if clash.face_of == clash.name_of:
        return None
    if clash.face_of:
        return f"This face is already in the library, as {clash.face_of}. Save again to keep it as {name} too."
    return (
        f"There is already someone called {clash.name_of}, who does not look like this. "
        "Change the name, or save again to add these pictures to them."
    )
