"""occlusion-net on ORL under cover: python -m tests.benchmarks.occlusion_net [--enrol PEOPLE] [KEY=VALUE ...]"""

import argparse
import time

import numpy as np

from facelens.features.models import Models
from facelens.features.occluders import occlude
from facelens.methods.base import Samples
from facelens.methods.occlusion_net import OcclusionNet
from facelens.methods.recognizer import Recognizer
from facelens.methods.trained.classifier import under, unit
from facelens.methods.trained.method import TrainedModel, read_all
from facelens.progress import silent
from tests.support.covered import DATA, face_in, seen_again
from tests.support.data import SHARED

DRAWS = 5
COVERS = {"sunglasses": 0, "scarf": 0, "mask": 0, "block 20%": 0.2, "block 40%": 0.4}


def at_alpha(method, model, samples, alpha):
    """The same weights, with the channels mixed otherwise."""
    other = OcclusionNet(method.models, settings={**method.settings, "alpha": alpha})
    classifier = other.revive(under("classifier", model.arrays()), model.people)
    vectors = read_all(classifier, samples.features, silent).vectors
    centres = unit(np.array([vectors[samples.labels == person].sum(0) for person in range(model.people)]))
    return TrainedModel(classifier, centres, model.likeness)


def orl_people(loaded):
    return [[face_in(loaded, DATA / "orl" / f"s{p}" / f"{n}.pgm") for n in range(1, 11)] for p in range(1, 41)]


def report(method):
    loaded, rng = method.models, np.random.default_rng(0)
    people = orl_people(loaded)
    labels = np.arange(40).repeat(5)
    samples = Samples(method.describe([face for own in people for face in own[:5]]), labels)
    clear = [face for own in people for face in own[5:]]
    probes = {"clear": method.describe(clear)}
    for title, share in COVERS.items():
        covered = (occlude(face, title.split()[0], rng, share) for face in clear * DRAWS)
        probes[title] = method.describe([seen_again(loaded, face) for face in covered])

    wall, cpu = time.perf_counter(), time.process_time()
    model = method.fit(samples)
    print(f"Trained in {time.perf_counter() - wall:.0f} s, with {time.process_time() - cpu:.0f} s of CPU")
    for alpha in sorted({0, 0.2, 0.35, 0.5, float(method.settings["alpha"]), 0.8, 1}):
        mixed = at_alpha(method, model, samples, alpha)
        best = {title: mixed.mix(read_all(mixed.classifier, f, silent)).argmax(1) for title, f in probes.items()}
        print(f"α {alpha:.2f}:", ", ".join(f"{t} {(b.reshape(-1, 200) == labels).mean():.1%}" for t, b in best.items()))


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
    parser.add_argument("--enrol", type=int, help="measure names and strangers with this many people enrolled")
    parser.add_argument("--skip", type=int, default=0, help="pass over this many people before those enrolled")
    arguments = parser.parse_args()
    chosen = OcclusionNet(Models.load(SHARED / "models"), None, dict(pair.split("=") for pair in arguments.settings))
    if arguments.enrol:
        report_strangers(chosen, arguments.enrol, arguments.skip)
    else:
        report(chosen)
