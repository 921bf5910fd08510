"""Writing names into XMP sidecars, so that other programs share them.

Files are read and written between the library's transactions, so a slow drive holds up nobody else.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from facelens.archive import name_sync
from facelens.archive.erasure.files import remove_erased_names
from facelens.archive.finding import Search, timeline
from facelens.compute.parallel import batches
from facelens.errors import PhotoError
from facelens.files import remove_scratch_sidecars, rewrite_file
from facelens.library.database import Library
from facelens.library.faces import FaceRecord, faces_in_photo
from facelens.library.file_names import photos_with_file_names, waiting_names
from facelens.library.history import Edit, editing
from facelens.library.people import Who, person_name
from facelens.library.photos import MISSING, StoredPhoto, note_own_sidecars, photos_with_ids
from facelens.metadata.xmp.files import read_sidecar, sidecars_to_write
from facelens.metadata.xmp.packet import XmpError
from facelens.metadata.xmp.regions import PhotoXmp, Region
from facelens.metadata.xmp.writing import FaceToWrite, starting_packet, write_names
from facelens.progress import Progress, Step
from facelens.vision.photos import file_header

_PHOTOS_AT_ONCE = 50
_WAITING = "A name in its XMP differs from the library’s, and was left as it is. Answer it in Review."


@dataclass(frozen=True)
class Sidecar:
    """What became of one photo's sidecar. It is not `written` if it already said the same.

    `taken` are names that were corrected in another program, and that the library now has too.
    """

    photo: Path
    path: Path | None = None
    written: bool = False
    error: str | None = None
    taken: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        files = {"path": str(self.photo), "sidecar": str(self.path) if self.path else None}
        return files | {"written": self.written, "error": self.error, "names": self.taken}


@dataclass
class _File:
    """One file of a photo, on its way through the steps. It has no `xmp` once a step has failed."""

    photo: StoredPhoto
    has_names: bool
    result: Sidecar
    xmp: PhotoXmp | None = None


@dataclass(frozen=True)
class _Names:
    """A photo's `faces`, and by id those that are to be written, which are all that do not wait in Review."""

    faces: list[FaceRecord]
    settled: dict[int, FaceToWrite]
    disputed: bool


def write_sidecars(library: Library, people: Sequence[Who], progress: Progress) -> Iterator[Sidecar]:
    with library.read() as db:
        found = timeline(db, Search(people, any_of=True, with_hidden=True))
        photos = photos_with_ids(db, found.rows["id"].tolist())
        photos |= photos_with_ids(db, photos_with_file_names(db, [person_name(db, who) for who in people]))
    stills = [photo for photo in photos.values() if photo.duration is None]
    for folder in {path.parent for photo in stills for path in photo.paths}:
        remove_scratch_sidecars(folder)
    step = None
    for number, batch in enumerate(batches(stills, _PHOTOS_AT_ONCE)):
        progress(Step("Writing sidecars", number * _PHOTOS_AT_ONCE, len(stills)))
        files = _read_files(library, batch)
        if readable := [file for file in files if file.xmp]:
            # Every copy is read before any is written, so that a correction in one reaches the others.
            with editing(library, "Read names from XMP", step) as edit:
                for file in readable:
                    _take_corrections(edit, file)
                names = {file.photo.id: _names(edit.db, file.photo.id) for file in readable}
            step = edit.step
            for file in readable:
                _write(library, file, names[file.photo.id])
            with library.write() as db:
                for file in readable:
                    _note_written(db, file, names[file.photo.id])
        yield from (file.result for file in files if file.has_names or file.result.written or file.result.error)


def _read_files(library: Library, photos: Sequence[StoredPhoto]) -> list[_File]:
    """The files of those photos that have a name to write or to take out."""
    with library.read() as db:
        faces = {photo.id: faces_in_photo(db, photo.id) for photo in photos}
        named = {photo for photo, own in faces.items() if any(face.named for face in own)}
        overruled = {photo for photo, own in faces.items() if any(name_sync.overruled_names(db, face) for face in own)}
    files = []
    for photo in (photo for photo in photos if photo.id in named | overruled):
        present = photo.present_paths()
        if photo.id in named and photo.files and not present:
            files.append(_File(photo, True, Sidecar(photo.paths[0], error=MISSING)))
        for path in present:
            try:
                files.append(_File(photo, photo.id in named, Sidecar(path), _read(path, photo)))
            except (OSError, PhotoError) as error:
                files.append(
                    _File(photo, photo.id in named, Sidecar(path, error=f"The photo cannot be read: {error}."))
                )
    return files


