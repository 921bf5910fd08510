"""The PCA paper's Figures 5 and 6 and Tables 1 to 3, with its preset on whole frames."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facelens.evaluation.dataset import Dataset
from facelens.evaluation.papers.results import Cell, ExperimentSetup, FigureOrTable, lacking, percent
from facelens.evaluation.splits import SplitPlan
from facelens.methods.pca_scg import PcaScg
from facelens.methods.recognizer import Recognizer
from facelens.methods.settings import Value
from facelens.methods.trained.classifier import ACCURACY, ERROR
from facelens.progress import Step

PAPER = "pca-scg"
COSTS = {"Figure 5": 20, "Table 1": 30, "Table 2": 30, "Table 3": 15, "Table 3, cropped": 15}

_HEADER = ("Training (%)", "Test (%)", "Iterations", "Components")
_TITLES = {"orl": "ORL", "yale": "Yale"}
_FIRST_FIVE = SplitPlan(5, first=True)
_PUBLISHED_BY_HIDDEN = dict(
    zip(range(20, 121, 10), (86, 90, 92.5, 94.5, 93.5, 93, 93.5, 94, 94, 93, 93.5), strict=True)
)


class _Run(NamedTuple):
    errors: list[float]
    figures: tuple[float, float, int, int]


def figures_and_tables(setup: ExperimentSetup) -> Iterator[FigureOrTable]:
    return (replace(each, variant=each.variant or "The paper preset") for each in _experiments(setup))


def _experiments(setup: ExperimentSetup) -> Iterator[FigureOrTable]:
    if setup.data.orl:
        orl = Dataset.from_folder(setup.models, setup.data.orl)
        yield from _error_curves(setup, orl)
        yield _hidden_units(setup, orl)
        yield _splits(setup, orl, "Table 2", per_person=5, goal=-15, published=95.18)
    else:
        yield from lacking(PAPER, "orl", "Figure 5", "Figure 6", "Table 1", "Table 2")
    if setup.data.yale:
        yale = Dataset.from_folder(setup.models, setup.data.yale)
        yield _splits(setup, yale, "Table 3", per_person=6, goal=-25, published=93.2)
        cropped = _splits(setup, yale, "Table 3, cropped", per_person=6, goal=-25, published=93.2, crop="loose")
        yield replace(cropped, variant="The paper preset on the head alone, without the shadows on the wall behind it")
    else:
        yield from lacking(PAPER, "yale", "Table 3")


def _error_curves(setup: ExperimentSetup, orl: Dataset) -> Iterator[FigureOrTable]:
    descent, scg = (next(_runs(setup, orl, _FIRST_FIVE, optimizer=each)).errors for each in ("descent", "scg"))
    overtakes = next((number for number, error in enumerate(scg, 1) if error <= descent[-1]), None)
    race = f" It passes the last error of descent at iteration {overtakes}." if overtakes else ""
    for number, title, errors, remark in (
        ("Figure 5", "Error of gradient descent", descent, " The paper: about 1e-2 after 10,000."),
        ("Figure 6", "Error of SCG", scg, f"{race} The paper: 1e-25 after 1,595."),
    ):
        note = f"ORL's first five photos. {errors[-1]:.1e} after {len(errors):,} iterations.{remark}"
        yield FigureOrTable(
            PAPER, number, title, note, ("Iteration", title), list(enumerate(errors, 1)), "log", "Mean squared error"
        )


def _hidden_units(setup: ExperimentSetup, orl: Dataset) -> FigureOrTable:
    rows = [
        (hidden, *next(_runs(setup, orl, _FIRST_FIVE, hidden=hidden)).figures[:3], published)
        for hidden, published in list(_PUBLISHED_BY_HIDDEN.items())[:: setup.amount(1, 10)]
    ]
    header = ("Hidden units", *_HEADER[:3], "The paper's test (%)")
    return FigureOrTable(PAPER, "Table 1", "The number of hidden units", "ORL's first five photos.", header, rows)


def _splits(
    setup: ExperimentSetup, dataset: Dataset, number: str, per_person: int, goal: int, published: float, **more: Value
) -> FigureOrTable:
    plan = SplitPlan(per_person, setup.amount(20, 2))
    figures = [run.figures for run in _runs(setup, dataset, plan, goal=goal, **more)]
    means = np.mean(figures, axis=0).round(2).tolist()
    rows: list[tuple[Cell, ...]] = [*((place, *each) for place, each in enumerate(figures, 1)), ("Mean", *means)]
    note = f"{str(plan).capitalize()}: {means[1]}%. The paper: {published}%."
    return FigureOrTable(
        PAPER, number, f"Recognition on {_TITLES.get(dataset.title, dataset.title)}", note, ("Split", *_HEADER), rows
    )


def _runs(setup: ExperimentSetup, dataset: Dataset, plan: SplitPlan, **settings: Value) -> Iterator[_Run]:
    usual: dict[str, Value] = {"goal": -25, "rehearsals": 0, "iterations": setup.amount(10_000, 200)}
    method = PcaScg(setup.models, "paper", usual | settings)
    dataset.describe([method], progress=setup.progress)
    steps: list[Step] = []

    def record(step: Step) -> None:
        if step.values:
            steps.append(step)
        setup.progress(step)

    for split in plan.splits(dataset.names, dataset.digests):
        steps.clear()
        enrolled, probes = (dataset.found(method, side) for side in (split.enrolled, split.probes))
        names = [dataset.items[index].name for index in enrolled]
        recognizer = Recognizer.fit(method, list(enrolled.values()), names, progress=record)
        verdicts = zip(probes, recognizer.identify(list(probes.values())), strict=True)
        right = sum(verdict.candidates[0].name == dataset.items[index].name for index, verdict in verdicts)
        assert recognizer.model is not None
        components = recognizer.model.arrays()["classifier.axes"].shape[1]
        figures = percent(steps[-1].values[ACCURACY]), percent(right / len(split.probes)), len(steps), components
        yield _Run([step.values[ERROR] for step in steps], figures)
