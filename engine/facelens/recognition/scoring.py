"""The normalised score of two faces: their embeddings' similarity, less the population bias of their kinds.

Children, and blurred, dark, side-on or covered faces, score high against every face of their kind. The face network
places each face among a few such kinds, and the product of two faces' places is how much higher strangers like them
score. Damage that the network never saw is one more kind, known by how near a vector lies to those of ruined faces.
With all that taken off, one impostor model holds for every face.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from facelens.compute.device import array_module
from facelens.features.embedding import Embedder
from facelens.features.masked import MASKED_KEYS, MASKED_PARTS, OccludedPart, occluded_part_of
from facelens.features.ruins import ruin_vectors
from facelens.recognition.impostors import ImpostorModel
from facelens.recognition.population import Population
from facelens.vision.detection.network import KINDS

Described = Mapping[str, np.ndarray]

LEAST_QUALITY = 0.6
# What a full profile loses of its quality by the turn alone.
_PROFILE_QUALITY_LOSS = 0.15
# The second look at a full profile removes noise that the face network counted on to keep two strangers apart.
_PROFILE_BIAS = 0.06
# Between these qualities, a face shows from none to all of what relatives have in common.
_CLARITY_QUALITIES = (0.62, 1.0)

_NEAREST_RUINS = 3
# Strangers who are ruined alike score higher than their nearness to the drawn ruins accounts for, by this factor.
_RUIN_WEIGHT = 1.3
# So much of that bias is taken for chance, at these qualities and between them.
_RUIN_TOLERANCES = (0.05, 0.35)
_RUIN_QUALITIES = (0.87, 1.05)

# A template is the vector and then: the bias of the face alone, its kinds, and these columns.
_RUIN, _CLARITY, _LENGTH, _COUNT = range(-4, 0)
_EXTRA = 1 + KINDS + 4


def can_be_judged(face: Described) -> bool:
    """Any other face is kept and shown, but gets no name by itself, names nobody else and starts no group."""
    return float(face["quality"]) >= LEAST_QUALITY and occluded_part_of(face) is not OccludedPart.MOST


def can_be_suggested(face: Described) -> bool:
    """A sharp profile may show too little to be judged by itself, and yet enough to choose among a few people."""
    least = LEAST_QUALITY - _PROFILE_QUALITY_LOSS * float(face.get("profile", 0))
    return float(face["quality"]) >= least and occluded_part_of(face) is not OccludedPart.MOST


def clarity(templates: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each: how much it shows of its person's looks, and so of a family likeness too."""
    return np.minimum(templates[..., _CLARITY], 1)


@dataclass(frozen=True)
class FaceSet:
    """One row for each face: its template, whether it `can_be_judged` and `can_be_suggested`, and if it is covered."""

    templates: np.ndarray
    judged: np.ndarray
    suggestible: np.ndarray
    covered: np.ndarray

    def __len__(self) -> int:
        return len(self.templates)

    def __getitem__(self, rows: np.ndarray) -> "FaceSet":
        return FaceSet(self.templates[rows], self.judged[rows], self.suggestible[rows], self.covered[rows])


