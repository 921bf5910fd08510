"""What the Review page asks about each kind of pile, and what the answers do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from facelens.workflows import people
from facelens.workflows.explain import WhyQuestion
from facelens.workflows.records import Kind, Pile
from facelens.workflows.workspace import Workspace
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.tiles import Tile

SECTIONS = ("To name", "To check", "The rest")
_SELECT = "Select some to answer for those alone."


@dataclass(frozen=True)
class Answer:
    text: str
    act: Callable[[Workspace, list[int]], str]


@dataclass(frozen=True)
class Question:
    """Unless it is about the `whole` pile, faces must be selected first. It is listed under one of `SECTIONS`."""

    heading: str
    title: str
    advice: str
    yes: Answer | None = None
    no: Answer | None = None
    whole: bool = True
    section: int = 0
    warning: str = ""
    instead: Answer | None = None

    def tile(self, pile: Pile) -> Tile:
        key = (
            pile.faces[0]
            if pile.kind == Kind.GROUP
            else (pile.kind, pile.name, pile.other, pile.note, not pile.automatic)
        )
        kind = "automatic face" if pile.automatic else "suggested face" if pile.name else "face"
        detail = self.warning or count(len(pile.faces), kind)
        return Tile(key, pile.faces[0], self.heading, detail, bool(self.warning))


def question_for_several(piles: Sequence[Pile]) -> Question:
    """Each is answered for its own person, or all are given one name."""
    owners = {face: name for pile in piles if (name := pile.name or pile.maybe) for face in pile.faces}

    def by_name(faces: list[int]) -> dict[str, list[int]]:
        return {
            name: [face for face in faces if owners[face] == name]
            for name in dict.fromkeys(map(owners.__getitem__, faces))
        }

    title = f"{len(piles):,} piles"
    if not all(pile.one_person and (pile.name or pile.maybe) for pile in piles):
        return Question(
            title, title, "Type a name to give it to them all, or ignore them.", whole=all(p.one_person for p in piles)
        )
    confirm = Answer("Confirm", lambda workspace, faces: people.name_each(workspace, by_name(faces)))
    reject = Answer("Not them", lambda workspace, faces: people.reject_each(workspace, by_name(faces)))
    return Question(title, title, "Each face is answered for the person under it.", confirm, reject)


def why_question(pile: Pile, face: int) -> WhyQuestion:
    if pile.kind == Kind.DUPLICATE:
        return WhyQuestion(face, pile.other if face in pile.faces[: pile.split] else pile.name)
    grouped = "It is suggested because it belongs to a group whose other faces are recognised."
    return WhyQuestion(face, pile.name or pile.maybe, otherwise=grouped if pile.kind == Kind.SUGGESTED else "")


def question_for(pile: Pile) -> Question:
    name, other = pile.name or "", pile.other or ""
    reject = Answer("Not them", lambda workspace, faces: people.reject_faces(workspace, faces, name))
    match pile.kind:
        case Kind.SUGGESTED if pile.automatic:
            confirm = Answer("Confirm", lambda workspace, faces: people.name_faces(workspace, faces, name))
            advice = f"They already count as {name} in Photos. Confirmed, they also help to recognise {name}."
            return Question(name, f"Named {name} automatically", advice, confirm, reject, section=2)
        case Kind.SUGGESTED:
            confirm = Answer("Confirm", lambda workspace, faces: people.name_faces(workspace, faces, name))
            return Question(f"{name}?", f"Is this {name}?", f"Enter confirms them all. {_SELECT}", confirm, reject)
        case Kind.XMP:
            accept = Answer("Confirm", lambda workspace, faces: people.name_faces(workspace, faces, name, new=True))
            refuse = replace(reject, text=f"Keep {other}") if other else reject
            title = f"Is this {name} or {other}?" if other else f"Is this {name}?"
            return Question(f"{name}?", title, pile.note or "", accept, refuse, warning="Named by another program")
        case Kind.GROUP if maybe := pile.maybe:
            confirm = Answer("Confirm", lambda workspace, faces: people.name_faces(workspace, faces, maybe))
            refuse = Answer("Not them", lambda workspace, faces: people.reject_faces(workspace, faces, maybe))
            advice = f"There is some likeness to {maybe}, but not enough to be sure. {_SELECT}"
            return Question(
                f"Maybe {maybe}", f"Could this be {maybe}?", advice, confirm, refuse, section=2 * pile.bystander
            )
        case Kind.GROUP:
            advice = f"Type a name and press Enter to name them all. {_SELECT}"
            heading, out = "Bystander" if pile.bystander else "Unnamed", Answer("Take out", people.ungroup_faces)
            return Question(heading, "Who is this?", advice, no=out, section=2 * pile.bystander)
        case Kind.DUPLICATE:
            return Question(
                f"{name} and {other}",
                f"Are {name} and {other} one person?",
                f"{pile.note or ''} Merging keeps the name {other}.".strip(),
                Answer("Merge", lambda workspace, _: people.merge(workspace, [name], other)),
                Answer("Two people", lambda workspace, _: people.keep_apart(workspace, name, other)),
                section=1,
                warning="One person twice?",
            )
        case Kind.MISFILED:
            advice = f"More like {other} than {name}." if other else f"Unlike the other faces of {name}."
            keep, warning = Answer("Keep", people.vouch_for_faces), f"{count(len(pile.faces), 'face')} misfiled?"
            move = Answer(f"Move to {other}", lambda workspace, faces: people.name_faces(workspace, faces, other))
            title = f"Is this really {name}?"
            return Question(
                name, title, advice, keep, reject, section=1, warning=warning, instead=move if other else None
            )
        case Kind.IGNORED:
            advice, restore = "Select those that you want back.", Answer("Stop ignoring", people.unignore_faces)
            return Question("Ignored", "Ignored faces", advice, restore, whole=False, section=2)
        case Kind.LONE if pile.note:
            return Question("Not grouped", "Faces that are not grouped yet", pile.note, whole=False, section=2)
        case Kind.LONE:
            advice = "None is like any other. Select those of one person to name them."
            return Question("Seen once", "Faces seen once", advice, whole=False, section=2)
        case Kind.UNGROUPED:
            advice = "They will be grouped in a moment."
            return Question("New", "Faces still to be sorted", advice, whole=False, section=2)
        case Kind.UNCLEAR:
            advice = "They are too blurred, dark or covered to group. Select those of one person to name them."
            return Question("Unclear", "Unclear faces", advice, whole=False, section=2)
        case Kind.TINY:
            advice = "They are too small to group. Select those of one person to name them."
            return Question("Tiny", "Tiny faces", advice, whole=False, section=2)
