"""Adding people's faces to the library."""

import itertools
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from facelens.archive.screening import Screening
from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError, UsageError
from facelens.features.occlusion import is_covered
from facelens.library import faces as library_faces
from facelens.library.answers import name_faces, vouch_for_faces
from facelens.library.faces import SMALLEST_ENROLLED, PackedFace, Status
from facelens.library.history import Edit, editing
from facelens.library.photos import PhotoRecord, add_photo
from facelens.names import clean_name
from facelens.progress import Progress, counted, silent
from facelens.recognition.scoring import LEAST_QUALITY
from facelens.vision.faces import Face
from facelens.vision.photo_files import as_paths, find_labelled_photos, find_photos, name_in_file
from facelens.vision.photos import Photo, read_photo
from facelens.workflows.people import people
from facelens.workflows.workspace import Workspace

T = TypeVar("T")

_COMMIT_SECONDS = 0.5
_SCREENED_AT_ONCE = 40


@dataclass(frozen=True)
class Enrolment:
    """What became of one photo. With `several_faces`, it was skipped until the user picks one.

    One that is `held` seems to show somebody else, and was skipped until the user says that they are sure.
    """

    path: Path
    name: str | None
    error: str | None = None
    added: bool = False
    several_faces: bool = False
    note: str | None = None
    held: bool = False

    def as_json(self) -> dict[str, Any]:
        outcome = {"error": self.error, "added": self.added, "note": self.note, "held": self.held}
        return {"path": str(self.path), "name": self.name} | outcome


@dataclass(frozen=True)
class _Read:
    """A photo that has been looked at, with the faces that could be the person's each with a remark or none."""

    outcome: Enrolment
    photo: PhotoRecord | None = None
    faces: tuple[tuple[PackedFace, str | None], ...] = ()


def enroll(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path],
    name: str | None = None,
    progress: Progress = silent,
    sure: bool = False,
    names_from_files: bool = False,
) -> list[Enrolment]:
    """Enrol the pictures at or under `paths` as `name`. Without a name, each path is a folder of people's folders.

    With `names_from_files`, each file is named after its person. Unless the caller is `sure`, photos that seem to
    show somebody else are held back.
    """
    return list(enroll_each(workspace, label_photos(paths, name, names_from_files), progress, sure))


def label_photos(
    paths: str | Path | Iterable[str | Path], name: str | None, from_files: bool = False
) -> list[tuple[Path, str | None]]:
    if from_files:
        if name is not None:
            raise UsageError("Give one name, or take the names from the files, but not both.")
        return [(path, name_in_file(path)) for path in find_photos(as_paths(paths))]
    if name is not None:
        name = clean_name(name)
        return [(path, name) for path in find_photos(as_paths(paths))]
    folders = as_paths(paths)
    for path in folders:
        if path.is_file():
            raise UsageError(f"{path} is a file. Give the person's name, or a folder with a sub-folder per person.")
    return [labelled for folder in folders for labelled in find_labelled_photos(folder)]


def enroll_each(
    workspace: Workspace, photos: Sequence[tuple[Path, str | None]], progress: Progress = silent, sure: bool = False
) -> Iterator[Enrolment]:
    """Enrol each (path, name), giving its outcome once it is safely stored."""
    with workspace.library.read() as db:
        known = library_faces.enrolled_photos(db)
    models = workspace.models

    def examine(item: tuple[Path, str | None]) -> _Read:
        path, name = item
        try:
            if name is None:
                raise PhotoError("It is not in a person's folder, so it has no name.")
            name = clean_name(name)
            photo = read_photo(path)
            record = PhotoRecord.of(photo, path)
            if (photo.digest, name) in known:
                return _Read(Enrolment(path, name), record)
            faces = models.detector.find(photo)
            if not faces:
                raise PhotoError("No face was found.")
        except (PhotoError, UsageError) as error:
            return _Read(Enrolment(path, name, str(error)))
        packed = zip(workspace.index.pack(faces), map(_remark, faces), strict=True)
        return _Read(Enrolment(path, name), record, tuple(packed))

    step, screening = None, Screening(workspace.index)
    reads = _with_one_face(screening, counted(parallel_map(examine, photos), "Enrolling", len(photos), progress))
    for batch in timed_batches(reads if sure else _screened(screening, reads)):
        outcomes = [read.outcome for read in batch]
        if any(read.photo for read in batch):
            with editing(workspace.library, "Add photos", step) as edit:
                outcomes = [_store(edit, read, sure) for read in batch]
            step = edit.step
        yield from outcomes


def enroll_faces(
    workspace: Workspace, name: str, shots: Sequence[tuple[Photo, Face]], path: Path | None = None
) -> None:
    """Enrol faces that the user has pointed out. One that was enrolled as someone else is corrected."""
    packed = workspace.index.pack([face for _, face in shots])
    with editing(workspace.library, f"Add {clean_name(name)}") as edit:
        store_shots(edit, name, [(photo, face) for (photo, _), face in zip(shots, packed, strict=True)], path)


