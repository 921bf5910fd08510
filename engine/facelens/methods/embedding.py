"""The default method: the installed face embedder, on what is visible of the face."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from facelens.features.masked import (
    MASKED_KEYS,
    MASKED_PARTS,
    OccludedPart,
    greyed_embeddings,
    midway,
    occluded_in_either,
    occluded_part,
    occluded_part_of,
)
from facelens.features.models import Models
from facelens.features.side_on import profile_share, recentred_crop
from facelens.methods.base import CLEAR, Comparison, Features, Method, Model, Samples
from facelens.progress import Progress, silent
from facelens.recognition.calibration import HeldOut
from facelens.recognition.impostors import DEFAULT_RISK, ImpostorModel
from facelens.recognition.label_audit import LabelCheck
from facelens.recognition.scoring import FaceSet, Scorer, can_be_judged, can_be_suggested
from facelens.recognition.templates import Templates, calibrated
from facelens.vision.detection import network
from facelens.vision.detection.refinement import with_reading
from facelens.vision.faces import Face

_POOR = "too poor"
# Raise it when the views that make up a vector change. Unlike `version`, it has the library described again unasked.
_VIEWS_VERSION = 2
# A covered face is compared again, without that part, with so many enrolled faces in all and of one person.
_SHORTLIST = 32
_PER_PERSON = 4
_NOTES = {
    OccludedPart.NOTHING: "",
    OccludedPart.MOUTH: "Nose and mouth are covered, so the upper faces were compared.",
    OccludedPart.EYES: "The eyes are covered, so the rest of the faces was compared.",
    OccludedPart.PATCH: "Part of a face is covered.",
    OccludedPart.MOST: "Little is visible in both faces.",
}


class EmbeddingModel(Model):
    """A caller may have the samples' `faces` at hand, and the `earlier` model's check of their labels."""

    def __init__(
        self, method: "Embedding", samples: Samples, faces: FaceSet | None = None, earlier: LabelCheck | None = None
    ) -> None:
        self.people = samples.people
        self._method = method
        self._samples = samples
        faces = faces or method.scorer.face_set(samples.features)
        self._scorer = calibrated(method.scorer, faces, samples.labels, samples.strangers)
        self.templates = Templates(
            self._scorer, faces.templates, samples.labels, faces.judged, samples.vouched, method.models.device, earlier
        )

    def score(self, probes: Sequence[Features]) -> np.ndarray:
        plain = self._scorer.templates(probes)
        scores = self.templates.score(plain, np.array(["hidden" in probe for probe in probes]))
        for row, probe in enumerate(probes):
            if (part := occluded_part_of(probe)) in MASKED_PARTS and len(faces := self._shortlist(plain[row])):
                people, labels = np.unique(self._samples.labels[faces], return_inverse=True)
                masked = self._scorer.templates(self._method.with_masked(self._samples, faces.tolist(), part), part)
                templates = Templates(self._scorer, masked, labels, vouched=np.ones(len(faces), bool))
                without = templates.score(self._scorer.templates([probe], part), covered=True)[0]
                scores[row, people] = np.maximum(scores[row, people], without)
        return scores

    def score_together(self, probes: Sequence[Features], scores: np.ndarray) -> np.ndarray:
        # Covered faces score better one by one.
        covered = any("hidden" in probe for probe in probes)
        return np.maximum(self.templates.score_mean(self._scorer.templates(probes), covered), scores.mean(axis=0))

    def held_out(self, condition: str) -> HeldOut | None:
        return self.templates.held_out if condition == CLEAR else None

    def prior(self, condition: str) -> ImpostorModel | None:
        return self._scorer.impostors if condition == CLEAR else None

    def condition(self, probe: Features) -> str:
        return CLEAR if can_be_judged(probe) else _POOR

    def _shortlist(self, probe: np.ndarray) -> np.ndarray:
        """In order of enrolment. It is empty if the enrolled faces' pictures are not at hand."""
        if self._samples.describe_more is None:
            return np.empty(0, int)
        scores = self._scorer(probe[None], self.templates.faces)[0]
        trusted = np.flatnonzero(self.templates.trusted)
        taken: dict[int, list[int]] = {}
        for face in trusted[np.argsort(-scores[trusted], kind="stable")[: 8 * _SHORTLIST]].tolist():
            own = taken.setdefault(int(self._samples.labels[face]), [])
            if len(own) < _PER_PERSON and sum(map(len, taken.values())) < _SHORTLIST:
                own.append(face)
        return np.sort([face for own in taken.values() for face in own]).astype(int)


