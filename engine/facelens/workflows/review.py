"""The faces that wait for the user's word, in piles that one answer settles."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from facelens.library.clusters import UNCLEAR, cluster_state, count_unnamed, ignored_faces, unnamed_faces
from facelens.library.faces import photos_of_enrolled
from facelens.library.people import different_pairs
from facelens.library.xmp.sync import count_offers_beside_unnamed, offers
from facelens.methods.embedding import EmbeddingModel
from facelens.progress import Progress, Step, silent
from facelens.recognition.label_audit import duplicates
from facelens.recognition.scoring import can_be_judged
from facelens.workflows.workspace import Workspace

_SHOWN = 7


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

    @property
    def one_person(self) -> bool:
        """Whether FaceLens takes all of its faces for the same person's."""
        return self.kind in (Kind.SUGGESTED, Kind.XMP, Kind.GROUP)


@dataclass(frozen=True)
class Activity:
    """It differs whenever the piles may. With another `epoch`, the numbers of faces may mean other faces."""

    epoch: int
    mark: int
    unnamed: int


def activity(workspace: Workspace) -> Activity:
    with workspace.library.read() as db:
        state = cluster_state(db)
        return Activity(state.epoch, state.activity, count_unnamed(db) + count_offers_beside_unnamed(db))


def piles(workspace: Workspace) -> list[Pile]:
    """Suggestions and groups as `refresh_suggestions` left them, largest first; then the faces that are in neither."""
    with workspace.library.read() as db:
        faces, ignored, waiting = unnamed_faces(db), ignored_faces(db), offers(db)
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
    main = [Pile(Kind.SUGGESTED, [face for *_, face in sorted(own)], name) for name, own in suggested.items()]
    main += [Pile(Kind.GROUP, own, maybe=maybe) for (_, maybe), own in groups.items() if len(own) > 1 or maybe]
    main += [Pile(Kind.XMP, own, name, other, note=note) for (name, other, note), own in offered.items()]
    main.sort(key=lambda pile: -len(pile.faces))
    return main + [Pile(kind, sorted(own)) for kind, own in rest.items() if own]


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
