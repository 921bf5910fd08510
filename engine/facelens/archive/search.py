"""Where else does this person appear?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facelens.archive.evidence import Evidence, take_snapshot
from facelens.archive.grounds import BASIS_NAMES, short_reason
from facelens.archive.index import FeatureIndex
from facelens.archive.places import FacePlace, locate_faces
from facelens.errors import UsageError
from facelens.library.faces import faces_with_ids
from facelens.library.people import Who, names_by_number, person_name, require_person
from facelens.library.suggestions import automatic_among, stored_groups, stored_suggestions
from facelens.methods.base import Features
from facelens.methods.embedding import EmbeddingModel
from facelens.progress import Progress
from facelens.recognition.decision import MAYBE_MARGIN
from facelens.recognition.ranking import Ranking, rank
from facelens.recognition.scoring import can_be_judged
from facelens.recognition.shortlists import NOBODY
from facelens.recognition.suggestions import Basis

NEAREST = 20
"""So many faces are given even if fewer are alike."""
MOST = 2000


@dataclass(frozen=True)
class Hit:
    """A `match` is as good as a suggestion, and a `maybe` is worth a look. An `automatic` name is not confirmed.

    `basis` is "event" or "birthday" where that put the face higher than its score would, and `reason` words it.
    """

    place: FacePlace
    score: float
    match: bool
    name: str | None
    automatic: bool
    maybe: bool = False
    basis: str | None = None
    reason: str = ""

    def as_json(self) -> dict[str, Any]:
        likeness = {"score": round(self.score, 4), "match": self.match, "maybe": self.maybe, "context": self.basis}
        return self.place.as_json() | likeness | {"name": self.name, "automatic": self.automatic}


def faces_like_person(index: FeatureIndex, who: Who, progress: Progress) -> list[Hit]:
    with index.library.read() as db:
        person = require_person(db, who)
        name = person_name(db, person)
    snapshot = take_snapshot(index)
    evidence = Evidence.gather(index, snapshot, progress)
    if evidence.people is None or person not in evidence.recognizer.people:
        raise UsageError(f"{name} has no face that is clear enough to search by.")
    rows = np.flatnonzero(snapshot.unnamed & snapshot.scenery.places.listed)
    if not len(rows):
        return []
    ids = evidence.ids[rows]
    with index.library.read() as db:
        groups = stored_groups(db)
        suggestions = stored_suggestions(db)
    _, places, stored = np.intersect1d(ids, suggestions.faces, assume_unique=True, return_indices=True)
    suggested = np.full(len(ids), NOBODY)
    suggested[places] = np.where(suggestions.sure[stored], evidence.labels(suggestions.people[stored]), NOBODY)
    basis = np.full(len(ids), Basis.FACES)
    basis[places] = suggestions.basis[stored]
    unnamed = evidence.unnamed(rows, index.face_set(ids, progress), groups)
    label = evidence.recognizer.people.index(person)
    return _hits(index, ids, rank(evidence.people, unnamed, label, suggested, basis, evidence.rejections(rows)), name)


def faces_like(index: FeatureIndex, wanted: Features, skipped: int | None, progress: Progress) -> list[Hit]:
    """Named or not. Nothing is known of the `wanted` face but its looks, so a match is what `compare` calls one."""
    snapshot = take_snapshot(index)
    places = snapshot.scenery.places
    ids = places.faces[(snapshot.unnamed | snapshot.enrolled) & places.listed & (places.faces != skipped)]
    if not len(ids):
        return []
    faces = index.face_set(ids, progress)
    model = index.recognizer(progress=progress).model
    scorer = model.templates.scorer if isinstance(model, EmbeddingModel) else index.default_method().scorer
    scores = scorer(scorer.templates([wanted]), faces.templates)[0]
    margins = scorer.impostors.margin(scores, scorer.impostors.threshold(1, index.risk))
    rows = np.argsort(-scores, kind="stable")
    match = (margins >= 0) & faces.judged & can_be_judged(wanted)
    columns = (scores, match, margins >= MAYBE_MARGIN, np.full(len(ids), Basis.FACES))
    return _hits(index, ids, Ranking(rows, *(column[rows] for column in columns)), "")


def _hits(index: FeatureIndex, ids: np.ndarray, ranking: Ranking, sought: str) -> list[Hit]:
    count = min(max(NEAREST, int(ranking.possible.sum())), MOST)
    faces = ids[ranking.rows[:count]].tolist()
    with index.library.read() as db:
        places = {place.face: place for place in locate_faces(db, faces)}
        people = names_by_number(db)
        automatic = {face: people[person] for face, person in automatic_among(db, faces).items()}
        names = {face.id: face.current_name for face in faces_with_ids(db, faces)} | automatic
    hits = []
    for face, score, match, possible, basis in zip(faces, *(column.tolist() for column in ranking[1:]), strict=False):
        if face in places:
            naming = (names.get(face), face in automatic)
            grounds = (BASIS_NAMES.get(basis), short_reason(basis, sought))
            hits.append(Hit(places[face], score, match, *naming, possible and not match, *grounds))
    return hits
