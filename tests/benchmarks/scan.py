"""Scan LFW as one unsorted pile: how right the groups are, and what a scan costs.

python -m tests.benchmarks.scan [--photos N] [--library DIR] [--models DIR] [LFW]

With --photos, the pile is cut short, or is filled up with copies that differ in their last bytes.
"""

import argparse
import itertools
import math
import resource
import tempfile
import time
import zlib
from collections import Counter
from pathlib import Path

from facelens.library.faces import faces_in_photo
from facelens.library.photos import photo_at
from facelens.vision.prominence import prominence
from facelens.workflows.review import piles
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from scripts.face_network.split import is_held_out
from tests.support.data import SHARED


def pairwise(groups, people):
    """Precision and recall over pairs of faces, given each face's group and person."""
    both, grouped, same = (
        sum(math.comb(count, 2) for count in Counter(labels).values())
        for labels in (zip(groups, people, strict=True), groups, people)
    )
    return both / max(grouped, 1), both / max(same, 1)


def make_pile(lfw, folder, photos):
    """Each file's person. The names and the order of the files say nothing about them."""
    sources = sorted(lfw.glob("*/*.jpg"), key=lambda path: zlib.crc32(path.name.encode()))
    folder.mkdir(exist_ok=True)
    people = {}
    for number, source in zip(range(photos or len(sources)), itertools.cycle(sources)):
        path = folder / f"{number}.jpg"
        if not path.exists():
            path.write_bytes(source.read_bytes() + bytes(number // len(sources)))
        if number < len(sources):
            people[path] = source.parent.name
    return people


def report_groups(workspace, people):
    """The labelled face is the large, central one. A photo in which none was found counts as a face left alone."""
    group_of = {face: index for index, pile in enumerate(piles(workspace)) if pile.one_person for face in pile.faces}
    groups = []
    with workspace.library.read() as db:
        for path in people:
            photo = photo_at(db, path)
            face = max(faces_in_photo(db, photo.id), key=lambda f: prominence(f.detection, photo.size), default=None)
            groups.append(group_of.get(face and face.id, path))
    unseen = [is_held_out(name) for name in people.values()]
    for title, kept in (("All people", [True] * len(unseen)), ("People not used for tuning", unseen)):
        precision, recall = pairwise(*(list(itertools.compress(each, kept)) for each in (groups, people.values())))
        print(f"{title}: precision {precision:.2%}, recall {recall:.2%} ({sum(kept):,} labelled faces)")


def timed_scan(title, workspace, folder):
    wall, cpu = time.perf_counter(), time.process_time()
    results = scan(workspace, folder)
    print(
        f"{title}: {len(results):,} photos, {sum(result.faces for result in results):,} new faces, "
        f"{time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lfw", nargs="?", type=Path, default=SHARED / "data/lfw")
    parser.add_argument("--photos", type=int)
    parser.add_argument("--models", type=Path, default=SHARED / "models")
    parser.add_argument("--library", type=Path, help="Keep the library and the pile here.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.library or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        people, workspace = make_pile(options.lfw, folder / "pile", options.photos), Workspace(folder, options.models)
        timed_scan("Scan", workspace, folder / "pile")
        timed_scan("Rescan", workspace, folder / "pile")
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"Library: {workspace.library.path.stat().st_size / 1e6:,.0f} MB. Peak memory: {peak:,.0f} MB.")
        report_groups(workspace, people)


if __name__ == "__main__":
    main()
