"""Folders of dated photos whose people are known, and what a scan of them makes of each."""

import shutil
import tempfile
from collections import Counter, defaultdict
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image

import facelens
from facelens.workflows.find import locate_faces
from facelens.workflows.records import Kind
from facelens.workflows.review import piles


class Snap(NamedTuple):
    """`source` is a file or pixels. The `role` says which figure it counts towards."""

    source: object
    person: str
    taken: datetime | None = None
    role: str = ""


def save_dated(source, path, taken):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    with Image.fromarray(source) if isinstance(source, np.ndarray) else Image.open(source) as picture:
        picture.convert("RGB").save(path, quality=95, exif=exif)
    return path


class Album:
    """A library that has scanned `snaps`. `faces` gives the snap of each photo's main face."""

    def __init__(self, folder, models, snaps, known=()):
        self.workspace = facelens.Workspace(folder / "library", models)
        for number, snap in enumerate(known):
            (own := folder / "people" / snap.person).mkdir(parents=True, exist_ok=True)
            shutil.copy(snap.source, own / f"{chr(97 + number % 26)}{number}{Path(snap.source).suffix}")
        if known:
            facelens.enroll(self.workspace, folder / "people")
        (photos := folder / "photos").mkdir()
        self.snaps = {save_dated(s.source, photos / f"p{n:05}.jpg", s.taken): s for n, s in enumerate(snaps)}
        facelens.scan(self.workspace, photos)
        self.places = locate_faces(self.workspace, [face for pile in piles(self.workspace) for face in pile.faces])
        by_photo = defaultdict(list)
        for place in self.places:
            by_photo[place.path].append(place)
        self.faces = {_main(path, own).face: self.snaps[path] for path, own in by_photo.items() if path in self.snaps}

    def suggested(self):
        """The names of the main faces, automatic or not."""
        found = (pile for pile in piles(self.workspace) if pile.kind == Kind.SUGGESTED)
        return {face: pile.name for pile in found for face in pile.faces if face in self.faces}

    def groups(self):
        """The main faces of each pile that is taken for one person."""
        found = (pile for pile in piles(self.workspace) if pile.one_person)
        return [own for pile in found if (own := [face for face in pile.faces if face in self.faces])]

    def tally(self):
        """By role, and by (role, whether the name is right). A photo in which no face was found has no name."""
        named = ((self.faces[face], name) for face, name in self.suggested().items())
        return Counter(snap.role for snap in self.snaps.values()) + Counter((s.role, s.person == n) for s, n in named)


@contextmanager
def album(models, snaps, known=()):
    with tempfile.TemporaryDirectory() as folder:
        yield Album(Path(folder).resolve(), models, snaps, known)


def _main(path, places):
    with Image.open(path) as picture:
        middle = np.divide(picture.size, 2)
    return min(places, key=lambda place: np.linalg.norm(np.add(place.box[:2], np.divide(place.box[2:], 2)) - middle))
