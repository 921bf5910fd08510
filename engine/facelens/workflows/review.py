"""The faces that wait for the user's word, in piles that one answer settles."""

from collections import defaultdict
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from facelens.archive.name_sync import offers
from facelens.library.faces import photos_of_enrolled
from facelens.library.people import different_pairs, require_person
from facelens.library.suggestions import (
    REGULAR,
    UNCLEAR,
    cluster_state,
    count_questions,
    ignored_faces,
    sorted_without_models,
    suggested_faces,
    unnamed_faces,
)
from facelens.methods.embedding import EmbeddingModel
from facelens.progress import Progress, Step, silent
from facelens.recognition.label_audit import duplicates
from facelens.recognition.scoring import can_be_judged
from facelens.workflows.workspace import Workspace

_SHOWN = 7
NEEDS_MODELS = "Grouping needs the face models. FaceLens finishes it once they are here."


class Kind(StrEnum):
    SUGGESTED = "suggested"
    XMP = "xmp"
    GROUP = "group"
    UNSORTED = "unsorted"
    LONE = "lone"
    UNCLEAR = "unclear"
    TINY = "tiny"
    IGNORED = "ignored"
    MISFILED = "misfiled"
    DUPLICATE = "duplicate"


@dataclass(frozen=True)
class Pile:
    """`name` is the person who is suggested or in doubt.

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
    bystander: bool = False
    """Whether a group is only of someone in the background of a few photos."""

    @property
    def one_person(self) -> bool:
        """Whether FaceLens takes all of its faces for the same person's."""
        return self.kind in (Kind.SUGGESTED, Kind.XMP, Kind.GROUP)


@dataclass(frozen=True)
class Activity:
    """It differs whenever the piles may. With another `epoch`, the numbers of faces may mean other faces."""

    epoch: int
    mark: int
    questions: int
    sorted: bool


def activity(workspace: Workspace) -> Activity:
    with workspace.library.read() as db:
        state = cluster_state(db)
        questions = count_questions(db) + len({offer.name for offer in offers(db)})
    return Activity(state.epoch, state.activity, questions, state.activity == state.sorted_activity)


def piles(workspace: Workspace) -> list[Pile]:
    """Suggestions and groups as `refresh_suggestions` left them, largest first; then the faces that are in neither."""
    with workspace.library.read() as db:
        faces, ignored, waiting = unnamed_faces(db), ignored_faces(db), offers(db)
        notes = {Kind.LONE: NEEDS_MODELS} if sorted_without_models(db) else {}
    offered = defaultdict(list)
    for offer in waiting:
        offered[offer.name or offer.current, offer.name and offer.current, offer.doubt.note].append(offer.face)
    asked = {offer.face for offer in waiting}
    faces = [face for face in faces if face.id not in asked]
    suggested = defaultdict(list)
    groups: dict[tuple[int, str | None], list[int]] = defaultdict(list)
    rest: dict[Kind, list[int]] = {
        Kind.UNSORTED: [],
        Kind.LONE: [],
        Kind.UNCLEAR: [],
        Kind.TINY: [],
        Kind.IGNORED: ignored,
    }
    for face in faces:
        if face.suggestion and face.sure:
            suggested[face.suggestion].append((-(face.score or 0), face.group or 0, face.id))
        elif face.tiny or face.group == UNCLEAR:
            rest[Kind.TINY if face.tiny else Kind.UNCLEAR].append(face.id)
        elif face.alone or face.group is None:
            rest[Kind.LONE if face.alone else Kind.UNSORTED].append(face.id)
        else:
            groups[face.group, face.suggestion].append(face.id)
    rest[Kind.LONE] += (own[0] for (_, maybe), own in groups.items() if len(own) == 1 and not maybe)
    automatic, minor = {face.id for face in faces if face.automatic}, {face.id for face in faces if face.minor}
    ranked = {name: [face for *_, face in sorted(own)] for name, own in suggested.items()}
    main = [Pile(Kind.SUGGESTED, own, name, automatic=frozenset(own) & automatic) for name, own in ranked.items()]
    main += [
        Pile(Kind.GROUP, own, maybe=maybe, bystander=len(own) < REGULAR and minor.issuperset(own))
        for (_, maybe), own in groups.items()
        if len(own) > 1 or maybe
    ]
    main += [Pile(Kind.XMP, own, name, other, note=note) for (name, other, note), own in offered.items()]
    main.sort(key=lambda pile: -len(pile.faces))
    return main + [Pile(kind, sorted(own), note=notes.get(kind)) for kind, own in rest.items() if own]


def automatic_apart(found: list[Pile]) -> list[Pile]:
    """With each person's automatic faces as a pile of their own, since those need no answer."""
    asking = (
        replace(pile, faces=[face for face in pile.faces if face not in pile.automatic], automatic=frozenset())
        if pile.automatic
        else pile
        for pile in found
    )
    named = (
        replace(pile, faces=[face for face in pile.faces if face in pile.automatic]) for pile in found if pile.automatic
    )
    return [pile for pile in (*asking, *named) if pile.faces]


def waiting_for(workspace: Workspace, name: str) -> Pile | None:
    """A person's suggestions, with their automatic faces."""
    with workspace.library.read() as db:
        faces = suggested_faces(db, require_person(db, name))
    return Pile(Kind.SUGGESTED, list(faces), name, automatic=frozenset(filter(faces.get, faces))) if faces else None


def label_audit(workspace: Workspace, progress: Progress = silent) -> list[Pile]:
    """People who look like one person entered twice, and faces that look misfiled."""
    recognizer, gallery = workspace.index.fitted(progress=progress)
    with workspace.library.read() as db:
        photos, different = photos_of_enrolled(db), different_pairs(db)
    if not isinstance(recognizer.model, EmbeddingModel):
        return []
    progress(Step("Checking people"))
    templates, names = recognizer.model.templates, recognizer.names
    faces, labels, check = np.array(gallery.ids), templates.labels, templates.check
    judged = np.flatnonzero([can_be_judged(each) for each in gallery.features])
    shown = [photos.get(face, -face) for face in faces[judged].tolist()]
    twins = duplicates(templates.scorer, templates.faces[judged], labels[judged].tolist(), shown) if shown else []

    result = []
    for smaller, larger in twins:
        if frozenset((names[smaller], names[larger])) not in different:
            first, second = (faces[labels == person][:_SHOWN].tolist() for person in (smaller, larger))
            result.append(Pile(Kind.DUPLICATE, first + second, names[smaller], names[larger], len(first)))
    flagged = check.stray | (check.rival >= 0) | (check.mixed & templates.scorer.embedder.knows_people)
    misfiled, doubled = defaultdict(list), set(map(frozenset, twins))
    for face in np.flatnonzero(flagged & ~np.array(gallery.vouched, bool)).tolist():
        person, rival = int(labels[face]), int(check.rival[face])
        if frozenset((person, rival)) not in doubled:
            misfiled[names[person], names[rival] if rival >= 0 else None].append(gallery.ids[face])
    return result + [Pile(Kind.MISFILED, own, name, other) for (name, other), own in misfiled.items()]
