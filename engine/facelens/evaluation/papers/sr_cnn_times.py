"""The SR-CNN paper's Table 4: how long the CPU and the GPU take to recognise many faces."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from facelens.compute.device import CPU
from facelens.compute.parallel import CORES, batches
from facelens.evaluation.dataset import Dataset
from facelens.evaluation.papers.results import ExperimentSetup, FigureOrTable
from facelens.methods.base import Method, Model, Samples
from facelens.methods.sr_cnn import SrCnn
from facelens.progress import Progress, Step
from facelens.vision.faces import Face

PUBLISHED_SPEED_UPS = {200: 6.06, 500: 6.37, 800: 6.51, 1100: 6.69, 1400: 6.92}

_MOST_FACES = 200
# Large enough to keep every core busy, and small enough to be cancelled within seconds.
_SMALLEST_BATCH = 100


def times(setup: ExperimentSetup, dataset: Dataset) -> FigureOrTable:
    """The CNN is left as it starts, since training it would not change its time."""
    found = [
        (face, item.name) for index, item in enumerate(dataset.items[:_MOST_FACES]) if (face := dataset.face(index))
    ]
    faces = [face for face, _ in found]
    labels = np.unique([name for _, name in found], return_inverse=True)[1]
    counts = list(PUBLISHED_SPEED_UPS)[: setup.amount(len(PUBLISHED_SPEED_UPS), 1)]
    devices = {"CPU (s)": CPU} | ({"GPU (s)": setup.models.device} if setup.models.device.name == "cuda" else {})
    columns = {}
    for title, device in devices.items():
        method = SrCnn(replace(setup.models, device=device), "paper", {"crop": "aligned", "epochs": 0, "rehearsals": 0})
        model = method.fit(Samples.of_faces(method, faces, labels), setup.progress)
        columns[title] = np.array(seconds_to_recognise(method, model, faces, counts, setup.progress))
    if len(columns) > 1:
        columns["Speed-up"] = np.divide(*columns.values())
    rows = [
        (count, *(round(float(column[row]), 2) for column in columns.values()), PUBLISHED_SPEED_UPS[count])
        for row, count in enumerate(counts)
    ]
    hardware = f"The GPU is {setup.models.device.reason}." if len(devices) > 1 else "No GPU is in use."
    note = f"From aligned faces to the forest's votes, on this computer. CPU cores: {CORES}. {hardware}"
    header = ("Faces", *columns, "The paper's speed-up")
    variant = "SIFT/RITF at keypoints, and the CNN at full width"
    return FigureOrTable(SrCnn.name, "Table 4", "Times on the CPU and the GPU", note, header, rows, variant=variant)


def seconds_to_recognise(
    method: Method, model: Model, faces: Sequence[Face], counts: Sequence[int], progress: Progress
) -> list[float]:
    """For each of `counts`, the time to describe and score so many of `faces`, which are repeated if they are few."""
    size = max(method.models.device.batch, _SMALLEST_BATCH)

    def timed(count: int) -> float:
        started = time.perf_counter()
        for batch in batches(list(islice(cycle(faces), count)), size):
            progress(Step("Timing"))
            model.score(method.describe(batch))
        return time.perf_counter() - started

    # The first run compiles the GPU's kernels.
    timed(min(counts))
    return [timed(count) for count in counts]