def _take_corrections(edit: Edit, file: _File) -> None:
    """Names for faces that have none are left to a scan, which checks them against the people it knows."""
    assert file.xmp
    faces = faces_in_photo(edit.db, file.photo.id)
    regions, problem = _regions(edit.db, file.xmp, faces)
    complete = bool(file.xmp.sidecar) and not problem
    named = [face for face in faces if face.named]
    taken = name_sync.read_names(edit, file.photo.id, file.result.photo, regions, complete, only=named)
    file.result = replace(file.result, taken=tuple(taken))


def _names(db: Connection, photo: int) -> _Names:
    faces = faces_in_photo(db, photo)
    waiting = waiting_names(db, photo)
    settled = {
        face.id: FaceToWrite(face.detection, face.current_name, name_sync.overruled_names(db, face))
        for face in faces
        if all(each.face != face.id for each in waiting)
    }
    return _Names(faces, settled, any(each.current for each in waiting))


def _write(library: Library, file: _File, names: _Names) -> None:
    result = file.result
    file.xmp = None
    targets = sidecars_to_write(result.photo)
    written = False
    try:
        # The newest is read first next time, so the one that is noted here comes last.
        for target in reversed(targets):
            xmp, changed = _write_sidecar(library, result.photo, file.photo, target, names)
            written = written or changed
    except XmpError as error:
        file.result = replace(result, path=target, error=f"{error} It was left as it is.")
    except (OSError, PhotoError) as error:
        reason = getattr(error, "strerror", None) or error
        file.result = replace(result, path=target, error=f"The sidecar cannot be written: {reason}.")
    else:
        file.xmp = xmp
        file.result = replace(result, path=targets[0], written=written, error=_WAITING if names.disputed else None)


def _write_sidecar(
    library: Library, path: Path, photo: StoredPhoto, sidecar: Path, names: _Names
) -> tuple[PhotoXmp, bool]:
    """What the file says afterwards, and whether it had to change."""
    # Read again, since another program may have written meanwhile.
    xmp = _read(path, photo, sidecar)
    if not xmp.sidecar and read_sidecar(sidecar).strip():
        raise XmpError(xmp.problem)
    packet = starting_packet(xmp, [face.detection for face in names.faces])
    before = packet.to_bytes()
    with library.read() as db:
        remove_erased_names(db, packet, xmp.frame, photo.id, xmp.embedded.texts() if xmp.embedded else ())
    settled = list(names.settled.values())
    write_names(packet, xmp.frame, settled, [face.detection for face in names.faces if face.id not in names.settled])
    changed = packet.to_bytes() != before or (not xmp.sidecar and any(face.name for face in settled))
    if changed:
        rewrite_file(sidecar, packet.to_bytes())
    return replace(xmp, sidecar=packet), changed


def _note_written(db: Connection, file: _File, names: _Names) -> None:
    if file.result.written:
        note_own_sidecars(db, file.photo.id)
    if file.xmp:
        regions, _ = _regions(db, file.xmp, names.faces)
        told = [
            face
            for face, wanted in names.settled.items()
            if wanted.name or face not in regions or regions[face].names[0] in wanted.overruled
        ]
        name_sync.note_written(db, file.result.photo, told, regions)


def _read(path: Path, photo: StoredPhoto, sidecar: Path | None = None) -> PhotoXmp:
    with file_header(path) as image:
        return PhotoXmp.read(path, image, photo.size, sidecar)


def _regions(db: Connection, xmp: PhotoXmp, faces: Sequence[FaceRecord]) -> tuple[dict[int, Region], str | None]:
    regions, problem = xmp.regions([face.detection for face in faces if face.seen])
    return name_sync.regions_by_face(db, regions, faces), problem
