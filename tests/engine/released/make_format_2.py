"""Made format_2.facelens.xz and format_2.json. It runs on the source of commit a0ae10b, with dlib's weights in MODELS:

    PYTHONPATH=engine:ui:resources python make_format_2.py MODELS FOLDER

The JSON says what that release showed of the library after each undo and redo.
The faces are ORL's (Samaria and Harter, Olivetti Research Laboratory), and the names are invented.
"""

import json
import lzma
import shutil
import sys
from datetime import date, datetime
from pathlib import Path

from facelens.workflows.sidecars import write_sidecars
from PIL import Image
from snapshot import snapshot

import facelens
from facelens.evaluation.orl import unpack_orl
from facelens.library.sightings import Keeping, SightingRecord, put_sighting
from facelens.vision.photos import encode_jpeg, read_photo
from facelens.workflows import members, people, review, sightings
from facelens.workflows.find import locate_faces

root = Path("/tmp/format-2")
orl = unpack_orl(root / "orl")
workspace = facelens.Workspace(root / "library", sys.argv[1])


def enrol(name, person, *numbers):
    facelens.enroll(workspace, [orl / f"s{person}/{number}.pgm" for number in numbers], name, sure=True)


def face_of(file):
    piles = review.piles(workspace)
    places = locate_faces(workspace, [face for pile in piles for face in pile.faces])
    return next(place.face for place in places if place.path.name == file)


enrol("Ada Qill", 2, 1, 2)
enrol("Bob", 5, 1, 2)
enrol("Zenobia", 6, 1, 2)
(pile := root / "pile/Zenobia and friends").mkdir(parents=True)
for person, number in ((2, 3), (2, 4), (7, 1), (7, 2), (10, 1), (13, 1)):
    shutil.copy(orl / f"s{person}/{number}.pgm", pile / f"s{person}-{number}.pgm")
pair = Image.new("L", (264, 192), 60)
for left, shot in ((40, "s6/3.pgm"), (128, "s11/1.pgm")):
    pair.paste(Image.open(orl / shot), (left, 40))
pair.save(pile / "IMG_20190714_103000.png")
facelens.scan(workspace, root / "pile")
facelens.forget(workspace, "Zenobia")

# From here on, everything is in the undo history.
enrol("Bobby", 5, 3)
facelens.rename(workspace, "Ada Qill", "Ada Quill")
facelens.name_faces(workspace, [face_of("s7-1.pgm")], "Cy Mistyped")
facelens.name_faces(workspace, [face.id for face in people.faces_of(workspace, "Cy Mistyped")], "Cy")
facelens.name_faces(workspace, [face_of("s10-1.pgm")], "ada quill")
facelens.reject_faces(workspace, [face_of("s2-3.pgm")], "Ada Quill")
facelens.reject_faces(workspace, [face_of("s2-4.pgm")], "Bobby")
people.ignore_faces(workspace, [face_of("s13-1.pgm")])
people.ungroup_faces(workspace, [face_of("s7-2.pgm")])
people.keep_apart(workspace, "Ada Quill", "Bobby")
facelens.choose_portrait(workspace, "Bob", people.faces_of(workspace, "Bob")[1].id)
facelens.set_date(workspace, [facelens.find(workspace, "Cy")[0].id], datetime(1987, 6, 14))
facelens.put_members(workspace, "Juniors", [facelens.Member("Bobby", date(2026, 1, 5)), facelens.Member("Dee")])
members.set_dates(workspace, "Juniors", ["Dee"], None, date(2026, 6, 30))
sightings.keep_pictures(workspace, Keeping(3650, False))
picture = encode_jpeg(read_photo(orl / "s5/5.pgm").pixels, 30)
with workspace.library.write() as db:
    for hour, name, maybe in ((9, "Bobby", None), (11, None, "Ada Quill"), (13, None, "Cy")):
        span = datetime(2026, 3, 2, hour), datetime(2026, 3, 2, hour + 1)
        put_sighting(db, None, SightingRecord(name, *span, 0.7, "Door", picture, maybe))
facelens.assign_sighting(workspace, 2, "Ada Quill")
facelens.tick(workspace, "Dee", date(2026, 3, 2), True)
facelens.tick(workspace, "Bobby", date(2026, 3, 3), True)
facelens.tick(workspace, "Cy", date(2026, 3, 3), True)
facelens.tick(workspace, "Cy", date(2026, 3, 3), False)
facelens.merge(workspace, ["Bobby"], "Bob")
list(write_sidecars(workspace, ["Cy"]))
facelens.train(workspace, facelens.MethodChoice("pca-scg", settings={"iterations": 15, "levels": 4, "edges": False}))
enrol("Eve", 14, 1)
facelens.rename(workspace, "Cy", "Cyril")
facelens.merge(workspace, ["ada quill"], "Bob")
for _ in range(3):
    facelens.undo(workspace)

facelens.backup(workspace, root / "backup")
Path(sys.argv[2], "format_2.facelens.xz").write_bytes(lzma.compress((root / "backup").read_bytes()))
states = [{"move": None, "title": None} | snapshot(workspace)]
for move in ("redo", "undo"):
    while getattr(people.history(workspace), move):
        states.append({"move": move, "title": getattr(facelens, move)(workspace)} | snapshot(workspace))
Path(sys.argv[2], "format_2.json").write_text("[\n" + ",\n".join(map(json.dumps, states)) + "\n]\n")
