"""The SR-CNN paper's Figures 10 and 11 and Table 1, and what of it cannot be reproduced."""

from collections import Counter
from collections.abc import Iterator, Mapping

from facelens.evaluation.dataset import Dataset
from facelens.evaluation.papers.results import Cell, ExperimentSetup, FigureOrTable, lacking, percent
from facelens.evaluation.papers.sr_cnn_pairs import PAPER, on_pairs
from facelens.evaluation.papers.sr_cnn_times import times
from facelens.evaluation.protocols import evaluate_splits
from facelens.evaluation.splits import SplitPlan
from facelens.methods.settings import Value
from facelens.methods.sr_cnn import SrCnn

COSTS = {
    "Figure 10": 120,
    "Figure 11": 150,
    "Table 1": 200,
    "Fusion": 40,
    "Figure 13": 15,
    "Figure 14": 200,
    "Table 2": 400,
    "Table 4": 60,
}

_LFW_PEOPLE = 40
_LFW_PHOTOS = 10
_COMPACT = "Rank-1 of the forest alone, on the features of the compact CNN"
_Sets = Mapping[str, tuple[Dataset, SplitPlan]]


def figures_and_tables(setup: ExperimentSetup) -> Iterator[FigureOrTable]:
    sets = _identification_sets(setup)
    if sets:
        yield from _cnn_settings(setup, sets)
    else:
        yield from lacking(PAPER, "orl", "Figure 10", "Figure 11", "Table 1")
    if "ORL" in sets:
        yield _fusion(setup, sets["ORL"][0])
    if setup.data.lfw and (setup.data.lfw / "pairs.txt").is_file():
        yield from on_pairs(setup, setup.data.lfw)
    else:
        yield from lacking(PAPER, "lfw/pairs.txt", "Figure 13", "Figure 14", "Table 2")
    if sets:
        yield times(setup, next(iter(sets.values()))[0])
    else:
        yield from lacking(PAPER, "orl", "Table 4")
    for number, title, why in (
        ("Figures 15 and 16, Table 3", "On the authors' own faces", "That collection was never published."),
        ("Table 2, other rows", "Eight other variants of SIFT, and Faster R-CNN", "They are not FaceLens's methods."),
    ):
        yield FigureOrTable(PAPER, number, title, why)


def _identification_sets(setup: ExperimentSetup) -> _Sets:
    """ORL stands in for the authors' own collection. With two photos each, it is hard enough to show differences."""
    sets = {}
    repeats = setup.amount(2, 1)
    # On everyday photos the CNN learns too little in a quick run.
    if setup.data.lfw and not setup.quick:
        items = Dataset.from_folder(setup.models, setup.data.lfw).items
        people = [name for name, _ in Counter(item.name for item in items).most_common(_LFW_PEOPLE)]
        chosen = [each for name in people for each in [item for item in items if item.name == name][:_LFW_PHOTOS]]
        sets["LFW"] = Dataset(setup.models, chosen, "lfw"), SplitPlan(5, repeats)
    if setup.data.orl:
        sets["ORL"] = setup.people_of(setup.data.orl), SplitPlan(2, repeats)
    return sets


def _compact(setup: ExperimentSetup, settings: Mapping[str, Value]) -> SrCnn:
    epochs = setup.amount(20, 8)
    usual: dict[str, Value] = {"features": "cnn", "rehearsals": 0, "epochs": epochs, "pretrain-epochs": epochs}
    return SrCnn(setup.models, "compact", {**usual, **settings})


def _cnn_settings(setup: ExperimentSetup, sets: _Sets) -> Iterator[FigureOrTable]:
    def rank1(**settings: Value) -> list[float]:
        method = _compact(setup, settings)
        found = [evaluate_splits(dataset, [method], plan, progress=setup.progress) for dataset, plan in sets.values()]
        return [percent(each.results[0].classifier_rank1) for each in found]

    protocols = "; ".join(f"{name}: {len(set(data.names))} people, {plan}" for name, (data, plan) in sets.items())
    note = f"{protocols}."
    epochs = [(each, *rank1(epochs=each)) for each in ((1, 4, 8) if setup.quick else (1, 5, 10, 15, 20, 25))]
    yield FigureOrTable(
        PAPER,
        "Figure 10",
        "Accuracy against epochs",
        note,
        ("Epochs", *sets),
        epochs,
        "points",
        "Rank-1 (%)",
        variant=_COMPACT,
    )
    bends = [(each, *rank1(activation=each.lower())) for each in ("Sigmoid", "Tanh", "ELU", "ReLU", "PReLU")]
    yield FigureOrTable(
        PAPER,
        "Figure 11",
        "Activation functions",
        note,
        ("Activation", *sets),
        bends,
        "bars",
        "Rank-1 (%)",
        variant=_COMPACT,
    )

    if not setup.data.yale:
        yield from lacking(PAPER, "yale", "Table 1")
        return
    stages: dict[str, dict[str, Value]] = {"Pre-trained": {"epochs": 0}, "Fine-tuned": {}}
    published = iter((85.3, 86.8, 86.0, 86.8, 87.7, 88.7))
    layers: list[tuple[Cell, ...]] = [
        (stage, layer, *rank1(pretrain=str(setup.data.yale), layer=layer.lower(), **settings), next(published))
        for stage, settings in stages.items()
        for layer in ("Conv5", "FC6", "FC7")
    ]
    note += " Pre-trained on Yale, since the paper's weights were never published."
    yield FigureOrTable(
        PAPER,
        "Table 1",
        "Pre-training and fine-tuning",
        note,
        ("CNN", "Layer", *sets, "The paper's LFW"),
        layers,
        variant=_COMPACT,
    )


def _fusion(setup: ExperimentSetup, orl: Dataset) -> FigureOrTable:
    plan = SplitPlan(2, setup.amount(5, 1))
    groups = {"sift-ritf": "SIFT/RITF", "cnn": "CNN", "both": "Both"}
    methods = [_compact(setup, {"features": each}) for each in groups]
    results = evaluate_splits(orl, methods, plan, progress=setup.progress).results
    rows = [
        (g, percent(each.classifier_rank1), percent(each.rank1))
        for g, each in zip(groups.values(), results, strict=True)
    ]
    note = f"Not in the paper. Rank-1 (%) on ORL, {plan}."
    header = ("Features", "The forest alone", "With likeness")
    variant = "The compact CNN, and SIFT/RITF on a grid"
    return FigureOrTable(PAPER, "Fusion", "Each group of features, and both", note, header, rows, variant=variant)
