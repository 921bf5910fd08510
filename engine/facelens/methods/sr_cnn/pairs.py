"""One person or two? For pairs, the forest judges how alike each group of features is, part by part."""

from collections.abc import Sequence

import numpy as np

from facelens.compute.parallel import batches
from facelens.methods.base import Features, Method
from facelens.methods.sr_cnn.fusion import Extractor, Standard
from facelens.methods.sr_cnn.pooling import CELLS
from facelens.methods.trained.classifier import unit
from facelens.methods.trained.face_space import sample_of
from facelens.progress import Progress, Step

_BATCH = 64
_TREES_AT_ONCE = 20
_MOST_DRAWN = 2_500


def judge_pairs(
    method: Method,
    extractor: Extractor,
    faces: Sequence[Features],
    pairs: np.ndarray,
    same: np.ndarray,
    tested: np.ndarray,
    progress: Progress,
) -> np.ndarray:
    """Scores of the `tested` pairs, from a forest that is grown on the others."""
    from sklearn.ensemble import RandomForestClassifier

    known = np.setdiff1d(pairs, pairs[tested])
    # In a small set every face may also be in a tested pair. Its values are then compared as they are.
    sample = [faces[index] for index in known[sample_of(len(known))]] if len(known) > 1 else []
    cosines = {group: _group_cosines(extractor, group, faces, pairs, sample, progress) for group in extractor.shares}
    cosine = sum(share * cosines[group][tested, 0] for group, share in extractor.shares.items())
    if len(np.unique(same[~tested])) < 2:
        return np.asarray(cosine)

    inputs, trees = np.hstack(list(cosines.values())), int(method.settings["trees"])
    drawn = min(int((~tested).sum()), _MOST_DRAWN)
    forest = RandomForestClassifier(
        min_samples_leaf=3, max_samples=drawn, warm_start=True, random_state=method.seed % 2**32
    )
    for count in (*range(_TREES_AT_ONCE, trees, _TREES_AT_ONCE), trees):
        progress(Step("Growing the forest"))
        forest.set_params(n_estimators=count).fit(inputs[~tested], same[~tested])
    weight = float(method.settings["likeness"])
    return weight * cosine + (1 - weight) * forest.predict_proba(inputs[tested])[:, 1]


def _group_cosines(
    extractor: Extractor,
    group: str,
    faces: Sequence[Features],
    pairs: np.ndarray,
    sample: Sequence[Features],
    progress: Progress,
) -> np.ndarray:
    """(pairs, measures): the cosine of the group's standardised values, then that of each cell if it has cells."""

    def values(chosen: Sequence[Features]) -> np.ndarray:
        progress(Step("Comparing pairs"))
        return extractor.values(group, chosen)

    standard = (
        Standard.of(np.concatenate([values(batch) for batch in batches(sample, _BATCH)])) if sample else np.asarray
    )
    rows = []
    for start in range(0, len(pairs), _BATCH):
        first, second = (standard(values([faces[index] for index in side])) for side in pairs[start : start + _BATCH].T)
        rows.append(np.hstack([_cosines(first, second, parts) for parts in ((1,) if group == "cnn" else (1, CELLS))]))
    return np.concatenate(rows)


def _cosines(first: np.ndarray, second: np.ndarray, parts: int) -> np.ndarray:
    return np.vecdot(unit(first.reshape(len(first), parts, -1)), unit(second.reshape(len(second), parts, -1)))
