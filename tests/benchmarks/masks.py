"""The default method on MFR2's real masks: python -m tests.benchmarks.masks [MODELS [LFW_FACES_TO_ADD]]"""

import sys
from pathlib import Path

import numpy as np

from facelens.features.models import Models
from facelens.methods.embedding import Embedding
from facelens.methods.recognizer import Recognizer
from tests.support.covered import face_in, mfr2_photos, unseen_lfw_people
from tests.support.data import SHARED


def fit(method, enrolled):
    return Recognizer.fit(method, [features for _, features in enrolled], [name for name, _ in enrolled])


def known_people(method, enrolled, probes, total):
    """A probe in which no face was found counts as a miss."""
    verdicts = zip(probes, fit(method, enrolled).identify([features for _, features in probes]), strict=True)
    hits = [(v.candidates[0].name == name, v.name == name, v.name not in (None, name)) for (name, _), v in verdicts]
    return "{:.1%} rank-1, {:.1%} named rightly, {:.1%} wrongly".format(*np.sum(hits, axis=0) / total)


def strangers_named(method, enrolled, probes, size):
    """With `size` of the people enrolled, over random choices of them."""
    rng, people, named = np.random.default_rng(0), sorted({name for name, _ in enrolled}), []
    for _ in range(100):
        chosen = set(rng.permutation(people)[: min(size, len(people) - 1)])
        recognizer = fit(method, [each for each in enrolled if each[0] in chosen])
        named += [v.name is not None for v in recognizer.identify([f for name, f in probes if name not in chosen])]
    return np.mean(named)


def report(method, added):
    photos = [(name, masked, face_in(method.models, path)) for path, name, masked in mfr2_photos()]
    faces = [(name, masked, method.describe_enrolled([face])[0]) for name, masked, face in photos if face]
    clear, masked = ([(name, f) for name, wears, f in faces if wears == wanted] for wanted in (False, True))
    total = sum(wears for _, wears, _ in photos)
    print(f"{len(masked)} of {total} masked faces found, and {len(clear)} of {len(photos) - total} unmasked")
    others = [face for own in unseen_lfw_people()[:added] if (face := face_in(method.models, own[0]))]
    crowd = [(f"LFW {number}", features) for number, features in enumerate(method.describe_enrolled(others))]
    first_only = list(dict(reversed(clear)).items())
    for title, enrolled in (("All unmasked photos", clear), ("One unmasked photo each", first_only)):
        print(f"{title} enrolled: {known_people(method, enrolled, masked, total)}")
        if crowd:
            print(f"  with {len(crowd)} LFW faces: {known_people(method, enrolled + crowd, masked, total)}")
    for title, enrolled, probes in (
        ("Masked strangers, unmasked enrolled", clear, masked),
        ("Masked strangers, masked enrolled", masked, masked),
        ("Masked strangers, both enrolled", clear + masked, masked),
        ("Unmasked strangers, masked enrolled", masked, clear),
    ):
        rates = (f"{strangers_named(method, enrolled, probes, size):.2%} at {size}" for size in (1, 5, 26, 52))
        print(f"{title}: named {', '.join(rates)} people")
    if crowd:
        verdicts = fit(method, crowd).identify([features for _, features in masked])
        print(f"Masked strangers, LFW faces enrolled: named {np.mean([v.name is not None for v in verdicts]):.2%}")


if __name__ == "__main__":
    models = Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models"
    report(Embedding(Models.load(models)), int(sys.argv[2]) if len(sys.argv) > 2 else 1000)
