"""Knowing a picture of a face that the user has ignored, such as a portrait on the wall, in further photos."""

import threading

import numpy as np

from facelens.archive.index import FeatureIndex
from facelens.library.faces import PackedFace, ignored_faces
from facelens.recognition.scoring import can_be_judged
from facelens.vision.faces import Face
from facelens.vision.sameness import SAME_PRINT, detail_correlation

# Only faces that match at this false-match rate are compared pixel by pixel, and only so many of them.
_SAME_PERSON_RATE = 1e-7
_MOST_COMPARED = 3


class IgnoredPictures:
    """Threads may share one."""

    def __init__(self, index: FeatureIndex) -> None:
        self._index = index
        self._method = index.default_method()
        self._lock = threading.Lock()
        self._loaded: tuple[list[int], np.ndarray] | None = None

    def shown_by(self, face: Face, packed: PackedFace) -> int | None:
        """The ignored face whose very picture this is. The person themselves, in another moment, is not that."""
        ids, vectors = self._ignored()
        features = packed.features[self._method.feature_key]
        if not ids or not can_be_judged(features):
            return None
        scorer = self._method.scorer
        (scores,) = scorer.embedder.similarity(features["vector"][None], vectors)
        nearest = np.argsort(-scores)[:_MOST_COMPARED]
        alike = [ids[row] for row in nearest if scores[row] >= scorer.impostors.score_at(_SAME_PERSON_RATE)]
        crops = self._index.faces(alike) if alike else {}
        return next((ignored for ignored, crop in crops.items() if detail_correlation(face, crop) >= SAME_PRINT), None)

    def _ignored(self) -> tuple[list[int], np.ndarray]:
        with self._lock:
            if self._loaded is None:
                with self._index.library.read() as db:
                    faces = ignored_faces(db)
                features = self._index.features(self._method, faces)
                self._loaded = list(features), np.array([each["vector"] for each in features.values()])
            return self._loaded
