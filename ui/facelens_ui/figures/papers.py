"""The papers' figures and tables as files, and one page that shows them all."""

import re
from pathlib import Path

from PySide6.QtGui import QImage

from facelens.evaluation.papers import FigureOrTable
from facelens.evaluation.papers.results import Cell
from facelens.methods.registry import method_class
from facelens_ui.exports import write_csv
from facelens_ui.figures.chart_view import save_charts
from facelens_ui.figures.charts import Chart, Series
from facelens_ui.figures.drawing import save_drawing
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.figures.page import Page
from facelens_ui.launch import application

QUICK = "This is a quick run, on fewer people, pairs or splits. Its figures cannot be set beside the papers'."


class PaperBook:
    """The page is saved after each result, so a run that is stopped keeps what it has made."""

    def __init__(self, folder: Path, quick: bool) -> None:
        application()
        folder.mkdir(parents=True, exist_ok=True)
        self._paper: str | None = None
        self.index = folder / "index.html"
        self._page = Page(
            "A quick trial of the papers' experiments" if quick else "The papers' experiments, reproduced"
        )
        if quick:
            self._page.paragraph(QUICK)

    def add(self, result: FigureOrTable) -> str:
        """Returns a line that says what became of it."""
        title = title_of(result)
        note = note_of(result)
        stem = self.index.with_name(re.sub(r"\W+", "-", f"{result.paper} {result.number}".lower()))
        paper = method_class(result.paper).title
        if result.paper != self._paper:
            self._paper = result.paper
            self._page.heading(paper)
        self._page.heading(title, 3)
        self._page.paragraph(note)
        picture = stem.with_suffix(".png")
        if result.matches:
            save_drawing(MatchDrawing(result.matches), picture)
        elif result.plot:
            save_charts(picture, chart_of(result))
        if result.matches or result.plot:
            self._page.picture(QImage(str(picture)), title)
        if result.rows:
            write_csv(stem.with_suffix(".csv"), result.header, result.rows)
            if result.plot != "log":
                self._page.table(result.header, cell_texts(result))
        self._page.save(self.index)
        return f"{paper}, {title}. {note}"


def title_of(result: FigureOrTable) -> str:
    return f"{result.number}: {result.title}"


def note_of(result: FigureOrTable) -> str:
    return f"{result.note} {result.variant}.".strip() if result.rows else f"Not reproduced. {result.note}"


def cell_texts(result: FigureOrTable) -> list[list[str]]:
    return [[_cell_text(cell) for cell in row] for row in result.rows]


def _cell_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else f"{cell:,.2f}" if isinstance(cell, float) else f"{cell:,}"


def chart_of(result: FigureOrTable) -> Chart:
    first, *others = zip(*result.rows, strict=True)
    bars = result.plot == "bars"
    log = result.plot == "log"
    x = range(len(first)) if bars else first
    series = [
        Series(label, x, y, place, "bars" if bars else "line" if log else "points")
        for place, (label, y) in enumerate(zip(result.header[1:], others, strict=True))
    ]
    title = f"{result.number}. {result.title}"
    return Chart(title, result.header[0], result.measure, series, log_y=log, ticks=first if bars else ())
