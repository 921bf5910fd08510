"""Faces found and false boxes: python -m tests.benchmarks.detection [MODELS]

A face counts if both its sides are 32 px or more, and is found by a box with an IoU of 0.4. A box is false if it is
on no labelled face of any size, ignored ones included. The face network was trained on none of these photos.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from facelens.compute.parallel import parallel_map
from facelens.features.models import Models
from facelens.vision.faces import overlap
from facelens.vision.photos import read_photo
from scripts.face_network.split import is_held_out
from tests.support.data import SHARED


def labelled(folder):
    boxes = defaultdict(list)
    with (folder / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            boxes[folder / row["file"]].append(([float(row[key]) for key in "xywh"], row["ignore"] == "1"))
    return sorted(boxes.items())


def measure(detector, photos):
    def count(item):
        path, truth = item
        photo = read_photo(path)
        found = [face.in_photo.bounds(photo.size) for face in detector.find(photo)]
        wanted = [box for box, ignored in truth if not ignored and min(box[2:]) >= 32]
        hits = sum(any(overlap(box, mine) >= 0.4 for mine in found) for box in wanted)
        return hits, len(wanted), sum(all(overlap(box, mine) < 0.4 for box, _ in truth) for mine in found)

    hits, wanted, false = map(sum, zip(*parallel_map(count, photos), strict=True))
    return f"{hits / wanted:.1%} of {wanted} faces, {false / len(photos):.3f} false boxes a photo"


if __name__ == "__main__":
    detector = Models.load(Path(sys.argv[1]) if len(sys.argv) > 1 else SHARED / "models").detector
    for name in ("scenes", "masked-scenes"):
        photos = [each for each in labelled(SHARED / "data" / name) if is_held_out(each[0].name)]
        print(f"{name}: {measure(detector, photos)}")
    empty = [path for path in sorted(SHARED.glob("data/no-people/*")) if is_held_out(path.name)]
    print(f"{sum(len(detector.find(read_photo(path))) for path in empty)} faces in {len(empty)} photos of no people")
