"""How right the occlusion map is: python -m tests.benchmarks.occlusion_map [MODELS]"""

import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from facelens.features.models import Models
from facelens.features.occluders import WORN, Occluder, draw_occluder, shapes
from facelens.features.occlusion import is_covered, map_crop, region_shares
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import read_photo
from scripts.face_network.split import is_held_out
from tests.support.covered import DATA, face_in, mfr2_photos, seen_again, unseen_lfw_people
from tests.support.data import SHARED

SIZE = (shapes.CANVAS, shapes.CANVAS)


def plain(colour):
    return np.full((*SIZE, 3), colour, np.uint8)


def photograph(rng):
    """A square cut from a photo of a scene."""
    scenes = sorted(path for path in (DATA / "scenes").glob("*.jpg") if is_held_out(path.name))
    picture = cv2.resize(read_photo(scenes[rng.integers(len(scenes))], 200).pixels, SIZE)
    return Occluder(picture, shapes.block(rng, rng.uniform(0.1, 0.5)))


def printed_page(rng):
    paper = plain(rng.integers(200, 255))
    for line in range(8, shapes.CANVAS, 9):
        cv2.putText(paper, "".join(rng.choice(list("etaoin shrdlu"), 40)), (0, line), 0, 0.3, (30, 30, 30))
    outline = shapes.turned([(-60, 0), (60, 0), (60, 150), (-60, 150)], rng.normal(0, 25))
    return Occluder(paper, shapes.fill(shapes.blank(), outline + rng.uniform((20, 65), (90, 90))))


def eye_patch(rng):
    centre = (rng.choice([38, 74]), 53)
    patch = shapes.fill(shapes.blank(), shapes.oval(centre, rng.uniform(14, 20, 2)))
    return Occluder(plain(rng.choice([20, 235])), shapes.stroke(patch, [(8, 30), centre, (104, 45)], 2))


def post(rng):
    """A pole or a door's edge, from the top of the picture to the bottom."""
    line = shapes.turned([(0, -120), (0, 120)], rng.normal(0, 10)) + rng.uniform(15, 97)
    return Occluder(plain(rng.integers(0, 255, 3)), shapes.stroke(shapes.blank(), line, rng.uniform(18, 40)))


def leaf(rng):
    centre, degrees = rng.uniform((25, 45), (87, 105)), rng.uniform(0, 180)
    veins = shapes.blank()
    for along in range(-40, 41, 10):
        shapes.stroke(veins, shapes.turned([(along + 18, -25), (along, 0), (along + 18, 25)], degrees) + centre, 1)
    picture = np.where(
        veins[..., None] > 100, np.uint8([150, 180, 90]), plain(rng.integers((20, 70, 10), (90, 150, 60)))
    )
    return Occluder(picture, shapes.fill(shapes.blank(), shapes.oval(centre, (48, 26), 1.4, degrees)))


def cap(rng):
    """Pulled down over the eyes."""
    return Occluder(
        plain(rng.integers(0, 160, 3)), shapes.fill(shapes.blank(), shapes.oval((56, 10), (62, rng.uniform(48, 60))))
    )


def static(rng):
    """A square of random pixels."""
    return Occluder(rng.integers(0, 256, (*SIZE, 3), np.uint8), shapes.block(rng, rng.uniform(0.1, 0.5)))


def block(rng):
    return draw_occluder("block", rng, rng.uniform(0.1, 0.5))


def regions(loaded, faces, draw):
    """Whether each region is truly covered, and whether the map says so."""
    rng, pairs = np.random.default_rng(1), []
    for face in faces:
        occluder = draw(rng)
        seen = seen_again(loaded, occluder.put_on(face))
        pairs.append(
            (region_shares(map_crop(replace(seen, image=occluder.hides(face)), 96)) > 0.5, seen.occlusion > 0.5)
        )
    return np.array(pairs).swapaxes(0, 1)


def summary(truth, said):
    return (
        f"{(truth == said).mean():.1%} of regions right: {said[truth].mean():.1%} of the covered, "
        f"{1 - said[~truth].mean():.1%} of the clear, which are {1 - truth.mean():.0%}"
    )


def report(loaded):
    told = [(masked, (face := face_in(loaded, path)) and is_covered(face)) for path, _, masked in mfr2_photos()]
    print(
        f"MFR2: {np.mean([masked == said for masked, said in told]):.1%} told rightly; "
        f"{sum(masked and not said for masked, said in told)} masks missed, "
        f"{sum(not masked and bool(said) for masked, said in told)} clear faces called covered, "
        f"{sum(said is None for _, said in told)} faces not found"
    )
    faces = [face for own in unseen_lfw_people()[:200] if (face := face_in(loaded, own[0]))]
    unseen = {
        draw.__name__: regions(loaded, faces, draw)
        for draw in (block, printed_page, eye_patch, leaf, cap, static, post, photograph)
    }
    unseen["All kinds not trained on"] = np.concatenate(list(unseen.values()), axis=1)
    unseen["New draws of the trained kinds"] = regions(loaded, faces, lambda rng: draw_occluder(rng.choice(WORN), rng))
    for kind, outcome in unseen.items():
        print(f"{kind}: {summary(*outcome)}")
    for name in ("orl", "yale", "jaffe"):
        found = [face for path, _ in find_labelled_photos(DATA / name) if (face := face_in(loaded, path))]
        print(f"{name}: {sum(map(is_covered, found))} of {len(found)} clear faces called covered")
    print(f"LFW, some in real sunglasses: {sum(map(is_covered, faces))} of {len(faces)} called covered")
    scenes = [path for path in (DATA / "scenes").glob("*.jpg") if is_held_out(path.name)]
    wild = [face for path in scenes for face in loaded.detector.find(read_photo(path))]
    print(f"scenes, some truly covered: {sum(map(is_covered, wild))} of {len(wild)} called covered")


if __name__ == "__main__":
    report(Models.load(Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models"))
