"""The MSIFT paper's Table 2 and Figure 8: one neutral photo of each person against all of JAFFE."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from facelens.evaluation.dataset import Dataset
from facelens.evaluation.papers.results import Cell, ExperimentSetup, FigureOrTable, lacking, percent
from facelens.methods.keypoints import Sift
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.keypoints.matches import evidence_score
from facelens.methods.msift import Msift
from facelens.methods.settings import Value
from facelens.progress import counted

PAPER = "msift"
COSTS = {"Table 2": 100}

_PROPOSED = "DWT + MSIFT + correlation"
_WITHOUT_WAVELETS = "MSIFT + correlation"
_VARIANTS: Mapping[str, Mapping[str, Value]] = {
    "MSIFT": {"levels": 0, "measure": "euclidean"},
    _WITHOUT_WAVELETS: {"levels": 0},
    "DWT + MSIFT": {"measure": "euclidean"},
    _PROPOSED: {},
}
_PRESETS = {"The paper preset": "paper", "The default": None}
_EXPRESSIONS = {
    "NE": "Neutral",
    "HA": "Happy",
    "SA": "Sad",
    "AN": "Angry",
    "FE": "Afraid",
    "DI": "Disgusted",
    "SU": "Surprised",
}
_DRAWS = 2000


def figures_and_tables(setup: ExperimentSetup) -> Iterator[FigureOrTable]:
    jaffe = setup.data.jaffe and setup.people_of(setup.data.jaffe, 3)
    posed = np.array([_expression(item.path.name) for item in jaffe.items] if jaffe else [])
    if jaffe and set(np.array(jaffe.names)[posed == "NE"]) == set(jaffe.names):
        yield from _on_jaffe(setup, jaffe, posed)
    else:
        yield from lacking(PAPER, "jaffe with its own file names", "Table 2", "Figure 8", "Expressions")
    yield FigureOrTable(PAPER, "Table 1, Figure 7", "Other variants of SIFT", "They are not FaceLens's methods.")


def _on_jaffe(setup: ExperimentSetup, jaffe: Dataset, posed: np.ndarray) -> Iterator[FigureOrTable]:
    right: dict[str, list[np.ndarray]] = {}
    for preset in _PRESETS.values():
        methods: dict[str, KeypointMethod] = {"SIFT": Sift(setup.models, preset, {"ratio": 0.6} if preset else {})}
        methods |= {title: Msift(setup.models, preset, settings) for title, settings in _VARIANTS.items()}
        for title, method in methods.items():
            right.setdefault(title, []).append(_ranked_first(setup, jaffe, method, np.flatnonzero(posed == "NE")))
    rates = {title: [percent(each.mean()) for each in own] for title, own in right.items()}
    gain = rates[_PROPOSED][0] - rates[_WITHOUT_WAVELETS][0]
    finding = "as the paper says" if gain > 0 else "which contradicts the paper"
    note = (
        f"Rank-1 (%) of {len(posed)} photos, as the mean of {_DRAWS:,} choices of the neutral ones. The paper gives "
        f"89.67 for SIFT. Under its settings the wavelet step changes rank-1 by {gain:+.1f} points, {finding}."
    )
    rows: list[tuple[Cell, ...]] = [(title, *own) for title, own in rates.items()]
    header = ("Method", *_PRESETS)
    variant = "Under the paper's settings and under FaceLens's"
    yield FigureOrTable(PAPER, "Table 2", "The modifications to SIFT", note, header, rows, variant=variant)
    yield FigureOrTable(
        PAPER, "Figure 8", "Rank-1 of each modification", "", header, rows, "bars", "Rank-1 (%)", variant=variant
    )
    rows = [
        (title, *(percent(each[posed == code].mean()) for each in right[_PROPOSED]))
        for code, title in _EXPRESSIONS.items()
        if code in posed
    ]
    note = "The paper says that disgust and surprise are the hardest."
    header = ("Expression", *_PRESETS)
    yield FigureOrTable(PAPER, "Expressions", _PROPOSED, note, header, rows, "bars", "Rank-1 (%)", variant=variant)


def _ranked_first(setup: ExperimentSetup, jaffe: Dataset, method: KeypointMethod, neutral: np.ndarray) -> np.ndarray:
    """For each photo, the share of the choices of one neutral photo of each person under which it is ranked right."""
    jaffe.describe([method], progress=setup.progress)
    faces = jaffe.found(method, range(len(jaffe.items)))
    labels = np.unique(jaffe.names, return_inverse=True)[1]
    enrolled = [index for index in neutral.tolist() if index in faces]
    scores = np.zeros((len(labels), len(labels)))
    for index, probe in counted(faces.items(), "Matching", len(faces), setup.progress):
        scores[index, enrolled] = evidence_score(method.match_faces(probe, [faces[i] for i in enrolled]).evidence)
    random = np.random.default_rng(0)
    rows = np.arange(len(labels))
    choices = np.array([random.choice(neutral[labels[neutral] == label], _DRAWS) for label in np.unique(labels)])
    against = scores[:, choices]
    # A tie is a miss.
    return ((against >= against[rows, labels][:, None]).sum(axis=1) == 1).mean(axis=1)


def _expression(name: str) -> str:
    found = re.search(rf"\.({'|'.join(_EXPRESSIONS)})\d", name)
    return found[1] if found else ""
