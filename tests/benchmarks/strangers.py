"""How often strangers are named, at each size of library: python -m tests.benchmarks.strangers [MODELS]"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.methods.recognizer import Recognizer
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED


def described(method, folder):
    """Each person's features, with None for a photo in which no face was found."""

    def describe(item):
        photo = read_photo(item[0])
        faces = method.models.find_faces(photo)
        return method.describe([main_face(faces, photo.size)])[0] if faces else None

    photos, people = find_labelled_photos(folder), defaultdict(list)
    for (_, name), features in zip(photos, parallel_map(describe, photos), strict=True):
        people[name].append(features)
    return people


def trial(method, people, size, photos, misfiled, seed):
    """Shares named rightly and wrongly among up to three other photos of the enrolled, and of strangers named."""
    rng = np.random.default_rng(seed)
    chosen = rng.permutation([name for name, own in people.items() if len(own) > min(photos, 4)])[:size].tolist()
    enrolled, probes = [], []
    for name in chosen:
        own = [people[name][index] for index in rng.permutation(len(people[name]))]
        count = min(photos, len(own) - 1)
        enrolled += [[name, features] for features in own[:count] if features]
        probes += [(name, features) for features in own[count : count + 3]]
    for index in rng.permutation(len(enrolled))[: round(misfiled * len(enrolled))]:
        enrolled[index][0] = chosen[rng.integers(size)]
    recognizer = Recognizer.fit(method, [features for _, features in enrolled], [name for name, _ in enrolled])
    seen = [(name, features) for name, features in probes if features]
    answers = [(name, v.name) for (name, _), v in zip(seen, recognizer.identify([f for _, f in seen]), strict=True)]
    known = set(chosen)
    each = 1 if len(people) > 100 else None
    strangers = [face for name, own in people.items() if name not in known for face in own[:each] if face]
    return (
        sum(name == answer for name, answer in answers) / len(probes),
        sum(answer not in (None, name) for name, answer in answers) / len(probes),
        np.mean([verdict.name is not None for verdict in recognizer.identify(strangers)]),
        np.median(recognizer.thresholds().people),
    )


def report(method, people, libraries, seeds):
    for size, photos, misfiled in libraries:
        trials = np.array([trial(method, people, size, photos, misfiled, seed) for seed in range(seeds)])
        right, wrong, strangers, threshold = trials.mean(axis=0)
        print(
            f"{size:5} people, up to {photos:2} photos, {misfiled:.0%} misfiled: {right:.1%} named rightly, "
            f"{wrong:.2%} wrongly, {strangers:.2%} of strangers (worst {trials[:, 2].max():.2%}), at {threshold:.3f}"
        )


if __name__ == "__main__":
    method = Workspace(models=Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models").method()
    print("JAFFE")
    few = [(size, photos, 0) for photos in (1, 5) for size in (1, 2, 3, 5, 7)]
    report(method, described(method, SHARED / "data" / "jaffe"), few, seeds=200)
    print("LFW")
    lfw = described(method, SHARED / "data" / "lfw")
    report(method, lfw, ((1, 1, 0), (3, 1, 0), (10, 1, 0), (1, 5, 0)), seeds=100)
    report(method, lfw, ((100, 1, 0), (1000, 1, 0), (10, 20, 0.01), (200, 20, 0.01)), seeds=5)
