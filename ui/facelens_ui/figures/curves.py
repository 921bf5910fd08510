"""Error and accuracy during training."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from facelens.evaluation.results import method_label
from facelens.methods.trained.classifier import ACCURACY, ERROR, VALIDATION_ACCURACY, VALIDATION_ERROR
from facelens.progress import Step
from facelens.workflows.train import Training
from facelens_ui.figures.charts import Chart, Series

_REHEARSALS = "Rehearsals, on unseen photos"
_LEARNERS = {"Tree": "The forest"}


class Axis:
    """A run's curves along one unit, such as epochs. A stage carries on from where the one before it ended."""

    def __init__(self) -> None:
        self.points: dict[str, list[tuple[int, float]]] = {}
        self.starts: dict[str, int] = {}
        self._end = 0

    def add(self, step: Step) -> None:
        self._end = self.starts.setdefault(step.stage, self._end) + step.done
        for curve, value in step.values.items():
            self.points.setdefault(curve, []).append((self._end, value))


class Run:
    """The curves of one training, by their unit. Epochs, trees and iterations never share an axis."""

    def __init__(self, label: str, steps: Iterable[Step] = (), colour: int = 0) -> None:
        self.label = label
        self.colour = colour
        self.axes: dict[str, Axis] = {}
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        self.axes.setdefault(step.unit, Axis()).add(step)

    def rows(self) -> list[tuple[str, str, int, float, str]]:
        return [
            (self.label, curve, x, y, unit.lower())
            for unit, axis in self.axes.items()
            for curve, points in axis.points.items()
            for x, y in points
        ]


def curve_charts(runs: Sequence[Run]) -> list[Chart]:
    """Error and then accuracy, for each unit of the last run. Earlier runs that have that unit are faint behind it."""
    units = runs[-1].axes if runs and runs[-1].axes else {"": Axis()}
    charts = []
    for unit, axis in units.items():
        later = [f"{stage.partition(':')[0].lower()} from {start + 1}" for stage, start in axis.starts.items() if start]
        along = f"{unit} ({', '.join(later)})" if later else unit
        learner = _LEARNERS.get(unit, "The network")
        errors = _series(runs, unit, ERROR, VALIDATION_ERROR, 1)
        accuracies = _series(runs, unit, ACCURACY, VALIDATION_ACCURACY, 100)
        charts.append(Chart(f"{learner}'s error", along, "Error", errors, log_y=True))
        charts.append(Chart(f"{learner}'s accuracy", along, "Accuracy (%)", accuracies))
    return charts


def _series(runs: Sequence[Run], unit: str, training: str, validation: str, scale: float) -> list[Series]:
    found = []
    for run in reversed(runs):
        points = run.axes.get(unit, Axis()).points
        latest = run is runs[-1]
        if training in points:
            x, y = np.array(points[training]).T
            found.append(Series(f"{run.label}, training faces", x, y * scale, run.colour, "line", not latest))
        if validation in points:
            x, y = np.array(points[validation]).T
            found.append(Series(_REHEARSALS if latest else "", x, y * scale, run.colour, "dashed", not latest))
    return found


def save_error_curve(training: Training, path: Path) -> None:
    """Error and accuracy side by side, as PNG or SVG. It needs no display."""
    from facelens_ui.figures.chart_view import save_charts

    save_charts(path, *curve_charts([Run(method_label(training.method), training.curves)]))
