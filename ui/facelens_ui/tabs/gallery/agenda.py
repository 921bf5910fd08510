"""The piles of faces, sorted into what waits for an answer and what does not."""

from collections.abc import Container, Iterable
from enum import Enum

from facelens.workflows.records import Kind, Pile, automatic_apart


class Section(Enum):
    TO_NAME = "To name"
    TO_CHECK = "To check"
    REST = "The rest"


Agenda = dict[Section, list[Pile]]


def agenda_of(piles: Iterable[Pile], hidden: Container[str] = ()) -> Agenda:
    """Nobody is asked about the people who are `hidden`."""
    agenda: Agenda = {section: [] for section in Section}
    for pile in automatic_apart(list(piles)):
        agenda[Section.REST if (pile.name or pile.maybe or "") in hidden else section_of(pile)].append(pile)
    # Bystanders may be thousands, and would bury the few heaps of ungrouped faces.
    agenda[Section.REST].sort(key=lambda pile: (pile.one_person, pile.bystander))
    return agenda


def section_of(pile: Pile) -> Section:
    if pile.kind in (Kind.MISFILED, Kind.DUPLICATE):
        return Section.TO_CHECK
    return Section.TO_NAME if pile.one_person and not (pile.automatic or pile.bystander) else Section.REST
