"""The papers' experiments, run again with FaceLens's methods."""

from collections.abc import Iterator, Sequence

from facelens.errors import UsageError
from facelens.evaluation.papers import ensemble, msift, occlusion, pca, sr_cnn
from facelens.evaluation.papers.results import ExperimentSetup, FigureOrTable, PaperData
from facelens.features.models import Models
from facelens.methods.registry import method_class
from facelens.progress import Progress, Step, silent

__all__ = ["PAPERS", "FigureOrTable", "PaperData", "run_experiments"]

PAPERS = {each.PAPER: each for each in (pca, msift, ensemble, sr_cnn, occlusion)}
"""By the method's name, a module with `figures_and_tables`, and the `COSTS` of those in seconds of a full run."""


def run_experiments(
    models: Models, data: PaperData, papers: Sequence[str] = (), quick: bool = False, progress: Progress = silent
) -> Iterator[FigureOrTable]:
    """Each figure and table of `papers`, or of all, as soon as it is ready. One that cannot be made says why."""
    if unknown := set(papers) - set(PAPERS):
        raise UsageError(f"There is no paper “{min(unknown)}”. Choose from {', '.join(PAPERS)}.")
    return _run(models, data, list(dict.fromkeys(papers or PAPERS)), quick, progress)


def _run(
    models: Models, data: PaperData, papers: list[str], quick: bool, progress: Progress
) -> Iterator[FigureOrTable]:
    """Progress is in millionths of the whole run, and its stage says what is being worked out."""
    costs = {(paper, number): cost for paper in papers for number, cost in PAPERS[paper].COSTS.items()}
    waiting = dict(costs)
    total = sum(costs.values())

    def report(step: Step) -> None:
        paper, number = next(iter(waiting or costs))
        place = f"Paper {papers.index(paper) + 1} of {len(papers)}"
        done = (total - sum(waiting.values())) * 10**6 // total
        progress(Step(f"{place}: {method_class(paper).title}, {number}", done, 10**6))

    for paper in papers:
        for result in PAPERS[paper].figures_and_tables(ExperimentSetup(models, data, quick, report)):
            waiting.pop((paper, result.number), None)
            yield result
        waiting = {key: cost for key, cost in waiting.items() if key[0] != paper}
