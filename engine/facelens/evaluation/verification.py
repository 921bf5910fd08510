"""Judging pairs of photos: one person or two?"""

import time

import numpy as np

from facelens.evaluation import metrics
from facelens.evaluation.dataset import NO_FACE, Alteration, Dataset
from facelens.evaluation.pairs_file import Pairs
from facelens.evaluation.results import KEPT_MISTAKES, Mistake, Result
from facelens.methods.base import Method, Samples
from facelens.progress import Progress


def try_pairs(
    dataset: Dataset, method: Method, pairs: Pairs, alteration: Alteration | None, progress: Progress
) -> Result:
    """The second photo of each pair is the probe, which `alteration` changes."""
    changes = [None, alteration] if alteration else [None]
    features = [[each.features for each in dataset.described(method, change)] for change in changes]
    found = np.array([all(versions) for versions in zip(*features, strict=True)])
    usable = found[pairs.indices].all(axis=1)
    scores = np.full(len(pairs.indices), np.nan)
    started = time.perf_counter()
    if usable.any():
        labels = np.unique(np.array(dataset.names)[found], return_inverse=True)[1]
        faces = [each for version in features for each, seen in zip(version, found, strict=True) if each and seen]
        items = [(item, change) for change in changes for item in np.flatnonzero(found).tolist()]
        samples = Samples(faces, np.tile(labels, len(features)), dataset.describer(items))
        indices = (np.cumsum(found) - 1)[pairs.indices[usable]]
        same = pairs.same[usable]
        folds = pairs.folds[usable]
        to_probe = np.array([0, len(faces) - len(labels)])
        asked = [indices + to_probe]
        # A method learns from the faces that are in no pair of a fold, so both versions of its photos must be in one.
        if alteration and method.trained:
            asked.append(indices + to_probe[::-1])
        same = np.tile(same, len(asked))
        folds = np.tile(folds, len(asked))
        scores[usable] = method.score_pairs(samples, np.concatenate(asked), same, folds, progress)[: len(indices)]
    seconds = time.perf_counter() - started

    right = metrics.judged_rightly(scores, pairs.same, pairs.folds)
    genuine = scores[pairs.same]
    impostor = scores[~pairs.same]
    probes = dataset.described(method, alteration)
    detected = int(found.sum())
    return Result(
        method,
        alteration,
        covered=sum(each.covered for each in probes) / max(detected, 1),
        accuracy=float(right.mean()),
        runs=tuple(float(right[pairs.folds == fold].mean()) for fold in np.unique(pairs.folds)),
        tpr_at_fpr=metrics.reported_tprs(genuine, impostor),
        roc=metrics.tpr_at(genuine, impostor, metrics.ROC_FPRS),
        genuine=genuine[~np.isnan(genuine)],
        impostor=impostor[~np.isnan(impostor)],
        mistakes=[_mistake(dataset, found, pairs.indices[row], float(scores[row])) for row in _worst(scores, right)],
        undetected=len(probes) - detected,
        seconds_per_face=(sum(each.seconds for each in probes) + (0 if method.trained else seconds)) / max(detected, 1),
        fit_seconds=seconds if method.trained else 0.0,
        threshold=metrics.best_threshold(genuine, impostor),
    )


def _worst(scores: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Wrong pairs, those furthest from the usual wrong score first, and those without a score last."""
    wrong = np.flatnonzero(~right)
    measured = scores[wrong][~np.isnan(scores[wrong])]
    middle = np.median(measured) if len(measured) else 0.0
    return wrong[np.argsort(-np.abs(scores[wrong] - middle), kind="stable")][:KEPT_MISTAKES]


def _mistake(dataset: Dataset, found: np.ndarray, pair: np.ndarray, score: float) -> Mistake:
    first, second = pair.tolist()
    if np.isnan(score):
        faceless = second if found[first] else first
        return Mistake(faceless, None, dataset.problems.get(faceless, NO_FACE))
    one = dataset.items[first].name
    other = dataset.items[second].name
    return Mistake(second, first, f"{one} taken for two people" if one == other else f"{other} taken for {one}", score)