class Embedding(Method):
    """Features hold the "vector", its "bias" and the face's "quality".

    A face that is seen from the side adds how far it is a "profile". A covered face adds which part is "hidden", and
    its masked embedding. Other faces get theirs when they are needed.
    """

    name = "embedding"
    title = "Face embedding"
    summary = "A pre-trained network turns each face into one vector. The most accurate method, from a single photo."

    @property
    def scorer(self) -> Scorer:
        return Scorer(self.models.embedder)

    @property
    def feature_key(self) -> str:
        return f"{super().feature_key} {self.models.embedder.identity} map/{network.VERSION}/{_VIEWS_VERSION}"

    def describe(self, faces: Sequence[Face]) -> list[Features]:
        faces = [face if face.reading else with_reading(face) for face in faces]
        vectors = self.models.embedder.embed(faces) if faces else ()
        return [self._features(face, vector) for face, vector in zip(faces, vectors, strict=True)]

    def _features(self, face: Face, vector: np.ndarray) -> Features:
        assert face.reading is not None
        embedder = self.models.embedder
        own = {"bias": face.reading.bias.copy(), "quality": np.array(face.reading.quality, np.float32)}
        if embedder.knows_people and (share := profile_share(face)):
            vector = midway(vector, embedder.embed_crops([recentred_crop(embedder, face)])[0])
            own["profile"] = np.array(share, np.float32)
        if part := occluded_part(face):
            own["hidden"] = np.array(part, np.uint8)
        if part in MASKED_PARTS:
            own[MASKED_KEYS[part]] = midway(vector, greyed_embeddings(self.models, [face], part)[0])
        return own | {"vector": vector}

    def with_masked(self, samples: Samples, faces: Sequence[int], part: OccludedPart) -> list[Features]:
        """Those of the samples, with their masked embeddings for `part`, or plain ones if the picture is gone."""
        key = MASKED_KEYS[part]
        features = {face: samples.features[face] for face in faces}
        missing = [face for face, own in features.items() if key not in own]
        describe = partial(_greyed_features, self.models, part)
        found = (
            samples.describe_more(f"{self.feature_key} {key}", describe, missing)
            if samples.describe_more and missing
            else {}
        )
        for face in missing:
            plain = features[face]["vector"]
            features[face] = features[face] | {key: midway(plain, found[face]["greyed"]) if face in found else plain}
        return [features[face] for face in faces]

    def fit(self, samples: Samples, progress: Progress = silent) -> EmbeddingModel:
        return EmbeddingModel(self, samples)

    def compare(self, first: Face, second: Face, model: Model | None = None) -> Comparison:
        samples = Samples.of_faces(self, [first, second], np.arange(2))
        part = occluded_in_either(*map(occluded_part_of, samples.features))
        score = self._pair_score(samples, 0, 1)
        impostors = self.scorer.impostors
        if part is OccludedPart.MOST or not all(map(can_be_judged, samples.features)):
            poor = "turned too far aside" if all(map(can_be_suggested, samples.features)) else "too blurred or too dark"
            return Comparison(score, np.inf, note=_NOTES[part] or f"A face is {poor} to judge.")
        borderline = impostors.score_at(DEFAULT_RISK)
        return Comparison(score, 0, note=_NOTES[part], impostors=impostors, borderline=borderline).at_risk(DEFAULT_RISK)

    def vectors(self, faces: Sequence[Face], model: Model | None = None) -> np.ndarray:
        return self.models.embedder.embed(faces)

    def score_pairs(
        self, samples: Samples, pairs: np.ndarray, same: np.ndarray, folds: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        return np.array([self._pair_score(samples, first, second) for first, second in pairs.tolist()])

    def _pair_score(self, samples: Samples, first: int, second: int) -> float:
        scorer = self.scorer
        both = [samples.features[first], samples.features[second]]
        templates = [scorer.templates(both)]
        if (part := occluded_in_either(*map(occluded_part_of, both))) in MASKED_PARTS:
            templates.append(scorer.templates(self.with_masked(samples, [first, second], part), part))
        return max(float(scorer(each[:1], each[1:])[0, 0]) for each in templates)


def _greyed_features(models: Models, part: OccludedPart, faces: Sequence[Face]) -> list[Features]:
    return [{"greyed": vector} for vector in greyed_embeddings(models, faces, part)]