class Scorer:
    """Scores templates: the rows that `templates` makes of faces. Their sums give `centres`."""

    def __init__(self, embedder: Embedder) -> None:
        figures = embedder.impostors
        self.embedder = embedder
        self.manifest = ImpostorModel(figures.rate, figures.score, figures.scale, figures.relatives, figures.bulk)
        """The embedder's own figures."""
        self.impostors = self.manifest
        self._weights = np.array([*figures.bias_weights, 1, 0, 0, 0], np.float32)
        self._offset = figures.bias_offset

    def calibrated(self, impostors: ImpostorModel) -> "Scorer":
        """It gives the same scores, and judges them by what a library has shown."""
        scorer = copy.copy(self)
        scorer.impostors = impostors
        return scorer

    def templates(self, faces: Sequence[Described], part: OccludedPart = OccludedPart.NOTHING) -> np.ndarray:
        """With a `part`, of the masked embeddings without it."""
        key, place = (MASKED_KEYS[part], 1 + MASKED_PARTS.index(part)) if part in MASKED_PARTS else ("vector", 0)
        if not faces:
            return np.empty((0, _EXTRA), np.float32)
        vectors = np.array([face[key] for face in faces])
        quality = np.array([face["quality"] for face in faces])
        templates = np.zeros((len(faces), vectors.shape[1] + _EXTRA), np.float32)
        templates[:, :-_EXTRA] = vectors
        templates[:, -_EXTRA:_RUIN] = np.array([face["bias"] for face in faces])[:, place]
        templates[:, _CLARITY] = np.interp(quality, _CLARITY_QUALITIES, (0, 1))
        templates[:, _LENGTH] = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        templates[:, _COUNT] = 1
        if self.embedder.knows_people:
            profiles = np.array([face.get("profile", 0) for face in faces], np.float32)
            templates[:, _RUIN] = np.sqrt(self._ruin_bias(templates, quality) + _PROFILE_BIAS * profiles**4)
        return templates

    def face_set(self, faces: Sequence[Described]) -> FaceSet:
        judged = [can_be_judged(face) for face in faces]
        suggestible = [sound or can_be_suggested(face) for face, sound in zip(faces, judged, strict=True)]
        covered = ["hidden" in face for face in faces]
        return FaceSet(self.templates(faces), *(np.array(flags, bool) for flags in (judged, suggestible, covered)))

    def centres(self, sums: np.ndarray) -> np.ndarray:
        """As long as a face's vector: a plain mean is short, which would bring it nearer to everybody."""
        lengths = np.maximum(np.linalg.norm(sums[:, :-_EXTRA], axis=1), 1e-12)
        centres = sums * (sums[:, _LENGTH] / np.maximum(sums[:, _COUNT], 1) / lengths)[:, None]
        centres[:, _COUNT] = 1
        return centres

    def __call__(self, probes: Any, gallery: Any) -> Any:
        """(probes, gallery), on NumPy or CuPy."""
        scores = self.embedder.similarity(probes[:, :-_EXTRA], gallery[:, :-_EXTRA])
        scores -= self.bias(probes, gallery)
        return scores

    def bias(self, probes: Any, gallery: Any) -> Any:
        """(probes, gallery): how much higher two such strangers score than two clear adults."""
        return self._bias_factors(probes) @ gallery[:, -_EXTRA:].T

    def pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The score of each row of `first` against the same row of `second`."""
        blocks = range(0, len(first), 32)
        return np.concatenate([[], *(self(first[i : i + 32], second[i : i + 32]).diagonal() for i in blocks)])

    def nearness_to_ruins(self, templates: np.ndarray) -> np.ndarray:
        """Each face's similarity to the ruined faces that it is most like."""
        similarity = self.embedder.similarity(templates[:, :-_EXTRA], ruin_vectors(self.embedder))
        return np.sort(similarity, axis=1)[:, -_NEAREST_RUINS:].mean(axis=1)

    def _bias_factors(self, probes: Any) -> Any:
        factors = probes[:, -_EXTRA:] * array_module(probes).asarray(self._weights)
        factors[:, _COUNT] = factors[:, 0] - self._offset
        factors[:, 0] = float(self._weights[0])
        return factors

    def _ruin_bias(self, templates: np.ndarray, quality: np.ndarray) -> np.ndarray:
        """The bias between two such faces that nearness to ruins shows and the face network misses."""
        usual = max(Population.of_model(self.manifest).score(0), 0)
        shown = _RUIN_WEIGHT * np.maximum(self.nearness_to_ruins(templates) - usual, 0) ** 2 / (1 - usual)
        known = np.einsum("ij,ij->i", self._bias_factors(templates), templates[:, -_EXTRA:])
        tolerance = np.interp(quality, _RUIN_QUALITIES, _RUIN_TOLERANCES)
        return np.maximum(shown - np.maximum(known, 0) - tolerance, 0)
