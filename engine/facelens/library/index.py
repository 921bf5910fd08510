"""The library's faces as the methods see them, and everything that is worked out from those and kept in memory."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from facelens.compute.parallel import batches, parallel_map
from facelens.errors import LibraryError
from facelens.features.models import Models
from facelens.library.crops import StoredCrop, load_crops
from facelens.library.database import Library
from facelens.library.faces import PackedFace, enrolled_faces
from facelens.library.features import load_features, store_features
from facelens.library.saved_models import load_recognizer, refuse_other_settings
from facelens.library.trained_models import model_id
from facelens.methods.base import Features, Method
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice, method_class
from facelens.progress import Progress, Step, silent
from facelens.vision.faces import Face

_READ_AT_ONCE = 2000
_SAVED_AT_ONCE = 256

Vote = tuple[str, float]


@dataclass(frozen=True)
class Gallery:
    """The enrolled faces, oldest first."""

    ids: list[int]
    names: list[str]
    features: list[Features]


@dataclass
class _Memory:
    """It holds for one `epoch` of the library, within which a face's id always means the same face."""

    epoch: int | None = None
    features: dict[str, dict[int, Features]] = field(default_factory=dict)
    recognizers: dict[str, tuple[object, Recognizer]] = field(default_factory=dict)
    voted_with: dict[int, str] = field(default_factory=dict)
    votes: dict[int, Vote | None] = field(default_factory=dict)


class FeatureIndex:
    """Threads may share one. Whatever it returns reflects the library as it is now, whichever process changes it."""

    def __init__(self, library: Library, load_models: Callable[[], Models], risk: float) -> None:
        self.library, self.risk = library, risk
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
        epoch, _ = self.library.state()
        if self._memory.epoch != epoch:
            self._memory = _Memory(epoch)
        return self._memory

    def clear(self) -> None:
        """So that nothing of an erased person or a deleted model lingers."""
        self._memory = _Memory()

    def method(self, choice: str | MethodChoice = DEFAULT_METHOD) -> Method:
        choice = MethodChoice(choice) if isinstance(choice, str) else choice
        return method_class(choice.name)(self.models, choice.preset, choice.settings, choice.seed)

    def faces(self, faces: Sequence[int]) -> dict[int, Face]:
        """Library faces as if the detector in use had just found them."""
        with self.library.read() as db:
            crops = load_crops(db, faces)
        models = self.models

        def placed(crop: StoredCrop) -> Face:
            face = crop.unpack()
            return models.estimate_occlusion(
                face if crop.detector == models.detector.identity else models.detector.refine(face)
            )

        return {face: placed(crop) for face, crop in crops.items()}

    def pack(self, faces: Sequence[Face], enrolled: bool = True) -> list[PackedFace]:
        """Faces ready for the library, already described by the default method."""
        key, describe = _describer(self.method(), enrolled)
        described = zip(faces, describe(faces), strict=True)
        return [PackedFace.of(face, self.models.detector.identity, {key: features}) for face, features in described]

    def features(
        self, method: Method, faces: Sequence[int], progress: Progress = silent, enrolled: bool = False
    ) -> dict[int, Features]:
        """Of those `faces` that exist. What `method` has not yet described is computed from the crops, and kept."""
        key, describe_faces = _describer(method, enrolled)
        remembered = self.memory.features.get(key, {})
        found = {face: remembered[face] for face in faces if face in remembered}
        for stored_key in dict.fromkeys((method.enrolled_key, key)):
            for batch in batches([face for face in faces if face not in found], _READ_AT_ONCE):
                with self.library.read() as db:
                    found |= load_features(db, stored_key, batch)
                progress(Step("Reading the library", len(found), len(faces)))

        def describe(batch: Sequence[int]) -> dict[int, Features]:
            crops = self.faces(batch)
            return dict(zip(crops, describe_faces(list(crops.values())), strict=True)) if crops else {}

        missing, size = [face for face in faces if face not in found], self.models.device.batch
        work, unsaved = batches(missing, size), dict[int, Features]()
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

    def remember(
        self, method: Method, faces: Sequence[int], progress: Progress = silent, enrolled: bool = False
    ) -> dict[int, Features]:
        """Like `features`, and these take the place of the faces that were in memory."""
        memory = self.memory
        memory.features[_describer(method, enrolled)[0]] = found = self.features(method, faces, progress, enrolled)
        return found

    def gallery(self, method: Method, progress: Progress = silent) -> Gallery:
        with self.library.read() as db:
            names = dict(enrolled_faces(db))
        found = self.remember(method, list(names), progress, enrolled=True)
        return Gallery(list(found), [names[face] for face in found], list(found.values()))

    def recognizer(self, choice: str | MethodChoice = DEFAULT_METHOD, progress: Progress = silent) -> Recognizer:
        """It takes under a millisecond while the library is unchanged."""
        method, recognizers = self.method(choice), self.memory.recognizers
        with self.library.read() as db:
            recipe = model_id(db, method.name) if method.trained else (dict(method.settings), method.seed)
        key = (self.library.state(), recipe)
        made_for, recognizer = recognizers.get(method.name, (None, None))
        if recognizer is None or made_for != key:
            recognizers.pop(method.name, None)
            if method.trained:
                recognizer = load_recognizer(self.library, self.method, method.name, self.risk)
            else:
                gallery = self.gallery(method, progress)
                recognizer = Recognizer.fit(method, gallery.features, gallery.names, self.risk, progress)
            recognizers[method.name] = (key, recognizer)
        if method.trained:
            refuse_other_settings(method, () if isinstance(choice, str) else choice.settings, recognizer.method)
        return recognizer


def _describer(method: Method, enrolled: bool) -> tuple[str, Callable[[Sequence[Face]], list[Features]]]:
    return (method.enrolled_key, method.describe_enrolled) if enrolled else (method.feature_key, method.describe)
