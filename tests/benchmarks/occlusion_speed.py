"""What handling cover costs, in CPU time: python -m tests.benchmarks.occlusion_speed"""

import time

import numpy as np

from facelens.features.models import Models
from facelens.features.occluders import occlude
from facelens.methods.base import describing
from facelens.methods.embedding import Embedding
from facelens.methods.recognizer import Recognizer
from facelens.methods.trained.classifier import unit
from facelens.vision.detection.refinement import with_reading
from tests.support.covered import DATA, face_in
from tests.support.data import sface_replica

FACES, PEOPLE = 100_000, 10_000


def timed(title, work, repeats=30):
    started = time.process_time()
    for _ in range(repeats):
        result = work()
    print(f"{title}: {(time.process_time() - started) / repeats * 1000:.2f} ms")
    return result


def report(method):
    loaded, rng = method.models, np.random.default_rng(0)
    clear = face_in(loaded, DATA / "orl" / "s1" / "1.pgm")
    masked = with_reading(occlude(clear, "mask", rng))
    (example,) = method.describe([clear])
    labels, length = np.arange(FACES) % PEOPLE, len(example["vector"])
    people, noise = (rng.standard_normal((count, length), np.float32) for count in (PEOPLE, FACES))
    features = [example | {"vector": vector} for vector in unit(people[labels] + 0.7 * noise)]
    names, more = list(map(str, labels)), describing(lambda _: clear)
    recognizer = timed(
        f"Fitting {FACES:,} faces", lambda: Recognizer.fit(method, features, names, describe_more=more), 1
    )

    def measure(title, face):
        timed(f"Map of a {title} face", lambda: with_reading(face), 300)
        probe = timed(f"Describing a {title} probe", lambda: method.describe([face]))
        timed(f"First search for a {title} probe", lambda: recognizer.identify(probe), 1)
        timed(f"Later searches for a {title} probe", lambda: recognizer.identify(probe))

    measure("clear", clear)
    measure("masked", masked)


if __name__ == "__main__":
    report(Embedding(Models.load(sface_replica())))
