"""Accuracy of the keypoint methods: python -m tests.benchmarks.keypoints FIGURE... [--data DIR] [--models DIR]

The figures are orl, baselines, strangers, everyday, lines and rotation.
An empty models folder gives the built-in detector.
"""

import argparse
import itertools
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.evaluation.metrics import judged_rightly
from facelens.evaluation.pairs_file import read_pairs
from facelens.evaluation.results import method_label
from facelens.explanation.keypoints.pair import FacePair
from facelens.features.models import Models
from facelens.methods.keypoints import Sift, SiftRitf
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.msift import Msift
from facelens.methods.recognizer import Recognizer
from facelens.vision.alignment import Crop
from facelens.vision.faces import whole_frame
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from scripts.face_network.split import is_held_out
from tests.support.data import SHARED

# The settings were chosen on ORL's first twenty people, so the others are reported apart.
UNSEEN = {f"s{number}" for number in range(21, 41)}
TURNS = (30, 45, 60, 90, 120, 150, 180)


@cache
def face_of(loaded, path):
    photo = read_photo(path)
    faces = loaded.detector.find(photo)
    return main_face(faces, photo.size) if faces else None


def listed(folder):
    paths, names = zip(*((path, name) for path, name in find_labelled_photos(folder) if name), strict=True)
    return paths, np.array(names)


def described(method, paths):
    """None where no face is found, which counts as a miss."""
    if method.crop is Crop.FRAME:
        return method.describe([whole_frame(read_photo(path)) for path in paths])
    return [(face := face_of(method.models, path)) and method.describe([face])[0] for path in paths]


def try_library(method, features, names, people, photos, seed):
    """For each probe: its name, whether that is enrolled, whether it ranks first, and the name that it is given."""
    random = np.random.default_rng(seed)
    members = random.permutation(np.unique(names))[:people]
    enrolled = np.concatenate([random.permutation(np.flatnonzero(names == name))[:photos] for name in members])
    found = [index for index in enrolled if features[index]]
    recognizer = Recognizer.fit(method, [features[index] for index in found], names[found].tolist())
    rows = []
    for index in np.setdiff1d(np.arange(len(names)), enrolled):
        verdict = features[index] and recognizer.identify([features[index]])[0]
        first = bool(verdict) and verdict.score > 0 and verdict.candidates[0].name == names[index]
        rows.append((names[index], names[index] in members, first, verdict and verdict.name))
    return rows


def naming(title, method, features, names, people, photos, splits):
    rows = [row for seed in range(splits) for row in try_library(method, features, names, people, photos, seed)]
    named = np.mean([given == name for name, known, _, given in rows if known])
    strangers = [given is not None for _, known, _, given in rows if not known]
    print(
        f"{title} {method_label(method)}, {people} people × {photos}: {named:.1%} named,"
        f" {np.mean(strangers):.2%} of {len(strangers)} strangers named"
    )


def rank_1(method, features, names):
    rows = [row for seed in range(10) for row in try_library(method, features, names, 40, 5, seed)]
    everyone, unseen = np.mean([row[2] for row in rows]), np.mean([row[2] for row in rows if row[0] in UNSEEN])
    print(f"orl {method.name} {method.preset or 'default'}: rank-1 {everyone:.2%}, people 21 to 40 {unseen:.2%}")


def orl(loaded, data):
    (paths, names), method = listed(data / "orl"), SiftRitf(loaded)
    features = described(method, paths)
    rank_1(method, features, names)
    naming("orl", method, features, names, 30, 5, 10)


def baselines(loaded, data):
    paths, names = listed(data / "orl")
    for method in (Sift(loaded), SiftRitf(loaded, "paper")):
        rank_1(method, described(method, paths), names)


def strangers(loaded, data):
    libraries = {"orl": [(30, 5, 1)], "yale": [(10, 5, 1)], "jaffe": [(5, 5, 2), (3, 1, 2), (1, 5, 6)]}
    for method, (title, sizes) in itertools.product((Sift, SiftRitf, Msift), libraries.items()):
        paths, names = listed(data / title)
        features = described(method(loaded), paths)
        for size in sizes:
            naming(title, method(loaded), features, names, *size)


def everyday(loaded, data):
    """LFW's twenty most photographed people of those that no constant was chosen on, and 300 others as strangers."""
    paths, names = listed(data / "lfw")
    people = [name for name, _ in Counter(names.tolist()).most_common() if is_held_out(name)]
    known = np.concatenate([np.flatnonzero(names == name)[:10] for name in people[:20]])
    strangers = [paths[np.argmax(names == name)] for name in people[20:320]]
    for method in (Sift(loaded), SiftRitf(loaded, None, {"face_points": False}), SiftRitf(loaded)):
        features = described(method, [paths[index] for index in known])
        rows = [row for seed in range(3) for row in try_library(method, features, names[known], 20, 5, seed)]
        first, named = np.mean([(first, given == name) for name, _, first, given in rows], axis=0)
        verdicts = Recognizer.fit(method, features, names[known].tolist()).identify(described(method, strangers))
        wrong = sum(verdict.name is not None for verdict in verdicts)
        print(f"lfw {method_label(method)}: rank-1 {first:.1%}, {named:.1%} named, {wrong} of 300 strangers named")


