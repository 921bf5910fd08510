"""Writing names into XMP sidecars, so that other programs share them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from facelens.archive import name_sync
from facelens.compute.parallel import batches
from facelens.errors import PhotoError
from facelens.files import rewrite_file
from facelens.library.faces import FaceRecord, faces_in_photo
from facelens.library.history import Edit, editing
from facelens.library.people import require_person
from facelens.library.photos import MISSING, StoredPhoto, photos_showing, photos_with_ids
from facelens.metadata.xmp.files import read_sidecar, sidecar_of
from facelens.metadata.xmp.packet import XmpError
from facelens.metadata.xmp.regions import PhotoXmp, Region
from facelens.metadata.xmp.writing import FaceToWrite, starting_packet, write_names
from facelens.names import clean_name
from facelens.progress import Progress, Step, silent
from facelens.vision.photos import file_header
from facelens.workflows.workspace import Workspace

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


def write_sidecars(workspace: Workspace, names: Sequence[str] = (), progress: Progress = silent) -> Iterator[Sidecar]:
    """Write everyone's names beside each photo that shows any of `names`, or beside every photo that has a name."""
    with workspace.library.read() as db:
        people = [[require_person(db, name)] for name in names] or [[]]
        photos = {photo.id: photo for own in people for photo in photos_showing(db, own)}
        photos |= photos_with_ids(db, name_sync.photos_with_xmp_names(db, list(map(clean_name, names))))
    step = None
    for number, batch in enumerate(batches(list(photos.values()), _PHOTOS_AT_ONCE)):
        progress(Step("Writing sidecars", number * _PHOTOS_AT_ONCE, len(photos)))
        with editing(workspace.library, "Read names from XMP", step) as edit:
            results = [result for photo in batch for result in _sidecars_of(edit, photo)]
        step = edit.step
        yield from results


def _sidecars_of(edit: Edit, photo: StoredPhoto) -> list[Sidecar]:
    faces = faces_in_photo(edit.db, photo.id) if photo.duration is None else []
    named = any(face.named for face in faces)
    if not named and not any(name_sync.overruled_names(edit.db, face) for face in faces):
        return []
    present = photo.present_paths()
    if named and photo.files and not present:
        return [Sidecar(photo.paths[0], error=MISSING)]
    # Every copy is read before any is written, so that a correction in one reaches the others.
    results = [_take_corrections(edit, photo, path) for path in present]
    results = [result if result.error else _write(edit, photo, result) for result in results]
    return [result for result in results if named or result.written or result.error]


def _take_corrections(edit: Edit, photo: StoredPhoto, path: Path) -> Sidecar:
    """Names for faces that have none are left to a scan, which checks them against the people it knows."""
    faces = faces_in_photo(edit.db, photo.id)
    try:
        xmp = _read(path, photo)
    except (OSError, PhotoError) as error:
        return Sidecar(path, error=f"The photo cannot be read: {error}.")
    claims, problem = _claims(xmp, faces)
    named = [face for face in faces if face.named]
    taken = name_sync.read_names(edit, photo.id, path, claims, complete=bool(xmp.sidecar) and not problem, only=named)
    return Sidecar(path, sidecar_of(path), taken=tuple(taken))


def _write(edit: Edit, photo: StoredPhoto, result: Sidecar) -> Sidecar:
    assert result.path is not None
    faces, waiting = faces_in_photo(edit.db, photo.id), name_sync.offers(edit.db, photo.id)
    settled = [face for face in faces if all(offer.face != face.id for offer in waiting)]
    overruled = {face.id: name_sync.overruled_names(edit.db, face) for face in settled}
    try:
        xmp = _read(result.photo, photo)
        if not xmp.sidecar and read_sidecar(result.path).strip():
            raise XmpError(xmp.problem)
        packet = starting_packet(xmp, [face.detection for face in faces])
        before = packet.to_bytes()
        to_write = [FaceToWrite(face.detection, face.current_name, overruled[face.id]) for face in settled]
        write_names(packet, xmp.frame, to_write, [face.detection for face in faces if face not in settled])
        written = packet.to_bytes() != before or (not xmp.sidecar and any(face.named for face in settled))
        if written:
            rewrite_file(result.path, packet.to_bytes())
    except XmpError as error:
        return replace(result, error=f"{error} It was left as it is.")
    except (OSError, PhotoError) as error:
        return replace(result, error=f"The sidecar cannot be written: {getattr(error, 'strerror', None) or error}.")
    claims = _claims(replace(xmp, sidecar=packet), faces)[0]
    told = [f.id for f in settled if f.named or f.id not in claims or claims[f.id].names[0] in overruled[f.id]]
    name_sync.note_written(edit.db, result.photo, told, claims)
    return replace(result, written=written, error=_WAITING if any(offer.current for offer in waiting) else None)


def _read(path: Path, photo: StoredPhoto) -> PhotoXmp:
    with file_header(path) as image:
        return PhotoXmp.read(path, image, photo.size)


def _claims(xmp: PhotoXmp, faces: Sequence[FaceRecord]) -> tuple[dict[int, Region], str | None]:
    regions, problem = xmp.regions([face.detection for face in faces if face.seen])
    return name_sync.regions_by_face(regions, faces), problem
