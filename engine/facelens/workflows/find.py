"""Finding the photos of people, and getting at their files."""

import filecmp
import itertools
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError, UsageError
from facelens.files import atomic_path
from facelens.library.faces import FaceRecord, Status, faces_in_photo, faces_with_ids
from facelens.library.people import require_person
from facelens.library.photos import MISSING, StoredPhoto, photos_showing, photos_with_ids
from facelens.progress import Progress, counted, silent
from facelens.vision.photos import Photo, read_photo
from facelens.workflows.portraits import stored_portraits
from facelens.workflows.workspace import Workspace

_NO_FILE = "FaceLens knows no file for this picture: it was pasted or taken by a camera, or its file was replaced."


@dataclass(frozen=True)
class Copy:
    """`target` is None if the photo could not be copied."""

    source: Path | None
    target: Path | None = None
    error: str | None = None


@dataclass(frozen=True)
class FacePlace:
    face: int
    photo: int
    path: Path | None
    box: list[int]

    def as_json(self) -> dict[str, Any]:
        return {"face": self.face, "path": str(self.path) if self.path else None, "box": self.box}


def find(
    workspace: Workspace, names: str | Sequence[str] = (), since: date | None = None, until: date | None = None
) -> list[StoredPhoto]:
    """The photos that show all of `names` and were taken on or between the two days. Oldest first, undated last."""
    if since and until and since > until:
        raise UsageError("The period ends before it begins.")
    names = [names] if isinstance(names, str) else names
    with workspace.library.read() as db:
        return photos_showing(db, [require_person(db, name) for name in names], since, until)


def describe_photo(photo: StoredPhoto) -> dict[str, Any]:
    """As JSON. The path is where it was last seen, if it is not `present`."""
    present = photo.present_paths()
    path, taken = next(map(str, present or photo.paths), None), photo.taken.isoformat() if photo.taken else None
    return {"path": path, "taken": taken, "present": bool(present)}


def locate_faces(workspace: Workspace, faces: Sequence[int]) -> list[FacePlace]:
    """Those of `faces` that exist."""
    with workspace.library.read() as db:
        records = faces_with_ids(db, faces)
        photos = photos_with_ids(db, [face.photo for face in records])
    return [
        FacePlace(face.id, face.photo, next(iter(photo.paths), None), face.detection.bounds(photo.size))
        for face in records
        if (photo := photos[face.photo])
    ]


def export_photos(
    workspace: Workspace, photos: Sequence[int], folder: Path, progress: Progress = silent
) -> Iterator[Copy]:
    """Copy the files into `folder`, replacing nothing. A photo that is already there is not copied again."""
    with workspace.library.read() as db:
        stored = photos_with_ids(db, photos)
    folder.mkdir(parents=True, exist_ok=True)
    for photo in counted(photos, "Copying photos", len(photos), progress):
        try:
            source = _file_of(stored.get(photo))
        except PhotoError as error:
            yield Copy(next(iter(stored[photo].paths), None) if photo in stored else None, error=str(error))
            continue
        names = itertools.chain([source.name], (f"{source.stem} ({n}){source.suffix}" for n in itertools.count(2)))
        target = next(t for name in names if not (t := folder / name).exists() or filecmp.cmp(source, t, False))
        if not target.exists():
            with atomic_path(target) as scratch:
                shutil.copy2(source, scratch)
        yield Copy(source, target)


def photo_file(workspace: Workspace, photo: int) -> Path:
    with workspace.library.read() as db:
        stored = photos_with_ids(db, [photo])
    return _file_of(stored.get(photo))


def open_photo(workspace: Workspace, photo: int, side: int) -> tuple[Path, Photo]:
    path = photo_file(workspace, photo)
    return path, read_photo(path, side)


def faces_shown(workspace: Workspace, photo: int) -> list[FaceRecord]:
    with workspace.library.read() as db:
        return [face for face in faces_in_photo(db, photo) if face.status != Status.BLANK]


def previews(workspace: Workspace, photos: Sequence[int], side: int) -> dict[int, np.ndarray]:
    """Small copies with `side` pixels on their short side. A photo whose file is out of reach is shown by a face."""

    def preview(photo: int) -> np.ndarray | None:
        with suppress(PhotoError):
            pixels = open_photo(workspace, photo, 2 * side)[1].pixels
            scale = min(1.0, side / min(pixels.shape[:2]))
            return cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        faces = [face.id for face in faces_shown(workspace, photo)[:1]]
        return next(iter(stored_portraits(workspace, faces, side).values()), None)

    made = zip(photos, parallel_map(preview, photos), strict=True)
    return {photo: pixels for photo, pixels in made if pixels is not None}


def _file_of(photo: StoredPhoto | None) -> Path:
    if not photo or not (present := photo.present_paths()):
        raise PhotoError(MISSING if photo and photo.files else _NO_FILE)
    return present[0]
