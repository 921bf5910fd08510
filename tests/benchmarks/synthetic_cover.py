"""The default method under synthetic cover: python -m tests.benchmarks.synthetic_cover [MODELS [PEOPLE]]"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from facelens.features.models import Models
from facelens.features.occluders import occlude
from facelens.methods.embedding import Embedding
from facelens.vision.photo_files import find_labelled_photos
from tests.benchmarks.masks import known_people, strangers_named, verdicts
from tests.benchmarks.strangers import shot_of
from tests.support.covered import DATA, face_in, seen_again, unseen_lfw_people
from tests.support.data import SHARED


def report(method, people, sizes):
    """Each person's first photo is enrolled, and the others are probes."""
    loaded, rng = method.models, np.random.default_rng(0)
    found = [[face for path in own if (face := face_in(loaded, path))] for own in people]
    firsts = [(str(name), own[0]) for name, own in enumerate(found) if len(own) > 1]
    others = [(str(name), face) for name, own in enumerate(found) for face in own[1:]]

    def wearing(kind, faces):
        return [shot_of(method, name, seen_again(loaded, occlude(face, kind, rng))) for name, face in faces]

    clear = [shot_of(method, name, face) for name, face in firsts]
    for kind in ("mask", "sunglasses", "hand", "block"):
        probes = wearing(kind, others)
        plain = verdicts(method, clear, [shot._replace(features=shot.features | {"hidden": 0}) for shot in probes])
        first = np.mean([each.candidates[0].name == shot.person for shot, each in zip(probes, plain, strict=True)])
        print(f"{kind}: {known_people(method, clear, probes, len(probes))} (plain vectors: {first:.1%} rank-1)")
        alike = wearing(kind, firsts)
        for title, enrolled in (("clear", clear), ("under such cover", alike)):
            rates = (f"{strangers_named(method, enrolled, probes, size):.2%} at {size}" for size in sizes)
            print(f"  strangers named, people enrolled {title}: {', '.join(rates)}")


if __name__ == "__main__":
    method = Embedding(Models.load(Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models"))
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 200
    print(f"LFW, {count} people")
    report(method, [own[:2] for own in unseen_lfw_people() if len(own) > 1][:count], (10, count // 2))
    jaffe = defaultdict(list)
    for path, name in find_labelled_photos(DATA / "jaffe"):
        jaffe[name].append(path)
    print("JAFFE, whose people are much alike")
    report(method, [own[::4] for own in jaffe.values()], (1, 3, 5))
