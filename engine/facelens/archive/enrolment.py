"""Adding people's faces to the library."""

import itertools
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from facelens.archive.batching import timed_batches
from facelens.archive.index import FeatureIndex
from facelens.archive.screening import Screening
from facelens.archive.upkeep import follow_files
from facelens.compute.parallel import parallel_map
from facelens.errors import FaceLensError, PhotoError
from facelens.features.occlusion import is_covered
from facelens.features.side_on import profile_share
from facelens.library import faces as library_faces
from facelens.library.answers import name_faces, vouch_for_faces
from facelens.library.erased import ErasedPictures, erased_name
from facelens.library.faces import SMALLEST_ENROLLED, FoundBy, PackedFace
from facelens.library.history import Edit, editing
from facelens.library.people import find_person, is_recognised, near_names, person_name
from facelens.library.photo_files import PhotoFile, PhotoRecord, file_stamp
from facelens.library.photos import add_photo, photo_size
from facelens.metadata.dates import photo_date
from facelens.names import clean_name
from facelens.progress import Progress, counted
from facelens.recognition.scoring import LEAST_QUALITY
from facelens.vision.faces import Face
from facelens.vision.photos import Photo, read_photo

_SCREENED_AT_ONCE = 40


@dataclass(frozen=True)
class Enrolment:
    """What became of one photo. With `several_faces`, it was skipped until the user picks one.

    One that is `held` seems to show somebody else, and was skipped until the user says that they are sure. It
    may be of a `namesake` of the person who has the name.
    """

    path: Path
    name: str | None
    error: str | None = None
    added: bool = False
    several_faces: bool = False
    note: str | None = None
    held: bool = False
    namesake: bool = False

    def as_json(self) -> dict[str, Any]:
        outcome = {"error": self.error, "added": self.added, "note": self.note, "held": self.held}
        return {"path": str(self.path), "name": self.name} | outcome


class _Name(NamedTuple):
    """A name as the library spells it, and whose it is. With a `refusal`, its photos are not enrolled."""

    name: str | None
    person: int | None = None
    refusal: str | None = None
    held: bool = False


@dataclass(frozen=True)
class _Read:
    """A photo that has been looked at, with the faces that could be the person's each with a remark or none."""

    outcome: Enrolment
    photo: PhotoRecord | None = None
    faces: tuple[tuple[PackedFace, str | None], ...] = ()


def enrol_each(
    index: FeatureIndex,
    photos: Sequence[tuple[Path, str | None]],
    progress: Progress,
    vouched: Collection[str] = (),
    namesakes: bool = True,
) -> Iterator[Enrolment]:
    """Enrol each (path, name), giving its outcome once it is safely stored.

    Nothing is held back for a name that the user has `vouched` for. `namesakes` is as for `Screening`.
    """
    with index.library.read() as db:
        known = library_faces.enrolled_photos(db)
        names = {name: _resolved(db, name, name in vouched) for name in {name for _, name in photos}}
        erased = ErasedPictures(db)
    sure = {names[name].name for name in vouched if name in names}
    models = index.models

    def examine(item: tuple[Path, str | None]) -> _Read:
        path, written = item
        name, person, refusal, held = names[written]
        if refusal:
            return _Read(Enrolment(path, name, refusal, held=held))
        try:
            photo = read_photo(path)
            record = photo_record(photo, path)
            if (photo.digest, person) in known:
                return _Read(Enrolment(path, name), record)
            faces = models.detector.find(photo)
            if not faces:
                raise PhotoError("No face was found.")
        except PhotoError as error:
            return _Read(Enrolment(path, name, str(error)))
        if name not in sure and not (faces := [face for face in faces if not erased.shown_by(face, photo.size)]):
            return _Read(Enrolment(path, name, "It shows someone who was erased from this library.", held=True))
        packed = zip(index.pack(faces), map(_remark, faces), strict=True)
        return _Read(Enrolment(path, name), record, tuple(packed))

    step = None
    screening = Screening(index, namesakes)
    reads = _with_one_face(screening, counted(parallel_map(examine, photos), "Enrolling", len(photos), progress))
    for batch in timed_batches(_screened(screening, reads, sure)):
        outcomes = [read.outcome for read in batch]
        if any(read.photo for read in batch):
            with editing(index.library, "Add photos", step) as edit:
                outcomes = [_store(edit, read, read.outcome.name in sure) for read in batch]
            step = edit.step
        yield from outcomes


def store_shots(
    edit: Edit, person: int, shots: Sequence[tuple[Photo, PackedFace]], path: Path | None = None
) -> list[int]:
    """Enrol faces that the user has pointed out, and return their numbers."""
    stored = []
    for photo, face in shots:
        photo_id, face = _placed(edit.db, photo_record(photo, path), face)
        same = library_faces.same_face(library_faces.faces_in_photo(edit.db, photo_id), face.in_photo.box)
        stored.append(same.id if same else library_faces.add_face(edit.db, photo_id, face, FoundBy.USER))
    name_faces(edit, stored, person)
    return stored


