"""Accuracy of the built-in pair: python -m tests.benchmarks.built_in [SET...] [--data DIR] [--models DIR]

A set is orl, yale, jaffe, lfw or scenes. With --models, that folder's weights replace what they can.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from facelens.evaluation.dataset import Dataset, Item
from facelens.features.models import Models
from facelens.methods.embedding import Embedding
from facelens.methods.recognizer import Recognizer
from facelens.vision.faces import overlap
from facelens.vision.photos import read_photo
from tests.support.data import SHARED

# People enrolled, photos of each, and splits. Everyone else is a stranger.
LIBRARIES = {
    "orl": [(30, 5, 10), (30, 1, 10), (1, 1, 40)],
    "yale": [(10, 5, 10), (4, 5, 20), (1, 5, 40), (1, 1, 40)],
    "jaffe": [(7, 5, 10), (4, 5, 40), (1, 15, 40), (1, 1, 40)],
    "lfw": [(100, 1, 10), (10, 1, 10), (1, 1, 10)],
}
LFW_PEOPLE = 200


def load(loaded, folder):
    dataset = Dataset.from_folder(loaded, folder)
    if folder.name != "lfw":
        return dataset
    photos = defaultdict(list)
    for item in dataset.items:
        photos[item.name].append(Item(item.path, item.name))
    several = [own[:2] for own in photos.values() if len(own) > 1]
    return Dataset(loaded, [item for own in several[:LFW_PEOPLE] for item in own])


def try_library(method, features, kept, names, people, photos, seed):
    """Rank-1, the share named rightly and the share of strangers named. A photo with no face found counts as wrong."""
    random = np.random.default_rng(seed)
    members = random.permutation(np.unique(names))[:people]
    enrolled = np.concatenate([random.permutation(np.flatnonzero(names == name))[:photos] for name in members])
    probes = np.setdiff1d(np.arange(len(names)), enrolled)
    known = np.isin(names[probes], members).sum()
    enrolled, probes = ([index for index in part if features[index]] for part in (enrolled, probes))
    recognizer = Recognizer.fit(method, [kept[index] for index in enrolled], names[enrolled].tolist())
    answers = list(zip(recognizer.identify([features[index] for index in probes]), names[probes], strict=True))
    return (
        sum(bool(verdict.candidates) and verdict.candidates[0].name == name for verdict, name in answers) / known,
        sum(verdict.name == name for verdict, name in answers) / known,
        np.mean([verdict.name is not None for verdict, name in answers if name not in members]),
    )


def naming(loaded, folder):
    method, dataset = Embedding(loaded), load(loaded, folder)
    dataset.describe([method])
    # Yale holds some photos twice.
    distinct = sorted(np.unique(dataset.digests, return_index=True)[1])
    features, names = [dataset.described(method)[i].features for i in distinct], np.array(dataset.names)[distinct]
    enrolled = dataset.found(method, distinct)
    kept = [enrolled.get(index) for index in distinct]
    print(f"{folder.name}: a face found in {sum(map(bool, features))} of {len(features)} photos")
    for people, photos, splits in LIBRARIES[folder.name]:
        runs = [try_library(method, features, kept, names, people, photos, seed) for seed in range(splits)]
        rank1, rightly, strangers = np.mean(runs, axis=0)
        print(
            f"  {people} × {photos}: rank-1 {rank1:.1%}, named rightly {rightly:.1%}, strangers named {strangers:.2%}"
        )


def detection(loaded, folder):
    labelled = defaultdict(list)
    with (folder / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            labelled[row["file"]].append((tuple(float(row[key]) for key in "xywh"), row["ignore"] == "1"))
    found, false = [], 0
    for name, faces in labelled.items():
        boxes = [face.in_photo.box for face in loaded.detector.find(read_photo(folder / name))]
        wanted = [box for box, ignore in faces if not ignore and min(box[2:]) >= 32]
        found += [any(overlap(box, each) >= 0.4 for each in boxes) for box in wanted]
        false += sum(all(overlap(box, each) < 0.4 for box, _ in faces) for each in boxes)
    print(f"{folder.name}: {np.mean(found):.1%} of {len(found)} faces, {false / len(labelled):.2f} false boxes a photo")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=[*LIBRARIES, "scenes"])
    parser.add_argument("--data", type=Path, default=SHARED / "data")
    parser.add_argument("--models", type=Path)
    arguments = parser.parse_args()
    loaded = Models.load(arguments.models)
    for name in arguments.sets:
        (naming if name in LIBRARIES else detection)(loaded, arguments.data / name)


if __name__ == "__main__":
    main()
