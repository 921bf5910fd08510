"""The default method: the nearest vector of the installed face embedder, on what is visible of the face."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from facelens.features.embedding import ScoreScale
from facelens.features.masked import MASKED_PARTS, OccludedPart, masked_embedding, occluded_in_either, occluded_part
from facelens.features.models import Models
from facelens.features.occlusion import MAP_VERSION
from facelens.methods.base import CLEAR, Comparison, Features, HeldOut, Method, Model, Samples
from facelens.progress import Progress, silent
from facelens.recognition.masked_templates import COVERED_TAIL, MaskedTemplates, discounted
from facelens.recognition.templates import Templates
from facelens.vision.faces import Face

_CONDITIONS = {part: f"{part.name.lower()} hidden" for part in OccludedPart} | {OccludedPart.NOTHING: CLEAR}
_PARTS = {condition: part for part, condition in _CONDITIONS.items()}
_MASKED_KEYS = {part: f"without {part.name.lower()}" for part in MASKED_PARTS}
_NOTES = {
    OccludedPart.NOTHING: "",
    OccludedPart.MOUTH: "Nose and mouth are covered, so the upper faces were compared.",
    OccludedPart.EYES: "The eyes are covered, so the rest of the faces was compared.",
    OccludedPart.PATCH: "Part of a face is covered.",
    OccludedPart.MOST: "Little is visible in both faces.",
}


def _hidden(features: Features) -> OccludedPart:
    return OccludedPart(int(features["hidden"])) if "hidden" in features else OccludedPart.NOTHING


def _vectors(features: Sequence[Features], part: OccludedPart) -> np.ndarray:
    """The view for `part` where a face has it. Otherwise its plain vector, which scores lower and so is safe."""
    key = _MASKED_KEYS.get(part, "vector")
    return np.array([each[key if key in each else "vector"] for each in features])


class EmbeddingModel(Model):
    def __init__(self, models: Models, samples: Samples) -> None:
        self.people = samples.people
        self._models = models
        self._samples = samples
        embedder, vectors = models.embedder, _vectors(samples.features, OccludedPart.NOTHING)
        self._galleries: dict[OccludedPart, Templates | MaskedTemplates] = {
            OccludedPart.NOTHING: Templates(vectors, samples.labels, embedder.similarity, embedder.scale, models.device)
        }

    def score(self, probes: Sequence[Features]) -> np.ndarray:
        parts = [_hidden(probe) for probe in probes]
        scores = np.empty((len(probes), self.people), np.float32)
        for part in set(parts):
            rows = [row for row, each in enumerate(parts) if each is part]
            scores[rows] = self._gallery(part).score(_vectors([probes[row] for row in rows], part))
        return scores

    def held_out(self, condition: str) -> HeldOut | None:
        return None if _PARTS[condition] is OccludedPart.MOST else self._gallery(_PARTS[condition]).held_out()

    def prior(self, condition: str) -> ScoreScale | None:
        # With eyes and mouth both hidden, the cover is what matches. Such a face gets candidates but no name.
        if _PARTS[condition] is OccludedPart.MOST:
            return None
        scale = self._models.embedder.scale
        return replace(scale, tail=scale.tail * COVERED_TAIL[_PARTS[condition]])

    def condition(self, probe: Features) -> str:
        return _CONDITIONS[_hidden(probe)]

    def _gallery(self, part: OccludedPart) -> Templates | MaskedTemplates:
        """Built for the first probe that needs it. Threads that race build the same one."""
        if part not in self._galleries:
            faces = self._samples.features
            covered = np.array(["hidden" in face for face in faces])
            vectors = _vectors(faces, part)
            self._galleries[part] = MaskedTemplates(self._models, part, vectors, self._samples.labels, covered)
        return self._galleries[part]


class Embedding(Method):
    """Features hold the plain "vector". A covered face adds which part is "hidden", and its view without that."""

    name = "embedding"
    title = "Face embedding"
    summary = "A pre-trained network turns each face into one vector. The most accurate method, from a single photo."

    @property
    def feature_key(self) -> str:
        return f"{super().feature_key} {self.models.embedder.identity} map/{MAP_VERSION}"

    @property
    def enrolled_key(self) -> str:
        return f"{self.feature_key} enrolled"

    def describe(self, faces: Sequence[Face]) -> list[Features]:
        return [self._describe(face, [occluded_part(face)]) for face in faces]

    def describe_enrolled(self, faces: Sequence[Face]) -> list[Features]:
        return [self._describe(face, MASKED_PARTS) for face in faces]

    def fit(self, samples: Samples, progress: Progress = silent) -> Model:
        return EmbeddingModel(self.models, samples)

    def compare(self, first: Face, second: Face, model: Model | None = None) -> Comparison:
        part = occluded_in_either(occluded_part(first), occluded_part(second))
        score = self._pair_score(self._describe(first, [part]), self._describe(second, [part]))
        return Comparison(score, self.models.embedder.scale.pair_threshold, note=_NOTES[part])

    def score_pairs(
        self, samples: Samples, pairs: np.ndarray, same: np.ndarray, folds: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        return np.array([self._pair_score(samples.features[a], samples.features[b]) for a, b in pairs])

    def _describe(self, face: Face, parts: Iterable[OccludedPart]) -> Features:
        crop = self.models.embedder.crop(face)
        plain = self.models.embedder.embed_crops([crop])[0]
        views = {
            _MASKED_KEYS[part]: masked_embedding(self.models, crop, plain, part)
            for part in parts
            if part in MASKED_PARTS
        }
        hidden = occluded_part(face)
        return {"vector": plain, **views} | ({"hidden": np.array(hidden, np.uint8)} if hidden else {})

    def _pair_score(self, first: Features, second: Features) -> float:
        parts = _hidden(first), _hidden(second)

        def score(part: OccludedPart) -> float:
            alike = self.models.embedder.similarity(_vectors([first], part), _vectors([second], part))
            return float(discounted(alike, part, both_covered=all(parts))[0, 0])

        # Cover on one face only makes it less like a clear one, so there the plain vectors may speak too.
        views = {occluded_in_either(*parts)} | (set() if all(parts) else {OccludedPart.NOTHING})
        return max(map(score, views))