def photo_record(photo: Photo, path: Path | None) -> PhotoRecord:
    file = PhotoFile(Path(os.path.abspath(path)), file_stamp(path)) if path else None  # noqa: PTH100 (keeps links)
    with photo.header() as header:
        return PhotoRecord(photo.digest, photo.size, photo_date(path, header), file)


def _placed(db: Connection, record: PhotoRecord, face: PackedFace) -> tuple[int, PackedFace]:
    """The photo's number, and the face in its pixels. The file may be a smaller copy of a photo that is known."""
    photo = add_photo(db, record)
    follow_files(db, [photo])
    return photo, face.scaled(max(photo_size(db, photo)) / max(record.size))


def _resolved(db: Connection, written: str | None, vouched: bool) -> _Name:
    if written is None:
        return _Name(None, refusal="It is not in a person's folder, so it has no name.")
    try:
        if person := find_person(db, written):
            name = person_name(db, person)
            if is_recognised(db, person):
                return _Name(name, person)
            return _Name(name, refusal=f"{name} is not to be recognised, so their photos are left out.")
    except FaceLensError as error:
        return _Name(written, refusal=str(error))
    name = clean_name(written)
    if not vouched and erased_name(db, name):
        return _Name(name, refusal=f"Someone called {name} was erased from this library.", held=True)
    if not vouched and (near := near_names(db, name)):
        return _Name(
            name, refusal=f"The library has “{near[0]}”. If that is this person, spell the name so.", held=True
        )
    return _Name(name)


def _with_one_face(screening: Screening, reads: Iterable[_Read]) -> Iterator[_Read]:
    """Choose among several faces. Those photos wait for the person's others, which show what to look for."""
    for name, own in itertools.groupby(reads, key=lambda read: read.outcome.name):
        others = list[PackedFace]()
        crowded = list[_Read]()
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


def _screened(screening: Screening, reads: Iterable[_Read], sure: Collection[str | None]) -> Iterator[_Read]:
    """Hold back the faces that are not their person's, judging each person's photos some dozens at a time."""
    for name, own in itertools.groupby(reads, key=lambda read: read.outcome.name):
        if name in sure:
            yield from own
        while batch := list(itertools.islice(own, _SCREENED_AT_ONCE)):
            faces = [read.faces[0][0] for read in batch if read.faces]
            objections = iter(screening.judge(name, faces) if name and faces else ())
            for read in batch:
                if not read.faces or not (objection := next(objections)):
                    yield read
                elif objection.holds:
                    yield _Read(replace(read.outcome, error=objection.text, held=True, namesake=objection.namesake))
                else:
                    yield replace(read, faces=((read.faces[0][0], objection.text),))


def _store(edit: Edit, read: _Read, sure: bool) -> Enrolment:
    outcome = read.outcome
    if read.photo is None or outcome.name is None:
        return outcome
    if not read.faces:
        follow_files(edit.db, [add_photo(edit.db, read.photo)])
        return outcome
    face, note = read.faces[0]
    photo, face = _placed(edit.db, read.photo, face)
    same = library_faces.same_face(library_faces.faces_in_photo(edit.db, photo), face.in_photo.box)
    if same and same.named:
        if same.person == find_person(edit.db, outcome.name):
            return outcome
        return replace(outcome, error=f"This face is already enrolled as {same.name}.")
    stored = [same.id if same else library_faces.add_face(edit.db, photo, face, FoundBy.USER)]
    name_faces(edit, stored, outcome.name, new=True)
    if sure:
        vouch_for_faces(edit, stored)
    return replace(outcome, added=True, note=note)


def _remark(face: Face) -> str | None:
    if face.in_photo.side < SMALLEST_ENROLLED:
        return "The face is too small to recognise anyone by. Add a larger photo too."
    if face.reading and face.reading.quality < LEAST_QUALITY:
        poor = "turned too far aside" if profile_share(face) else "too blurred or too dark"
        return f"The face is {poor} to recognise anyone by. Add a clear photo too."
    return f"About {face.covered:.0%} of the face is covered. Add a clear photo too." if is_covered(face) else None


@dataclass(frozen=True)
class Clash:
    """Who the library already takes the face for, and the person who already has the name, in their own spelling."""

    face_of: str | None
    name_of: str | None


def find_clash(index: FeatureIndex, name: str, faces: Sequence[Face]) -> Clash:
    recognizer = index.recognizer()
    verdicts = recognizer.identify(recognizer.method.describe(faces))
    names = [verdict.name for verdict in verdicts if verdict.name]
    face_of = max(names, key=names.count) if 2 * len(names) >= len(faces) > 0 else None
    with index.library.read() as db:
        person = find_person(db, name) if name.strip() else None
        return Clash(face_of, person_name(db, person) if person else None)
