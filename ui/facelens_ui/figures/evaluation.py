"""An evaluation as a table and as charts, which the tab, the command line and the report share."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from facelens.evaluation.metrics import ROC_FPRS
from facelens.evaluation.results import Evaluation, Result, method_label
from facelens.names import natural_key
from facelens_ui.exports import write_csv
from facelens_ui.figures.charts import Chart, Series

MEANINGS = {
    "Rank-1": "The right person is the first candidate. A face that is not found counts as a failure.",
    "Classifier": "Rank-1 by the trained classifier's vote alone. Only this can be set beside a paper's figure.",
    "Accuracy": "One person is told from two, by a threshold chosen on other pairs.",
    "TPR at 1%": "Pairs of one person accepted, when 1% of pairs of two people are.",
    "TPR at 0.1%": "The same at 0.1%.",
    "Named": "Probes of enrolled people that get the right name, and not “unknown”.",
    "Misnamed": "Those that get a wrong name.",
    "Strangers": "Photos of people who were left out that get a name.",
    "Per face": "Time to describe and score a face that has been found.",
}

_CONFUSED_PEOPLE = 40
_BINS = 50


def results_table(evaluation: Evaluation) -> tuple[list[str], list[list[str]]]:
    """A header, and a row for each result. Columns that no result has a figure for are left out."""
    rows = [_cells(result) for result in evaluation.results]
    header = [title for title in rows[0] if any(row[title] for row in rows)]
    return header, [[row[title] for title in header] for row in rows]


def write_evaluation_csv(path: Path, evaluation: Evaluation) -> None:
    """The keys of the JSON lines, with fractions as they are."""
    rows = []
    for result in evaluation.results:
        line = result.summary()
        rates = {f"tpr_at_fpr_{fpr}": tpr for fpr, tpr in line.pop("tpr_at_fpr").items()}
        rows.append(rates | {key: json.dumps(v) if isinstance(v, dict | list) else v for key, v in line.items()})
    header = ["method", *(key for key in rows[0] if key != "method")]
    write_csv(path, header, [[row[key] for key in header] for row in rows])


def overview_charts(evaluation: Evaluation) -> dict[str, Chart]:
    """Those that compare results, by a short name. Altered probes appear only in the chart that is about them."""
    plain = [result for result in evaluation.results if not result.alteration]
    roc = [Series(each.label, 100 * ROC_FPRS, 100 * each.roc, place) for place, each in enumerate(plain)]
    charts = {
        "ROC": Chart(
            "ROC: telling one person from two. Higher is better",
            "False positive rate (%)",
            "True positive rate (%)",
            roc,
            log_x=True,
        )
    }
    if cmc := [
        Series(each.label, np.arange(len(each.cmc)) + 1, 100 * each.cmc, place, "points")
        for place, each in enumerate(plain)
        if each.cmc is not None
    ]:
        charts["CMC"] = Chart(
            "CMC: finding the person among the first candidates",
            "Rank",
            "Probes whose person is within the rank (%)",
            cmc,
        )
    measure = "Rank-1 (%)" if cmc else "Accuracy (%)"
    if evaluation.swept:
        charts["Sweep"] = _sweep_chart(plain, evaluation.swept, measure)
    if len(plain) < len(evaluation.results):
        charts["Cover"] = _cover_chart(evaluation.results, plain, measure)
    return charts


def detail_charts(result: Result) -> dict[str, Chart]:
    charts = {"Scores": _score_chart(result)}
    if result.confusion:
        charts["Confusion"] = _confusion_chart(result)
    return charts


def percent(share: float | None, decimals: int = 2) -> str:
    return "" if share is None else f"{share:.{decimals}%}"


def _cells(result: Result) -> dict[str, str]:
    naming = result.naming
    spread = f" ± {100 * np.std(result.runs, ddof=1):.1f}" if len(result.runs) > 1 else ""
    return {
        "Method": result.label,
        "Rank-1": percent(result.rank1) + spread if naming else "",
        "Classifier": percent(result.classifier_rank1),
        "Accuracy": percent(result.accuracy) + ("" if naming else spread),
        "TPR at 1%": percent(result.tpr_at_fpr[0.01]),
        "TPR at 0.1%": percent(result.tpr_at_fpr[0.001]),
        "Named": percent(naming.rightly if naming else None, 1),
        "Misnamed": percent(naming.wrongly if naming else None),
        "Strangers": percent(naming.strangers if naming else None),
        "Per face": f"{1000 * result.seconds_per_face:.1f} ms",
        "Training": f"{result.fit_seconds:.1f} s" if result.method.trained else "",
    }


def _sweep_chart(results: Sequence[Result], key: str, measure: str) -> Chart:
    swept = [result for result in results if key in result.method.settings]
    values = list(dict.fromkeys(result.method.settings[key] for result in swept))
    numeric = all(type(value) in (int, float) for value in values)
    series = []
    for place, name in enumerate(dict.fromkeys(result.method.title for result in swept)):
        own = {each.method.settings[key]: 100 * each.headline for each in swept if each.method.title == name}
        x, y = zip(*sorted((float(v) if numeric else values.index(v), y) for v, y in own.items()), strict=True)
        series.append(Series(name, x, y, place, "points"))
    return Chart(f"Sweep of {key}", key, measure, series, ticks=[] if numeric else [str(value) for value in values])


def _cover_chart(results: Sequence[Result], plain: Sequence[Result], measure: str) -> Chart:
    """Kinds of cover that come in several sizes make a line from the clear face. The others are single points."""
    series: list[Series] = []
    for clear in plain:
        kinds: dict[str, list[Result]] = {}
        for result in results:
            if result.alteration and result.method is clear.method:
                kinds.setdefault(result.alteration.series or result.alteration.name, []).append(result)
        for kind, covered in kinds.items():
            shown = sorted(
                [clear, *covered] if len(covered) > 1 or len(kinds) == 1 else covered, key=lambda r: r.covered
            )
            x = [100 * each.covered for each in shown]
            y = [100 * each.headline for each in shown]
            series.append(Series(f"{method_label(clear.method)}, {kind}", x, y, len(series), "points"))
    return Chart("Accuracy against the covered share", "Covered share of the face (%)", measure, series)


def _score_chart(result: Result) -> Chart:
    edges = np.histogram_bin_edges(np.concatenate([result.genuine, result.impostor]), _BINS)
    series = [
        Series(
            label, edges.repeat(2)[1:-1], (100 * np.histogram(scores, edges)[0] / len(scores)).repeat(2), place, "area"
        )
        for place, (label, scores) in enumerate((("The same person", result.genuine), ("Two people", result.impostor)))
        if len(scores)
    ]
    if series and np.isfinite(result.threshold):
        label = f"{'A name takes' if result.naming else 'Best threshold:'} {result.threshold:.3f}"
        series.append(Series(label, [result.threshold] * 2, [0, max(max(each.y) for each in series)], 2, "dashed"))
    return Chart(f"Scores of {result.label}", "Score", "Comparisons (%)", series)


def _confusion_chart(result: Result) -> Chart:
    """Of many people, those who are confused most."""
    errors: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for (true, first), count in result.confusion.items():
        totals[true] += count
        errors.update(dict.fromkeys((true, first), count * (true != first)))
    names = sorted((name for name, _ in errors.most_common(_CONFUSED_PEOPLE)), key=natural_key)
    matrix = np.array([[result.confusion[true, first] / (totals[true] or 1) for first in names] for true in names])
    title = f"Confusion of {result.label}" + (f": the {len(names)} most confused" if len(errors) > len(names) else "")
    return Chart(title, "First candidate", "True person", ticks=names, matrix=matrix)
