"""The SR-CNN paper's Figures 13 and 14 and Table 2, on LFW's pairs."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from facelens.evaluation.dataset import Dataset
from facelens.evaluation.pairs_file import Pairs, read_pairs
from facelens.evaluation.papers.results import Cell, ExperimentSetup, FigureOrTable, percent
from facelens.evaluation.protocols import evaluate_pairs
from facelens.explanation.keypoints.pair import FacePair
from facelens.methods.base import Method
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.settings import Value
from facelens.methods.sr_cnn import SrCnn
from facelens.progress import counted

PAPER = "sr-cnn"

_TURN = 30
_MEASURES = ("Accuracy", "TPR at 1%", "TPR at 0.1%")
_PUBLISHED = {"sift-ritf": "98.56, 95.51, 85.94", "cnn": "97.98, 95.18, 85.59", "both": "98.98, 95.96, 86.47"}
_BOTH_TEXTURES = "On the aligned head, with RITF both as the paper has it and as FaceLens redesigned it"


def on_pairs(setup: ExperimentSetup, folder: Path) -> Iterator[FigureOrTable]:
    models = setup.models
    pairs = _thinned(read_pairs(folder / "pairs.txt", folder), setup.amount(1, 20))
    dataset = Dataset(models, pairs.items, "lfw")
    literal: dict[str, Value] = {"face_points": False, "texture": "literal", "balance": 1.0}
    matchers = {
        "SIFT": Sift(models),
        "Literal RITF": SiftRitf(models, None, literal),
        "Redesigned RITF": SiftRitf(models, None, {"face_points": False}),
    }
    yield _match_lines(setup, dataset, pairs, matchers)

    def figures(methods: Mapping[str, Method]) -> dict[str, list[float]]:
        results = evaluate_pairs(dataset, pairs, list(methods.values()), progress=setup.progress).results
        shares = ((each.accuracy, *each.tpr_at_fpr.values()) for each in results)
        return {title: list(map(percent, own)) for title, own in zip(methods, shares, strict=True)}

    forests = _forests(setup)
    counting = {
        "The paper preset: literal RITF, and a count of matches": SiftRitf(models, "paper", {"crop": "loose"}),
        "The default sift-ritf: keypoints and face points": SiftRitf(models),
    }
    dataset.describe(
        [*matchers.values(), *counting.values(), *(each for each, _ in forests.values())], (), setup.progress
    )
    matched = figures(matchers)
    gain = matched["Literal RITF"][0] - matched["SIFT"][0]
    finding = "as the paper says" if gain > 0 else "which contradicts the paper"
    protocol = f"{len(pairs.same):,} of LFW's pairs."
    note = f"{protocol} The literal RITF changes SIFT's accuracy by {gain:+.1f} points, {finding}."
    bars: list[tuple[Cell, ...]] = list(zip(_MEASURES, *matched.values(), strict=True))
    header = ("Measure", *matched)
    yield FigureOrTable(
        PAPER, "Figure 14", "SIFT and SIFT/RITF", note, header, bars, "bars", "%", variant=_BOTH_TEXTURES
    )

    rows: list[list[Cell]] = [[title, *own, _PUBLISHED["sift-ritf"]] for title, own in figures(counting).items()]
    judged = figures({title: method for title, (method, _) in forests.items()})
    rows += [[title, *own, forests[title][1]] for title, own in judged.items()]
    variant = f"Forests decide alone, without likeness. The embedder is {models.embedder.title}"
    header = ("Method", *_MEASURES, "The paper")
    yield FigureOrTable(PAPER, "Table 2", "Methods on LFW (%)", protocol, header, rows, variant=variant)


def _forests(setup: ExperimentSetup) -> dict[str, tuple[SrCnn, str]]:
    """By their titles, with the paper's figures for each."""

    def forest(features: str, preset: str | None = None, **more: Value) -> tuple[SrCnn, str]:
        return SrCnn(setup.models, preset, {"features": features, "likeness": 0, **more}), _PUBLISHED[features]

    found = {"A forest on a grid of SIFT and RITF": forest("sift-ritf")}
    if setup.data.families and not setup.quick:
        own: dict[str, Value] = {"pretrain": str(setup.data.families), "epochs": 0, "crop": "aligned", "layer": "conv5"}
        found["The compact CNN, pre-trained on families"] = forest("cnn", "compact", **own)
        found["That CNN and SIFT/RITF, fused"] = forest("both", "compact", **own)
    return found | {"The embedder and SIFT/RITF, fused": forest("both")}


def _match_lines(setup: ExperimentSetup, dataset: Dataset, pairs: Pairs, methods: Mapping[str, Sift]) -> FigureOrTable:
    chosen = pairs.indices[pairs.same][: setup.amount(100, 8)]
    found = [
        [FacePair(one, other).match(method, _TURN) for method in methods.values()]
        for first, second in counted(chosen, "Matching pairs", len(chosen), setup.progress)
        if (one := dataset.face(first)) and (other := dataset.face(second))
    ]
    if not found:
        return FigureOrTable(PAPER, "Figure 13", "Matches", "No pair of one person shows two faces.")
    counts = np.array(
        [[(len(kept := each.having(Outcome.ACCEPTED)), each.correct(kept).sum()) for each in row] for row in found]
    )
    rows = [(title, *means) for title, means in zip(methods, counts.mean(axis=0).round(2).tolist(), strict=True)]
    note = (
        f"Means over LFW's first {len(found)} pairs of one person, with the second face turned by {_TURN}°. "
        "The picture shows SIFT above the redesigned RITF, for the pair that plain SIFT matches best. "
        "The paper's pair: 2 of 3 correct for SIFT, and 8 of 10 for SIFT/RITF."
    )
    shown = found[counts[:, 0, 1].argmax()][::2]
    return FigureOrTable(
        PAPER,
        "Figure 13",
        "Matches",
        note,
        ("Method", "Matches", "Correct"),
        rows,
        matches=shown,
        variant=_BOTH_TEXTURES,
    )


def _thinned(pairs: Pairs, step: int) -> Pairs:
    used, indices = np.unique(pairs.indices[::step], return_inverse=True)
    return Pairs([pairs.items[index] for index in used], indices, pairs.same[::step], pairs.folds[::step])
