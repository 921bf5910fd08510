"""The SR-CNN paper's Figures 10, 11, 13 and 14 and Tables 1 and 2."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from facelens.evaluation.dataset import Dataset
from facelens.evaluation.pairs_file import Pairs, read_pairs
from facelens.evaluation.papers.results import Cell, ExperimentSetup, FigureOrTable, lacking, percent
from facelens.evaluation.protocols import evaluate_pairs, evaluate_splits
from facelens.evaluation.splits import SplitPlan
from facelens.explanation.keypoints.pair import FacePair
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.settings import Value
from facelens.methods.sr_cnn import SrCnn
from facelens.progress import counted

_PAPER = "sr-cnn"
_LFW_PEOPLE, _LFW_PHOTOS = 40, 10
_TURN = 30
_Sets = Mapping[str, tuple[Dataset, SplitPlan]]


def figures_and_tables(setup: ExperimentSetup) -> Iterator[FigureOrTable]:
    sets = _identification_sets(setup)
    if sets:
        yield from _cnn_settings(setup, sets)
    else:
        yield from lacking(_PAPER, "orl or lfw", "Figure 10", "Figure 11", "Table 1")
    if "ORL" in sets:
        yield _fusion(setup, sets["ORL"][0])
    if setup.data.lfw and (setup.data.lfw / "pairs.txt").is_file():
        yield from _on_pairs(setup, setup.data.lfw)
    else:
        yield from lacking(_PAPER, "lfw/pairs.txt", "Figure 13", "Figure 14", "Table 2")
    for number, title, why in (
        ("Figures 15 and 16, Table 3", "On the authors' own faces", "That collection was never published."),
        ("Table 2, other rows", "Eight other variants of SIFT, and Faster R-CNN", "They are not FaceLens's methods."),
        ("Timings", "On the authors' CPU and GPU", "They need that hardware. “make gpu-test” times yours."),
    ):
        yield FigureOrTable(_PAPER, number, title, why)


def _identification_sets(setup: ExperimentSetup) -> _Sets:
    """ORL stands in for the authors' own collection. With two photos each, it is hard enough to show differences."""
    sets, repeats = {}, setup.amount(3, 1)
    if setup.data.lfw:
        items = Dataset.from_folder(setup.models, setup.data.lfw).items
        people = [name for name, _ in Counter(item.name for item in items).most_common(setup.amount(_LFW_PEOPLE, 8))]
        chosen = [each for name in people for each in [item for item in items if item.name == name][:_LFW_PHOTOS]]
        sets["LFW"] = Dataset(setup.models, chosen, "lfw"), SplitPlan(5, repeats)
    if setup.data.orl:
        items = Dataset.from_folder(setup.models, setup.data.orl).items
        sets["ORL"] = Dataset(setup.models, items[: setup.amount(len(items), 60)], "orl"), SplitPlan(2, repeats)
    return sets


def _compact(setup: ExperimentSetup, settings: Mapping[str, Value]) -> SrCnn:
    epochs = setup.amount(20, 2)
    usual: dict[str, Value] = {"features": "cnn", "rehearsals": 0, "epochs": epochs, "pretrain-epochs": epochs}
    return SrCnn(setup.models, "compact", {**usual, **settings})


def _cnn_settings(setup: ExperimentSetup, sets: _Sets) -> Iterator[FigureOrTable]:
    def rank1(**settings: Value) -> list[float]:
        method = _compact(setup, settings)
        found = [evaluate_splits(dataset, [method], plan, progress=setup.progress) for dataset, plan in sets.values()]
        return [percent(each.results[0].headline) for each in found]

    protocols = "; ".join(f"{name}: {len(set(data.names))} people, {plan}" for name, (data, plan) in sets.items())
    note = f"Rank-1 (%) with the features of the compact CNN alone. {protocols}."
    epochs = [(each, *rank1(epochs=each)) for each in ((1, 2) if setup.quick else (1, 5, 10, 15, 20, 25))]
    yield FigureOrTable(
        _PAPER, "Figure 10", "Accuracy against epochs", note, ("Epochs", *sets), epochs, "points", "Rank-1 (%)"
    )
    bends = [(each, *rank1(activation=each)) for each in ("sigmoid", "tanh", "elu", "relu", "prelu")]
    yield FigureOrTable(
        _PAPER, "Figure 11", "Activation functions", note, ("Activation", *sets), bends, "bars", "Rank-1 (%)"
    )

    if not setup.data.yale:
        yield from lacking(_PAPER, "yale", "Table 1")
        return
    stages: dict[str, dict[str, Value]] = {"Pre-trained": {"epochs": 0}, "Fine-tuned": {}}
    published = iter((85.3, 86.8, 86.0, 86.8, 87.7, 88.7))
    layers: list[tuple[Cell, ...]] = [
        (stage, layer, *rank1(pretrain=str(setup.data.yale), layer=layer, **settings), next(published))
        for stage, settings in stages.items()
        for layer in ("conv5", "fc6", "fc7")
    ]
    note += " Pre-trained on Yale, since the paper's weights were never published."
    yield FigureOrTable(
        _PAPER, "Table 1", "Pre-training and fine-tuning", note, ("CNN", "Layer", *sets, "The paper's LFW"), layers
    )


