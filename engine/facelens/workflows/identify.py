"""Who is in these photos?"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError
from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.progress import Progress, counted, silent
from facelens.recognition.decision import Verdict, one_face_per_name
from facelens.recognition.guess import best_guesses
from facelens.vision.faces import Detection
from facelens.vision.photo_files import as_paths, find_photos
from facelens.vision.photos import WORKING_SIDE, Photo, read_photo
from facelens.vision.prominence import by_prominence
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class IdentifiedFace:
    """`detection` is in pixels of the photo. It holds no picture, so that thousands fit in memory."""

    detection: Detection
    covered: float
    features: Features = field(repr=False)
    verdict: Verdict = field(default_factory=Verdict)
    occlusion: np.ndarray | None = field(default=None, repr=False)
    guess: str | None = None
    """The nearest person to a face that has no name. It is no name itself, and is set only if it was asked for."""

    @property
    def name(self) -> str | None:
        return self.verdict.name


@dataclass(frozen=True)
class IdentifiedPhoto:
    """Faces are in order of prominence, the large and central one first.

    `source` is a file, or a picture that has none. `described_by` is the key of the faces' features, and is empty
    until the photo has been looked at. `thumbnail` is a small JPEG, if one was asked for.
    """

    source: Path | Photo
    error: str | None = None
    size: tuple[int, int] = (0, 0)
    faces: tuple[IdentifiedFace, ...] = ()
    described_by: str = field(default="", repr=False)
    method: str = DEFAULT_METHOD
    thumbnail: bytes = field(default=b"", repr=False)

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    def read(self, side: int | None = WORKING_SIDE) -> Photo:
        return read_photo(self.source, side) if isinstance(self.source, Path) else self.source

    def as_json(self) -> dict[str, Any]:
        faces = [
            {
                "box": face.detection.bounds(self.size),
                "angle": round(face.detection.angle),
                "name": face.name,
                "maybe": face.verdict.maybe,
                "guess": face.guess,
                "score": round(face.verdict.score, 4),
                "candidates": [{"name": one.name, "score": round(one.score, 4)} for one in face.verdict.candidates],
                "covered": round(face.covered, 3),
            }
            for face in self.faces
        ]
        return {"path": str(self.path or ""), "error": self.error, "faces": faces}


def identify(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path],
    method: str | MethodChoice = DEFAULT_METHOD,
    progress: Progress = silent,
    guess: bool | None = None,
) -> list[IdentifiedPhoto]:
    """A result for each picture at or under `paths`. The papers' methods `guess` unless they are told not to."""
    return list(identify_each(workspace, list_photos(paths, progress), method, progress, guess))


def list_photos(paths: str | Path | Iterable[str | Path], progress: Progress = silent) -> list[IdentifiedPhoto]:
    """The pictures at or under `paths`, not yet looked at."""
    return [IdentifiedPhoto(path) for path in counted(find_photos(as_paths(paths)), "Finding photos", 0, progress)]


def identify_each(
    workspace: Workspace,
    photos: Sequence[IdentifiedPhoto],
    method: str | MethodChoice = DEFAULT_METHOD,
    progress: Progress = silent,
    guess: bool | None = None,
    thumbnail: Callable[[Photo], bytes] = lambda photo: b"",
) -> Iterator[IdentifiedPhoto]:
    """Each result, in order, as soon as it is ready. Earlier results of the same method are only judged again."""
    recognizer = workspace.index.recognizer(method, progress)
    guess = recognizer.method.guesses if guess is None else guess
    results = parallel_map(partial(_identify, recognizer, recognizer.method.feature_key, guess, thumbnail), photos)
    yield from counted(results, "Identifying", len(photos), progress)


def _identify(
    recognizer: Recognizer, key: str, guess: bool, thumbnail: Callable[[Photo], bytes], result: IdentifiedPhoto
) -> IdentifiedPhoto:
    if result.described_by != key:
        method = recognizer.method
        try:
            photo = result.read()
            found = by_prominence(method.models.detector.find(photo), photo.size)
        except PhotoError as error:
            return IdentifiedPhoto(result.source, str(error), described_by=key)
        features = method.describe(found)
        seen = zip(recognizer.with_own_occlusion(found, features), features, strict=True)
        faces = (IdentifiedFace(face.in_photo, face.covered, own, occlusion=face.occlusion) for face, own in seen)
        result = IdentifiedPhoto(result.source, None, photo.size, tuple(faces), key, thumbnail=thumbnail(photo))
    verdicts = one_face_per_name(recognizer.identify([face.features for face in result.faces]))
    guesses = best_guesses(verdicts) if guess else [None] * len(verdicts)
    answers = zip(result.faces, verdicts, guesses, strict=True)
    judged = tuple(replace(face, verdict=verdict, guess=nearest) for face, verdict, nearest in answers)
    return replace(result, faces=judged, method=MethodChoice(recognizer.method.name, recognizer.method.preset).key)
