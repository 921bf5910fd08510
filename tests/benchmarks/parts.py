"""How true and how quick the explanation is: python -m tests.benchmarks.parts [MODELS]

The people are those of LFW on whom nothing was tuned.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

import facelens
from facelens.explanation.parts import PARTS, compare_parts
from facelens.features.models import Models
from tests.support.covered import face_in, unseen_lfw_people
from tests.support.data import SHARED, sface_replica
from tests.support.parts import MAIN_PARTS, with_part_of

PEOPLE = 200


def truthfulness(loaded, people):
    def agreements(first, second):
        return {part.name: part.agreement for part in compare_parts(loaded.embedder.embed, first, second)}

    pairs = [pair for own in people if all(pair := [face_in(loaded, path) for path in own[:2]])]
    one, two, found = [], [], []
    for number, (first, second) in enumerate(pairs):
        one.append(agreements(first, second))
        two.append(agreements(first, pairs[number - 1][1]))
        name = MAIN_PARTS[number % len(MAIN_PARTS)]
        swapped = agreements(first, with_part_of(second, pairs[number - 2][0], name))
        if swapped[name] is not None:
            shown = {part: value for part, value in swapped.items() if value is not None}
            found.append([min(set(shown) & set(among), key=shown.get) == name for among in (MAIN_PARTS, shown)])
    for part in PARTS:
        same, different = ([each[part.name] for each in own if each[part.name] is not None] for own in (one, two))
        auc = roc_auc_score([1] * len(same) + [0] * len(different), same + different)
        print(f"{part.name:10} AUC {auc:.3f}, one person {np.mean(same):.2f}, two {np.mean(different):.2f}")
    print("A swapped part agrees least: {:.0%} of the four, {:.0%} of all six".format(*np.mean(found, axis=0)))


def speed(people):
    with tempfile.TemporaryDirectory() as folder:
        workspace = facelens.Workspace(folder, sface_replica())
        for own in people:
            facelens.enroll(workspace, own[1:], own[0].parent.name)
        times = []
        for own in people[:20]:
            start = time.perf_counter()
            facelens.explain(workspace, own[0])
            times.append(time.perf_counter() - start)
        print(f"With SFace's graph and {len(people)} people: {np.median(times):.2f} s, at most {max(times):.2f} s")


if __name__ == "__main__":
    chosen = [own for own in unseen_lfw_people() if len(own) > 1][:PEOPLE]
    truthfulness(Models.load(Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models"), chosen)
    speed(chosen)
