"""The time and memory that grouping 100,000 synthetic faces takes.

python -m tests.benchmarks.grouping [FACES] [SHARE_OF_STRANGERS]

Strangers are seen once, and cost the most. The others are 2,000 people, the first of whom are far the most frequent.
"""

import resource
import sys
import time

import numpy as np

from facelens.recognition.clustering import cluster_faces
from tests.benchmarks.scan import pairwise
from tests.support.vectors import COSINE, as_templates


def synthetic_faces(faces, strangers, people=2000):
    """Vectors of which two of one person score about 0.65, as on LFW, and each one's person."""
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, people + 1)
    labels = rng.choice(people, faces, p=weights / weights.sum())
    labels[:people] = np.arange(people)
    alone = (rng.random(faces) < strangers) & (np.arange(faces) >= people)
    labels[alone] = people + np.arange(alone.sum())
    vectors = rng.standard_normal((people + faces, 128), np.float32)[labels]
    vectors += 0.73 * rng.standard_normal((faces, 128), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True), labels


def main(faces="100000", strangers="0.3"):
    vectors, labels = synthetic_faces(int(faces), float(strangers))
    templates = as_templates(vectors)
    wall, cpu = time.perf_counter(), time.process_time()
    groups = cluster_faces(COSINE, templates, range(len(vectors)))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    numbers = [number for number, own in enumerate(groups) for _ in own]
    precision, recall = pairwise(numbers, labels[np.concatenate(groups)].tolist())
    print(f"{len(vectors):,} faces: {wall:.1f} s, {cpu:.1f} s of CPU, {peak:,.0f} MB at the peak")
    print(f"{len(groups):,} groups, precision {precision:.2%}, recall {recall:.2%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
