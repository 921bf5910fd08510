"""Names in and out of XMP, so that other programs share them."""

import html
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PIL import Image

from facelens.errors import PhotoError
from facelens.library import xmp
from facelens.library.erasure import their_faces
from facelens.library.faces import FaceRecord, PackedFace, Status, add_face, faces_in_photo, faces_with_ids
from facelens.library.history import Edit
from facelens.library.naming import name_faces
from facelens.library.people import clean_name, require_person
from facelens.library.photos import StoredPhoto, photos_showing, photos_with_ids
from facelens.library.sorting import rejected_in_photo
from facelens.progress import Progress, counted, silent
from facelens.vision.faces import Box, overlap
from facelens.vision.photos import open_image
from facelens.workflows.workspace import Workspace

MISSING = "The photo is no longer there, or has changed. Plug in its drive, or scan its folder again."


@dataclass(frozen=True)
class Sidecar:
    """What became of one photo's sidecar. It is not `written` if it already said the same."""

    photo: Path
    path: Path | None = None
    written: bool = False
    error: str | None = None

    def as_json(self) -> dict[str, Any]:
        sidecar = str(self.path) if self.path else None
        return {"path": str(self.photo), "sidecar": sidecar, "written": self.written, "error": self.error}


@dataclass(frozen=True)
class NameHolders:
    """`files` are the sidecars and photos that hold a name, and `unreachable` the photos that could not be read."""

    files: list[Path] = field(default_factory=list)
    unreachable: list[Path] = field(default_factory=list)


def named_regions(path: Path, image: Image.Image, size: tuple[int, int]) -> tuple[list[xmp.Region], str | None]:
    """The sidecar's regions, then those inside the photo that lie elsewhere; and why any could not be read."""
    regions: list[xmp.Region] = []
    problem = None
    for read in (lambda: xmp.read_sidecar(xmp.sidecar_of(path)), lambda: xmp.embedded_xmp(image)):
        try:
            found = xmp.read_regions(packet, xmp.Frame.of(image, size)) if (packet := read()) else []
        except xmp.XmpError as error:
            problem = f"{error} No names were taken from it."
        else:
            regions += [new for new in found if not xmp.coincides(new.box, (r.box for r in regions))]
    return regions, problem


def import_names(
    edit: Edit, photo: int, regions: Sequence[xmp.Region], marked: Mapping[xmp.Region, PackedFace]
) -> list[str]:
    """Name the faces under `regions`, except where the user has decided otherwise. Returns the names given."""
    faces, rejected, names = faces_in_photo(edit.db, photo), rejected_in_photo(edit.db, photo), []
    for region in sorted(regions, key=lambda r: -max((overlap(r.box, face.box) for face in faces), default=0)):
        face = max(faces, key=lambda each: overlap(each.box, region.box), default=None)
        if face and xmp.coincides(region.box, [face.box]):
            faces.remove(face)
            if face.status != Status.UNNAMED or (face.id, region.name) in rejected:
                continue
            name_faces(edit, [face.id], region.name)
        elif region in marked:
            name_faces(edit, [add_face(edit.db, photo, marked[region], Status.BLANK)], region.name)
        else:
            continue
        names.append(region.name)
    return names


def write_sidecars(workspace: Workspace, names: Sequence[str] = (), progress: Progress = silent) -> Iterator[Sidecar]:
    """Write everyone's names beside each photo that shows any of `names`, or beside every photo that has a name."""
    with workspace.library.read() as db:
        found = (
            (photos_showing(db, [require_person(db, name)]) for name in names) if names else [photos_showing(db, [])]
        )
        photos = {photo.id: photo for own in found for photo in own}
    for photo in counted(photos.values(), "Writing sidecars", len(photos), progress):
        with workspace.library.read() as db:
            faces, rejected = {f.id: f for f in faces_in_photo(db, photo.id)}, rejected_in_photo(db, photo.id)
        regions = [xmp.Region(f.name, _upright(f, photo.size)) for f in faces.values() if f.named and f.name]
        wrong = [xmp.Region(name, faces[face].box) for face, name in rejected if not faces[face].named]
        wrong += [xmp.Region(f.name, f.box) for f in faces.values() if f.name and not f.named]
        if not regions and not wrong:
            continue
        present = photo.present_paths()
        yield from (_write(path, photo, regions, wrong) for path in present)
        if regions and photo.files and not present:
            yield Sidecar(photo.paths[0], error=MISSING)


def files_naming(workspace: Workspace, name: str, progress: Progress = silent) -> NameHolders:
    """The person's photos, and their sidecars, whose XMP holds the name or gives their face another."""
    boxes: dict[int, list[Box]] = {}
    with workspace.library.read() as db:
        for face in faces_with_ids(db, their_faces(db, require_person(db, name))):
            boxes.setdefault(face.photo, []).append(face.box)
        photos = photos_with_ids(db, list(boxes)).values()
    holders = NameHolders()
    for photo in counted(photos, "Looking for the name in sidecars", len(photos), progress):
        for path in photo.paths:
            try:
                with open_image(path) as image:
                    frame, packets = xmp.Frame.of(image, photo.size), {path: xmp.embedded_xmp(image)}
                for sidecar in (path.with_name(f"{path.name}.xmp"), path.with_suffix(".xmp")):
                    packets[sidecar] = xmp.read_sidecar(sidecar)
                holders.files.extend(
                    f for f, data in packets.items() if _holds_name(data, frame, name, boxes[photo.id])
                )
            except (OSError, PhotoError, xmp.XmpError):
                holders.unreachable.append(path)
    return NameHolders(list(dict.fromkeys(holders.files)), holders.unreachable)


def _holds_name(packet: bytes, frame: xmp.Frame, name: str, boxes: Sequence[Box]) -> bool:
    """Keywords and captions count too, and so does a region that still has an earlier spelling."""
    text = unicodedata.normalize("NFC", html.unescape(packet.decode(errors="replace")))
    if re.search(rf"(?<!\w){re.escape(clean_name(name))}(?!\w)", text):
        return True
    return any(xmp.coincides(region.box, boxes) for region in xmp.read_regions(packet, frame))


def _upright(face: FaceRecord, size: tuple[int, int]) -> Box:
    x, y, width, height = face.detection.bounds(size)
    return x, y, width, height


def _write(path: Path, photo: StoredPhoto, regions: Sequence[xmp.Region], wrong: Sequence[xmp.Region]) -> Sidecar:
    sidecar = xmp.sidecar_of(path)
    try:
        with open_image(path) as image:
            frame = xmp.Frame.of(image, photo.size)
        return Sidecar(path, sidecar, xmp.write_regions(sidecar, frame, regions, wrong))
    except xmp.XmpError as error:
        return Sidecar(path, sidecar, error=f"{error} It was left as it is.")
    except OSError as error:
        return Sidecar(path, sidecar, error=f"The sidecar cannot be written: {error.strerror or error}.")
