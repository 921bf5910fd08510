"""Are the faces that are about to be enrolled under a name really that person's?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facelens.library.faces import enrolled_faces
from facelens.library.index import FeatureIndex
from facelens.library.people import different_pairs
from facelens.methods.base import Features
from facelens.recognition.clustering import link_threshold
from facelens.recognition.label_audit import RIVAL_LEAD, main_person

_FACES_OF_EACH = 12


class Objection(NamedTuple):
    """Unless it `holds` the face back, it is only a remark."""

    text: str
    holds: bool


class Screening:
    """It remembers the faces that it let through, so later people in one import are checked against earlier ones."""

    def __init__(self, index: FeatureIndex) -> None:
        self._embedder = index.models.embedder
        faces: dict[str, list[int]] = {}
        with index.library.read() as db:
            self._different = different_pairs(db)
            for face, name in enrolled_faces(db):
                faces.setdefault(name, []).append(face)
        faces = {name: own[:: -(-len(own) // _FACES_OF_EACH)] for name, own in faces.items()}
        known = index.features(index.method(), [face for own in faces.values() for face in own])
        self._names: list[str] = []
        self._own: dict[str, np.ndarray] = {}
        self._centres = np.empty((0, 0), np.float32)
        for name, own in faces.items():
            self._remember(
                name, [known[face]["vector"] for face in own if face in known and "hidden" not in known[face]]
            )

    def judge(self, name: str, faces: Sequence[Features]) -> list[Objection | None]:
        """A covered face says too little to object to."""
        clear = [index for index, face in enumerate(faces) if "hidden" not in face]
        objections: list[Objection | None] = [None] * len(faces)
        if not clear:
            return objections
        new = np.array([faces[index]["vector"] for index in clear])
        everyone = np.concatenate([new, self._own.get(name, new[:0])])
        main = main_person(self._embedder, everyone)
        alike = self._embedder.similarity(new, everyone)
        np.fill_diagonal(alike, -np.inf)
        for row, (index, (rival, score)) in enumerate(zip(clear, self._rivals(name, new), strict=True)):
            better = score >= alike[row].max() + RIVAL_LEAD * self._embedder.scale.tail
            if rival and better and not main[row]:
                objections[index] = Objection(f"It seems to show {rival}, not {name}.", True)
            elif not main.any() and len(everyone) > 2 and self._embedder.knows_people:
                objections[index] = Objection(f"The photos of {name} seem to show several people.", True)
            elif rival and (better or name not in self._own):
                objections[index] = Objection(f"It looks like {rival}, who is also in the library.", False)
            elif not main[row] and self._embedder.knows_people:
                objections[index] = Objection(f"It is unlike the other photos of {name}. Check it in Review.", False)
        passed = [(objection := objections[index]) is None or not objection.holds for index in clear]
        self._remember(name, list(new[passed & main[: len(new)]]))
        return objections

    def _rivals(self, name: str, vectors: np.ndarray) -> list[tuple[str | None, float]]:
        """For each face, the other person whom it clearly shows, if there is one, and its score against them."""
        if not self._names:
            return [(None, -np.inf)] * len(vectors)
        scores = self._embedder.similarity(vectors, self._centres[: len(self._names)])
        threshold = link_threshold(self._embedder.scale, len(self._names))
        rivals: list[tuple[str | None, float]] = []
        for vector, row in zip(vectors, scores, strict=True):
            near = [self._names[person] for person in np.argsort(-row)[:2] if row[person] >= threshold]
            others = [other for other in near if other != name and frozenset((name, other)) not in self._different]
            score = float(self._embedder.similarity(vector[None], self._own[others[0]]).mean()) if others else -np.inf
            rivals.append((others[0] if score >= threshold else None, score))
        return rivals

    def _remember(self, name: str, vectors: Sequence[np.ndarray]) -> None:
        if not vectors:
            return
        if name not in self._own:
            if len(self._names) == len(self._centres):
                self._centres = np.resize(self._centres, (2 * len(self._names) + 1, len(vectors[0])))
            self._names.append(name)
        own = np.array([*self._own.get(name, ()), *vectors])
        self._own[name] = own = own[:: -(-len(own) // (4 * _FACES_OF_EACH))]
        mean = own.mean(axis=0)
        self._centres[self._names.index(name)] = mean * np.linalg.norm(own[0]) / max(np.linalg.norm(mean), 1e-12)
