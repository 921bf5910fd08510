"""Do two photos show the same person?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelens.errors import PhotoError
from facelens.features.toolkit import Toolkit
from facelens.methods.base import Comparison, Method
from facelens.methods.registry import DEFAULT_METHOD
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face, main_face, whole_frame
from facelens.vision.photos import read_photo
from facelens.workflows.recognizers import current_recognizer
from facelens.workflows.workspace import MethodChoice, Workspace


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
        return {"same": self.same, "score": round(self.score, 4), "matches": matches, "note": self.comparison.note}


def compare(
    workspace: Workspace, first: str | Path, second: str | Path, method: str | MethodChoice = DEFAULT_METHOD
) -> ComparedFaces:
    """Compare the large, central face of each photo."""
    chosen, model = workspace.method(method), None
    if chosen.trained:
        recognizer = current_recognizer(workspace, method)
        chosen, model = recognizer.method, recognizer.model
    # A trained model has only met detected faces, whatever its crop.
    crop = Crop.ALIGNED if chosen.trained else chosen.crop
    one, other = (read_main_face(workspace.toolkit, Path(path), crop) for path in (first, second))
    return ComparedFaces(one, other, chosen, chosen.compare(one, other, model))


def read_main_face(toolkit: Toolkit, path: Path, crop: Crop = Crop.ALIGNED) -> Face:
    try:
        photo = read_photo(path)
    except PhotoError as error:
        raise PhotoError(f"{path}: {error}") from error
    faces = toolkit.find_faces(photo)
    if not faces:
        raise PhotoError(f"{path}: No face was found.")
    return whole_frame(photo) if crop is Crop.FRAME else main_face(faces, photo.size)
