"""The faces that wait for the user's word, in piles that one answer settles."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from facelens.library.clusters import cluster_state, count_unnamed, ignored_faces, unnamed_faces
from facelens.library.faces import enrolled_details
from facelens.library.people import different_pairs
from facelens.library.xmp.sync import count_offers_beside_unnamed, offers
from facelens.progress import Progress, Step, silent
from facelens.recognition.label_audit import audit_labels
from facelens.workflows.suggest import light_features, vectors_of
from facelens.workflows.workspace import Workspace

_SHOWN = 7


class Kind(StrEnum):
    SUGGESTED = "suggested"
    XMP = "xmp"
    GROUP = "group"
    UNSORTED = "unsorted"
    LONE = "lone"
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
    groups: dict[int, list[int]] = defaultdict(list)
    rest: dict[Kind, list[int]] = {Kind.UNSORTED: [], Kind.LONE: [], Kind.TINY: [], Kind.IGNORED: ignored}
    for face in faces:
        if face.suggestion:
            suggested[face.suggestion].append((-(face.score or 0), face.group or 0, face.id))
        elif face.tiny or face.alone or face.group is None:
            rest[Kind.TINY if face.tiny else Kind.LONE if face.alone else Kind.UNSORTED].append(face.id)
        else:
            groups[face.group].append(face.id)
    rest[Kind.LONE] += (own[0] for own in groups.values() if len(own) == 1)
    main = [Pile(Kind.SUGGESTED, [face for *_, face in sorted(own)], name) for name, own in suggested.items()]
    main += [Pile(Kind.GROUP, own) for own in groups.values() if len(own) > 1]
    main += [Pile(Kind.XMP, own, name, other, note=note) for (name, other, note), own in offered.items()]
    main.sort(key=lambda pile: -len(pile.faces))
    return main + [Pile(kind, sorted(own)) for kind, own in rest.items() if own]


def label_audit(workspace: Workspace, progress: Progress = silent) -> list[Pile]:
    """People who look like one person entered twice, and faces that look misfiled."""
    with workspace.library.read() as db:
        details, different = enrolled_details(db), different_pairs(db)
    if len(details) < 2:
        return []
    features = light_features(workspace, progress)
    faces, owners, photos, checked = zip(*(row for row in details if row[0] in features), strict=True)
    names = list(dict.fromkeys(owners))
    numbers = {name: number for number, name in enumerate(names)}
    progress(Step("Checking people"))
    found = audit_labels(workspace.models.embedder, vectors_of(features, faces), [numbers[o] for o in owners], photos)

    own = defaultdict(list)
    for face, owner in zip(faces, owners, strict=True):
        own[owner].append(face)
    result = [
        Pile(Kind.DUPLICATE, own[name][:_SHOWN] + own[other][:_SHOWN], name, other, len(own[name][:_SHOWN]))
        for name, other in ((names[smaller], names[larger]) for smaller, larger in found.duplicates)
        if frozenset((name, other)) not in different
    ]
    misfiled = defaultdict(list)
    for index, rival in found.misfiled:
        if not checked[index]:
            misfiled[owners[index], None if rival is None else names[rival]].append(faces[index])
    return result + [Pile(Kind.MISFILED, flagged, name, other) for (name, other), flagged in misfiled.items()]
