"""One face under every method, side by side."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from facelens.explanation.verdicts import Subject
from facelens.vision.portraits import portrait
from facelens.workflows.explain import WhyQuestion
from facelens.workflows.opinions import Opinion, opinions
from facelens_ui.context import AppContext
from facelens_ui.exports import write_csv
from facelens_ui.figures.opinions import answer_of, rank_of, time_of
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import button, clear, column, frame, label, row, scrolling
from facelens_ui.widgets.feedback import JobBar
from facelens_ui.widgets.images import rounded, to_qimage

_PORTRAIT = 112
_THUMBNAIL = 84
_COLUMNS = 5


class MethodsPage(QWidget):
    """`controls` go in the tab's bar. No method is asked while the page is out of sight."""

    asked = Signal(object)
    """A `WhyQuestion` for one of the methods."""
    failed = Signal(object)

    exports = (("csv", "Answers as CSV"),)

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.opinions: list[Opinion] = []
        self._subject: Subject | None = None
        self._sought: str | None = None
        self._stale = False
        self.controls = frame("", row())
        self._bar = JobBar(delay=300)
        self._portrait = QLabel()
        self._portrait.setFixedSize(_PORTRAIT, _PORTRAIT)
        self._title = label(kind="title", wrap=True)
        self._summary = label(kind="muted", wrap=True)
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP + 4)
        for place in range(_COLUMNS):
            self._grid.setColumnStretch(place, 1)
        head = row(self._portrait, gap=MARGIN + GAP)
        head.addLayout(column(None, self._title, self._summary, None, gap=GAP // 2), 1)
        content = column(head, self._grid, None, margin=MARGIN + GAP, gap=MARGIN + GAP)
        self.setLayout(column(self._bar, scrolling(content), gap=0))
        context.library_changed.connect(self._start_afresh)

    def show_subject(self, subject: Subject | None, sought: str | None = None) -> None:
        if subject is None or subject is not self._subject:
            self._subject = subject
            self._sought = sought
            self._start_afresh()

    def export(self, path: Path, kind: str) -> None:
        rows = [opinion.as_json() for opinion in self.opinions]
        if rows:
            write_csv(path, list(rows[0]), [list(each.values()) for each in rows])

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._start_afresh()

    def _start_afresh(self) -> None:
        self._context.jobs.silence(self, "opinions")
        self.opinions = []
        clear(self._grid)
        for part in (self._portrait, self._title, self._summary):
            part.clear()
        self._stale = not self.isVisible()
        if self._stale or (subject := self._subject) is None:
            return
        self._portrait.setPixmap(rounded(to_qimage(portrait(subject.face, 2 * _PORTRAIT)), _PORTRAIT))
        self._title.setText("Who is this?")
        work = partial(opinions, self._context.workspace, subject, self._sought)
        job = self._context.jobs.run(self, work, on_error=self.failed.emit, slot="opinions")
        job.produced.connect(self._add)
        self._bar.follow(job)

    def _add(self, opinions: list[Opinion]) -> None:
        for opinion in opinions:
            self._grid.addWidget(self._card(opinion), *divmod(len(self.opinions), _COLUMNS))
            self.opinions.append(opinion)
        if answered := [each for each in self.opinions if each.rank]:
            sought = answered[0].sought
            first = sum(each.rank == 1 for each in answered)
            named = sum(bool(each.verdict and each.verdict.name == sought) for each in answered)
            self._title.setText(f"{first} of {len(answered)} methods put {sought} first")
            sure = {0: "None is", 1: "One is"}.get(named, f"{named} are")
            times = "Each time is for describing and scoring this face."
            self._summary.setText(f"{sure} sure enough to give the name. {times} {answered[0].remark}".strip())

    def _card(self, opinion: Opinion) -> QWidget:
        title = _narrow(opinion.choice.title, "heading")
        if opinion.verdict is None:
            return frame("card", column(title, _narrow(answer_of(opinion), "muted"), None, margin=GAP + 4))
        answer = _narrow(answer_of(opinion), "heading" if opinion.verdict.name else "warning")
        picture = QLabel()
        if opinion.nearest and (opinion.verdict.name or opinion.guess):
            picture.setPixmap(rounded(to_qimage(portrait(opinion.nearest.face, 2 * _THUMBNAIL)), _THUMBNAIL))
        else:
            picture.hide()
        assert self._subject is not None
        question = WhyQuestion(self._subject, method=opinion.choice.key)
        why = button("Why?", None, lambda: self.asked.emit(question), "link")
        why.setAccessibleName(f"Why, by {opinion.choice.title}?")
        middle = row(picture, answer, gap=GAP + 4)
        middle.setStretch(1, 1)
        rank = f"Rank {rank_of(opinion)}" if opinion.rank else rank_of(opinion)
        facts = row(label(f"{rank} · {time_of(opinion)}", "caption"), None, why)
        return frame("card", column(title, middle, None, facts, margin=GAP + 4))


def _narrow(text: str, kind: str) -> QLabel:
    """A long name wraps, and never widens its card."""
    widget = label(text, kind, wrap=True)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    widget.setAlignment(Qt.AlignmentFlag.AlignVCenter)
    return widget
