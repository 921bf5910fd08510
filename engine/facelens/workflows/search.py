"""Where else does this person appear?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facelens.errors import LibraryError, UsageError
from facelens.library.faces import Status, faces_of_person, faces_with_ids, searchable_faces
from facelens.library.people import person_name
from facelens.library.suggestions import automatic_names
from facelens.methods.base import Features
from facelens.progress import Progress, silent
from facelens.recognition.decision import MAYBE_MARGIN
from facelens.recognition.scoring import can_be_judged
from facelens.recognition.templates import Templates
from facelens.vision.photos import Photo
from facelens.workflows.compare import faces_in
from facelens.workflows.find import FacePlace, locate_faces
from facelens.workflows.workspace import Workspace

NEAREST = 20
"""So many faces are given even if fewer are alike."""
MOST = 2000


@dataclass(frozen=True)
class Hit:
    """It is a `match` if `compare` would call the two one person. An `automatic` name has not been confirmed."""

    place: FacePlace
    score: float
    match: bool
    name: str | None
    automatic: bool

    def as_json(self) -> dict[str, Any]:
        naming = {"name": self.name, "automatic": self.automatic}
        return self.place.as_json() | {"score": round(self.score, 4), "match": self.match} | naming


def search(workspace: Workspace, source: str | Path | Photo | int, progress: Progress = silent) -> list[Hit]:
    """The library's faces that are like a picture's main face, or like its own face of that number, best first."""
    method = workspace.method()
    if isinstance(source, int):
        if not (own := workspace.index.features(method, [source])):
            raise LibraryError(f"The library has no face {source}.")
        return _hits(workspace, [own[source]], {source}, None, progress)
    face = faces_in(workspace, source if isinstance(source, Photo) else Path(source)).faces[0]
    return _hits(workspace, method.describe([face]), set(), None, progress)


def find_more(workspace: Workspace, name: str, progress: Progress = silent) -> list[Hit]:
    """The faces that are like a person's and do not bear their name, best first. Rejected ones are left out."""
    with workspace.library.read() as db:
        name = person_name(db, name)
        faces = faces_of_person(db, name)
    known = workspace.index.features(workspace.method(), [each.id for each in faces if each.status == Status.ENROLLED])
    if not known:
        raise UsageError(f"{name} has no face that is clear enough to search by.")
    return _hits(workspace, list(known.values()), {face.id for face in faces}, name, progress)


def _hits(
    workspace: Workspace, wanted: list[Features], skipped: set[int], name: str | None, progress: Progress
) -> list[Hit]:
    method = workspace.index.default_method()
    with workspace.library.read() as db:
        faces = [face for face in searchable_faces(db, name) if face not in skipped]
    if not (features := workspace.index.features(method, faces, progress)):
        return []
    scorer, ids = method.scorer, list(features)
    person = Templates(scorer, scorer.templates(wanted), np.zeros(len(wanted), int))
    parts = np.array_split(scorer.templates(list(features.values())), len(ids) // 4096 + 1)
    scores = np.concatenate([person.score_person(part, 0) for part in parts])
    margins = scorer.impostors.margin(scores, scorer.impostors.threshold(1, workspace.risk))
    best = np.argsort(-scores, kind="stable")[: min(max(NEAREST, int((margins >= MAYBE_MARGIN).sum())), MOST)].tolist()
    places = {place.face: place for place in locate_faces(workspace, [ids[row] for row in best])}
    with workspace.library.read() as db:
        stored = faces_with_ids(db, list(places))
        automatic = {face: own for each in stored for face, own in automatic_names(db, each.photo).items()}
    names = {face.id: face.current_name for face in stored} | automatic
    judged = any(map(can_be_judged, wanted))
    return [
        Hit(
            places[face],
            float(scores[row]),
            bool(judged and margins[row] >= 0 and can_be_judged(features[face])),
            names.get(face),
            face in automatic,
        )
        for row in best
        if (face := ids[row]) in places
    ]
