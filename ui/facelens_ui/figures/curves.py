"""Error and accuracy during training."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from facelens.evaluation.results import method_label
from facelens.methods.trained.classifier import ACCURACY, ERROR, VALIDATION_ACCURACY, VALIDATION_ERROR
from facelens.progress import Step
from facelens.workflows.train import Training
from facelens_ui.figures.charts import Chart, Series

_REHEARSALS = "Its rehearsal copies, on photos that they did not see"


class Run:
    """The curves of one training. A stage carries on along the x axis from where the one before it ended."""

    def __init__(self, label: str, steps: Iterable[Step] = (), colour: int = 0) -> None:
        self.label, self.colour = label, colour
        self.points: dict[str, list[tuple[int, float]]] = {}
        self.stages: list[str] = []
        self._start = self._end = 0
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        if step.stage not in self.stages[-1:]:
            self.stages.append(step.stage)
            self._start = self._end
        self._end = self._start + step.done
        for curve, value in step.values.items():
            self.points.setdefault(curve, []).append((self._end, value))

    def rows(self) -> list[tuple[str, str, int, float]]:
        return [(self.label, curve, x, y) for curve, points in self.points.items() for x, y in points]


def curve_charts(runs: Sequence[Run]) -> tuple[Chart, Chart]:
    """Error and accuracy. The last run stands out, and the earlier ones are faint."""

    def series(training: str, validation: str, scale: float) -> list[Series]:
        found = []
        for run in reversed(runs):
            for curve in (training, validation):
                if curve in run.points:
                    x, y = np.array(run.points[curve]).T
                    latest, checked = run is runs[-1], curve == validation
                    label = (_REHEARSALS if latest else "") if checked else f"{run.label}, on its training faces"
                    found.append(Series(label, x, y * scale, run.colour, "dashed" if checked else "line", not latest))
        return found

    stages = runs[-1].stages if runs else []
    along = ", then ".join(stage[0].lower() + stage[1:] for stage in stages)
    along = along[:1].upper() + along[1:] or "Step"
    return (
        Chart(
            "Error of the classifier alone", along, "Error (log scale)", series(ERROR, VALIDATION_ERROR, 1), log_y=True
        ),
        Chart("Accuracy of the classifier alone", along, "Accuracy (%)", series(ACCURACY, VALIDATION_ACCURACY, 100)),
    )


def save_error_curve(training: Training, path: Path) -> None:
    """Error and accuracy side by side, as PNG or SVG. It needs no display."""
    from facelens_ui.figures.chart_view import save_charts

    save_charts(path, *curve_charts([Run(method_label(training.method), training.curves)]))
