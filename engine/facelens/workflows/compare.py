"""Do two photos show the same person?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelens.errors import PhotoError
from facelens.library.faces import faces_of_person
from facelens.methods.base import Comparison, Method
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face, whole_frame
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import by_prominence
from facelens.workflows.workspace import Workspace

MOST_STORED = 200


@dataclass(frozen=True)
class ComparedFaces:
    first: Face
    second: Face
    method: Method
    comparison: Comparison

    @property
    def same(self) -> bool:
        return bool(self.comparison.same)

    @property
    def score(self) -> float:
        return float(self.comparison.score)

    def as_json(self) -> dict[str, Any]:
        matches = self.comparison.matches.astype(float).round(2).tolist()
        verdict = {"same": self.same, "verdict": self.comparison.verdict, "score": round(self.score, 4)}
        return verdict | {"matches": matches, "note": self.comparison.note}


def compare(
    workspace: Workspace, first: str | Path, second: str | Path, method: str | MethodChoice = DEFAULT_METHOD
) -> ComparedFaces:
    """Compare the large, central face of each photo."""
    chosen, model = workspace.method(method), None
    if chosen.trained:
        recognizer = workspace.index.recognizer(method)
        chosen, model = recognizer.method, recognizer.model
    # A trained model has only met detected faces, whatever its crop.
    frames = chosen.crop is Crop.FRAME and not chosen.trained
    found = (faces_in(workspace, Path(path)) for path in (first, second))
    one, other = (whole_frame(each.photo) if frames else each.faces[0] for each in found)
    return ComparedFaces(one, other, chosen, chosen.compare(one, other, model).at_risk(workspace.risk))


@dataclass(frozen=True)
class PhotoFaces:
    """`faces` holds one at least, and the most prominent first."""

    photo: Photo
    faces: list[Face]


def faces_in(workspace: Workspace, source: Path | Photo) -> PhotoFaces:
    try:
        photo = read_photo(source) if isinstance(source, Path) else source
        if not (faces := workspace.models.detector.find(photo)):
            raise PhotoError("No face was found.")
    except PhotoError as error:
        raise PhotoError(f"{source if isinstance(source, Path) else 'The pasted picture'}: {error}") from error
    return PhotoFaces(photo, by_prominence(faces, photo.size))


def newest_faces(workspace: Workspace, name: str) -> list[Face]:
    """A person's newest enrolled faces, `MOST_STORED` at most."""
    with workspace.library.read() as db:
        faces = [face.id for face in faces_of_person(db, name)[-MOST_STORED:]]
    return list(workspace.index.faces(faces).values())
