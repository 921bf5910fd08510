"""Measuring methods on equal terms.

dataset = Dataset.from_folder(models, Path("faces"))
evaluation = evaluate_splits(dataset, configurations(models, ["embedding", "pca-scg"]), SplitPlan(5, repeats=10))
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facelens.errors import FaceLensError
from facelens.evaluation.dataset import Alteration, Dataset
from facelens.evaluation.identification import mean_result, try_split
from facelens.evaluation.pairs_file import Pairs, read_pairs
from facelens.evaluation.results import Evaluation, method_label
from facelens.evaluation.splits import SplitPlan
from facelens.evaluation.verification import try_pairs
from facelens.features.models import Models
from facelens.methods.base import Method
from facelens.methods.trained.advice import advice_on
from facelens.progress import Progress, Step, silent
from facelens.recognition.impostors import DEFAULT_RISK
from facelens.vision.photo_files import find_photos


def evaluate_splits(
    dataset: Dataset,
    methods: Sequence[Method],
    plan: SplitPlan,
    alterations: Sequence[Alteration] = (),
    risk: float = DEFAULT_RISK,
    progress: Progress = silent,
) -> Evaluation:
    """Every method on the same splits: a result for plain probes, then one for each alteration of them."""
    enrolled = [dataset.items[index].name for index in plan.splits(dataset.names, dataset.digests)[0].enrolled]
    advice = {method.title: advice_on(method, enrolled) for method in methods}
    for each in advice.values():
        each.require_suitable()
    _describe(dataset, methods, alterations, progress)
    # Only now are identical files known.
    splits = plan.splits(dataset.names, dataset.digests)
    results = []
    for place, method in enumerate(methods):
        runs = []
        for number, split in enumerate(splits):
            stage = f"Testing {method_label(method)}"
            report = _within(progress, stage, place * len(splits) + number, len(methods) * len(splits))
            runs.append(try_split(dataset, method, split, alterations, risk, report))
        results += [mean_result(same_probes) for same_probes in zip(*runs, strict=True)]

    used = {dataset.items[index].name for index in splits[0].enrolled + splits[0].strangers}
    notes = _notes(dataset) + [f"{title}: {each.caution}" for title, each in advice.items() if each.caution]
    notes += [
        f"{each.label}: the classifier has not learnt. Alone it ranks {each.classifier_rank1:.0%} of the probes first."
        for each in results
        if each.classifier_rank1 is not None and not each.alteration and each.classifier_rank1 < each.headline / 2
    ]
    if left_out := len(set(dataset.names) - used):
        notes.append(f"People left out for having no more than {plan.per_person} different photos: {left_out}.")
    return Evaluation(dataset, f"{len(used)} people, {plan}", results, notes)


def load_pairs(models: Models, folder: Path, pairs_file: Path) -> tuple[Dataset, Pairs]:
    """The pairs that a file lists, and the photos of `folder` that they use."""
    pairs = read_pairs(pairs_file, folder)
    return Dataset(models, pairs.items, folder.resolve().name), pairs


def evaluate_pairs(
    dataset: Dataset,
    pairs: Pairs,
    methods: Sequence[Method],
    alterations: Sequence[Alteration] = (),
    progress: Progress = silent,
) -> Evaluation:
    """Every method on the same pairs, each fold judged by a threshold from the others."""
    _describe(dataset, methods, alterations, progress)
    trials = [(method, alteration) for method in methods for alteration in (None, *alterations)]
    results = []
    for place, (method, alteration) in enumerate(trials):
        report = _within(progress, f"Testing {method_label(method)}", place, len(trials))
        report(Step(""))
        results.append(try_pairs(dataset, method, pairs, alteration, report))
    protocol = f"{len(pairs.same):,} pairs in {len(np.unique(pairs.folds))} folds"
    return Evaluation(dataset, protocol, results, _notes(dataset))


def _describe(
    dataset: Dataset, methods: Sequence[Method], alterations: Sequence[Alteration], progress: Progress
) -> None:
    dataset.describe(methods, alterations, progress)
    # A method may learn from a folder of its own, and test faces must not reach it that way.
    folders = {folder for method in methods for folder in method.learning_folders}
    digests = set(dataset.digests)
    for path in find_photos(folders):
        if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() in digests:
            raise FaceLensError(f"{path} would be both learnt from and tested on. Learn from other photos.")


def _within(progress: Progress, stage: str, done: int, total: int) -> Progress:
    """Reports the steps of one of `total` parts as millionths of the whole."""
    reached = 0.0

    def report(step: Step) -> None:
        nonlocal reached
        reached = max(reached, step.done / (step.total + 1) if step.values else 0)
        progress(Step(stage, int((done + reached) / total * 10**6), 10**6))

    return report


def _notes(dataset: Dataset) -> list[str]:
    reasons = Counter(dataset.problems.values())
    examples = {reason: dataset.items[index].path for index, reason in sorted(dataset.problems.items(), reverse=True)}
    return [
        f"{examples[reason]}{f' and {count - 1} more' if count > 1 else ''}: {reason} Counted as failures."
        for reason, count in reasons.most_common(5)
    ]
