"""The faces that wait for the user's word, in piles that one answer settles."""

from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum
from sqlite3 import Connection

from facelens.library.faces import ignored_faces
from facelens.library.file_names import waiting_names
from facelens.library.people import Who, names_by_number, person_name, require_person
from facelens.library.suggestions import (
    REGULAR_FACES,
    UNCLEAR,
    UnnamedFace,
    grouping_state,
    suggested_faces,
    unnamed_faces,
)
from facelens.metadata.xmp.regions import Conflict

NEEDS_MODELS = "Grouping needs the face models. FaceLens finishes it once they are here."


class Kind(StrEnum):
    SUGGESTED = "suggested"
    XMP = "xmp"
    GROUP = "group"
    UNGROUPED = "unsorted"
    LONE = "lone"
    UNCLEAR = "unclear"
    TINY = "tiny"
    IGNORED = "ignored"
    MISFILED = "misfiled"
    DUPLICATE = "duplicate"


@dataclass(frozen=True)
class Pile:
    """`name` is the person who is suggested, or whose faces are in question.

    `other` is whom misfiled faces look like, if anyone, or the person that `name` may be a duplicate of. Then the
    faces from `split` on are the other's. For a name from XMP, `other` is the library's, and `note` says why.
    """

    kind: Kind
    faces: list[int]
    name: str | None = None
    other: str | None = None
    split: int = 0
    note: str | None = None
    maybe: str | None = None
    """Whom a group resembles, though not enough for a suggestion."""
    automatic: frozenset[int] = frozenset()
    """Those of the suggested faces that already count as the person's in searches."""
    from_context: frozenset[int] = frozenset()
    """Those of the suggested faces whose suggestion rests on an event or a birthday."""
    bystander: bool = False
    """Whether a group is only of someone in the background of a few photos."""

    @property
    def one_person(self) -> bool:
        """Whether FaceLens takes all of its faces for the same person's."""
        return self.kind in (Kind.SUGGESTED, Kind.XMP, Kind.GROUP)


def piles(db: Connection) -> list[Pile]:
    names = names_by_number(db)
    from_files = _piles_from_files(db)
    asked = {face for pile in from_files for face in pile.faces}
    suggested = defaultdict(list)
    groups = defaultdict(list)
    rest: dict[Kind, list[int]] = {Kind.UNGROUPED: [], Kind.LONE: [], Kind.UNCLEAR: [], Kind.TINY: []}
    for face in unnamed_faces(db):
        if face.id in asked:
            continue
        if face.suggested and face.sure:
            suggested[face.suggested].append(face)
        elif face.tiny or face.group == UNCLEAR:
            rest[Kind.TINY if face.tiny else Kind.UNCLEAR].append(face.id)
        elif face.alone or face.group is None:
            rest[Kind.LONE if face.alone else Kind.UNGROUPED].append(face.id)
        else:
            groups[face.group, face.suggested].append(face)
    rest[Kind.IGNORED] = ignored_faces(db)

    main = [_suggested_pile(names[person], own) for person, own in suggested.items()]
    for (_, maybe), own in groups.items():
        if len(own) == 1 and not maybe:
            rest[Kind.LONE].append(own[0].id)
        else:
            bystander = len(own) < REGULAR_FACES and all(face.in_background for face in own)
            main.append(Pile(Kind.GROUP, [face.id for face in own], maybe=names.get(maybe or 0), bystander=bystander))
    main += from_files
    main.sort(key=lambda pile: -len(pile.faces))
    notes = {Kind.LONE: NEEDS_MODELS} if grouping_state(db).without_models else {}
    return main + [Pile(kind, sorted(own), note=notes.get(kind)) for kind, own in rest.items() if own]


def _suggested_pile(name: str, faces: list[UnnamedFace]) -> Pile:
    ranked = sorted(faces, key=lambda face: (face.from_context, -(face.score or 0), face.group or 0, face.id))
    automatic = frozenset(face.id for face in faces if face.automatic)
    from_context = frozenset(face.id for face in faces if face.from_context)
    return Pile(Kind.SUGGESTED, [face.id for face in ranked], name, automatic=automatic, from_context=from_context)


def _piles_from_files(db: Connection) -> list[Pile]:
    faces = defaultdict(list)
    for each in waiting_names(db):
        note = Conflict(each.conflict or Conflict.UNDONE).note
        faces[each.name or each.current, each.name and each.current, note].append(each.face)
    return [Pile(Kind.XMP, own, name, other, note=note) for (name, other, note), own in faces.items()]


def automatic_apart(found: list[Pile]) -> list[Pile]:
    """With each person's automatic faces as a pile of their own, since those need no answer."""
    asking = (
        replace(pile, faces=[face for face in pile.faces if face not in pile.automatic], automatic=frozenset())
        if pile.automatic
        else pile
        for pile in found
    )
    named = (
        replace(pile, faces=[face for face in pile.faces if face in pile.automatic], from_context=frozenset())
        for pile in found
        if pile.automatic
    )
    return [pile for pile in (*asking, *named) if pile.faces]


def waiting_for(db: Connection, who: Who) -> Pile | None:
    faces = suggested_faces(db, require_person(db, who))
    automatic = frozenset(filter(faces.get, faces))
    return Pile(Kind.SUGGESTED, list(faces), person_name(db, who), automatic=automatic) if faces else None
