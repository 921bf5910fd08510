"""An evaluation as a self-contained HTML report, or as a folder of plots."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import numpy as np
from PySide6.QtGui import QImage

from facelens import __version__
from facelens.evaluation.results import Evaluation, WrongCase, wrong_cases
from facelens.progress import Progress, silent
from facelens.vision.portraits import portrait
from facelens_ui.figures.chart_view import chart_image, save_charts
from facelens_ui.figures.evaluation import MEANINGS, detail_charts, overview_charts, results_table
from facelens_ui.figures.page import Page
from facelens_ui.widgets.images import to_qimage

CASE_SIDE = 96


def case_image(case: WrongCase) -> QImage:
    """The case's faces side by side. Safe on any thread."""
    blank = np.full((CASE_SIDE, CASE_SIDE, 3), 160, np.uint8)
    return to_qimage(np.hstack([portrait(face, CASE_SIDE) for face in case.faces] or [blank]))


def case_pictures(evaluation: Evaluation, progress: Progress = silent) -> list[list[tuple[QImage, str]]]:
    """For each result, its wrong cases as pictures with captions. Safe on any thread."""
    return [
        [(case_image(case), case.mistake.words) for case in wrong_cases(evaluation.dataset, result, progress)]
        for result in evaluation.results
    ]


def write_report(evaluation: Evaluation, cases: Sequence[Sequence[tuple[QImage, str]]], path: Path) -> Iterator[None]:
    """Pauses after each chart, so that the window can breathe. The file is written once it has been run to its end."""
    models = evaluation.dataset.models
    page = Page(f"Evaluation on {evaluation.dataset.title}")
    page.paragraph(f"{evaluation.protocol}.")
    page.paragraph(
        f"FaceLens {__version__}, {date.today()}. Detector: {models.detector.title}. "
        f"Embedder: {models.embedder.title}. {models.device.status}"
    )
    header, rows = results_table(evaluation)
    page.table(header, rows)
    meanings = " ".join(f"{title}: {MEANINGS[title]}" for title in header if title in MEANINGS)
    for text in (f"{meanings} ± is the standard deviation over splits or folds.", *evaluation.notes):
        page.paragraph(text)
    for chart in overview_charts(evaluation).values():
        page.picture(chart_image(chart), chart.title)
        yield
    for result, pictures in zip(evaluation.results, cases, strict=True):
        method = result.method
        page.heading(result.label)
        settings = ", ".join(f"{key}={value}" for key, value in method.settings.items()) or "none"
        page.paragraph(f"Preset: {method.preset or 'default'}. Seed: {method.seed}. Settings: {settings}.")
        for chart in detail_charts(result).values():
            page.picture(chart_image(chart), chart.title)
            yield
        page.heading("Wrong cases, the probe on the left" if pictures else "No wrong cases", 3)
        for image, words in pictures:
            page.picture(image, words, "small")
    page.save(path)


def write_plots(evaluation: Evaluation, folder: Path) -> Iterator[None]:
    """Every chart as a PNG file. It pauses like `write_report`."""
    charts = overview_charts(evaluation)
    for number, result in enumerate(evaluation.results, 1):
        charts |= {f"{name}-{number}-{result.method.name}": chart for name, chart in detail_charts(result).items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, chart in charts.items():
        save_charts(folder / f"{name.lower()}.png", chart)
        yield
