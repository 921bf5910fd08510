"""Naming faces a pile at a time, by keyboard."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedLayout, QTabBar, QWidget

from facelens.workflows import people
from facelens.workflows.records import Freshness, Kind, Pile, automatic_apart
from facelens.workflows.review import piles
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.adding import Adder
from facelens_ui.tabs.gallery.known_faces import KnownFaces
from facelens_ui.tabs.gallery.page import Desk, Page
from facelens_ui.tabs.gallery.questions import SECTIONS, Question, question_for, question_for_several, why_question
from facelens_ui.tabs.gallery.refresher import Refresher
from facelens_ui.tabs.gallery.tiles import Tile, TileGrid
from facelens_ui.theme import GAP, MARGIN
from facelens_ui.widgets.basics import button, column, frame, label, row, set_caption, side_panel
from facelens_ui.widgets.feedback import EmptyState
from facelens_ui.widgets.name_field import NameField


class ReviewPage(Page):
    """An answer applies to the selected faces, or to the whole pile if none are, and the next pile comes up."""

    def __init__(self, desk: Desk, adder: Adder) -> None:
        super().__init__(desk)
        self._piles: list[Pile] = []
        self._doubts: list[Pile] = []
        self._listed: list[Pile] = []
        self._pile: Pile | None = None
        self._several: list[Pile] = []
        self._wanted: str | None = None
        self._kept_section: int | None = None
        self._edits = 0
        self._held: list[Pile] | None = None
        self._refresher = Refresher(self)
        self._refresher.sorted.connect(self._sorted)

        self.sections = QTabBar(usesScrollButtons=False)
        self.sections.setAccessibleName("What to review")
        for title in SECTIONS:
            self.sections.addTab(title)
        self.sections.currentChanged.connect(self._choose_section)
        self.list = TileGrid("Groups to review", desk.faces, lines=2, as_list=True)
        self.list.setSelectionMode(TileGrid.SelectionMode.ExtendedSelection)
        self.list.selection_changed.connect(self._show_pile)
        self.grid = TileGrid("Faces", desk.faces, lines=0)
        self.grid.selection_changed.connect(self._describe)
        desk.offer_face_actions(self.grid, on_enter=False)
        desk.review_person.connect(self._come_to)
        self.field = NameField(self.context)
        self.field.setMinimumWidth(180)
        self.field.textChanged.connect(self._typed)
        self.field.meaning_changed.connect(self._describe)
        self.field.entered.connect(self._accept)
        for view in (self.list, self.grid):
            view.entered.connect(self._accept)
        for widget in (self.field, self.list, self.grid):
            widget.installEventFilter(self)
        self._title, self._advice = label(kind="title", wrap=True), label(kind="muted", wrap=True)
        self._yes = button("Confirm", "check", self._accept, "primary")
        self._no = button("Reject", "close", self._reject, shortcut="Ctrl+R")
        self._ignore = button("Ignore", "eye-off-outline", self._ignore_faces, shortcut="Ctrl+D")
        self._photo = button("Show in its photo", "image-outline", self._show_photo, "quiet", "Ctrl+P", False)
        self._instead = button("Move", "account-arrow-right-outline", self._move_faces, shortcut="Ctrl+M")
        self._all = button("Confirm all", "check-all", self._confirm_all)
        self.known = KnownFaces(self.context)
        self._why = button("Why?", None, self._explain, "quiet", "Ctrl+I")
        QShortcut(QKeySequence("Del"), self.grid, self._ignore.click, context=Qt.ShortcutContext.WidgetShortcut)

        answers = row(self.field, self._yes, self._no, self._instead, self._ignore, self._why, self._photo)
        asking = row(self.known, column(self._title, self._advice), gap=12)
        asking.setStretch(1, 1)
        head = column(asking, answers)
        head.setContentsMargins(MARGIN, 12, MARGIN, 0)
        panel = side_panel(self.sections, self.list, self._all)
        panel.layout().setContentsMargins(GAP, GAP, 0, GAP)  # type: ignore[union-attr]
        self._work = frame("", row(column(head, self.grid, gap=0), panel, gap=0))
        self._empty = EmptyState(
            "account-search-outline",
            "Nothing to review",
            "Scan or drop a folder of unsorted photos. FaceLens suggests the people it knows and groups the other "
            "faces, so that one name labels a whole group. Your photos are never changed.",
            button("Scan unsorted photos…", "folder-search-outline", adder.choose_scan, "primary"),
        )
        self._views = QStackedLayout()
        for page in (QWidget(), self._empty, self._work):
            self._views.addWidget(page)
        self.setLayout(column(self._views, self._refresher.bar, gap=0))
        self.setFocusProxy(self.field)
        for signal in (self.context.person_erased, self.context.workspace_changed, desk.restored):
            signal.connect(self._forget_piles)

    def reload(self) -> None:
        self._refresher.doubt_again()
        self.follow_scan()

    def follow_scan(self) -> None:
        if not self._refresher.resting:
            self.load(partial(piles, freshness=Freshness.STORED), self._receive)
        self._refresher.request()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Letters go to the name, and Up and Down from there to the piles. An empty field has nothing to undo."""
        if not isinstance(event, QKeyEvent):
            return False
        in_field = watched is self.field
        if event.type() == QEvent.Type.ShortcutOverride:
            return in_field and not self.field.text() and not event.matches(QKeySequence.StandardKey.Paste)
        if event.type() != QEvent.Type.KeyPress:
            return False
        if in_field and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.list.keyPressEvent(event)
            return True
        if not in_field and event.text().isalnum() and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.field.setFocus()
            self.field.keyPressEvent(event)
            return True
        return False

    def _sorted(self, doubts: list[Pile] | None) -> None:
        if doubts is not None and not self._edits:
            self._doubts = doubts
        self.load(partial(piles, freshness=Freshness.STORED), self._receive)

    def _forget_piles(self) -> None:
        self._piles, self._doubts, self._held = [], [], None
        self._refresher.doubt_again()
        self._show_piles()

    def _receive(self, found: list[Pile]) -> None:
        """The faces must not change under a name that is being typed, nor come back before their edit is done."""
        self._held = found if self.field.text() else None
        if not self._edits and self._held is None:
            self._piles = automatic_apart(found)
            self._show_piles()

    def _typed(self) -> None:
        if self._held is not None:
            self._receive(self._held)

    def _choose_section(self, section: int) -> None:
        self._kept_section = section
        self._show_piles()

    def _show_section(self) -> None:
        """The one that the user is working in, or else the first that has anything."""
        sections: list[list[Pile]] = [[] for _ in SECTIONS]
        for pile in self._piles + self._doubts:
            sections[question_for(pile).section].append(pile)
        if self._kept_section is not None and not sections[self._kept_section]:
            self._kept_section = None
        section = self._kept_section or next((index for index, own in enumerate(sections) if own), 0)
        with QSignalBlocker(self.sections):
            for index, (title, own) in enumerate(zip(SECTIONS, sections, strict=True)):
                self.sections.setTabText(index, f"{title} {len(own):,}" if own and title != SECTIONS[-1] else title)
                self.sections.setTabEnabled(index, bool(own))
            self.sections.setCurrentIndex(section)
        if self._listed and question_for(self._listed[0]).section != section:
            self.list.show_tiles([])
        self._listed = sections[section]

    def _show_piles(self) -> None:
        """Groups merge and change places while a scan runs, so the page follows the faces that it was showing."""
        earlier = self._pile
        anchor = next(iter(self.grid.selected or earlier.faces), None) if earlier and earlier.one_person else None
        in_sight = self.list.visualRect(self.list.currentIndex()).intersects(self.list.viewport().rect())
        with QSignalBlocker(self.list):
            self._show_section()
            self.list.show_tiles([question_for(pile).tile(pile) for pile in self._listed])
            moved = next((row for row, pile in enumerate(self._listed) if anchor in pile.faces), None)
            if wanted := [row for row, pile in enumerate(self._listed) if pile.name and pile.name == self._wanted]:
                moved, self._wanted = wanted[0], None
            if self.list.current is None or moved not in (None, self.list.currentIndex().row()):
                self.list.go_to(moved or 0)
                in_sight = True
            if in_sight:
                self.list.scrollTo(self.list.currentIndex())
        self._show_pile()
        self._all.setVisible(sum(pile.kind == Kind.SUGGESTED for pile in self._listed) > 1)
        shown = self._work if self._listed else self._empty
        if self._views.currentWidget() is not shown:
            self._views.setCurrentWidget(shown)
            self.field.setFocus()

    def _show_pile(self) -> None:
        row = self.list.currentIndex().row()
        pile = self._listed[row] if 0 <= row < len(self._listed) else None
        keys = set(self.list.selected)
        self._several = (
            [each for each, tile in zip(self._listed, self.list.tiles, strict=True) if tile.key in keys]
            if len(keys) > 1
            else []
        )
        if self._several:
            pile = Pile(Kind.LONE, [face for each in self._several for face in each.faces])
        if pile != self._pile:
            if not (pile and self._pile) or set(pile.faces).isdisjoint(self._pile.faces):
                self.grid.show_tiles([])
            self._pile = pile
            self.grid.lines = int(bool(self._several or (pile and pile.split)))
            named = [Tile(face, face, each.name or each.maybe or "") for each in self._several for face in each.faces]
            self.grid.show_tiles(named or (_face_tiles(pile) if pile else []))
            self.known.show_person(pile.name or pile.maybe if pile and not pile.split else None)
        self._describe()

    def _come_to(self, name: str) -> None:
        self._wanted = name
        self._choose_section(0)

    @property
    def _question(self) -> Question:
        assert self._pile is not None
        return question_for_several(self._several) if self._several else question_for(self._pile)

    def _chosen(self) -> list[int]:
        return self.grid.selected or (self._pile.faces if self._pile and self._question.whole else [])

    def _name(self) -> str:
        return "" if self._pile and self._pile.kind == Kind.DUPLICATE else self.field.text().strip()

    def _describe(self) -> None:
        if self._pile is None:
            return
        question, selected, named = self._question, len(self.grid.selected), bool(self._name())
        faces, chosen = count(len(self._pile.faces), "face"), bool(self._chosen())
        self._title.setText(question.title)
        self._advice.setText(f"{selected:,} of {faces} selected." if selected else f"{faces}. {question.advice}")
        hint = "Or type another name" if question.yes else "Type a name"
        self.field.setPlaceholderText("Enter merges them" if self._pile.kind == Kind.DUPLICATE else hint)
        self.field.setReadOnly(self._pile.kind == Kind.DUPLICATE)
        set_caption(self._yes, question.yes.text if question.yes and not named else self.field.caption("Name"))
        set_caption(self._no, question.no.text if question.no else "")
        self._yes.setEnabled(chosen and (named or question.yes is not None))
        self._no.setVisible(question.no is not None)
        self._no.setEnabled(bool(selected) if self._pile.kind == Kind.GROUP and not question.yes else chosen)
        set_caption(self._instead, question.instead.text if question.instead else "")
        self._instead.setVisible(question.instead is not None)
        self._ignore.setVisible(self._pile.kind not in (Kind.IGNORED, Kind.DUPLICATE))
        self._ignore.setEnabled(chosen)
        self._why.setVisible(bool(self._pile.name or self._pile.maybe))

    def _accept(self) -> None:
        if self._pile is None or not self._yes.isEnabled():
            return
        if name := self._name():
            self._answer(lambda workspace, faces: people.name_faces(workspace, faces, name, new=True))
        elif yes := self._question.yes:
            self._answer(yes.act)

    def _reject(self) -> None:
        if self._pile and (no := self._question.no):
            self._answer(no.act)

    def _move_faces(self) -> None:
        if self._pile and (instead := self._question.instead):
            self._answer(instead.act)

    def _confirm_all(self) -> None:
        """The suggestions of the section in front."""
        suggested = {pile.name or "": pile.faces for pile in self._listed if pile.kind == Kind.SUGGESTED}
        faces = [face for own in suggested.values() for face in own]
        self._answer(lambda workspace, _: people.name_each(workspace, suggested), faces)

    def _ignore_faces(self) -> None:
        self._answer(people.ignore_faces)

    def _explain(self) -> None:
        if self._pile:
            self.context.show_why.emit(why_question(self._pile, (self.grid.selected or self._pile.faces)[0]))

    def _show_photo(self) -> None:
        if self._pile:
            self.desk.view_face(self.grid, (self.grid.selected or self._pile.faces)[0])

    def _answer(self, act: Callable[[Workspace, list[int]], str], faces: list[int] | None = None) -> None:
        """The faces leave the page at once, so that the next answer need not wait for the library."""
        pile = self._pile
        assert pile is not None
        chosen = faces or (pile.faces if pile.kind == Kind.DUPLICATE else self._chosen())
        gone = set(chosen)
        for own in (self._piles, self._doubts):
            left = (
                each if gone.isdisjoint(each.faces) or (each.split and each != pile) else _without(each, gone)
                for each in own
            )
            own[:] = [each for each in left if each.faces]
        self._edits += 1
        self._held, self._kept_section = None, self.sections.currentIndex()
        self.field.clear()
        self.grid.clearSelection()
        self._show_piles()

        def change(workspace: Workspace) -> str:
            return act(workspace, chosen)

        def ended() -> None:
            self._edits -= 1

        self.desk.edit(change).ended.connect(ended)


def _without(pile: Pile, gone: set[int]) -> Pile:
    return replace(pile, faces=[face for face in pile.faces if face not in gone])


def _face_tiles(pile: Pile) -> list[Tile]:
    first, second = (pile.name or "", pile.other or "") if pile.split else ("Face", "Face")
    return [Tile(face, face, first if index < pile.split else second) for index, face in enumerate(pile.faces)]
