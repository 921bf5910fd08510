"""Where the library's photos and faces are to be found."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from facelens.errors import PhotoError
from facelens.library.faces import faces_with_ids
from facelens.library.photos import MISSING, StoredPhoto, photos_with_ids

_NO_FILE = "FaceLens knows no file for this picture: it was pasted or taken by a camera, or its file was replaced."


@dataclass(frozen=True)
class FacePlace:
    face: int
    photo: int
    path: Path | None
    box: list[int]
    moment: float | None = None

    def as_json(self) -> dict[str, Any]:
        path = str(self.path) if self.path else None
        return {"face": self.face, "path": path, "box": self.box} | moment_as_json(self.moment)


def locate_faces(db: Connection, faces: Sequence[int]) -> list[FacePlace]:
    """Those of `faces` that exist."""
    records = faces_with_ids(db, faces)
    photos = photos_with_ids(db, [face.photo for face in records])
    return [
        FacePlace(face.id, face.photo, photo.path, face.detection.bounds(photo.size), face.moment)
        for face in records
        if (photo := photos[face.photo])
    ]


def file_of(photo: StoredPhoto | None) -> Path:
    if not photo or not (present := photo.present_paths()):
        raise PhotoError(MISSING if photo and photo.files else _NO_FILE)
    return present[0]


def moment_as_json(moment: float | None) -> dict[str, float]:
    return {} if moment is None else {"moment": round(moment, 2)}
