"""Where else does this person appear?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facelens.archive.index import FeatureIndex
from facelens.archive.places import FacePlace, locate_faces
from facelens.errors import UsageError
from facelens.library.faces import Status, faces_of_person, faces_with_ids, searchable_faces
from facelens.library.people import Who, person_name, require_person
from facelens.library.suggestions import automatic_people
from facelens.methods.base import Features
from facelens.progress import Progress
from facelens.recognition.decision import MAYBE_MARGIN
from facelens.recognition.scoring import can_be_judged
from facelens.recognition.templates import Templates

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


def faces_like_person(index: FeatureIndex, who: Who, progress: Progress) -> list[Hit]:
    with index.library.read() as db:
        person = require_person(db, who)
        name = person_name(db, person)
        faces = faces_of_person(db, person)
    known = index.features(index.method(), [each.id for each in faces if each.status == Status.ENROLLED])
    if not known:
        raise UsageError(f"{name} has no face that is clear enough to search by.")
    return faces_like(index, list(known.values()), {face.id for face in faces}, person, progress)


def faces_like(
    index: FeatureIndex, wanted: list[Features], skipped: set[int], rejected_as: int | None, progress: Progress
) -> list[Hit]:
    method = index.default_method()
    with index.library.read() as db:
        faces = [face for face in searchable_faces(db, rejected_as) if face not in skipped]
    if not (features := index.features(method, faces, progress)):
        return []
    scorer, ids = method.scorer, list(features)
    person = Templates(scorer, scorer.templates(wanted), np.zeros(len(wanted), int))
    parts = np.array_split(scorer.templates(list(features.values())), len(ids) // 4096 + 1)
    scores = np.concatenate([person.score_person(part, 0) for part in parts])
    margins = scorer.impostors.margin(scores, scorer.impostors.threshold(1, index.risk))
    best = np.argsort(-scores, kind="stable")[: min(max(NEAREST, int((margins >= MAYBE_MARGIN).sum())), MOST)].tolist()
    with index.library.read() as db:
        places = {place.face: place for place in locate_faces(db, [ids[row] for row in best])}
        stored = faces_with_ids(db, list(places))
        automatic = {
            face: person_name(db, own) for each in stored for face, own in automatic_people(db, each.photo).items()
        }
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
