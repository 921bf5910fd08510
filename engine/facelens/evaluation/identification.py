"""Enrolling one side of a split and asking who the other side shows, with the recognizer that `identify` uses."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelens.compute.parallel import batches
from facelens.errors import FaceLensError
from facelens.evaluation import metrics
from facelens.evaluation.dataset import NO_FACE, Alteration, Dataset
from facelens.evaluation.results import KEPT_MISTAKES, KEPT_SCORES, Mistake, Naming, Result
from facelens.evaluation.splits import Split
from facelens.methods.base import Features, Method
from facelens.methods.recognizer import Recognizer
from facelens.methods.trained.method import TrainedModel, read_all
from facelens.progress import Progress, Step

_BATCH = 32


@dataclass(frozen=True)
class _Answers:
    """`scores` (probes, people) is NaN for a probe with no face. `names` are the verdicts, None for "unknown"."""

    scores: np.ndarray
    names: list[str | None]
    seconds: float


def try_split(
    dataset: Dataset, method: Method, split: Split, alterations: Sequence[Alteration], risk: float, progress: Progress
) -> list[Result]:
    """One fit, then a result for the plain probes and one for each alteration."""
    enrolled = dataset.found(method, split.enrolled)
    if not enrolled:
        raise FaceLensError(f"No face was found in the photos of {dataset.title} that were to be enrolled.")
    started = time.perf_counter()
    names = [dataset.items[index].name for index in enrolled]
    describer = dataset.describer([(index, None) for index in enrolled])
    recognizer = Recognizer.fit(method, list(enrolled.values()), names, risk, progress, describe_more=describer)
    seconds = time.perf_counter() - started
    # Each person's first enrolled photo stands for them among the mistakes.
    examples = dict(zip(reversed(names), reversed(enrolled), strict=True))
    return [_probe(dataset, recognizer, split, each, examples, seconds, progress) for each in (None, *alterations)]


def mean_result(results: Sequence[Result]) -> Result:
    """The results of one method on several splits, as one."""

    def mean(values: Sequence[float | None]) -> float:
        return float(np.mean(np.array(values, float)))

    first = results[0]
    namings = [result.naming for result in results if result.naming]
    strangers = [naming.strangers for naming in namings if naming.strangers is not None]
    mistakes = {(each.probe, each.words): each for result in results for each in result.mistakes}
    return Result(
        first.method,
        first.alteration,
        covered=mean([result.covered for result in results]),
        accuracy=mean([result.accuracy for result in results]),
        runs=tuple(run for result in results for run in result.runs),
        tpr_at_fpr={fpr: mean([result.tpr_at_fpr[fpr] for result in results]) for fpr in first.tpr_at_fpr},
        roc=np.mean([result.roc for result in results], axis=0),
        genuine=metrics.thinned(np.concatenate([result.genuine for result in results]), KEPT_SCORES),
        impostor=metrics.thinned(np.concatenate([result.impostor for result in results]), KEPT_SCORES),
        mistakes=list(mistakes.values())[:KEPT_MISTAKES],
        undetected=first.undetected,
        seconds_per_face=mean([result.seconds_per_face for result in results]),
        fit_seconds=mean([result.fit_seconds for result in results]),
        cmc=np.mean([result.cmc for result in results if result.cmc is not None], axis=0),
        naming=Naming(
            mean([naming.rightly for naming in namings]),
            mean([naming.wrongly for naming in namings]),
            mean(strangers) if strangers else None,
        ),
        confusion=sum((result.confusion for result in results), Counter()),
        classifier_runs=tuple(run for result in results for run in result.classifier_runs),
        threshold=mean([result.threshold for result in results]),
    )


def _probe(
    dataset: Dataset,
    recognizer: Recognizer,
    split: Split,
    alteration: Alteration | None,
    examples: dict[str, int],
    fit_seconds: float,
    progress: Progress,
) -> Result:
    described = dataset.described(recognizer.method, alteration)
    answers = _ask(recognizer, [described[index].features for index in split.probes], progress)
    strangers = [index for index in split.strangers if described[index].features is not None]
    unknown = _ask(recognizer, [described[index].features for index in strangers], progress)

    # Someone none of whose enrolled photos showed a face gets the last column, which is all NaN.
    truths = [dataset.items[index].name for index in split.probes]
    columns = {name: column for column, name in enumerate(recognizer.names)}
    truth = np.array([columns.get(name, len(columns)) for name in truths])
    scores = np.pad(answers.scores, ((0, 0), (0, 1)), constant_values=np.nan)
    own = np.arange(scores.shape[1]) == truth[:, None]
    genuine = scores[own]
    impostor = np.concatenate([scores[~own], unknown.scores.ravel()])
    ranks = metrics.ranks(scores, truth)

    firsts = [None if np.isnan(row).all() else recognizer.names[row.argmax()] for row in answers.scores]
    mistakes = [
        _misranked(dataset, split.probes[row], firsts[row], answers.names[row], answers.scores[row], examples)
        for row in np.flatnonzero(ranks > 1)
    ]
    for probe, name, row in zip(strangers, unknown.names, unknown.scores, strict=True):
        if name:
            words = f"Stranger {dataset.items[probe].name} named {name}"
            mistakes.append(Mistake(probe, examples[name], words, float(row.max())))

    named = np.array([name is not None for name in answers.names])
    rightly = np.array([name == true for name, true in zip(answers.names, truths, strict=True)])
    found = [index for index in split.probes if described[index].features is not None]
    return Result(
        recognizer.method,
        alteration,
        covered=sum(described[index].covered for index in found) / max(len(found), 1),
        accuracy=_verification_accuracy(scores, own),
        runs=(float((ranks == 1).mean()),),
        tpr_at_fpr=metrics.reported_tprs(genuine, impostor),
        roc=metrics.tpr_at(genuine, impostor, metrics.ROC_FPRS),
        genuine=metrics.thinned(genuine, KEPT_SCORES),
        impostor=metrics.thinned(impostor, KEPT_SCORES),
        mistakes=mistakes[:KEPT_MISTAKES],
        undetected=sum(each.features is None for each in described),
        seconds_per_face=(sum(described[index].seconds for index in found) + answers.seconds) / max(len(found), 1),
        fit_seconds=fit_seconds,
        cmc=metrics.cmc(ranks, len({dataset.items[index].name for index in split.enrolled})),
        naming=Naming(
            float(rightly.mean()),
            float((named & ~rightly).mean()),
            float(np.mean([name is not None for name in unknown.names])) if strangers else None,
        ),
        confusion=Counter((true, first) for true, first in zip(truths, firsts, strict=True) if first),
        classifier_runs=_classifier_runs(
            recognizer, [described[index].features for index in split.probes], truth, progress
        ),
        threshold=float(recognizer.thresholds().people.min()),
    )


def _classifier_runs(
    recognizer: Recognizer, probes: Sequence[Features | None], truth: np.ndarray, progress: Progress
) -> tuple[float, ...]:
    if not isinstance(recognizer.model, TrainedModel):
        return ()
    votes = np.full((len(probes), len(recognizer.names) + 1), np.nan)
    if found := {row: probe for row, probe in enumerate(probes) if probe is not None}:
        votes[list(found), :-1] = read_all(recognizer.model.classifier, list(found.values()), progress).votes
    return (float((metrics.ranks(votes, truth) == 1).mean()),)


def _misranked(
    dataset: Dataset, probe: int, first: str | None, name: str | None, scores: np.ndarray, examples: dict[str, int]
) -> Mistake:
    if first is None:
        return Mistake(probe, None, dataset.problems.get(probe, NO_FACE))
    truth = dataset.items[probe].name
    words = f"{truth} named {name}" if name else f"{truth} left unknown, nearest {first}"
    words = f"{truth} tied with someone else" if first == truth else words
    return Mistake(probe, examples[first], words, float(scores.max()))


def _ask(recognizer: Recognizer, probes: Sequence[Features | None], progress: Progress) -> _Answers:
    scores = np.full((len(probes), len(recognizer.names)), np.nan, np.float32)
    names: list[str | None] = [None] * len(probes)
    seconds = 0.0
    for batch in batches([(row, probe) for row, probe in enumerate(probes) if probe is not None], _BATCH):
        progress(Step("Probing"))
        started = time.perf_counter()
        batch_scores = recognizer.scores([probe for _, probe in batch])
        seconds += time.perf_counter() - started
        for (row, probe), own in zip(batch, batch_scores, strict=True):
            scores[row] = own
            names[row] = recognizer.judge(probe, own).name
    return _Answers(scores, names, seconds)


def _verification_accuracy(scores: np.ndarray, own: np.ndarray) -> float:
    """Each probe claims to be each person. True and false claims weigh the same, and half the probes judge the rest."""
    halves = np.broadcast_to(np.arange(len(scores))[:, None] % 2 == 0, scores.shape)
    claims = own | (np.arange(scores.shape[1]) < scores.shape[1] - 1)
    right = metrics.judged_rightly(scores[claims], own[claims], halves[claims])
    return float(np.mean([right[kind].mean() for kind in (own[claims], ~own[claims]) if kind.any()]))
