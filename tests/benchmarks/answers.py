"""How long new suggestions take after an answer, with 2,000 people and 100,000 faces, three in ten of them unnamed.

python -m tests.benchmarks.answers FOLDER

The library is built in FOLDER unless it is there. Its faces are synthetic, and a third are poor. There are three to a
photo, and fifteen photos to an event.
"""

import sys
import time
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from facelens_ui.cli import tune_process

tune_process()

import numpy as np

import facelens
from facelens.dates import DateSource, Dating, PartialDate
from facelens.library.answers import name_faces
from facelens.library.faces import FoundBy, add_face
from facelens.library.history import editing
from facelens.library.photos import PhotoRecord, add_photo
from facelens.vision.faces import detection_from_box
from facelens.workflows.records import Freshness, Kind
from facelens.workflows.review import piles, refresh_suggestions
from tests.benchmarks.grouping import synthetic_faces
from tests.support.data import SHARED
from tests.support.library import made_up_face
from tests.support.vectors import as_features

FACES = 100_000
PEOPLE = 2000


def build(workspace):
    rng = np.random.default_rng(1)
    vectors, labels = synthetic_faces(FACES, 0.15)
    poor = (rng.random(FACES) < 1 / 3) & (np.arange(FACES) >= PEOPLE)
    vectors[poor] += rng.standard_normal((poor.sum(), 128), np.float32) * rng.uniform(0, 0.2, (poor.sum(), 1))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    key = workspace.method().feature_key
    owned = {person: [] for person in range(PEOPLE)}
    with editing(workspace.library, "Build") as edit:
        for index, features in enumerate(as_features(vectors, quality=np.where(poor, 0.75, 1))):
            if index % 3 == 0:
                taken = datetime(2000, 1, 1) + timedelta(days=index // 45, minutes=index % 45)
                dating = Dating(PartialDate.of(taken), DateSource.METADATA)
                photo = add_photo(edit.db, PhotoRecord(f"{index:064}", (1000, 700), dating, None))
            place = detection_from_box((300 * (index % 3), 100, 100, 100))
            face = add_face(edit.db, photo, replace(made_up_face({key: features}), in_photo=place), FoundBy.SCAN)
            if labels[index] < PEOPLE and (rng.random() < 5 / 6 or index < PEOPLE):
                owned[labels[index]].append(face)
        for person, faces in owned.items():
            name_faces(edit, faces, f"Person {person}")


def timed(title, work):
    wall = time.perf_counter()
    cpu = time.process_time()
    result = work()
    print(f"{title}: {time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU", flush=True)
    return result


def measure(workspace):
    timed("Find more, with nothing in memory", lambda: facelens.find_more(workspace, "Person 5"))
    found = timed("Reading the piles", lambda: piles(workspace))
    suggested = [pile for pile in found if pile.kind == Kind.SUGGESTED]
    answers = [(suggested[place].faces, suggested[place].name) for place in (300, 100, 10, 1, 0)]
    answers.append((next(pile for pile in found if pile.kind == Kind.GROUP).faces, "Somebody new"))
    for faces, name in answers:
        facelens.name_faces(workspace, faces, name, new=True)
        timed(f"New suggestions after {len(faces):,} faces of {name}", lambda: refresh_suggestions(workspace))
    timed("Reading the piles", lambda: piles(workspace, Freshness.STORED))
    timed("Find more", lambda: facelens.find_more(workspace, "Person 5"))
    for _ in answers:
        facelens.undo(workspace)
    timed("After undoing it all", lambda: refresh_suggestions(workspace))


if __name__ == "__main__":
    library = Path(sys.argv[1])
    if not library.exists():
        build(first := facelens.Workspace(library, SHARED / "models"))
        timed("The first groups and suggestions", lambda: refresh_suggestions(first))
    measure(facelens.Workspace(library, SHARED / "models"))
