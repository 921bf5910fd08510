"""Enrolled people and strangers named, for each kind of face: python -m tests.benchmarks.strangers [MODELS]

A probe in which no face is found counts as not named. Each row is the mean of many libraries, drawn by lot.
"""

import itertools
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.methods.base import describing
from facelens.methods.recognizer import Recognizer
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import main_face
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED
from tests.support.hard_faces import SPOILT, labelled_photos, spoil


class Shot(NamedTuple):
    person: str
    remark: object
    face: object
    features: dict | None


def described(method, held_out=True):
    def describe(item):
        (path, person, remark), kind, seed = item
        photo = read_photo(path)
        photo = Photo.from_pixels(spoil(photo.pixels, kind, seed)) if kind in SPOILT else photo
        faces = method.models.detector.find(photo)
        return shot_of(method, person, main_face(faces, photo.size) if faces else None, remark)

    sets = labelled_photos(held_out)
    sets |= dict.fromkeys(SPOILT, sets["lfw"][:700])
    return {
        kind: list(parallel_map(describe, [(each, kind, n) for n, each in enumerate(own)]))
        for kind, own in sets.items()
    }


def grouped(shots, by="person"):
    groups = defaultdict(list)
    for shot in shots:
        groups[getattr(shot, by)].append(shot)
    return groups


