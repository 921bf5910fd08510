"""Scanning bit by bit gives what one fresh scan gives, and the user's answers."""

import io
import json
import os
import random
from dataclasses import dataclass, replace

import pytest
from PIL import ExifTags, Image

from facelens.workflows.find import faces_shown, find
from facelens.workflows.folders import clear_missing
from facelens.workflows.people import name_faces
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from tests.support.library import contents, side_by_side
from tests.support.xmp import Frame, with_names

PATHS = [f"{folder}{name}.jpg" for folder in ("", "originals/") for name in "abc"]
SHOTS = [((2, 1), (5, 1)), ((2, 4), (7, 1)), ((13, 1), (10, 1)), ((11, 1), (5, 7))]


@dataclass(frozen=True)
class Picture:
    """One file's content. A `cropped` one shows only the second person, and a `half` one is still being copied."""

    shot: int
    cropped: bool = False
    small: bool = False
    rating: int = 0
    half: bool = False

    @property
    def people(self):
        return [f"s{person}" for person, _ in SHOTS[self.shot]][self.cropped :]

    def data(self, orl):
        image = side_by_side(orl, *SHOTS[self.shot]).crop((150 * self.cropped, 0, 304, 192))
        if self.small:
            image = image.resize((round(image.width * 0.75), 144), Image.Resampling.LANCZOS)
        exif = Image.Exif()
        exif[ExifTags.Base.Rating] = self.rating
        if self.shot % 2:
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2009:06:14 10:30:0{self.shot}"
        image.save(file := io.BytesIO(), "JPEG", quality=92, exif=exif)
        return file.getvalue()[: file.tell() // (1 + self.half)]


class Archive:
    """A folder that a user and their programs change at random, and what they have named in it."""

    def __init__(self, workspace, folder, orl, seed):
        self.workspace, self.folder, self.orl, self.chance = workspace, folder, orl, random.Random(seed)
        (folder / "originals").mkdir(parents=True)
        (folder / "originals/notes.txt").touch()
        self.files, self.named, self.clock = {}, set(), 0

    def put(self, name, picture):
        self.files[name] = picture
        self.write(name, picture.data(self.orl))

    def write(self, name, data):
        (self.folder / name).write_bytes(data)
        self.clock += 1
        os.utime(self.folder / name, (self.clock, self.clock))

    def remove(self, name):
        (self.folder / name).unlink()
        return self.files.pop(name)

    def change(self):
        name, other = self.chance.choice(sorted(self.files) or [None]), self.chance.choice(PATHS)
        if name is None or self.chance.random() < 0.15:
            return self.put(other, Picture(self.chance.randrange(len(SHOTS))))
        picture = self.files[name]
        verb = self.chance.choice(["copy", "move", "swap", "crop", "shrink", "retag", "half", "delete", "date", "tag"])
        if picture.half:
            self.put(name, replace(picture, half=False))
        elif verb in ("copy", "shrink", "half"):
            self.put(other, replace(picture, small=picture.small or verb == "shrink", half=verb == "half"))
        elif verb == "move":
            self.put(other, self.remove(name))
        elif verb == "swap" and other in self.files:
            self.put(name, self.files[other])
            self.put(other, picture)
        elif verb == "crop":
            self.put(other, picture)
            self.put(name, replace(picture, cropped=True))
        elif verb == "retag":
            self.put(name, replace(picture, rating=picture.rating + 1))
        elif verb == "delete":
            self.remove(name)
        elif verb == "date" and (self.folder / f"{name}.json").exists():
            (self.folder / f"{name}.json").unlink()
        elif verb == "date":
            self.write(f"{name}.json", json.dumps({"photoTakenTime": {"timestamp": 9e8 + self.clock}}).encode())
        elif verb == "tag" and not picture.cropped and self.scanned_whole(name):
            self.write(f"{name}.xmp", with_names(b"", {picture.people[0]: (45, 60, 82, 90)}, Frame(1, (304, 192))))
            scan(self.workspace, self.folder)
            self.named.add((picture.shot, False, picture.people[0]))
            (self.folder / f"{name}.xmp").unlink()

    def scanned_whole(self, name):
        scan(self.workspace, self.folder)
        return not self.files[name].half

    def answer(self):
        for picture, faces in self.shown(self.workspace)[:1]:
            place = self.chance.randrange(len(faces))
            name_faces(self.workspace, [faces[place].id], picture.people[place])
            self.named.add((picture.shot, picture.cropped, picture.people[place]))

    def shown(self, workspace):
        """For each photo that is there, the picture of its best file and its faces from left to right."""
        photos = [photo for photo in find(workspace) if not photo.missing]
        self.chance.shuffle(photos)
        pictures = (self.files[photo.paths[0].relative_to(self.folder).as_posix()] for photo in photos)
        faces = ([face.record for face in faces_shown(workspace, photo.id)] for photo in photos)
        return list(zip(pictures, faces, strict=True))


def outline(workspace):
    def places(photo):
        return sorted(
            int(face.record.detection.centre[0] / photo.size[0] * 3.3) for face in faces_shown(workspace, photo.id)
        )

    return sorted((photo.paths, photo.size, str(photo.date), places(photo)) for photo in find(workspace))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SCAN_RULE_SEEDS", 8))))
def test_any_changes_in_any_order_give_a_fresh_scan_and_the_answers(workspace, orl, tmp_path, seed):
    archive = Archive(workspace, tmp_path / "photos", orl, seed)
    for _ in range(10):
        for _ in range(archive.chance.randint(1, 4)):
            archive.change()
        scan(workspace, archive.folder)
        for picture, faces in archive.shown(workspace):
            assert len(faces) == len(picture.people)
            for face, person in zip(faces, picture.people, strict=True):
                assert face.current_name in (person, None)
                assert face.current_name or (picture.shot, picture.cropped, person) not in archive.named
        archive.answer()
        if archive.chance.random() < 0.3:
            clear_missing(workspace)
    clear_missing(workspace)
    fresh = Workspace(tmp_path / "fresh", workspace.models_folder)
    scan(fresh, archive.folder)
    assert outline(workspace) == outline(fresh)
    contents(workspace)
