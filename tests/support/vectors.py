"""Made-up embeddings, which need no model."""

from types import SimpleNamespace

import numpy as np

from facelens.compute.catalogue import ImpostorFigures
from facelens.recognition.scoring import Scorer

_FIGURES = ImpostorFigures(1e-4, 0.405, 0.027, bulk=-0.07, relatives=1400, bias_weights=(0.1,) * 9, bias_offset=0)
COSINE = Scorer(SimpleNamespace(impostors=_FIGURES, similarity=lambda probes, gallery: probes @ gallery.T))


def as_features(vectors, kinds=None):
    """Of clear faces, with no population bias unless `kinds` (faces, 9) gives one."""
    kinds = np.zeros((len(vectors), 9)) if kinds is None else kinds
    bias = np.repeat(kinds[:, None], 3, axis=1).astype(np.float32)
    return [{"vector": v, "bias": b, "quality": np.array(1, np.float32)} for v, b in zip(vectors, bias, strict=True)]


def as_templates(vectors, kinds=None):
    return COSINE.templates(as_features(vectors, kinds))
