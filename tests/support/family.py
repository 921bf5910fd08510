"""A small family's library of made-up faces, with dates and folders."""

import hashlib
from pathlib import Path

from facelens.dates import DateSource, Dating, PartialDate
from facelens.library.faces import FoundBy, add_face
from facelens.library.folders import remember_folders
from facelens.library.photo_files import PhotoFile, PhotoRecord
from facelens.library.photos import add_photo, mark_scanned
from facelens.workflows import people
from tests.support.library import made_up_face

BIRTHDAYS = {"Emma": "2010-05-03", "Noah": "2013"}
PHOTOS = {
    "Album/baby.jpg": ("2010-06-01", "Emma", "Mum"),
    "Album/four.jpg": ("2015-05-02", "Emma"),
    "Summer in Málaga/five.jpg": ("2015-05-03", "Emma", "Noah", "Mum"),
    "Summer in Málaga/sea.jpg": ("2015-07-14",),
    "Album/print.jpg": ("2016", "Emma", "Ex"),
    "Album/six.jpg": ("2016-05-03", "Emma", "Mum"),
    "School/noah.jpg": ("2018-09-01", "Noah"),
    "Shoebox/undated.jpg": (None, "Emma", "Ex"),
}


def add_dated_photo(workspace, path, date, faces=1, quality=None, source=DateSource.METADATA):
    """Returns the ids of its faces. The file need not exist."""
    dating = date and Dating(PartialDate.of(date), source)
    record = PhotoRecord(hashlib.sha256(bytes(path)).hexdigest(), (400, 300), dating, PhotoFile(path, ""))
    with workspace.library.write() as db:
        photo = add_photo(db, record)
        mark_scanned(db, photo, "none")
        found = [add_face(db, photo, made_up_face(side=100), FoundBy.SCAN) for _ in range(faces)]
        db.execute("UPDATE faces SET quality = ? WHERE photo_id = ?", (quality, photo))
    return found


def add_family(workspace, root: Path):
    for file, (date, *names) in PHOTOS.items():
        for face, name in zip(add_dated_photo(workspace, root / file, date, len(names)), names, strict=True):
            people.name_faces(workspace, [face], name)
    for name, born in BIRTHDAYS.items():
        people.set_birthday(workspace, name, born)
    with workspace.library.write() as db:
        remember_folders(db, [root])
