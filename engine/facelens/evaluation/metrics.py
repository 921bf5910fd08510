"""Figures from scores. A face that was not found has the score NaN, and always counts as a failure."""

import numpy as np

REPORTED_FPRS = (0.01, 0.001)
ROC_FPRS = np.logspace(-4, 0, 81)
CMC_RANKS = 20


def tpr_at(genuine: np.ndarray, impostor: np.ndarray, fprs: np.ndarray) -> np.ndarray:
    """The share of `genuine` scores above the lowest threshold that passes no more than each of `fprs` of impostors."""
    falling = np.append(np.sort(impostor[~np.isnan(impostor)])[::-1], np.float32(-np.inf))
    thresholds = falling[np.floor(np.asarray(fprs) * (len(falling) - 1) + 1e-9).astype(int)]
    return (genuine > thresholds[:, None]).mean(axis=1)


def reported_tprs(genuine: np.ndarray, impostor: np.ndarray) -> dict[float, float]:
    return dict(zip(REPORTED_FPRS, tpr_at(genuine, impostor, np.array(REPORTED_FPRS)).tolist(), strict=True))


def best_threshold(genuine: np.ndarray, impostor: np.ndarray) -> float:
    """The threshold with the fewest errors, when both kinds of pair are equally common."""
    genuine = np.sort(genuine[~np.isnan(genuine)])
    impostor = np.sort(impostor[~np.isnan(impostor)])
    if not len(genuine) or not len(impostor):
        return np.inf
    rejected = np.searchsorted(impostor, genuine)
    best = int(np.argmax(rejected / len(impostor) - np.searchsorted(genuine, genuine) / len(genuine)))
    return float(genuine[best] + impostor[rejected[best] - 1]) / 2 if rejected[best] else float(genuine[best])


def judged_rightly(scores: np.ndarray, same: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Whether each pair falls on the right side of the threshold chosen on the other folds."""
    right = np.zeros(len(scores), bool)
    for fold in np.unique(folds):
        own = folds == fold
        threshold = best_threshold(scores[~own & same], scores[~own & ~same])
        right[own] = np.where(same[own], scores[own] >= threshold, scores[own] < threshold)
    return right


def ranks(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Where each row of `scores` places its true column, from 1. Ties count against it."""
    own = scores[np.arange(len(truth)), truth]
    return np.where(np.isnan(own), np.inf, (scores >= own[:, None]).sum(axis=1))


def cmc(found_ranks: np.ndarray, people: int) -> np.ndarray:
    """The share of probes whose person is among the first 1, 2, … candidates."""
    return (found_ranks <= np.arange(1, min(people, CMC_RANKS) + 1)[:, None]).mean(axis=1)


def thinned(scores: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the measured scores, with the same distribution."""
    rising = np.sort(scores[np.isfinite(scores)])
    return rising if len(rising) <= most else rising[np.linspace(0, len(rising) - 1, most).astype(int)]
