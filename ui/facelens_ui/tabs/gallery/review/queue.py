"""The user's way through the piles."""

from collections.abc import Iterable
from dataclasses import replace

from facelens.workflows.records import Kind, Pile
from facelens_ui.tabs.gallery.agenda import Agenda, Section, agenda_of
from facelens_ui.tabs.gallery.review.questions import pile_key


class PileQueue:
    """`current` is the pile in question, or None at the end of the `section`. The queue never leaves that by itself."""

    def __init__(self) -> None:
        self.agenda: Agenda = agenda_of([])
        self.section = Section.TO_NAME
        self.current: Pile | None = None
        self.answered = 0
        self._skipped_faces: set[int] = set()

    @property
    def piles(self) -> list[Pile]:
        return self.agenda[self.section]

    @property
    def row(self) -> int:
        return next((row for row, pile in enumerate(self.piles) if pile is self.current), 0)

    @property
    def skipped(self) -> int:
        return sum(pile is not self.current and self._is_skipped(pile) for pile in self.piles)

    def start(self, section: Section) -> None:
        self.section = section
        self.answered = 0
        self._skipped_faces = set()
        self._go_on_from(0)

    def go_to(self, wanted: Pile) -> None:
        """In whichever section it is."""
        for section, piles in self.agenda.items():
            if found := _successor(wanted, piles):
                if section is not self.section:
                    self.start(section)
                self.current = found
                return

    def skip(self) -> None:
        if self.current:
            self._skipped_faces.update(self.current.faces)
            self._go_on_from(self.row)

    def go_back(self) -> None:
        if self.piles:
            self.current = self.piles[max(self.row - 1, 0) if self.current else -1]
            self._skipped_faces.difference_update(self.current.faces)

    def renew(self, agenda: Agenda, hold: bool) -> None:
        """Take new piles. With `hold`, the current one stays as it is while none of its faces has been answered for.

        Otherwise its faces are followed into whatever pile they now make.
        """
        earlier = self.current
        row = self.row
        self.agenda = agenda
        if earlier and earlier.one_person and hold and self._all_unanswered(earlier.faces):
            self._insert(earlier, row)
        elif earlier and (found := _successor(earlier, self.piles)):
            self.current = found
        else:
            self._go_on_from(row)

    def take_out(self, faces: Iterable[int]) -> None:
        """They have been answered for."""
        earlier = self.current
        row = self.row
        before = len(self.piles)
        self._remove(set(faces))
        self.answered += before - len(self.piles)
        self.current = _successor(earlier, self.piles) if earlier else None
        if self.current is None:
            self._go_on_from(row)

    def bring_back(self, pile: Pile, section: Section) -> None:
        """Its answer has been undone."""
        if section is not self.section:
            self.start(section)
        if earlier := _successor(pile, self.piles):
            self.current = earlier
        else:
            self.answered = max(self.answered - 1, 0)
        self._insert(pile, self.row)

    def _insert(self, pile: Pile, row: int) -> None:
        self._remove(set(pile.faces))
        self.piles.insert(row, pile)
        self.current = pile

    def _remove(self, faces: set[int]) -> None:
        """A question about two people stands whatever becomes of single faces, until it is itself answered."""

        def left(pile: Pile) -> Pile:
            if faces.isdisjoint(pile.faces) or (pile.kind == Kind.DUPLICATE and pile != self.current):
                return pile
            kept = [face for face in pile.faces if face not in faces]
            return replace(pile, faces=kept, automatic=pile.automatic - faces)

        self.agenda = {section: [p for p in map(left, piles) if p.faces] for section, piles in self.agenda.items()}

    def _all_unanswered(self, faces: list[int]) -> bool:
        missing = set(faces)
        for section in (Section.TO_NAME, Section.REST):
            for pile in self.agenda[section]:
                missing.difference_update(() if pile.kind == Kind.IGNORED else pile.faces)
        return not missing

    def _is_skipped(self, pile: Pile) -> bool:
        return pile.faces[0] in self._skipped_faces

    def _go_on_from(self, row: int) -> None:
        onward = self.piles[row:] + self.piles[:row]
        self.current = next((pile for pile in onward if not self._is_skipped(pile)), None)


def _successor(earlier: Pile, piles: list[Pile]) -> Pile | None:
    """Groups merge and split while a scan runs, so a group is known by its faces."""
    if earlier.kind != Kind.GROUP:
        return next((pile for pile in piles if pile_key(pile) == pile_key(earlier)), None)
    faces = set(earlier.faces)
    return next((pile for pile in piles if pile.one_person and not faces.isdisjoint(pile.faces)), None)
