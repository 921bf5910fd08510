"""Searching a large library for one face: python -m tests.benchmarks.search"""

import time

import numpy as np

from facelens.methods.recognizer import Recognizer
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED
from tests.support.vectors import as_features

if __name__ == "__main__":
    method, rng = Workspace(models=SHARED / "models").method(), np.random.default_rng(0)
    for people, faces in ((1000, 1000), (2000, 100_000), (100_000, 100_000), (20_000, 1_000_000)):
        labels = np.arange(faces) % people
        vectors = rng.standard_normal((people, 128), np.float32)[labels]
        vectors += 0.6 * rng.standard_normal((faces, 128), np.float32)
        features = as_features(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
        start = time.perf_counter()
        recognizer = Recognizer.fit(method, features, labels.astype(str).tolist())
        recognizer.thresholds()
        ready = time.perf_counter()
        for probe in features[:50]:
            recognizer.identify([probe])
        each = (time.perf_counter() - ready) / 50
        print(f"{faces:,} faces of {people:,} people: ready in {ready - start:.2f} s, {1000 * each:.2f} ms a probe")
