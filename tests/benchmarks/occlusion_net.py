"""Whom occlusion-net names under cover: python -m tests.benchmarks.occlusion_net [--enrol PEOPLE] [KEY=VALUE ...]"""

import argparse

import numpy as np

from facelens.features.models import Models
from facelens.features.occluders import occlude
from facelens.methods.occlusion_net import OcclusionNet
from facelens.methods.recognizer import Recognizer
from tests.support.covered import DATA, face_in, seen_again
from tests.support.data import SHARED


def orl_people(loaded):
    return [[face_in(loaded, DATA / "orl" / f"s{p}" / f"{n}.pgm") for n in range(1, 11)] for p in range(1, 41)]


def report_strangers(method, enrolled, skipped):
    """Strangers are the rest of ORL, and five photos of each person in Yale and JAFFE."""
    loaded, rng, people = method.models, np.random.default_rng(0), orl_people(method.models)
    people = people[skipped:] + people[:skipped]
    features = method.describe([face for own in people[:enrolled] for face in own[:5]])
    names = [str(index // 5) for index in range(len(features))]
    recognizer = Recognizer.fit(method, features, names)
    known, rest = ([face for own in part for face in own[5:]] for part in (people[:enrolled], people[enrolled:]))
    folders = [path for title in ("yale", "jaffe") for path in sorted((DATA / title).iterdir()) if path.is_dir()]
    others = [face_in(loaded, path) for folder in folders for path in sorted(folder.iterdir())[:5]]

    def names_given(faces, kind):
        probes = [seen_again(loaded, occlude(face, kind, rng)) for face in faces] if kind else faces
        return [verdict.name for verdict in recognizer.identify(method.describe(probes))]

    for kind in (None, "sunglasses", "scarf"):
        right = np.mean([given == name for given, name in zip(names_given(known, kind), names, strict=True)])
        near, far = (f"{sum(map(bool, names_given(faces, kind)))} of {len(faces)}" for faces in (rest, others))
        print(f"{kind or 'clear'}: {right:.1%} named rightly. Strangers named: {near} from ORL, {far} from elsewhere")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--enrol", type=int, default=30, help="how many of ORL's people are enrolled")
    parser.add_argument("--skip", type=int, default=0, help="pass over this many people before those enrolled")
    arguments = parser.parse_args()
    chosen = OcclusionNet(Models.load(SHARED / "models"), None, dict(pair.split("=") for pair in arguments.settings))
    report_strangers(chosen, arguments.enrol, arguments.skip)
