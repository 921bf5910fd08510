"""The default method on MFR2's real masks: python -m tests.benchmarks.masks [MODELS [LFW_FACES_TO_ADD]]"""

import sys
from pathlib import Path

import numpy as np

from facelens.features.models import Models
from facelens.methods.embedding import Embedding
from tests.benchmarks.strangers import fit, shot_of
from tests.support.covered import face_in, mfr2_photos, unseen_lfw_people
from tests.support.data import SHARED


def verdicts(method, enrolled, probes):
    return fit(method, enrolled).identify([shot.features for shot in probes])


def known_people(method, enrolled, probes, total):
    """A probe in which no face was found counts as a miss."""
    found = zip((shot.person for shot in probes), verdicts(method, enrolled, probes), strict=True)
    hits = [(v.candidates[0].name == name, v.name == name, v.name not in (None, name)) for name, v in found]
    return "{:.1%} rank-1, {:.1%} named rightly, {:.1%} wrongly".format(*np.sum(hits, axis=0) / total)


def strangers_named(method, enrolled, probes, size):
    """With `size` of the people enrolled, over random choices of them."""
    rng, people, named = np.random.default_rng(0), sorted({shot.person for shot in enrolled}), []
    for _ in range(40):
        chosen = set(rng.permutation(people)[: min(size, len(people) - 1)])
        known, strangers = [s for s in enrolled if s.person in chosen], [s for s in probes if s.person not in chosen]
        named += [verdict.name is not None for verdict in verdicts(method, known, strangers)]
    return np.mean(named)


def report(method, added):
    photos = [shot_of(method, name, face_in(method.models, path), masked) for path, name, masked in mfr2_photos()]
    clear, masked = ([shot for shot in photos if shot.face and shot.remark == wanted] for wanted in (False, True))
    total = sum(shot.remark for shot in photos)
    print(f"{len(masked)} of {total} masked faces found, and {len(clear)} of {len(photos) - total} unmasked")
    others = [face for own in unseen_lfw_people()[:added] if (face := face_in(method.models, own[0]))]
    crowd = [shot_of(method, f"LFW {number}", face) for number, face in enumerate(others)]
    first_only = list({shot.person: shot for shot in reversed(clear)}.values())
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
        named = np.mean([verdict.name is not None for verdict in verdicts(method, crowd, masked)])
        print(f"Masked strangers, LFW faces enrolled: named {named:.2%}")


if __name__ == "__main__":
    models = Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models"
    report(Embedding(Models.load(models)), int(sys.argv[2]) if len(sys.argv) > 2 else 1000)
