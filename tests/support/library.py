"""Libraries of made-up faces, which need no detector, and ways to look inside one."""

import hashlib
import shutil
import sqlite3
from contextlib import closing

import numpy as np
from PIL import Image

from facelens.library.faces import FoundBy, PackedFace, add_face
from facelens.library.photo_files import PhotoRecord
from facelens.library.photos import add_photo
from facelens.vision.faces import Face, detection_from_box
from facelens.workflows.people import people


def made_up_face(features=None, side=64):
    face = Face(np.full((16, 16, 3), 128, np.uint8), detection_from_box((0, 0, side, side)))
    return PackedFace.of(face, "none", features or {})


def add_unnamed(workspace, faces):
    """Each in a photo of its own. Returns their ids."""
    with workspace.library.write() as db:
        (start,) = db.execute("SELECT count(*) FROM photos").fetchone()
        digests = (hashlib.sha256(str(start + index).encode()).hexdigest() for index in range(len(faces)))
        photos = [add_photo(db, PhotoRecord(digest, (100, 100), None, None)) for digest in digests]
        return [add_face(db, photo, face, FoundBy.SCAN) for photo, face in zip(photos, faces, strict=True)]


def counts(workspace):
    return {person.name: person.faces for person in people(workspace)}


def query(workspace, sql):
    with workspace.library.read() as db:
        return db.execute(sql).fetchall()


def contents(workspace):
    """Every row but the state's, once SQLite has found the file sound."""
    with closing(sqlite3.connect(workspace.library.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        return [line for line in db.iterdump() if not line.startswith('INSERT INTO "state"')]


def every_byte(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())


def copy_photos(orl, folder, people, numbers):
    """As s1-2.pgm for person 1's second photo."""
    folder.mkdir(parents=True, exist_ok=True)
    for person in people:
        for number in numbers:
            shutil.copy(orl / f"s{person}" / f"{number}.pgm", folder / f"s{person}-{number}.pgm")
    return folder


def side_by_side(orl, *shots):
    """(person, number) side by side, each 92 pixels wide with 40 between them."""
    picture = Image.new("RGB", (40 + 132 * len(shots), 192), (60, 60, 60))
    for place, (person, number) in enumerate(shots):
        with Image.open(orl / f"s{person}" / f"{number}.pgm") as face:
            picture.paste(face, (40 + 132 * place, 40))
    return picture
