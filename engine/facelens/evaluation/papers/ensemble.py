"""The ensemble paper's Table 1, by the networks' own vote."""

from collections.abc import Iterator

from facelens.evaluation.dataset import Dataset
from facelens.evaluation.papers.results import Cell, ExperimentSetup, FigureOrTable, lacking, percent
from facelens.evaluation.protocols import evaluate_splits
from facelens.evaluation.splits import SplitPlan
from facelens.methods.ensemble_cnn import EnsembleCnn

PAPER = "ensemble-cnn"
COSTS = {"Table 1": 350}


def figures_and_tables(setup: ExperimentSetup) -> Iterator[FigureOrTable]:
    if setup.data.orl:
        yield _on_orl(setup, setup.people_of(setup.data.orl))
    else:
        yield from lacking(PAPER, "orl", "Table 1")
    yield FigureOrTable(PAPER, "Table 1, other rows", "Other authors' methods", "They are not FaceLens's methods.")
    yield FigureOrTable(PAPER, "Table 2", "On the AR database", "The AR database is not freely available.")


def _on_orl(setup: ExperimentSetup, orl: Dataset) -> FigureOrTable:
    enrolled = round(0.8 * len(orl.items) / len(set(orl.names)))
    rows: list[tuple[Cell, ...]] = [("The paper", 99.74, "")]
    runs = [("The paper preset", "paper", 1), ("The default", None, setup.amount(5, 1))]
    # Its sigmoids take thousands of steps to learn anything.
    for title, preset, splits in runs[1:] if setup.quick else runs:
        method = EnsembleCnn(setup.models, preset, {"rehearsals": 0})
        plan = SplitPlan(enrolled, splits)
        (result,) = evaluate_splits(orl, [method], plan, progress=setup.progress).results
        rows.append((title, percent(result.classifier_rank1), splits))
    note = "Four photos in five are trained on. The paper describes ORL as 50 × 12 photos, but it has 40 × 10."
    if setup.quick:
        note += " A quick run leaves out the paper preset, which takes minutes to learn."
    header = ("Networks", "Rank-1 of the vote (%)", "Splits")
    return FigureOrTable(
        PAPER, "Table 1", "On ORL", note, header, rows, variant="The networks' own vote, without likeness"
    )
