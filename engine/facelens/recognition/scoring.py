"""The normalised score of two faces: their embeddings' similarity, less the population bias of their kinds.

Children, and blurred, dark, side-on or covered faces, score high against every face of their kind. The face network
places each face among a few such kinds, and the product of two faces' places is how much higher strangers like them
score. With that taken off, one impostor model holds for all.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from facelens.compute.device import array_module
from facelens.features.embedding import Embedder
from facelens.features.masked import MASKED_KEYS, MASKED_PARTS, OccludedPart, occluded_part_of
from facelens.recognition.impostors import ImpostorModel
from facelens.vision.detection.network import KINDS

Described = Mapping[str, np.ndarray]

LEAST_QUALITY = 0.6
# A template is the vector and then these: the bias of the face alone, its kinds, the vector's length, and a count.
_EXTRA = 1 + KINDS + 2


def can_be_judged(face: Described) -> bool:
    """Any other face is kept and shown, but gets no name by itself, names nobody else and starts no group."""
    return float(face["quality"]) >= LEAST_QUALITY and occluded_part_of(face) is not OccludedPart.MOST


class Scorer:
    """Scores templates: the rows that `templates` makes of faces. Their sums give `centres`."""

    def __init__(self, embedder: Embedder) -> None:
        figures = embedder.impostors
        self.embedder = embedder
        self.impostors = ImpostorModel(figures.rate, figures.score, figures.scale, figures.relatives, figures.bulk)
        self._weights, self._offset = np.array(figures.bias_weights, np.float32), figures.bias_offset

    def templates(self, faces: Sequence[Described], part: OccludedPart = OccludedPart.NOTHING) -> np.ndarray:
        """With a `part`, of the masked embeddings without it."""
        key, place = (MASKED_KEYS[part], 1 + MASKED_PARTS.index(part)) if part in MASKED_PARTS else ("vector", 0)
        if not faces:
            return np.empty((0, _EXTRA), np.float32)
        vectors, bias = np.array([face[key] for face in faces]), np.array([face["bias"] for face in faces])[:, place]
        lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
        return np.column_stack([vectors, bias, lengths, np.ones_like(lengths)])

    def centres(self, sums: np.ndarray) -> np.ndarray:
        """As long as a face's vector: a plain mean is short, which would bring it nearer to everybody."""
        lengths = np.maximum(np.linalg.norm(sums[:, :-_EXTRA], axis=1), 1e-12)
        centres = sums * (sums[:, -2] / np.maximum(sums[:, -1], 1) / lengths)[:, None]
        centres[:, -1] = 1
        return centres

    def __call__(self, probes: Any, gallery: Any) -> Any:
        """(probes, gallery), on NumPy or CuPy."""
        scores = self.embedder.similarity(probes[:, :-_EXTRA], gallery[:, :-_EXTRA])
        scores -= self.bias(probes, gallery)
        return scores

    def bias(self, probes: Any, gallery: Any) -> Any:
        """(probes, gallery): how much higher two such strangers score than two clear adults."""
        xp = array_module(probes)
        factors = probes[:, -_EXTRA:] * xp.asarray(np.append(self._weights, np.zeros(2, np.float32)))
        factors[:, -1] = factors[:, 0] - self._offset
        factors[:, 0] = float(self._weights[0])
        return factors @ gallery[:, -_EXTRA:].T

    def pairs(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The score of each row of `first` against the same row of `second`."""
        blocks = range(0, len(first), 64)
        return np.concatenate([[], *(self(first[i : i + 64], second[i : i + 64]).diagonal() for i in blocks)])