def lines(loaded, data):
    """No constant was chosen on the people of LFW's second row, or on CFP's."""
    lfw = read_pairs(data / "lfw" / "pairs.txt", data / "lfw")
    pairs = [(lfw.items[a].path, lfw.items[b].path, same) for (a, b), same in zip(lfw.indices, lfw.same, strict=True)]
    found = judged(loaded, pairs)
    report_lines("lfw", found)
    report_lines("lfw, held out", found[[all(is_held_out(path.parent.name) for path in pair[:2]) for pair in pairs]])
    for title, pattern in (("cfp", "*/frontal/*"), ("orl", "*/*"), ("yale", "*/*"), ("jaffe", "*/*")):
        report_lines(title, judged(loaded, drawn_pairs(data / title, pattern)))


def drawn_pairs(folder, pattern, count=500):
    paths = sorted(folder.glob(pattern))
    people = np.array([path.relative_to(folder).parts[0] for path in paths])
    random = np.random.default_rng(0)
    return [
        (paths[a], paths[b], same)
        for same in (True, False)
        for a, b in random.permutation(np.argwhere(np.triu((people[:, None] == people) == same, 1)))[:count]
    ]


def judged(loaded, pairs):
    """Rows of: one person or not, the score, the accepted lines, and the share of face points in each grade."""
    method = SiftRitf(loaded)

    def judge(pair):
        faces = [face_of.__wrapped__(loaded, path) for path in pair[:2]]
        if not all(faces):
            return pair[2], np.nan, 0, 0, 0, 0
        found = FacePair(*faces).match(method)
        grades = [(found.chance <= chance).sum() / max(len(found.points), 1) for chance in (0.05, 0.01, 0.001)]
        return pair[2], found.comparison.score, len(found.comparison.matches), *grades

    return np.array(list(parallel_map(judge, pairs)))


def report_lines(title, rows):
    same, scores, counts = rows[:, 0] > 0, rows[:, 1], rows[:, 2]
    right = judged_rightly(scores, same, np.arange(len(rows)) % 10)
    accuracy = (right[same].mean() + right[~same].mean()) / 2
    grades = ", ".join(f"{share:.2%}" for share in rows[~same, 3:].mean(axis=0))
    print(
        f"{title}, {same.sum()} + {(~same).sum()} pairs: {accuracy:.1%} told apart."
        f" Lines: {counts[same].mean():.1f} for one person, {counts[~same].mean():.1f} for two."
        f" One person with a line: {(counts[same] > 0).mean():.1%}. Two people's points in each grade: {grades}",
        flush=True,
    )


def rotation(loaded, data):
    paths, names = listed(data / "orl")
    unseen = [(paths[a], paths[b]) for a, b in np.argwhere(np.triu(names[:, None] == names, 1)) if names[a] in UNSEEN]
    lfw = read_pairs(data / "lfw" / "pairs.txt", data / "lfw")
    same = [(lfw.items[a].path, lfw.items[b].path) for a, b in lfw.indices[lfw.same][::6]]
    literal = SiftRitf(loaded, None, {"face_points": False, "texture": "literal", "balance": 1})
    methods = {"sift": Sift(loaded), "sift-ritf": SiftRitf(loaded, None, {"face_points": False}), "literal": literal}
    for title, pairs in (("orl, people 21 to 40", unseen), ("lfw", same)):
        tallies = defaultdict(list)
        for turn, ends in zip(itertools.cycle(TURNS), pairs):
            faces = [face_of(loaded, path) for path in ends]
            for name, method in methods.items() if all(faces) else ():
                found = FacePair(*faces).match(method, turn)
                kept, before = found.having(Outcome.ACCEPTED), found.having(Outcome.ACCEPTED, Outcome.MISPLACED)
                # Alignment cannot undo a turn of the head, which moves ears and hair by more than the usual 5%.
                measures = found.correct(before), found.correct(kept), found.correct(kept, within=0.1)
                tallies[name].append([(each.sum(), len(each)) for each in measures])
        for name, rows in tallies.items():
            before, kept, roughly = (f"{right:.2f} at {right / made:.2%}" for right, made in np.mean(rows, axis=0))
            print(
                f"{title}, {len(rows)} pairs, {name}: correct matches a pair {before} before the geometric check,"
                f" {kept} after it, and {roughly} within 10% of the crop"
            )


FIGURES = {figure.__name__: figure for figure in (orl, baselines, strangers, everyday, lines, rotation)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="+", choices=FIGURES)
    parser.add_argument("--data", type=Path, default=SHARED / "data")
    parser.add_argument("--models", type=Path, default=SHARED / "models")
    arguments = parser.parse_args()
    loaded = Models.load(arguments.models)
    for figure in arguments.figures:
        FIGURES[figure](loaded, arguments.data)
