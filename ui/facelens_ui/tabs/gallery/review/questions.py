"""What Review asks about each kind of pile, and what the answers do."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from facelens.workflows import people
from facelens.workflows.records import Kind, Pile
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.tiles import Tile

BY_DATE = "By date"
"""Marks a face whose suggestion rests on an event or a birthday."""

_HEAPS = {
    Kind.LONE: ("Seen once", "Faces seen once", "None is like any other."),
    Kind.UNGROUPED: ("New", "Faces still to be sorted", "They will be grouped in a moment."),
    Kind.UNCLEAR: ("Unclear", "Unclear faces", "They are too blurred, dark or covered to group."),
    Kind.TINY: ("Tiny", "Tiny faces", "They are too small to group."),
    Kind.IGNORED: ("Ignored", "Ignored faces", "You said that they are nobody you know."),
}


@dataclass(frozen=True)
class Answer:
    text: str
    act: Callable[[Workspace, list[int]], str]


@dataclass(frozen=True)
class Question:
    """`verdict` is what FaceLens thinks, and `reasons` say why.

    Unless it is about the `whole` pile, faces must be selected first. `instead` is a third answer.
    """

    title: str
    verdict: str
    reasons: str
    yes: Answer | None = None
    no: Answer | None = None
    instead: Answer | None = None
    whole: bool = True


def pile_key(pile: Pile) -> Hashable:
    """It stays the same while faces join the pile or leave it."""
    return (
        min(pile.faces)
        if pile.kind == Kind.GROUP
        else (pile.kind, pile.name, pile.other, pile.note, not pile.automatic)
    )


def pile_tile(pile: Pile) -> Tile:
    name = pile.name or pile.maybe
    guess = name if pile.automatic else f"{name or 'Who'}?"
    title = _HEAPS[pile.kind][0] if pile.kind in _HEAPS else guess
    return Tile(
        pile_key(pile), pile.faces[0], title or "", count(len(pile.faces), "face"), badge=f"{len(pile.faces):,}"
    )


def question_for(pile: Pile) -> Question:
    name = pile.name or pile.maybe or ""
    other = pile.other or ""
    lone = len(pile.faces) == 1
    confirm = Answer(f"Yes, this is {name}", partial(_name, name))
    reject = Answer("No", partial(_reject, name))
    match pile.kind:
        case Kind.SUGGESTED if pile.automatic:
            reasons = f"They already count as {name}. Once confirmed, they also help to recognise {name}."
            return Question(f"Is this {name}?", "Named automatically", reasons, confirm, reject)
        case Kind.SUGGESTED:
            return Question(f"Is this {name}?", f"Probably {name}", _grounds(pile), confirm, reject)
        case Kind.XMP:
            title = f"Is this {name} or {other}?" if other else f"Is this {name}?"
            refuse = replace(reject, text=f"No, keep {other}") if other else reject
            return Question(title, "Named by another program", pile.note or "", confirm, refuse)
        case Kind.GROUP if pile.maybe:
            reasons = f"There is some likeness to {name}, but not enough to be sure."
            return Question(f"Could this be {name}?", f"Maybe {name}", reasons, confirm, reject)
        case Kind.GROUP:
            verdict = "Someone in the background" if pile.bystander else "Someone new"
            reasons = f"These {len(pile.faces):,} faces look like one person." if not lone else ""
            return Question("Who is this?", verdict, reasons, no=Answer("Take out", people.ungroup_faces))
        case Kind.DUPLICATE:
            return Question(
                f"Are {name} and {other} one person?",
                "Perhaps entered twice",
                f"{pile.note or 'Their faces are much alike.'} Merging keeps the name {other}.",
                Answer("Yes, merge them", lambda workspace, _: people.merge(workspace, [name], other)),
                Answer("No, they are two", lambda workspace, _: people.keep_apart(workspace, name, other)),
            )
        case Kind.MISFILED:
            return Question(
                f"Is this really {name}?",
                "Perhaps misfiled",
                f"It is more like {other} than {name}." if other else f"It is unlike the other faces of {name}.",
                replace(confirm, act=people.vouch_for_faces),
                reject,
                Answer(f"It is {other}", partial(_name, other)) if other else None,
            )
    _, title, reasons = _HEAPS[pile.kind]
    restore = Answer("Stop ignoring", people.unignore_faces) if pile.kind == Kind.IGNORED else None
    return Question(title, "These need no answer", pile.note or reasons, restore, whole=False)


def question_for_several(piles: Sequence[Pile]) -> Question:
    """Each is answered for its own person, or all are given one name."""
    owners = {face: name for pile in piles if (name := pile.name or pile.maybe) for face in pile.faces}

    def by_name(faces: list[int]) -> dict[str, list[int]]:
        named: dict[str, list[int]] = {}
        for face in faces:
            named.setdefault(owners[face], []).append(face)
        return named

    verdict = f"{len(piles):,} piles at once"
    if not all(pile.one_person and (pile.name or pile.maybe) for pile in piles):
        whole = all(pile.one_person for pile in piles)
        return Question("Who is this?", verdict, "One name is given to them all.", whole=whole)
    confirm = Answer("Yes, they are right", lambda workspace, faces: people.name_each(workspace, by_name(faces)))
    reject = Answer("No", lambda workspace, faces: people.reject_each(workspace, by_name(faces)))
    return Question("Are these names right?", verdict, "Each face is answered for the name under it.", confirm, reject)


def _grounds(pile: Pile) -> str:
    by_context = len(pile.from_context.intersection(pile.faces))
    if len(pile.faces) == 1:
        return "The face alone is not enough." if by_context else f"This face is much like {pile.name}’s."
    if by_context == len(pile.faces):
        return "The faces alone are not enough, but the times of their photos fit."
    by_date = f" The {by_context:,} marked “{BY_DATE}” also rest on when they were taken." if by_context > 1 else ""
    by_date = by_date or f" The one marked “{BY_DATE}” also rests on when it was taken." * by_context
    return f"These faces are like {pile.name}’s.{by_date}"


def _name(name: str, workspace: Workspace, faces: list[int]) -> str:
    return people.name_faces(workspace, faces, name, new=True)


def _reject(name: str, workspace: Workspace, faces: list[int]) -> str:
    return people.reject_faces(workspace, faces, name)
