"""The library's faces as the methods see them, and everything that is worked out from those and kept in memory."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from facelens.archive.saved_models import load_recognizer, refuse_other_settings
from facelens.archive.scenery import Scenery
from facelens.archive.template_table import TemplateTable
from facelens.compute.parallel import batches, parallel_map
from facelens.errors import LibraryError
from facelens.features.models import Models
from facelens.library.crops import StoredCrop, load_crops
from facelens.library.database import Library
from facelens.library.faces import PackedFace, Status
from facelens.library.features import load_features, store_features
from facelens.library.people import names_by_number
from facelens.library.scenes import face_answers
from facelens.library.suggestions import stranger_scores
from facelens.library.trained_models import model_id
from facelens.methods.base import Describe, Features, Method, Samples
from facelens.methods.embedding import Embedding, EmbeddingModel
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice, method_class
from facelens.progress import Progress, Step, silent
from facelens.recognition.events import Circumstances
from facelens.recognition.label_audit import LabelCheck
from facelens.recognition.scoring import FaceSet
from facelens.recognition.shortlists import Shortlists
from facelens.vision.detection.refinement import refine, with_reading
from facelens.vision.faces import Face

_READ_AT_ONCE = 2000
_SAVED_AT_ONCE = 256


@dataclass(frozen=True)
class Gallery:
    """The enrolled faces, oldest first."""

    ids: list[int]
    names: list[str]
    features: list[Features]
    vouched: list[bool]
    people: list[int]


@dataclass
class _Memory:
    """It holds for one `era`: an epoch of the library, in which an id always means one face, with nobody erased."""

    era: tuple[int, int] | None = None
    features: dict[str, dict[int, Features]] = field(default_factory=dict)
    recognizers: dict[str, tuple[object, tuple[Recognizer, Gallery]]] = field(default_factory=dict)
    templates: TemplateTable | None = None
    label_check: LabelCheck | None = None
    scenery: Scenery | None = None
    without_reflections: tuple[int, Circumstances] | None = None
    """With the mark of the scenery that it was made from."""
    shortlists: Shortlists | None = None


class FeatureIndex:
    """Threads may share one. Whatever it returns reflects the library as it is now, whichever process changes it."""

    def __init__(self, library: Library, load_models: Callable[[], Models], risk: float) -> None:
        self.library = library
        self.risk = risk
        self._load_models = load_models
        self._models: Models | None = None
        self._memory = _Memory()
        self._lock = threading.Lock()

    @property
    def models(self) -> Models:
        with self._lock:
            self._models = self._models or self._load_models()
            return self._models

    @property
    def memory(self) -> _Memory:
        state = self.library.state()
        era = (state.epoch, state.erasures)
        if self._memory.era != era:
            self._memory = _Memory(era)
        return self._memory

    def clear(self) -> None:
        """So that nothing of an erased person or a deleted model lingers."""
        self._memory = _Memory()

    def method(self, choice: str | MethodChoice = DEFAULT_METHOD) -> Method:
        choice = MethodChoice.of(choice)
        return method_class(choice.name)(self.models, choice.preset, choice.settings, choice.seed)

    def default_method(self) -> Embedding:
        return Embedding(self.models)

    def faces(self, faces: Sequence[int]) -> dict[int, Face]:
        """Library faces as if the detector in use had just found them."""
        with self.library.read() as db:
            crops = load_crops(db, faces)

        def placed(crop: StoredCrop) -> Face:
            face = crop.unpack()
            if crop.detector == self.models.detector.placer or not face.detection.confidence:
                return with_reading(face)
            return refine([face])[0]

        return {face: placed(crop) for face, crop in crops.items()}

    def pack(self, faces: Sequence[Face]) -> list[PackedFace]:
        """Faces ready for the library, already described by the default method."""
        method = self.method()
        placer = self.models.detector.placer
        described = zip(faces, method.describe(faces), strict=True)
        return [PackedFace.of(face, placer, {method.feature_key: features}) for face, features in described]

    def features(self, method: Method, faces: Sequence[int], progress: Progress = silent) -> dict[int, Features]:
        """Of those `faces` that exist. What `method` has not yet described is computed from the crops, and kept."""
        return self._described(method.feature_key, method.describe, faces, progress)

    def face_set(self, faces: np.ndarray, progress: Progress = silent) -> FaceSet:
        """As the default method sees these faces. One that no longer exists is too poor to judge."""
        method = self.default_method()
        memory = self.memory
        memory.templates = table = memory.templates or TemplateTable(method.scorer)
        return table.get(faces, partial(self.features, method, progress=progress))

    def _described(
        self, key: str, describe_faces: Describe, faces: Sequence[int], progress: Progress
    ) -> dict[int, Features]:
        found = self.memory.features.setdefault(key, {})
        unread = [face for face in faces if face not in found]
        for number, batch in enumerate(batches(unread, _READ_AT_ONCE)):
            progress(Step("Reading the library", number * _READ_AT_ONCE, len(unread)))
            with self.library.read() as db:
                found |= load_features(db, key, batch)

        def describe(batch: Sequence[int]) -> dict[int, Features]:
            crops = self.faces(batch)
            return dict(zip(crops, describe_faces(list(crops.values())), strict=True)) if crops else {}

        missing = [face for face in unread if face not in found]
        size = self.models.device.batch
        work = batches(missing, size)
        unsaved = dict[int, Features]()
        for done, described in enumerate(parallel_map(describe, work), 1):
            found |= described
            unsaved |= described
            if len(unsaved) >= _SAVED_AT_ONCE or done == len(work):
                # Keeping them only saves time, so a read-only library can still be searched.
                with suppress(LibraryError), self.library.write() as db:
                    store_features(db, key, unsaved)
                unsaved = {}
            progress(Step("Describing the library's faces", min(done * size, len(missing)), len(missing)))
        return {face: found[face] for face in faces if face in found}

    def gallery(self, method: Method, progress: Progress = silent) -> Gallery:
        with self.library.read() as db:
            answers = face_answers(db)
            names = names_by_number(db)
        enrolled = answers.having(Status.ENROLLED)
        found = self.features(method, answers.faces[enrolled].tolist(), progress)
        if len(found) < enrolled.sum():
            enrolled &= np.isin(answers.faces, list(found))
        people = answers.people[enrolled].tolist()
        vouched = answers.vouched[enrolled].tolist()
        return Gallery(list(found), [names[person] for person in people], list(found.values()), vouched, people)

    def nearest_enrolled(self, person: int, features: Features) -> Face | None:
        """Of a person's enrolled faces, the one most like a face that the default method has described."""
        _, gallery = self.fitted()
        rows = [row for row, each in enumerate(gallery.people) if each == person]
        if not rows:
            return None
        scorer = self.default_method().scorer
        scores = scorer(scorer.templates([features]), scorer.templates([gallery.features[row] for row in rows]))
        face = gallery.ids[rows[int(scores.argmax())]]
        return self.faces([face]).get(face)

    def recognizer(self, choice: str | MethodChoice = DEFAULT_METHOD, progress: Progress = silent) -> Recognizer:
        """It takes under a millisecond while the library is unchanged."""
        return self.fitted(choice, progress)[0]

    def fitted(
        self, choice: str | MethodChoice = DEFAULT_METHOD, progress: Progress = silent
    ) -> tuple[Recognizer, Gallery]:
        """The recognizer, and the faces that it was fitted to. A trained method's has none at hand."""
        method = self.method(choice)
        memory = self.memory
        with self.library.read() as db:
            recipe = (
                model_id(db, method.name, method.preset) if method.trained else (dict(method.settings), method.seed)
            )
        key = (self.library.state(), recipe)
        slot = MethodChoice(method.name, method.preset).key
        made_for, fitted = memory.recognizers.get(slot, (None, None))
        if fitted is None or made_for != key:
            memory.recognizers.pop(slot, None)
            if method.trained:
                fitted = load_recognizer(self.library, self.method, method, self.risk), Gallery([], [], [], [], [])
            else:
                fitted = self._fit(method, progress)
            memory.recognizers[slot] = (key, fitted)
        if method.trained:
            refuse_other_settings(method, () if isinstance(choice, str) else choice.settings, fitted[0].method)
        return fitted

    def _fit(self, method: Method, progress: Progress) -> tuple[Recognizer, Gallery]:
        gallery = self.gallery(method, progress)
        with self.library.read() as db:
            strangers = stranger_scores(db, method.feature_key)

        def describe_more(key: str, describe: Describe, indices: Sequence[int]) -> dict[int, Features]:
            found = self._described(key, describe, [gallery.ids[index] for index in indices], silent)
            return {index: found[gallery.ids[index]] for index in indices if gallery.ids[index] in found}

        def fit_default(samples: Samples) -> EmbeddingModel:
            memory = self.memory
            faces = self.face_set(np.array(gallery.ids), progress)
            model = EmbeddingModel(self.default_method(), samples, faces, memory.label_check)
            memory.label_check = model.templates.check
            return model

        fit = fit_default if isinstance(method, Embedding) else None
        more = {"describe_more": describe_more, "vouched": np.array(gallery.vouched, bool), "strangers": strangers}
        recognizer = Recognizer.fit(
            method, gallery.features, gallery.names, self.risk, progress, gallery.people, fit, **more
        )
        return recognizer, gallery