def store_shots(
    edit: Edit, name: str, shots: Sequence[tuple[Photo, PackedFace]], path: Path | None = None
) -> list[int]:
    stored = []
    for photo, face in shots:
        photo_id = add_photo(edit.db, PhotoRecord.of(photo, path))
        twin = library_faces.same_face(library_faces.faces_in_photo(edit.db, photo_id), face.in_photo.box)
        stored.append(twin.id if twin else library_faces.add_face(edit.db, photo_id, face, Status.BLANK))
    name_faces(edit, stored, name)
    return stored


def timed_batches(items: Iterable[T]) -> Iterator[list[T]]:
    """About half a second's worth at a time: little is lost to a cancel, and little time to committing."""
    batch, started = [], time.monotonic()
    for item in items:
        batch.append(item)
        if time.monotonic() - started > _COMMIT_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    yield batch


def _with_one_face(screening: Screening, reads: Iterable[_Read]) -> Iterator[_Read]:
    """Choose among several faces. Those photos wait for the person's others, which show what to look for."""
    for name, own in itertools.groupby(reads, key=lambda read: read.outcome.name):
        others, crowded = list[PackedFace](), list[_Read]()
        for read in own:
            if len(read.faces) > 1:
                crowded.append(read)
                continue
            others = [*others[-_SCREENED_AT_ONCE:], *(face for face, _ in read.faces)]
            yield read
        if not crowded or name is None:
            continue
        photos = [(read.photo.size, [face for face, _ in read.faces]) for read in crowded if read.photo]
        for read, index in zip(crowded, screening.choose(name, photos, others), strict=True):
            if index is None:
                error = f"It shows several faces ({len(read.faces)}), and none is clearly {name}."
                yield _Read(replace(read.outcome, error=error, several_faces=True))
            else:
                yield replace(read, faces=(read.faces[index],))


def _screened(screening: Screening, reads: Iterable[_Read]) -> Iterator[_Read]:
    """Hold back the faces that are not their person's, judging each person's photos some dozens at a time."""
    for name, own in itertools.groupby(reads, key=lambda read: read.outcome.name):
        while batch := list(itertools.islice(own, _SCREENED_AT_ONCE)):
            faces = [read.faces[0][0] for read in batch if read.faces]
            objections = iter(screening.judge(name, faces) if name and faces else ())
            for read in batch:
                if not read.faces or not (objection := next(objections)):
                    yield read
                elif objection.holds:
                    yield _Read(replace(read.outcome, error=objection.text, held=True))
                else:
                    yield replace(read, faces=((read.faces[0][0], objection.text),))


def _store(edit: Edit, read: _Read, sure: bool) -> Enrolment:
    outcome = read.outcome
    if read.photo is None or outcome.name is None:
        return outcome
    photo = add_photo(edit.db, read.photo)
    if not read.faces:
        return outcome
    face, note = read.faces[0]
    twin = library_faces.same_face(library_faces.faces_in_photo(edit.db, photo), face.in_photo.box)
    if twin and twin.named:
        clash = None if twin.name == outcome.name else f"This face is already enrolled as {twin.name}."
        return replace(outcome, error=clash)
    stored = [twin.id if twin else library_faces.add_face(edit.db, photo, face, Status.BLANK)]
    name_faces(edit, stored, outcome.name)
    if sure:
        vouch_for_faces(edit, stored)
    return replace(outcome, added=True, note=note)


def _remark(face: Face) -> str | None:
    if face.in_photo.side < SMALLEST_ENROLLED:
        return "The face is too small to recognise anyone by. Add a larger photo too."
    if face.reading and face.reading.quality < LEAST_QUALITY:
        return "The face is too blurred or too dark to recognise anyone by. Add a clear photo too."
    return f"About {face.covered:.0%} of the face is covered. Add a clear photo too." if is_covered(face) else None


@dataclass(frozen=True)
class Clash:
    """Who the library already takes the face for, and the person who already has the name, in their own spelling."""

    face_of: str | None
    name_of: str | None


def find_clash(workspace: Workspace, name: str, faces: Sequence[Face]) -> Clash:
    """`name` may still be empty."""
    recognizer = workspace.index.recognizer()
    verdicts = recognizer.identify(recognizer.method.describe(faces))
    names = [verdict.name for verdict in verdicts if verdict.name]
    face_of = max(names, key=names.count) if 2 * len(names) >= len(faces) > 0 else None
    wanted = clean_name(name) if name.strip() else ""
    namesakes = [person.name for person in people(workspace) if person.name.casefold() == wanted.casefold()]
    return Clash(face_of, wanted if wanted in namesakes else next(iter(namesakes), None))
