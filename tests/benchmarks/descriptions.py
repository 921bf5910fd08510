"""How far a library mends an embedder's description: python -m tests.benchmarks.descriptions [MODELS]

The embedder in MODELS must have a description, whose `pair_threshold` is replaced by one value after another.
"""

import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.workflows.workspace import Workspace
from tests.benchmarks.strangers import Libraries, measure, shot_of
from tests.support.covered import face_in
from tests.support.data import SHARED
from tests.support.hard_faces import labelled_photos

PAIR_THRESHOLDS = (0.1, 0.2, 0.3, 0.45, 0.6, 0.9)


def described_with(folder, pair_threshold):
    (description,) = folder.glob("*.toml")
    description.write_text(
        re.sub(r"(?m)^pair_threshold.*", f"pair_threshold = {pair_threshold}", description.read_text())
    )
    return Workspace(models=folder).method()


def main(folder):
    method = Workspace(models=folder).method()

    def describe(photo):
        return shot_of(method, photo[1], face_in(method.models, photo[0]))

    libraries = Libraries({"lfw": list(parallel_map(describe, labelled_photos()["lfw"]))})
    for people, draws in ((100, 8), (20, 20), (5, 60)):
        for pair_threshold in PAIR_THRESHOLDS:
            libraries.rng = np.random.default_rng(0)
            draw = partial(libraries.lfw, people, 2)
            figures = measure(described_with(folder, pair_threshold), (draw() for _ in range(draws)))
            print(f"{people:3} people, pair_threshold {pair_threshold:<5} {figures}", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        for file in (Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models").iterdir():
            shutil.copyfile(file, Path(scratch, file.name))
        main(Path(scratch))
