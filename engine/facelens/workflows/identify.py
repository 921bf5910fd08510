"""Who is in these photos?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError
from facelens.methods.base import Features
from facelens.methods.recognizer import Recognizer, Verdict, one_face_per_name
from facelens.methods.registry import DEFAULT_METHOD
from facelens.progress import Progress, counted, silent
from facelens.vision.faces import Detection, Face, by_prominence
from facelens.vision.photo_files import as_paths, find_photos
from facelens.vision.photos import WORKING_SIDE, Photo, read_photo
from facelens.workflows.recognizers import current_recognizer
from facelens.workflows.shortcut import Shortcut, trial_faces, try_shortcut
from facelens.workflows.workspace import MethodChoice, Workspace


@dataclass(frozen=True)
class IdentifiedFace:
    """`detection` is in pixels of the photo. It holds no picture, so that thousands fit in memory."""

    detection: Detection
    covered: float
    features: Features = field(repr=False)
    verdict: Verdict = field(default_factory=Verdict)

    @property
    def name(self) -> str | None:
        return self.verdict.name


@dataclass(frozen=True)
class IdentifiedPhoto:
    """Faces are in order of prominence, the large and central one first.

    `source` is a file, or a picture that has none. `described_by` is the key of the faces' features, and is empty
    until the photo has been looked at.
    """

    source: Path | Photo
    error: str | None = None
    size: tuple[int, int] = (0, 0)
    faces: tuple[IdentifiedFace, ...] = ()
    described_by: str = field(default="", repr=False)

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
) -> list[IdentifiedPhoto]:
    """A result for each picture at or under `paths`."""
    return list(identify_each(workspace, list_photos(paths, progress), method, progress))


def list_photos(paths: str | Path | Iterable[str | Path], progress: Progress = silent) -> list[IdentifiedPhoto]:
    """The pictures at or under `paths`, not yet looked at."""
    return [IdentifiedPhoto(path) for path in counted(find_photos(as_paths(paths)), "Finding photos", 0, progress)]


def identify_each(
    workspace: Workspace,
    photos: Sequence[IdentifiedPhoto],
    method: str | MethodChoice = DEFAULT_METHOD,
    progress: Progress = silent,
) -> Iterator[IdentifiedPhoto]:
    """Each result, in order, as soon as it is ready. Earlier results of the same method are only judged again."""
    recognizer = current_recognizer(workspace, method, progress)
    yield from counted(_results(recognizer, photos), "Identifying", len(photos), progress)


def _results(recognizer: Recognizer, photos: Sequence[IdentifiedPhoto]) -> Iterator[IdentifiedPhoto]:
    key, shortcut, done = recognizer.method.feature_key, None, 0
    if wanted := trial_faces(recognizer.method, sum(photo.described_by != key for photo in photos)):
        seen: list[tuple[Face, Features]] = []
        for count in (4, 8, 16, 60):
            if len(seen) >= wanted:
                break
            for result, faces in parallel_map(partial(_identify, recognizer, key, None), photos[done : done + count]):
                seen += [(face, known.features) for face, known in zip(faces[:32], result.faces, strict=False)]
                done += 1
                yield result
        if len(seen) >= wanted:
            shortcut = try_shortcut(recognizer, seen, to_come=len(seen) / done * (len(photos) - done))
    for result, _ in parallel_map(partial(_identify, recognizer, key, shortcut), photos[done:]):
        yield result


def _identify(
    recognizer: Recognizer, key: str, shortcut: Shortcut | None, result: IdentifiedPhoto
) -> tuple[IdentifiedPhoto, list[Face]]:
    """The result, and its faces' crops if the photo had to be read."""
    if result.described_by == key:
        return _judged_again(recognizer, result), []
    method = recognizer.method
    try:
        photo = result.read()
        found = by_prominence(method.toolkit.find_faces(photo), photo.size)
    except PhotoError as error:
        return IdentifiedPhoto(result.source, str(error), described_by=key), []
    answers = {face: answer for face in found if shortcut and (answer := shortcut.describe(face))}
    if exact := [face for face in found if face not in answers]:
        features = method.describe(exact)
        answers.update(zip(exact, zip(features, recognizer.identify(features), strict=True), strict=True))
    verdicts = one_face_per_name([answers[face][1] for face in found])
    faces = (IdentifiedFace(f.in_photo, f.covered, answers[f][0], v) for f, v in zip(found, verdicts, strict=True))
    return IdentifiedPhoto(result.source, None, photo.size, tuple(faces), key), found


def _judged_again(recognizer: Recognizer, result: IdentifiedPhoto) -> IdentifiedPhoto:
    verdicts = one_face_per_name(recognizer.identify([face.features for face in result.faces]))
    judged = (replace(face, verdict=verdict) for face, verdict in zip(result.faces, verdicts, strict=True))
    return replace(result, faces=tuple(judged))
