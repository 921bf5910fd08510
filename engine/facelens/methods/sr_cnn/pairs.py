"""One person or two? For pairs, the forest judges how alike each group of features is."""

from collections.abc import Sequence

import numpy as np

from facelens.compute.parallel import batches
from facelens.features.pca import fit_pca
from facelens.methods.base import Features, Method
from facelens.methods.sr_cnn.fusion import Extractor
from facelens.methods.trained.classifier import unit
from facelens.progress import Progress, Step

_BATCH = 64
_TREES_AT_ONCE = 20
_MOST_DRAWN = 2_500
_MOST_FACES = 4_000
_COMPONENTS = 300
# How one person varies is learnt from at least so many pairs for each component.
_PAIRS_PER_COMPONENT = 4
# Whitened, the cosines of a CNN that was trained here spread as widely as the keypoints'.
_OWN_SHARE = 0.4


def judge_pairs(
    method: Method,
    extractor: Extractor,
    faces: Sequence[Features],
    pairs: np.ndarray,
    same: np.ndarray,
    tested: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """Scores of the `tested` pairs, from whitenings and a forest that are learnt on the others."""
    from sklearn.ensemble import RandomForestClassifier

    known = np.setdiff1d(pairs, pairs[tested])
    learnt = pairs[same & np.isin(pairs, known).all(axis=1)]
    shares = dict(extractor.shares)
    cosines = {}
    if extractor.cnn and len(shares) > 1:
        shares = {
            g: _OWN_SHARE if g == "cnn" else s * (1 - _OWN_SHARE) / (1 - shares["cnn"]) for g, s in shares.items()
        }
    for group in shares:
        parts = []
        for batch in batches(faces, _BATCH):
            progress(Step("Comparing pairs"))
            parts.append(extractor.values(group, batch))
        vectors = np.concatenate(parts)
        # A pre-trained embedder has learnt all that from far more faces.
        if group != "cnn" or extractor.cnn or method.models.built_in:
            vectors = _whitened(vectors, known, learnt)
        cosines[group] = np.vecdot(*vectors[pairs.T])
    cosine = np.sum([share * cosines[group] for group, share in shares.items()], axis=0)
    if len(np.unique(same[~tested])) < 2:
        return np.asarray(cosine[tested])

    inputs = np.column_stack([cosine, *cosines.values()])
    trees = int(method.settings["trees"])
    drawn = min(int((~tested).sum()), _MOST_DRAWN)
    forest = RandomForestClassifier(
        min_samples_leaf=max(1, drawn // 100), max_samples=drawn, warm_start=True, random_state=method.seed % 2**32
    )
    for count in (*range(_TREES_AT_ONCE, trees, _TREES_AT_ONCE), trees):
        progress(Step("Growing the forest"))
        forest.set_params(n_estimators=count).fit(inputs[~tested], same[~tested])
    weight = float(method.settings["likeness"])
    return weight * cosine[tested] + (1 - weight) * forest.predict_proba(inputs[tested])[:, 1]


def _whitened(vectors: np.ndarray, known: np.ndarray, genuine: np.ndarray) -> np.ndarray:
    """Unit vectors, whitened over the `known` faces and then over the differences within the `genuine` pairs."""
    components = min(_COMPONENTS, len(genuine) // _PAIRS_PER_COMPONENT)
    if components < _COMPONENTS // 10:
        return unit(vectors - vectors[known].mean(axis=0)) if len(known) > 1 else vectors
    pca = fit_pca(vectors[known[:: -(-len(known) // _MOST_FACES)]], 1, components)
    projected = unit(pca.project(vectors) / np.sqrt(pca.variances + 1e-12))
    differences = np.subtract(*projected[genuine.T])
    energies, axes = np.linalg.eigh(differences.T @ differences)
    return unit(projected @ axes / np.sqrt(np.maximum(energies, 1e-6)))
