"""Scanning an archive of adults, children, profiles, spoilt copies and animals, and checking its groups.

python -m tests.benchmarks.mixed_archive [MODELS]
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import facelens
from facelens.vision.photos import read_photo
from facelens.workflows.find import locate_faces
from facelens.workflows.review import piles
from scripts.face_network.split import is_held_out
from tests.support.data import SHARED
from tests.support.hard_faces import SPOILT, labelled_photos, spoil


def archive(folder):
    """Each photo's kind and its main person, by its path."""
    sets = labelled_photos()
    photos = {path: (kind, f"{kind} {person}") for kind in ("lfw", "fgnet", "london") for path, person, _ in sets[kind]}
    for number, (path, person, _) in enumerate(sets["lfw"][::5]):
        Image.fromarray(spoil(read_photo(path).pixels, SPOILT[number % 3], number)).save(
            copy := folder / f"{number}.png"
        )
        photos[copy] = ("spoilt", f"lfw {person}")
    return photos | {p: ("no people", None) for p in SHARED.glob("data/no-people/*") if is_held_out(p.name)}


def main(models, folder):
    photos, workspace = archive(folder), facelens.Workspace(folder / "library", models)
    facelens.scan(workspace, list(photos))
    found = piles(workspace)
    places = {place.face: place for place in locate_faces(workspace, [face for pile in found for face in pile.faces])}
    by_photo = defaultdict(list)
    for place in places.values():
        by_photo[place.path].append(place)
    main_faces = {}
    for path, own in by_photo.items():
        middle = np.divide(Image.open(path).size, 2)
        nearest = min(
            own, key=lambda place: np.linalg.norm(np.add(place.box[:2], np.divide(place.box[2:], 2)) - middle)
        )
        main_faces[nearest.face] = photos[path]

    grouped, own_person, mixed, pairs = Counter(), Counter(), 0, 0
    groups = [[main_faces[face] for face in pile.faces if face in main_faces] for pile in found if pile.one_person]
    for group in (group for group in groups if len(group) > 1):
        people = Counter(person for _, person in group)
        grouped.update(kind for kind, _ in group)
        own_person.update(kind for kind, person in group if person == people.most_common(1)[0][0])
        mixed += len(people) > 1
        pairs += sum(n * (n - 1) for n in Counter(person for kind, person in group if kind == "lfw").values())
    possible = sum(n * (n - 1) for n in Counter(person for kind, person in photos.values() if kind == "lfw").values())
    totals = Counter(kind for kind, _ in photos.values())
    print(f"{own_person.total() / grouped.total():.1%} of grouped faces are with their own person")
    for kind, count in grouped.items():
        print(f"  {kind}: {count} of {totals[kind]} grouped, {own_person[kind] / count:.1%} rightly")
    print(f"Pairwise recall on LFW: {pairs / possible:.1%}")
    things = Counter(pile.kind for pile in found for face in pile.faces if photos[places[face].path][1] is None)
    print(f"Faces in {totals['no people']} photos of no people: {dict(things)}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models", Path(scratch))
