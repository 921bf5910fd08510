"""The papers' experiments, run again with FaceLens's methods."""

from collections.abc import Iterator

from facelens.evaluation.papers import pca, sr_cnn
from facelens.evaluation.papers.results import ExperimentSetup, FigureOrTable, PaperData
from facelens.features.models import Models
from facelens.progress import Progress, silent

__all__ = ["FigureOrTable", "PaperData", "run_experiments"]


def run_experiments(
    models: Models, data: PaperData, quick: bool = False, progress: Progress = silent
) -> Iterator[FigureOrTable]:
    """Each figure and table as soon as it is ready, and each one that cannot be made, with the reason."""
    setup = ExperimentSetup(models, data, quick, progress)
    yield from pca.figures_and_tables(setup)
    yield from sr_cnn.figures_and_tables(setup)
    yield FigureOrTable("ensemble-cnn", "Table 2", "On the AR database", "The AR database is not freely available.")
