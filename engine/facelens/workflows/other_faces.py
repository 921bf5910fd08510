"""The enrolled faces that a face is set beside when its name is explained."""

from collections.abc import Sequence

import numpy as np

from facelens.archive.index import Gallery
from facelens.explanation.verdicts import Subject
from facelens.library.faces import faces_in_photo, same_face
from facelens.library.photos import photo_with_digest
from facelens.methods.base import CLEAR, Features
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.workflows.portraits import ranked_faces, subjects
from facelens.workflows.workspace import Workspace

_OWN_SCORES = 16


class OtherFaces:
    """The enrolled faces without the subject, which would explain nothing. `owner` is whom it is enrolled as."""

    def __init__(
        self,
        workspace: Workspace,
        recognizer: Recognizer,
        choice: str | MethodChoice,
        subject: Subject,
        probe: Features,
    ) -> None:
        self._workspace = workspace
        self._recognizer = recognizer
        self._subject = subject
        self._probe = probe
        self._method = recognizer.method
        # A trained model keeps no faces, so the default method finds a person's nearest.
        finder, self._gallery = workspace.index.fitted(DEFAULT_METHOD if self._method.trained else choice)
        self._finder = finder.method
        self._sought = finder.method.describe([subject.face])[0] if self._method.trained else probe
        self._itself = _enrolled_as(workspace, subject, self._gallery)
        self.owner = None if self._itself is None else self._gallery.names[self._itself]

    def of(self, name: str) -> list[int]:
        """Rows of the gallery."""
        return [row for row, each in enumerate(self._gallery.names) if each == name and row != self._itself]

    def scores(self) -> tuple[np.ndarray, str]:
        """The subject's for each person, and a sentence if it is enrolled itself."""
        scores = self._recognizer.scores([self._probe])[0].copy()
        names = self._recognizer.names
        if self.owner not in names:
            return scores, ""
        enrolled = f"This very face is enrolled as {self.owner}"
        if self._method.trained:
            return scores, f"{enrolled}, so the model may have been trained on it."
        scores[names.index(self.owner)] = self._score(self._probe, self.of(self.owner))
        return scores, f"{enrolled}, so it is judged by the other enrolled faces."

    def nearest(self, name: str, count: int) -> list[Subject]:
        ranked = ranked_faces(self._finder, self._gallery, self.of(name), self._sought)
        found = subjects(self._workspace, ranked[:count])
        model = self._recognizer.model
        if self._method.trained:
            found.sort(key=lambda each: -self._method.compare(self._subject.face, each.face, model).score)
        return found

    def own(self, name: str) -> np.ndarray:
        """What each of a person's faces scores against the rest. A model that learnt them would flatter them."""
        model = self._recognizer.model
        features = self._gallery.features
        if model is None or self._method.trained:
            return np.empty(0)
        rows = [row for row in self.of(name) if model.condition(features[row]) == CLEAR]
        rows = rows[:: len(rows) // _OWN_SCORES + 1] if len(rows) > 1 else []
        return np.array([self._score(features[row], [other for other in rows if other != row]) for row in rows])

    def _score(self, probe: Features, rows: Sequence[int]) -> float:
        person = Recognizer.fit(self._method, [self._gallery.features[row] for row in rows], [""] * len(rows))
        return float(person.scores([probe]).max(initial=-np.inf))


def _enrolled_as(workspace: Workspace, subject: Subject, gallery: Gallery) -> int | None:
    """The subject's own row of the gallery."""
    face = library_face(workspace, subject)
    return gallery.ids.index(face) if face in gallery.ids else None


def library_face(workspace: Workspace, subject: Subject) -> int | None:
    """The number of the subject's face, if its photo is in the library."""
    with workspace.library.read() as db:
        if subject.id is None and (photo := photo_with_digest(db, subject.digest)):
            record = same_face(faces_in_photo(db, photo.id), subject.face.in_photo.box)
            return record.id if record else None
    return subject.id
