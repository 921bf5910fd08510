"""Review: one question at a time, until all are answered."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QStackedLayout, QWidget

from facelens.workflows import people
from facelens.workflows.records import Kind, Pile
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.agenda import Section
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.review.card import CARD_WIDTH, AnswerCard
from facelens_ui.tabs.gallery.review.questions import (
    BY_DATE,
    Answer,
    Question,
    pile_tile,
    question_for,
    question_for_several,
)
from facelens_ui.tabs.gallery.review.queue import PileQueue
from facelens_ui.tabs.gallery.review.sorter import Sorter
from facelens_ui.tabs.gallery.review.stage import Stage
from facelens_ui.tabs.gallery.tiles import TILE_INSET, Tile, TileGrid
from facelens_ui.theme import PAGE_MARGIN
from facelens_ui.widgets.basics import Line, button, column, frame, inset, label, pills, row, scrolling, set_caption
from facelens_ui.widgets.feedback import EmptyState

_SECTIONS = list(Section)


class _Answered(NamedTuple):
    title: str
    pile: Pile
    section: Section


class ReviewPage(Page):
    """An answer applies to the selected faces, or to the whole pile if none are, and the next pile comes up."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.queue = PileQueue()
        self._several: list[Pile] = []
        self._shown: object = None
        self._answers: list[_Answered] = []
        self._returned: Pile | None = None
        self._edits_under_way = 0

        self.title = Line(kind="headline")
        self._position = label(kind="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Piles answered")
        self._bar.setFixedWidth(160)
        self._progress = frame("", row(self._position, self._bar, gap=12))
        self.sorter = Sorter(desk)
        self.card = AnswerCard(desk)
        self.field = self.card.field
        self.stage = Stage(desk, self.card)
        self.grid = self.stage.grid
        self.strip = TileGrid("Piles to review", desk.faces, lines=1, side=72, round=True, strip=True)
        self.sections = pills("What to review", [section.value for section in _SECTIONS])
        self._all = button("Confirm all suggestions", "check-all", self._confirm_all, "subtle")

        head = inset(row(self.title, None, self.sorter, self._progress), TILE_INSET, 0, 0, 0)
        onward = inset(row(label("Next", "subtitle"), None, self._all, self.sections), TILE_INSET, 0, 0, 0)
        faces = column(self.stage, column(onward, self.strip, gap=0), gap=12)
        faces.setStretch(0, 1)
        answers = scrolling(column(self.card, None))
        answers.setFixedWidth(CARD_WIDTH)
        answers.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        work = column(head, row(faces, answers, gap=22), gap=14)
        work.setStretch(1, 1)
        self._work = frame("", inset(work, PAGE_MARGIN - TILE_INSET, 22, PAGE_MARGIN, 14))
        self._ways_on = {section: button("", on_click=partial(self._start, section)) for section in _SECTIONS}
        see_people = button("See the people", on_click=lambda: desk.show_person.emit(""), kind="primary")
        self._end = EmptyState("check-circle-outline", "", "", see_people, *self._ways_on.values())
        self._views = QStackedLayout(self)
        self._blank = QWidget()
        for view in (self._blank, self._end, self._work):
            self._views.addWidget(view)
        self._connect()

    def start_with(self, pile: Pile | None) -> None:
        if pile:
            self.queue.go_to(pile)
            self._show()
        else:
            self._start(Section.TO_NAME)

    def reload(self) -> None:
        """Piles must not come back while their answer is still being stored."""
        if self.isVisible() and not self._edits_under_way:
            pile = self.queue.current
            asks_yes_or_no = bool(pile and (pile.name or pile.maybe))
            # Nothing may change under a key that is about to be pressed.
            hold = asks_yes_or_no or pile is self._returned or bool(self.field.text() or self.grid.selected)
            self.queue.renew(self.desk.overview.agenda, hold and self._shown is not None)
            self._show()

    def refresh(self) -> None:
        """The overview says when there are new piles."""

    def showEvent(self, event: QShowEvent) -> None:
        if self.queue.current is None and not self.queue.skipped:
            self.queue.start(Section.TO_NAME)
        self.desk.overview.set_reviewing(True)
        self.reload()

    def hideEvent(self, event: QHideEvent) -> None:
        self.desk.overview.set_reviewing(False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Letters go to the name, and Up and Down from there to the piles. An empty field has nothing to undo."""
        if not isinstance(event, QKeyEvent):
            return False
        in_field = watched is self.field
        if event.type() == QEvent.Type.ShortcutOverride:
            return in_field and not self.field.text() and not event.matches(QKeySequence.StandardKey.Paste)
        if event.type() != QEvent.Type.KeyPress:
            return False
        if watched is not self.grid and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._move(self.queue.skip if event.key() == Qt.Key.Key_Down else self.queue.go_back)
            return True
        if not in_field and event.text().isalnum() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.field.setFocus()
            self.field.keyPressEvent(event)
            return True
        return False

    def _connect(self) -> None:
        card = self.card
        card.accepted.connect(self._accept)
        card.refused.connect(lambda: self._give(self._question.no))
        card.moved.connect(lambda: self._give(self._question.instead))
        card.ignored.connect(lambda: self._answer(people.ignore_faces))
        card.skipped.connect(lambda: self._move(self.queue.skip))
        card.doubted.connect(self._explain)
        self.stage.grounds_read.connect(self._describe)
        self.field.meaning_changed.connect(self._describe)
        self.grid.selection_changed.connect(self._describe)
        self.strip.selection_changed.connect(self._choose_piles)
        self.sections.currentChanged.connect(lambda index: self._start(_SECTIONS[index]))
        self.sorter.sorted.connect(self._show_again)
        for view in (self.strip, self.grid):
            view.entered.connect(card.yes.click)
        for widget in (self.field, self.strip, self.grid):
            widget.installEventFilter(self)
        self.grid.actions()[0].setShortcut(QKeySequence())
        QShortcut(QKeySequence("Ctrl+P"), self._work, self.stage.view_pointed)
        self.desk.overview.agenda_changed.connect(self.reload)
        self.desk.overview.people_changed.connect(self._show_again)
        self.desk.overview.busy_changed.connect(self._describe_end)
        self.context.undone.connect(self._return_to_pile)
        self.desk.forgotten.connect(self._forget)

    @property
    def _question(self) -> Question:
        assert self.queue.current is not None
        return question_for_several(self._several) if self._several else question_for(self.queue.current)

    @property
    def _about_two_people(self) -> bool:
        return bool(self.queue.current and self.queue.current.kind == Kind.DUPLICATE and not self._several)

    def _start(self, section: Section) -> None:
        self._move(partial(self.queue.start, section))

    def _move(self, step: Callable[[], object]) -> None:
        step()
        self._several = []
        self.field.clear()
        self._show()

    def _choose_piles(self) -> None:
        keys = set(self.strip.selected)
        chosen = [pile for pile, tile in zip(self.queue.piles, self.strip.tiles, strict=True) if tile.key in keys]
        if chosen:
            self.queue.current = chosen[0]
            self._several = chosen if len(chosen) > 1 else []
            self._show_pile()

    def _show_again(self) -> None:
        self._shown = None
        if self.isVisible():
            self._show_pile()

    def _show(self) -> None:
        queue = self.queue
        with QSignalBlocker(self.sections):
            for index, section in enumerate(_SECTIONS):
                waiting = len(queue.agenda[section]) * (section is Section.TO_CHECK)
                self.sections.setTabText(index, f"{section.value} {waiting:,}" if waiting else section.value)
                self.sections.setTabVisible(index, bool(queue.agenda[section]) or section is queue.section)
            self.sections.setCurrentIndex(_SECTIONS.index(queue.section))
        with QSignalBlocker(self.strip):
            self.strip.show_tiles(list(map(pile_tile, queue.piles)))
            if not self._several and self.strip.selected != self.strip.keys[queue.row : queue.row + 1]:
                self.strip.go_to(queue.row)
                self.strip.horizontalScrollBar().setValue((queue.row - 1) * self.strip.gridSize().width())
        self._all.setVisible(sum(pile.kind == Kind.SUGGESTED for pile in queue.piles) > 1)
        view = self._work if queue.current else self._end if self.desk.overview.agenda_read else self._blank
        focused = self.window().focusWidget()
        typing_elsewhere = isinstance(focused, QLineEdit) and focused is not self.field
        changed = view is not self._views.currentWidget()
        self._views.setCurrentWidget(view)
        self._show_pile()
        self._describe_end()
        target = self._end if not queue.current else self.strip if self._about_two_people else self.field
        if changed or target is not self.focusProxy():
            self.setFocusProxy(target)
            if self.isVisible() and not typing_elsewhere:
                self.setFocus()

    def _show_pile(self) -> None:
        queue = self.queue
        pile = queue.current
        heap = bool(pile and not self._question.whole and not self._several)
        self.sorter.setVisible(heap)
        self._progress.setVisible(queue.section is not Section.REST)
        total = queue.answered + len(queue.piles)
        self._position.setText(f"{queue.answered + queue.skipped + 1:,} of {total:,}")
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(queue.answered + queue.skipped + 1)
        if (pile, self._several) != self._shown:
            self._shown = (pile, self._several)
            name = pile and not self._several and (pile.other if pile.split else pile.name or pile.maybe)
            person = (self.desk.overview.people or {}).get(name) if name else None
            self.stage.show_pile(self._tiles(heap), bool(self._several or self._about_two_people), person)
        self._describe()

    def _tiles(self, heap: bool) -> list[Tile]:
        pile = self.queue.current
        if pile is None:
            return []
        if self._several:
            return [Tile(face, face, each.name or each.maybe or "") for each in self._several for face in each.faces]
        if pile.split:
            names = [pile.name] * pile.split + [pile.other] * (len(pile.faces) - pile.split)
            return [Tile(face, face, name or "") for face, name in zip(pile.faces, names, strict=True)]
        faces = self.sorter.arranged(pile.faces) if heap else pile.faces
        return [Tile(face, face, "Face", badge=BY_DATE * (face in pile.from_context)) for face in faces]

    def _describe(self) -> None:
        if pile := self.queue.current:
            question = self._question
            if self.stage.grounds and len(self.grid.tiles) == 1:
                question = replace(question, reasons=f"{question.reasons} {self.stage.grounds}.")
            self.title.setText(question.title)
            can_ignore = pile.kind not in (Kind.IGNORED, Kind.DUPLICATE)
            self.card.ask(
                question, len(self.grid.selected), len(self.grid.tiles), not self._about_two_people, can_ignore
            )

    def _describe_end(self) -> None:
        queue = self.queue
        if queue.current:
            return
        if self.desk.overview.sorting or self.context.importing:
            self._end.say("Looking for more…", "FaceLens is still sorting the faces.")
        elif queue.piles:
            self._end.say("All done, but for those you skipped", "They will wait for you here.")
        else:
            self._end.say("All done", "FaceLens will ask again when it finds somebody new in your photos.")
        titles = {
            Section.TO_NAME: f"Name {count(len(queue.agenda[Section.TO_NAME]), 'pile')}",
            Section.TO_CHECK: f"Check {count(len(queue.agenda[Section.TO_CHECK]), 'doubt')}",
            Section.REST: "Look through the rest",
        }
        for section, way in self._ways_on.items():
            set_caption(way, titles[section])
            way.setVisible(bool(queue.agenda[section]))

    def _accept(self) -> None:
        if name := "" if self._about_two_people else self.field.text().strip():
            self._answer(lambda workspace, faces: people.name_faces(workspace, faces, name, new=True))
        else:
            self._give(self._question.yes)

    def _give(self, answer: Answer | None) -> None:
        if answer:
            self._answer(answer.act)

    def _confirm_all(self) -> None:
        """They are shown together first, so that one more yes answers them."""
        self._several = [pile for pile in self.queue.piles if pile.kind == Kind.SUGGESTED]
        self.queue.current = self._several[0]
        self._show_pile()
        self.field.setFocus()

    def _explain(self) -> None:
        pile = self.queue.current
        face = self.stage.pointed
        if pile is None or face is None:
            return
        pile = next((each for each in self._several if face in each.faces), pile)
        name = pile.other if face in pile.faces[: pile.split] else pile.name or pile.maybe
        fellows = (each for each in pile.faces if each != face and pile.kind == Kind.GROUP and not name)
        self.desk.ask_why(face, name, beside=next(fellows, None))

    def _answer(self, act: Callable[[Workspace, list[int]], str]) -> None:
        """The faces leave the page at once, so that the next answer need not wait for the library."""
        pile = self.queue.current
        assert pile is not None
        section = self.queue.section
        faces = pile.faces if self._about_two_people else self.grid.selected or self.grid.keys
        self._edits_under_way += 1
        self.grid.clearSelection()
        self._move(partial(self.queue.take_out, faces))
        if len(faces) >= len(pile.faces):
            self.setFocus()

        def ended() -> None:
            self._edits_under_way -= 1

        job = self.desk.edit(lambda workspace: act(workspace, faces))
        job.succeeded.connect(lambda title: self._answers.append(_Answered(title, pile, section)))
        job.ended.connect(ended)

    def _return_to_pile(self, undone: str) -> None:
        if self._answers and self._answers[-1].title == undone:
            _, self._returned, section = self._answers.pop()
            self._move(partial(self.queue.bring_back, self._returned, section))

    def _forget(self) -> None:
        self.queue = PileQueue()
        self._answers = []
        self._returned = None
        self.title.clear()
        self.card.reasons.clear()
        self.card.verdict.clear()
        self._start(Section.TO_NAME)
