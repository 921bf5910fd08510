"""Made-up embeddings, which need no model."""

import numpy as np

from facelens.compute.catalogue import ImpostorFigures
from facelens.features.embedding import Embedder
from facelens.recognition.scoring import Scorer

_FIGURES = ImpostorFigures(1e-4, 0.405, 0.027, bulk=-0.07, relatives=1400, bias_weights=(0.1,) * 9, bias_offset=0)


class _MadeUpEmbedder(Embedder):
    """It gives ruined faces a vector that is unlike any other."""

    identity = "made-up"
    impostors = _FIGURES

    def crop(self, face):
        return face.image

    def embed_crops(self, crops):
        return np.full((len(crops), 128), 128**-0.5, np.float32)


COSINE = Scorer(_MadeUpEmbedder())


def as_features(vectors, kinds=None, quality=1):
    """With no population bias unless `kinds` (faces, 9) gives one."""
    kinds = np.zeros((len(vectors), 9)) if kinds is None else kinds
    bias = np.repeat(kinds[:, None], 3, axis=1).astype(np.float32)
    qualities = np.broadcast_to(np.float32(quality), len(vectors))
    return [{"vector": v, "bias": b, "quality": np.array(q)} for v, b, q in zip(vectors, bias, qualities, strict=True)]


def as_templates(vectors, kinds=None):
    return COSINE.templates(as_features(vectors, kinds))
