"""Watching recordings for the register, as fast as they can be read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from facelens.errors import FaceLensError
from facelens.progress import Progress, Step
from facelens.workflows.recordings import find_recording
from facelens.workflows.records import Recording, origin
from facelens.workflows.watch import WatchOptions, watch
from facelens.workflows.workspace import Workspace
from facelens_ui.context import AppContext
from facelens_ui.phrases import count
from facelens_ui.tabs.live.fields import AspectPicker, MomentField
from facelens_ui.theme import MARGIN
from facelens_ui.widgets.basics import Dialog, Line, button, column, frame, inset, label, row, scrolling
from facelens_ui.widgets.feedback import JobBar, Notice


@dataclass
class _Line:
    path: Path
    recording: Recording
    time: MomentField
    aspect: AspectPicker
    remark: QLabel
    done: bool = False

    @property
    def corrected(self) -> datetime | None:
        return None if self.time.moment == self.recording.started else self.time.moment


@dataclass(frozen=True)
class _Outcome:
    line: _Line
    text: str
    sound: bool
    better_aspect: str | None


class RecordingsDialog(Dialog):
    watched = Signal(object)
    """The day of the latest recording."""

    def __init__(self, context: AppContext, paths: Sequence[Path], method: str, parent: QWidget) -> None:
        super().__init__(parent, "Add recordings")
        self.resize(820, 580)
        self._context = context
        self._method = method
        self.lines: list[_Line] = []
        self.notice = Notice()
        self._progress = JobBar()
        self._listing = column(None, gap=6)
        self._watch = button("Watch them", "play", self._start, "primary")
        self._watch.setEnabled(False)
        self._watch.setDefault(True)
        self._show_register = button("Show the register", None, self.accept, "primary")
        self._show_register.hide()
        hint = "Check when each one began. Watching one again replaces its earlier result."
        head = column(label("Add recordings", "title"), label(hint, "muted", wrap=True), gap=4)
        buttons = row(None, button("Close", on_click=self.reject), self._watch, self._show_register)
        parts = (head, scrolling(self._listing), self.notice, self._progress, buttons)
        self.setLayout(column(*parts, margin=MARGIN + 8, gap=14))
        self.finished.connect(self._progress.cancel)
        workspace = context.workspace
        job = context.jobs.run(self, lambda _: (_found(workspace, path) for path in paths), self._ready)
        job.produced.connect(self._list)

    def _list(self, found: list[tuple[Path, Recording | FaceLensError]]) -> None:
        for path, recording in found:
            remark = label(kind="caption", wrap=True)
            line = inset(row(column(Line(path.name, "heading"), remark, gap=2)), MARGIN, 10, 10, 10)
            line.setStretch(0, 1)
            if isinstance(recording, Recording):
                self.lines.append(
                    _Line(path, recording, MomentField(recording.started), AspectPicker(remembered=True), remark)
                )
                self.lines[-1].time.textEdited.connect(self._offer_watch)
                self.lines[-1].aspect.activated.connect(self._offer_watch)
                line.addWidget(self.lines[-1].time)
                line.addWidget(self.lines[-1].aspect)
                remark.setText(f"It began at this time, {origin(recording)}.")
            else:
                _remark(remark, str(recording), sound=False)
            self._listing.insertWidget(self._listing.count() - 1, frame("card", line))

    def _ready(self, _: object = None) -> None:
        self._enable(True)
        (self._show_register if self._watch.isHidden() else self._watch).setFocus()

    def _offer_watch(self) -> None:
        self._show_register.hide()
        self._watch.show()
        self._watch.setDefault(True)

    def _enable(self, on: bool) -> None:
        # Or the focus would run down the list as each field is disabled, and scroll it.
        self.setFocus()
        self._watch.setEnabled(on and bool(self.lines))
        for line in self.lines:
            line.time.setEnabled(on)
            line.aspect.setEnabled(on)

    def _start(self) -> None:
        try:
            waiting = [line for line in self.lines if line.corrected or not line.done] or self.lines
        except FaceLensError as error:
            self.notice.show_error(error)
            return
        work = [(line, WatchOptions(recorded=line.corrected, aspect=line.aspect.aspect)) for line in waiting]
        workspace = self._context.workspace
        method = self._method
        self.notice.hide()
        self._enable(False)
        job = self._context.jobs.run(
            self, lambda progress: _watch_all(workspace, work, method, progress), self._finish, self.notice.show_error
        )
        job.produced.connect(self._show)
        job.ended.connect(self._ready)
        job.ended.connect(self._context.library_edited)
        self._progress.follow(job)

    def _show(self, outcomes: list[_Outcome]) -> None:
        for each in outcomes:
            each.line.done = each.sound
            each.line.recording = replace(each.line.recording, started=each.line.time.moment)
            _remark(each.line.remark, each.text, each.sound)
            each.line.aspect.show_aspect(each.better_aspect)

    def _finish(self, _: object) -> None:
        self.watched.emit(max(line.time.moment for line in self.lines).date())
        if left := sum(not line.done for line in self.lines):
            self.notice.warn(
                f"{count(left, 'recording needs', 'recordings need')} your attention. The others are in the register."
            )
        else:
            self._watch.hide()
            self._show_register.show()
            self._show_register.setDefault(True)


def _found(workspace: Workspace, path: Path) -> tuple[Path, Recording | FaceLensError]:
    try:
        return path, find_recording(workspace, path)
    except FaceLensError as error:
        return path, error


def _watch_all(
    workspace: Workspace, work: Sequence[tuple[_Line, WatchOptions]], method: str, progress: Progress
) -> Iterator[_Outcome]:
    for line, options in work:
        outcome = _watch_one(workspace, line, options, method, progress)
        # A watch that is cancelled ends as if it were whole.
        progress(Step(line.path.name))
        yield outcome


def _watch_one(workspace: Workspace, line: _Line, options: WatchOptions, method: str, progress: Progress) -> _Outcome:
    better: list[str] = []
    options = replace(options, squeezed=lambda _, aspect: better.append(aspect))
    try:
        seen = list(
            watch(workspace, line.path, method, lambda step: progress(replace(step, stage=line.path.name)), options)
        )
    except FaceLensError as error:
        return _Outcome(line, str(error), False, None)
    if better:
        return _Outcome(line, f"The faces look squeezed. Watch it again in the shape {better[0]}.", False, better[0])
    if not workspace.known_names(method):
        return _Outcome(line, "Nobody has a photo in the library yet, so every face is unknown.", False, None)
    named = len({each.name for each in seen if each.name and each.counts})
    unknown = sum(each.counts and not each.name for each in seen)
    return _Outcome(
        line, f"Watched: {count(named, 'person', 'people')} named, {count(unknown, 'unknown face')}.", True, None
    )


def _remark(remark: QLabel, text: str, sound: bool) -> None:
    remark.setText(text)
    remark.setProperty("kind", "caption" if sound else "warning")
    remark.style().polish(remark)
