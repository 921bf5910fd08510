"""The papers' experiments, run again with FaceLens's methods."""

from collections.abc import Iterator, Sequence

from facelens.errors import UsageError
from facelens.evaluation.papers import ensemble, msift, occlusion, pca, sr_cnn
from facelens.evaluation.papers.results import ExperimentSetup, FigureOrTable, PaperData
from facelens.features.models import Models
from facelens.progress import Progress, silent

__all__ = ["PAPERS", "FigureOrTable", "PaperData", "run_experiments"]

PAPERS = {each.PAPER: each.figures_and_tables for each in (pca, msift, ensemble, sr_cnn, occlusion)}


def run_experiments(
    models: Models, data: PaperData, papers: Sequence[str] = (), quick: bool = False, progress: Progress = silent
) -> Iterator[FigureOrTable]:
    """Each figure and table of `papers`, or of all, as soon as it is ready. One that cannot be made says why."""
    if unknown := set(papers) - set(PAPERS):
        raise UsageError(f"There is no paper “{min(unknown)}”. Choose from {', '.join(PAPERS)}.")
    setup = ExperimentSetup(models, data, quick, progress)
    return (result for paper in dict.fromkeys(papers or PAPERS) for result in PAPERS[paper](setup))
