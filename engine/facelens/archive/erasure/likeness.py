"""Finding the faces that are a person's and do not bear their name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from facelens.archive.index import FeatureIndex
from facelens.library import erasure
from facelens.library.erasure import OpenFace
from facelens.library.faces import faces_of_person
from facelens.library.suggestions import stranger_scores
from facelens.methods.base import Features
from facelens.progress import Progress
from facelens.recognition.context import mean_faces
from facelens.recognition.doubtful import CLEAR_RATE, may_be_theirs
from facelens.recognition.scoring import can_be_judged, clarity
from facelens.recognition.templates import Templates, calibrated
from facelens.vision.detection.search import confirmed, distinct
from facelens.vision.faces import Face
from facelens.vision.photos import Photo

# Enough of everybody else's faces to tell them from the person. Reading all would take most of an erasure's time.
_FACES_OF_OTHERS = 8
_MOST_UNNAMED_CONTENDERS = 2000
# Painting out a bystander who only resembles the person costs nobody anything.
_BYSTANDER_RISK = 0.1
_TURN_MARGIN = 16


class Likeness:
    """A person's faces, beside everybody else's. It is false if they have no face to search by."""

    def __init__(self, index: FeatureIndex, person: int, progress: Progress) -> None:
        self._index = index
        self._person = person
        self._method = method = index.default_method()
        with index.library.read() as db:
            theirs = [face for face in faces_of_person(db, person) if face.named and face.seen]
            others = erasure.others_first_faces(db, person, _FACES_OF_OTHERS)
            strangers = stranger_scores(db, method.feature_key)
        self._photos = {face.photo for face in theirs}
        own = list(index.features(method, [face.id for face in theirs], progress).values())
        self._own = method.scorer.templates(list(filter(can_be_judged, own)) or own)
        self._scorer = method.scorer
        self._others = self._own[:0]
        if own and (described := index.features(method, list(others), progress)):
            faces = method.scorer.face_set(list(described.values()))
            labels = np.unique([others[face] for face in described], return_inverse=True)[1]
            self._scorer = calibrated(method.scorer, faces, labels, strangers)
            _, self._others = mean_faces(self._scorer, faces.templates, labels)
        self._templates = Templates(self._scorer, self._own, np.zeros(len(self._own), int)) if own else None

    def __bool__(self) -> bool:
        return self._templates is not None

    def among(self, faces: Sequence[OpenFace], progress: Progress) -> list[int]:
        """Those that may be the person's, likeliest first."""
        described = self._index.features(self._method, [face.id for face in faces], progress)
        if not (faces := [face for face in faces if face.id in described]):
            return []
        templates = self._scorer.templates(list(described.values()))
        scores = self._scores(templates)
        matching = self._matching(templates, scores, self._index.risk)
        matching |= np.array([face.suggested == self._person for face in faces])
        found = [row for row in np.argsort(-scores, kind="stable") if matching[row]]
        if self._scorer.embedder.knows_people:
            found += self._doubtful(faces, templates, scores, matching)
        return [faces[row].id for row in found]

    def is_among(self, templates: np.ndarray) -> bool:
        return bool(self._scores(templates).max() >= self._scorer.impostors.threshold(len(templates), self._index.risk))

    def beside(self, crop: Face) -> list[Face]:
        """The person where they stand beside a crop's own face, placed in its photo."""
        photo = Photo.from_pixels(crop.image)
        turn = 90 * round(crop.detection.angle / 90)
        places = self._index.models.detector.propose(photo, np.inf, turn, _TURN_MARGIN)
        others = list(filter(None, confirmed(photo, places))) if (places := distinct(places, [crop.detection])) else []
        return [
            replace(face, zoom=face.zoom * crop.zoom, origin=tuple(np.multiply(face.origin, crop.zoom) + crop.origin))
            for face, features in zip(others, self._method.describe(others), strict=True)
            if self._resembles(features)
        ]

    def _resembles(self, features: Features) -> bool:
        template = self._scorer.templates([features])
        return bool(self._matching(template, self._scores(template), max(self._index.risk, _BYSTANDER_RISK))[0])

    def _scores(self, templates: np.ndarray) -> np.ndarray:
        assert self._templates
        return self._templates.score_person(templates, 0)

    def _matching(self, templates: np.ndarray, scores: np.ndarray, risk: float) -> np.ndarray:
        """Whether each reaches the threshold, and is nearer to the person than to anybody else."""
        matching = scores >= self._scorer.impostors.threshold(1, risk)
        rivals = self._scorer(templates[matching], self._others).max(axis=1, initial=-np.inf)
        own = self._scorer(templates[matching], self._scorer.centres(self._own.sum(axis=0, keepdims=True)))[:, 0]
        matching[matching] = np.maximum(scores[matching], own) >= rivals
        return matching

    def _doubtful(
        self, faces: Sequence[OpenFace], templates: np.ndarray, scores: np.ndarray, matching: np.ndarray
    ) -> list[int]:
        """The rows that are nearer to the person than to most others. A mere resemblance beside them is not them."""
        photos = self._photos | {face.photo for face, match in zip(faces, matching, strict=True) if match}
        free = [face.suggested is None and (face.in_video or face.photo not in photos) for face in faces]
        if not len(rows := np.nonzero(np.array(free) & ~matching)[0]):
            return []
        own = self._scorer.centres(np.vstack([self._own, templates[matching]]).sum(axis=0, keepdims=True))[0]
        clear = np.nonzero((clarity(templates) >= 0.5) & ~matching)[0]
        groups = {row: faces[row].group for row in clear.tolist() if faces[row].suggested is None}
        contenders = np.vstack([self._others, self._strangers(templates, scores, groups)])
        return rows[may_be_theirs(self._scorer, templates[rows], own, contenders)].tolist()

    def _strangers(self, templates: np.ndarray, scores: np.ndarray, groups: Mapping[int, int | None]) -> np.ndarray:
        """The mean faces of the unnamed people who are seen most often. `groups` gives that of each clear row."""
        unlike = self._scorer.impostors.score_at(CLEAR_RATE)
        owners = {row: group or -1 - row for row, group in groups.items() if group or scores[row] < unlike}
        if not owners:
            return templates[:0]
        _, labels, counts = np.unique(list(owners.values()), return_inverse=True, return_counts=True)
        _, centres = mean_faces(self._scorer, templates[list(owners)], labels)
        centres = centres[np.argsort(-counts)[:_MOST_UNNAMED_CONTENDERS]]
        return centres[self._scores(centres) < self._scorer.impostors.threshold(1, self._index.risk)]
