"""Faces to compare, from photos and from the library."""

from dataclasses import dataclass
from pathlib import Path

from facelens.errors import PhotoError
from facelens.library.crops import load_crops
from facelens.library.faces import faces_of_person
from facelens.vision.faces import Face, by_prominence
from facelens.vision.photos import Photo, read_photo
from facelens.workflows.workspace import Workspace

MOST_STORED = 200


@dataclass(frozen=True)
class PhotoFaces:
    """`faces` holds one at least, and the most prominent first."""

    photo: Photo
    faces: list[Face]


def faces_in(workspace: Workspace, source: Path | Photo) -> PhotoFaces:
    try:
        photo = read_photo(source) if isinstance(source, Path) else source
        if not (faces := workspace.toolkit.find_faces(photo)):
            raise PhotoError("No face was found.")
    except PhotoError as error:
        raise PhotoError(f"{source.name if isinstance(source, Path) else 'The pasted picture'}: {error}") from error
    return PhotoFaces(photo, by_prominence(faces, photo.size))


def newest_faces(workspace: Workspace, name: str) -> list[Face]:
    """A person's newest enrolled faces, `MOST_STORED` at most."""
    with workspace.library.read() as db:
        crops = load_crops(db, [face.id for face in faces_of_person(db, name)[-MOST_STORED:]])
    return [workspace.toolkit.inspect(crop.unpack()) for crop in crops.values()]
