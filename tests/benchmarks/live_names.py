"""Whether names stay with the right faces in video: python -m tests.benchmarks.live_names [SHARED]

Strangers: each LFW person with at least six photos is one sighting whose looks are all their photos, which differ far
more than frames do. Cuts: one face gives way to another person's in the very same place, with nothing else changed.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from facelens.methods.recognizer import Recognizer
from facelens.video.observation import Observer
from facelens.video.reader import Frame
from facelens.video.search import Pace
from facelens.video.tracking import Tracker
from facelens.video.voting import Ballot
from facelens.vision.alignment import LOOSE_POINTS, align
from facelens.vision.photo_files import find_labelled_photos
from facelens.vision.photos import read_photo
from facelens.vision.prominence import main_face
from facelens.workflows.workspace import Workspace
from tests.benchmarks.strangers import described, grouped
from tests.support.data import SHARED


def name_after(recognizer, observations):
    ballot = Ballot(recognizer)
    for features in observations:
        ballot.add(features)
    return ballot.verdict.name


def strangers(method, people, seeds=3):
    """`people` has each person's shots. Every photo is looked at three times in a row, as a held pose would be."""
    people = {name: [shot.features for shot in own if shot.features] for name, own in people.items()}
    visitors = [name for name, own in people.items() if len(own) >= 6]
    others = [name for name, own in people.items() if 0 < len(own) < 6]
    for size in (10, 100, 1000):
        named, any_look = [], []
        for seed in range(seeds):
            names = np.random.default_rng(seed).permutation(others)[:size].tolist()
            recognizer = Recognizer.fit(method, [people[name][0] for name in names], names)
            for visitor in visitors:
                photos = people[visitor]
                named.append(name_after(recognizer, [each for each in photos for _ in range(3)]) is not None)
                any_look.append(any(verdict.name for verdict in recognizer.identify(photos)))
        print(
            f"{size:5} enrolled: {sum(named)} of {len(named)} strangers' sightings named ({np.mean(named):.1%});",
            f"{np.mean(any_look):.1%} if any one frame could name them",
        )


def cuts(workspace, folder, count=150):
    rng, loaded, heads = np.random.default_rng(0), workspace.models, defaultdict(list)
    for path, name in find_labelled_photos(folder):
        if len(heads[name]) < 3 and (faces := loaded.detector.find(photo := read_photo(path))):
            heads[name].append(align(main_face(faces, photo.size), LOOSE_POINTS, 128))
    passed = 0
    for _ in range(count):
        pair = [heads[name][rng.integers(len(heads[name]))] for name in rng.permutation(list(heads))[:2]]
        tracker = Tracker(Observer(workspace.index.default_method()), Pace(0.1, np.inf, real_time=True))
        before, after = (tracker.update(Frame(head, at / 30)).faces for at, head in enumerate(pair))
        passed += bool({face.track for face in before} & {face.track for face in after if face.sure})
    print(f"{folder.name}: a track passed to the other person at {passed} of {count} cuts")


if __name__ == "__main__":
    shared = Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED
    workspace = Workspace(models=shared / "models")
    for name in ("orl", "yale", "jaffe", "mfr2"):
        cuts(workspace, shared / "data" / name)
    strangers(workspace.method(), grouped(described(workspace.method())["lfw"]))