class Libraries:
    """Each method draws (enrolled, their other photos, strangers)."""

    def __init__(self, sets):
        self.sets, self.rng = sets, np.random.default_rng(0)
        self.lfw_people = grouped(sets["lfw"])

    def drawn(self, items, count=None):
        items = list(items)
        return [items[index] for index in self.rng.permutation(len(items))[:count]]

    def split(self, people, photos, probes=3):
        enrolled, others = [], []
        for own in map(self.drawn, people):
            count = max(1, min(photos, len(own) - 1))
            enrolled += own[:count]
            others += own[count : count + probes]
        return enrolled, others

    def adults(self, count, photos):
        """Those with a second photo first."""
        people = sorted(self.drawn(self.lfw_people.values()), key=lambda own: len(own) < min(photos, 3) + 1)
        return self.split(people[:count], photos)

    def lfw(self, count, photos=1):
        enrolled, others = self.adults(count, photos)
        known = {shot.person for shot in enrolled}
        return enrolled, others, self.drawn((own[0] for name, own in self.lfw_people.items() if name not in known), 700)

    def children(self, age):
        children = grouped(shot for shot in self.sets["fgnet"] if shot.remark <= age)
        chosen = self.drawn((name for name, own in children.items() if len(own) > 2), 3)
        enrolled, others = self.split([children[name] for name in chosen], 3, 99)
        return (
            enrolled + self.adults(17, 3)[0],
            others,
            [s for n, own in children.items() if n not in chosen for s in own],
        )

    def relatives(self):
        known, strangers = [], []
        for family in self.drawn(grouped(self.sets["families"], "remark").values(), 8):
            members = self.drawn(grouped(family).values())
            known += members[: len(members) // 2]
            strangers += [shot for own in members[len(members) // 2 :] for shot in own]
        return *self.split(known, 2), strangers

    def spoilt(self, kind):
        """Among 20 people, three have one such photo enrolled beside their clear ones."""
        if kind == "side-on":
            poor, clear = (grouped(s for s in self.sets["london"] if pose in s.remark) for pose in ("profile", "front"))
        else:
            poor, clear = grouped(self.sets[kind]), self.lfw_people
        chosen = self.drawn(poor, 3)
        enrolled = [shot for shot in self.adults(17, 2)[0] if shot.person not in chosen]
        enrolled += [shot for name in chosen for shot in (*clear[name][1:3], poor[name][0])]
        known = {shot.person for shot in enrolled}
        strangers = [shot for name, own in poor.items() if name not in known for shot in own[:2]]
        return enrolled, [shot for name in chosen for shot in poor[name][3:6]], strangers

    def jaffe(self, count, photos):
        people = self.drawn(grouped(self.sets["jaffe"]).values())
        return *self.split(people[:count], photos), [shot for own in people[count:] for shot in own]

    def masks(self, count):
        known = set(self.drawn(grouped(self.sets["mfr2"]), count))
        masked = [shot for shot in self.sets["mfr2"] if shot.remark]
        enrolled = [shot for shot in self.sets["mfr2"] if shot.person in known and not shot.remark]
        return enrolled, [s for s in masked if s.person in known], [s for s in masked if s.person not in known]


@cache
def _more_of(face):
    return describing(lambda _: face)


def fit(method, enrolled, **more):
    """A face's masked embeddings are computed once, whichever library it is drawn into."""

    def describe_more(key, describe, indices):
        return {index: _more_of(enrolled[index].face)(key, describe, [0])[0] for index in indices}

    features, names = [shot.features for shot in enrolled], [shot.person for shot in enrolled]
    return Recognizer.fit(method, features, names, describe_more=describe_more, **more)


def shot_of(method, person, face, remark=None):
    return Shot(person, remark, face, face and method.describe([face])[0])


def measure(method, draws, **more):
    right = wrong = probes = named = strangers = 0
    for enrolled, others, unknown in draws:
        recognizer = fit(method, [shot for shot in enrolled if shot.features], **more)
        seen, unknown = ([shot for shot in shots if shot.features] for shots in (others, unknown))
        for shot, verdict in zip(seen, recognizer.identify([shot.features for shot in seen]), strict=True):
            right, wrong = right + (verdict.name == shot.person), wrong + (verdict.name not in (None, shot.person))
        named += sum(bool(verdict.name) for verdict in recognizer.identify([shot.features for shot in unknown]))
        probes, strangers = probes + len(others), strangers + len(unknown)
    probes, strangers = max(probes, 1), max(strangers, 1)
    return f"{right / probes:6.1%} named, {wrong / probes:5.2%} wrongly, {named / strangers:5.2%} of strangers"


def relatives_scores(method, sets):
    """As a scan would find them between the faces in one photo."""
    faces = [shot for shot in sets["families"] if shot.features]
    pairs = [(a, b) for a, b in itertools.pairwise(faces) if a.remark == b.remark and a.person != b.person]
    return method.scorer.pairs(
        *(method.scorer.templates([shot.features for shot in side]) for side in zip(*pairs, strict=True))
    )


def rows(libraries):
    """(title, how to draw a library, how many)."""
    yield from (
        (f"LFW, {n} people", lambda n=n: libraries.lfw(n), k) for n, k in ((1, 300), (10, 60), (100, 8), (1000, 4))
    )
    yield "LFW, 100 people with up to 20 photos", lambda: libraries.lfw(100, 20), 4
    yield from ((f"Children to age {age}", lambda age=age: libraries.children(age), 80) for age in (12, 4))
    yield "Relatives", libraries.relatives, 200
    yield from ((kind.capitalize(), lambda kind=kind: libraries.spoilt(kind), 40) for kind in (*SPOILT, "side-on"))
    for count, photos in ((n, k) for k in (1, 5) for n in (1, 2, 3, 5, 7)):
        yield f"JAFFE, {count} people with {photos} photos", lambda n=count, k=photos: libraries.jaffe(n, k), 60
    yield from ((f"Masks, {n} people", lambda n=n: libraries.masks(n), k) for n, k in ((26, 20), (53, 1)))


def report(method, sets, wanted=""):
    libraries = Libraries(sets)
    for title, draw, count in rows(libraries):
        if title.startswith(wanted):
            libraries.rng = np.random.default_rng(0)
            print(f"{title:38} {measure(method, (draw() for _ in range(count)))}", flush=True)
        if title == "Relatives" and title.startswith(wanted):
            libraries.rng = np.random.default_rng(0)
            figures = measure(method, (draw() for _ in range(count)), strangers=relatives_scores(method, sets))
            print(f"{'Relatives who share photos':38} {figures}", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    chosen = Workspace(models=Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models").method()
    report(chosen, described(chosen))
