"""Made format_1.facelens.xz. It runs on the source of commit 66b14d1, with dlib's weights in MODELS:

    PYTHONPATH=engine:ui:resources python make_format_1.py MODELS FILE

The faces are ORL's (Samaria and Harter, Olivetti Research Laboratory), and the names are invented.
"""

import lzma
import shutil
import sys
from datetime import date, datetime
from pathlib import Path

from facelens.workflows.orl import unpack_orl
from PIL import Image

import facelens
from facelens.library.sightings import SightingRecord, put_sighting
from facelens.workflows import people, review, sightings

root = Path("/tmp/format-1")
orl = unpack_orl(root / "orl")
workspace = facelens.Workspace(root / "library", sys.argv[1])
for name, person in (("Ada Qill", 2), ("Bob", 5), ("Bobby", 5), ("Zenobia", 6)):
    facelens.enroll(workspace, [orl / f"s{person}/{n}.pgm" for n in ((3,) if name == "Bobby" else (1, 2))], name)
(root / "pile").mkdir()
for person, number in ((2, 3), (2, 4), (7, 1), (7, 2), (10, 1)):
    shutil.copy(orl / f"s{person}/{number}.pgm", root / f"pile/s{person}-{number}.pgm")
pair = Image.new("L", (264, 192), 60)
for left, shot in ((40, "s6/3.pgm"), (128, "s11/1.pgm")):
    pair.paste(Image.open(orl / shot), (left, 40))
pair.save(root / "pile/pair.png")
facelens.scan(workspace, root / "pile")
facelens.forget(workspace, "Zenobia")
facelens.rename(workspace, "Ada Qill", "Ada Quill")
facelens.merge(workspace, ["Bobby"], "Bob")
suggested = next(pile for pile in review.piles(workspace) if pile.name == "Ada Quill")
people.reject_faces(workspace, suggested.faces[:1], "Ada Quill")
people.keep_apart(workspace, "Ada Quill", "Bob")
facelens.undo(workspace)
with workspace.library.write() as db:
    put_sighting(db, None, SightingRecord("Bob", datetime(2026, 3, 2, 9), datetime(2026, 3, 2, 10), 0.7, "Door"))
sightings.tick(workspace, "Ada Quill", date(2026, 3, 2), True)
facelens.train(workspace, facelens.MethodChoice("pca-scg", settings={"iterations": 15, "levels": 4, "edges": False}))
facelens.backup(workspace, root / "backup")
Path(sys.argv[2]).write_bytes(lzma.compress((root / "backup").read_bytes()))
