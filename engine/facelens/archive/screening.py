"""Are the faces that are about to be enrolled under a name really that person's?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facelens.archive.index import FeatureIndex
from facelens.library.faces import PackedFace, enrolled_faces
from facelens.library.people import different_pairs, names_by_number
from facelens.methods.base import Features
from facelens.recognition.clustering import link_threshold
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.recognition.label_audit import RIVAL_LEAD, main_person
from facelens.recognition.scoring import can_be_judged
from facelens.recognition.templates import calibrated
from facelens.vision.prominence import dominant_face

CrowdedPhoto = tuple[tuple[int, int], Sequence[PackedFace]]

_FACES_OF_EACH = 12


class Objection(NamedTuple):
    """What speaks against a face. It `holds` the face back, or is only a remark. The face may be a `namesake`'s."""

    text: str
    holds: bool
    namesake: bool = False


class Screening:
    """It remembers the faces that it let through, so later people in one import are checked against earlier ones.

    With `namesakes`, the names come from files, and may be those of other people than the library knows by them.
    """

    def __init__(self, index: FeatureIndex, namesakes: bool) -> None:
        method = index.default_method()
        self._key = method.feature_key
        faces: dict[str, list[int]] = {}
        with index.library.read() as db:
            names = names_by_number(db)
            self._different = {frozenset(map(names.get, pair)) for pair in different_pairs(db)}
            for face in enrolled_faces(db):
                faces.setdefault(face.name, []).append(face.id)
        faces = {name: own[:: -(-len(own) // _FACES_OF_EACH)] for name, own in faces.items()}
        known = index.features(method, [face for own in faces.values() for face in own])
        labels = np.array([label for label, own in enumerate(faces.values()) for face in own if face in known], int)
        self._scorer = calibrated(method.scorer, method.scorer.face_set(list(known.values())), labels, np.empty(0))
        self._numbers: dict[str, int] = {}
        self._own: dict[str, np.ndarray] = {}
        self._centres = np.empty((0, 0), np.float32)
        for name, own in faces.items():
            self._remember(name, self._scorer.templates([known[f] for f in own if f in known and _telling(known[f])]))
        self._may_have_namesakes = set(self._own) if namesakes else set()

    def judge(self, name: str, faces: Sequence[PackedFace]) -> list[Objection | None]:
        features = [face.features[self._key] for face in faces]
        telling = [index for index, face in enumerate(features) if _telling(face)]
        objections: list[Objection | None] = [None] * len(faces)
        if not telling:
            return objections
        new = self._scorer.templates([features[index] for index in telling])
        knows = self._scorer.embedder.knows_people
        everyone = np.concatenate([new, self._own.get(name, new[:0])])
        main = main_person(self._scorer, everyone)
        alike = self._scorer(new, everyone)
        np.fill_diagonal(alike, -np.inf)
        against_known = alike[:, len(new) :]
        namesake = knows and name in self._may_have_namesakes
        namesake = namesake and against_known.max() < self._scorer.impostors.score_at(DEFAULT_RISK / against_known.size)
        for row, (index, (rival, score)) in enumerate(zip(telling, self._rivals(name, new), strict=True)):
            better = score >= alike[row].max() + self._scorer.impostors.step(RIVAL_LEAD)
            if rival and better and (namesake or not main[row]):
                objections[index] = Objection(f"It seems to show {rival}, not {name}.", True)
            elif namesake:
                text = f"It does not look like the {name} in the library. A namesake needs a name that differs."
                objections[index] = Objection(text, True, namesake=True)
            elif knows and not main.any() and len(everyone) > 2:
                objections[index] = Objection(f"The photos of {name} seem to show several people.", True)
            elif rival and (better or name not in self._own):
                objections[index] = Objection(f"It looks like {rival}, who is also in the library.", False)
            elif knows and not main[row]:
                objections[index] = Objection(f"It is unlike the other photos of {name}. Check it in Review.", False)
        if namesake:
            # Their covered and poor photos are no more the known person's than their clear ones.
            return [each or objections[telling[0]] for each in objections]
        self._remember(name, new[main[: len(new)]])
        return objections

    def choose(self, name: str, photos: Sequence[CrowdedPhoto], others: Sequence[PackedFace]) -> list[int | None]:
        """For each photo, the face that matches the person and their `others`, or else the dominant one, or None."""
        dominant = [dominant_face([face.in_photo for face in faces], size) for size, faces in photos]
        if not others and name not in self._own:
            others = [faces[index] for (_, faces), index in zip(photos, dominant, strict=True) if index is not None]
        known = [each for each in (self._templates(others), self._own.get(name, ())) if len(each)]
        if not known:
            return dominant
        matching = [self._matching(self._templates(faces), np.concatenate(known)) for _, faces in photos]
        return [fallback if match is None else match for match, fallback in zip(matching, dominant, strict=True)]

    def _templates(self, faces: Sequence[PackedFace]) -> np.ndarray:
        return self._scorer.templates([face.features[self._key] for face in faces])

    def _matching(self, faces: np.ndarray, person: np.ndarray) -> int | None:
        """It must be well ahead of any other face that matches too, such as a relative's."""
        impostors = self._scorer.impostors
        scores = self._scorer(faces, person).max(axis=1)
        second, best = np.sort(scores)[-2:]
        threshold = impostors.threshold(len(faces) * len(person), DEFAULT_RISK)
        ahead = second < threshold or best - second >= impostors.step(2 * RIVAL_LEAD)
        return int(scores.argmax()) if best >= threshold and ahead else None

    def _rivals(self, name: str, faces: np.ndarray) -> list[tuple[str | None, float]]:
        """For each face, the other person whom it clearly shows, if there is one, and its score against them."""
        if not self._numbers:
            return [(None, -np.inf)] * len(faces)
        names = list(self._numbers)
        threshold = link_threshold(self._scorer.impostors, len(self._numbers))
        rivals: list[tuple[str | None, float]] = []
        for face, scores in zip(faces, self._scorer(faces, self._centres[: len(names)]), strict=True):
            near = [names[person] for person in np.argsort(-scores)[:2] if scores[person] >= threshold]
            others = [other for other in near if other != name and frozenset((name, other)) not in self._different]
            score = float(self._scorer(face[None], self._own[others[0]]).mean()) if others else -np.inf
            rivals.append((others[0] if score >= threshold else None, score))
        return rivals

    def _remember(self, name: str, faces: np.ndarray) -> None:
        if not len(faces):
            return
        number = self._numbers.setdefault(name, len(self._numbers))
        if number == len(self._centres):
            self._centres = np.resize(self._centres, (2 * number + 1, faces.shape[1]))
        own = np.concatenate([self._own.get(name, faces[:0]), faces])
        self._own[name] = own = own[:: -(-len(own) // (4 * _FACES_OF_EACH))]
        self._centres[number] = self._scorer.centres(own.sum(axis=0, keepdims=True))[0]


def _telling(face: Features) -> bool:
    """A covered or poor face says too little to object to."""
    return "hidden" not in face and can_be_judged(face)
