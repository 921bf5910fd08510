"""Names from XMP regions on WIDER FACE photos that were resized, or cropped to the same shape after being marked.

python -m tests.benchmarks.cropped_regions
"""

import csv
from collections import Counter

import numpy as np

from facelens.metadata.xmp.packet import Packet
from facelens.metadata.xmp.regions import Frame, PhotoXmp, pair_up
from facelens.vision.faces import detection_from_box
from tests.support.data import SHARED
from tests.support.xmp import with_names

photos = {}
for row in csv.DictReader((SHARED / "data/scenes/boxes.csv").open()):
    name, *box, ignored = row.values()
    if not int(ignored) and float(box[3]) >= 32:
        photos.setdefault(name, []).append(tuple(map(float, box[:4])))

random = np.random.default_rng(0)
for title, kept in (("Resized", (1, 1)), ("Cropped", (0.5, 0.95))):
    tally = Counter()
    for boxes in (boxes for boxes in photos.values() if len(boxes) <= 12 for _ in range(20)):
        size = (1024, round(max(y + h for _, y, _, h in boxes) + 300))
        # Other programs draw their boxes a little elsewhere, and tighter or wider.
        scale = random.uniform(0.85, 1.35)
        drawn = {
            str(n): (x + w * (1 - scale) / 2 + dx * w, y + h * (1 - scale) / 2 + dy * h, w * scale, h * scale)
            for n, ((x, y, w, h), (dx, dy)) in enumerate(
                zip(boxes, random.normal(0, 0.04, (len(boxes), 2)), strict=True)
            )
        }
        packet, share = Packet(with_names(b"", drawn, Frame(1, size))), random.uniform(*kept)
        corner, shown = random.uniform(0, 1 - share, 2) * size, np.multiply(size, share / 2)
        moved = {str(n): detection_from_box(box).moved(0.5, -corner / 2) for n, box in enumerate(boxes)}
        faces = {name: face for name, face in moved.items() if ((face.centre > 0) & (face.centre < shown)).all()}
        regions, _ = PhotoXmp(Frame(1, tuple(shown.round().astype(int))), packet, None).regions(list(faces.values()))
        tally["regions"] += len(boxes)
        for region, face in pair_up([r.box for r in regions], [f.box for f in faces.values()]).items():
            right = regions[region].names[0] == list(faces)[face]
            tally["landing on another face"] += not right
            tally["confirmed rightly" if right else "confirmed wrongly"] += not regions[region].doubt
    print(title, dict(tally))
