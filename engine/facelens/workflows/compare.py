"""Do two photos show the same person?"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelens.errors import PhotoError
from facelens.explanation.parts import PartAgreement
from facelens.explanation.verdicts import Explanation, Subject, explain_pair
from facelens.metadata.dates import photo_date
from facelens.methods.base import Comparison, Method
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.vision.alignment import Crop
from facelens.vision.faces import Face, whole_frame
from facelens.vision.photos import Photo, read_photo
from facelens.vision.prominence import by_prominence
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class ComparedFaces:
    first: Face
    second: Face
    method: Method
    comparison: Comparison
    explanation: Explanation | None = None

    @property
    def same(self) -> bool:
        return bool(self.comparison.same)

    @property
    def score(self) -> float:
        return float(self.comparison.score)

    @property
    def parts(self) -> list[PartAgreement]:
        return self.explanation.parts if self.explanation else []

    def as_json(self) -> dict[str, Any]:
        matches = self.comparison.matches.astype(float).round(2).tolist()
        verdict = {"same": self.same, "verdict": self.comparison.verdict, "score": round(self.score, 4)}
        parts = {"parts": self.explanation.parts_as_json()} if self.explanation else {}
        return verdict | {"matches": matches, "note": self.comparison.note} | parts


def compare(
    workspace: Workspace,
    first: str | Path,
    second: str | Path,
    method: str | MethodChoice = DEFAULT_METHOD,
    explain: bool = False,
) -> ComparedFaces:
    """Compare the large, central face of each photo. With `explain`, also part by part."""
    chosen = workspace.method(method)
    # A trained model has only met detected faces, whatever its crop.
    frames = chosen.crop is Crop.FRAME and not chosen.trained
    found = (faces_in(workspace, Path(path)) for path in (first, second))
    one, other = (each.subject(whole_frame(each.photo) if frames else each.faces[0]) for each in found)
    return compare_faces(workspace, one, other, method, explain)


def compare_faces(
    workspace: Workspace, first: Subject, second: Subject, method: str | MethodChoice, explain: bool
) -> ComparedFaces:
    chosen = workspace.method(method)
    model = None
    if chosen.trained:
        recognizer = workspace.index.recognizer(method)
        chosen = recognizer.method
        model = recognizer.model
    comparison = chosen.compare(first.face, second.face, model).at_risk(workspace.risk)
    explanation = explain_pair(chosen, model, first, second, comparison, workspace.risk) if explain else None
    return ComparedFaces(first.face, second.face, chosen, comparison, explanation)


@dataclass(frozen=True)
class PhotoFaces:
    """`faces` holds one at least, and the most prominent first."""

    photo: Photo
    faces: list[Face]
    path: Path | None = None

    def subject(self, face: Face) -> Subject:
        dating = photo_date(self.path, self.photo.header())
        return Subject(face, self.path, self.photo.digest, date=dating.date if dating else None)


def faces_in(workspace: Workspace, source: Path | Photo) -> PhotoFaces:
    try:
        photo = read_photo(source) if isinstance(source, Path) else source
        if not (faces := workspace.models.detector.find(photo)):
            raise PhotoError("No face was found.")
    except PhotoError as error:
        raise PhotoError(f"{source if isinstance(source, Path) else 'The picture'}: {error}") from error
    return PhotoFaces(photo, by_prominence(faces, photo.size), source if isinstance(source, Path) else None)