def _fusion(setup: ExperimentSetup, orl: Dataset) -> FigureOrTable:
    plan, groups = SplitPlan(2, setup.amount(10, 1)), ("sift-ritf", "cnn", "both")
    methods = [_compact(setup, {"features": each}) for each in groups]
    results = evaluate_splits(orl, methods, plan, progress=setup.progress).results
    rows = [(group, percent(result.headline)) for group, result in zip(groups, results, strict=True)]
    note = f"Not in the paper. The compact CNN on ORL, {plan}."
    return FigureOrTable(_PAPER, "Fusion", "Each group of features, and both", note, ("Features", "Rank-1 (%)"), rows)


def _on_pairs(setup: ExperimentSetup, folder: Path) -> Iterator[FigureOrTable]:
    pairs = _thinned(read_pairs(folder / "pairs.txt", folder), setup.amount(1, 60))
    dataset = Dataset(setup.models, pairs.items, "lfw")
    sift, sift_ritf = Sift(setup.models), SiftRitf(setup.models)
    yield _match_lines(setup, dataset, pairs, [sift, sift_ritf])

    rows = {
        "SIFT": (sift, ""),
        "SIFT/RITF, matched": (sift_ritf, "98.56, 95.51, 85.94"),
        "SIFT/RITF, pooled": (SrCnn(setup.models, settings={"features": "sift-ritf"}), ""),
        "CNN": (SrCnn(setup.models, settings={"features": "cnn"}), "97.98, 95.18, 85.59"),
        "SR-CNN": (SrCnn(setup.models), "98.98, 95.96, 86.47"),
    }
    evaluation = evaluate_pairs(dataset, pairs, [method for method, _ in rows.values()], progress=setup.progress)
    figures = [[percent(share) for share in (each.accuracy, *each.tpr_at_fpr.values())] for each in evaluation.results]
    measures = ("Accuracy", "TPR at 1%", "TPR at 0.1%")
    note = f"LFW, {evaluation.protocol}, with each method's defaults."
    bars: list[tuple[Cell, ...]] = list(zip(measures, *figures[:2], strict=True))
    yield FigureOrTable(
        _PAPER, "Figure 14", "SIFT and SIFT/RITF", note, ("Measure", "SIFT", "SIFT/RITF"), bars, "bars", "%"
    )
    table: list[list[Cell]] = [[title, *own, rows[title][1]] for title, own in zip(rows, figures, strict=True)]
    note += f" The CNN is the installed embedder, {setup.models.embedder.title}."
    yield FigureOrTable(_PAPER, "Table 2", "Methods on LFW (%)", note, ("Method", *measures, "The paper"), table)


def _match_lines(setup: ExperimentSetup, dataset: Dataset, pairs: Pairs, methods: Sequence[Sift]) -> FigureOrTable:
    chosen = pairs.indices[pairs.same][: setup.amount(100, 8)]
    found = [
        [FacePair(one, other).match(method, _TURN) for method in methods]
        for first, second in counted(chosen, "Matching pairs", len(chosen), setup.progress)
        if (one := dataset.face(first)) and (other := dataset.face(second))
    ]
    if not found:
        return FigureOrTable(_PAPER, "Figure 13", "Matches", "No pair of one person shows two faces.")
    counts = np.array(
        [[(len(kept := each.having(Outcome.ACCEPTED)), each.correct(kept).sum()) for each in row] for row in found]
    )
    rows = [
        (method.title, *means) for method, means in zip(methods, counts.mean(axis=0).round(2).tolist(), strict=True)
    ]
    note = (
        f"Means over LFW's first {len(found)} pairs of one person, with the second face turned by {_TURN}°. "
        "The picture is the pair that plain SIFT matches best. "
        "The paper's pair: 2 of 3 correct for SIFT, and 8 of 10 for SIFT/RITF."
    )
    shown = found[counts[:, 0, 1].argmax()]
    return FigureOrTable(_PAPER, "Figure 13", "Matches", note, ("Method", "Matches", "Correct"), rows, matches=shown)


def _thinned(pairs: Pairs, step: int) -> Pairs:
    used, indices = np.unique(pairs.indices[::step], return_inverse=True)
    return Pairs([pairs.items[index] for index in used], indices, pairs.same[::step], pairs.folds[::step])
