"""Copying photos out of the library, as they are or with faces blurred."""

import filecmp
import itertools
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from facelens.archive.blurring import Blurring, find_heads, require_detector
from facelens.archive.erasure.files import remove_erased_names
from facelens.archive.index import FeatureIndex
from facelens.archive.places import file_of
from facelens.compute.parallel import parallel_map
from facelens.errors import PhotoError
from facelens.files import atomic_path
from facelens.library.faces import faces_in_photo
from facelens.library.people import Who, require_person
from facelens.library.photos import StoredPhoto, photos_with_ids
from facelens.metadata.xmp.embedding import jpeg_with_xmp
from facelens.metadata.xmp.files import possible_sidecars, sidecar_of
from facelens.metadata.xmp.packet import Packet, XmpError
from facelens.metadata.xmp.regions import Frame, PhotoXmp
from facelens.metadata.xmp.writing import FaceToWrite, starting_packet, write_names
from facelens.progress import Progress, counted
from facelens.vision.photos import encode_jpeg, file_header, read_photo


@dataclass(frozen=True)
class Copy:
    """`target` is None if the photo could not be copied."""

    source: Path | None
    target: Path | None = None
    error: str | None = None


@dataclass(frozen=True)
class Sharing:
    """Unless `sharp` is None, everybody else is blurred, or else as the user has set it in a photo's `blurrings`.

    `with_names` puts the names and the date into the copies.
    """

    sharp: Sequence[Who] | None
    blurrings: Mapping[int, Blurring]
    with_names: bool


@dataclass(frozen=True)
class _Made:
    """A copy's `name` and `content`, which is None if it is the source's. It may need a `sidecar`."""

    source: Path
    name: str
    content: bytes | None = None
    sidecar: bytes | None = None


def export_photos(
    index: FeatureIndex, photos: Sequence[int], folder: Path, sharing: Sharing, progress: Progress
) -> Iterator[Copy]:
    with index.library.read() as db:
        stored = photos_with_ids(db, photos)
        sharp = {require_person(db, who) for who in sharing.sharp or ()}
    if sharing.sharp is not None:
        require_detector(index)
    folder.mkdir(parents=True, exist_ok=True)

    def make(number: int) -> _Made | Copy:
        photo = stored.get(number)
        try:
            source = file_of(photo)
            assert photo
            if sharing.sharp is not None:
                blurring = sharing.blurrings.get(number) or find_heads(index, photo).sparing(sharp)
                return _blurred(photo, source, blurring, sharing.with_names)
            if sharing.with_names and photo.duration is None:
                return _named(index, photo, source)
            return _Made(source, source.name)
        except (PhotoError, XmpError) as error:
            return Copy(photo.path if photo else None, error=str(error))

    for made in counted(parallel_map(make, photos), "Copying photos", len(photos), progress):
        yield made if isinstance(made, Copy) else Copy(made.source, _put(made, folder))


def _blurred(photo: StoredPhoto, source: Path, blurring: Blurring, with_names: bool) -> _Made:
    """A JPEG with none of the source's metadata, which may hold a small sharp picture or the blurred people's names."""
    if blurring.error:
        raise PhotoError(blurring.error)
    content = encode_jpeg(blurring.applied_to(read_photo(source, None)))
    if not with_names:
        return _Made(source, f"{source.stem}.jpg", content)
    faces = [FaceToWrite(head.place, head.name, set()) for head in blurring.heads if head.name and not head.blurred]
    packet = Packet(b"")
    write_names(packet, Frame(1, blurring.size), faces, [])
    return _with_packet(_Made(source, f"{source.stem}.jpg", content), packet, photo)


def _named(index: FeatureIndex, photo: StoredPhoto, source: Path) -> _Made:
    with file_header(source) as header:
        xmp = PhotoXmp.read(source, header, photo.size)
        is_jpeg = header.format in ("JPEG", "MPO")
    with index.library.read() as db:
        faces = faces_in_photo(db, photo.id)
        packet = starting_packet(xmp.without_sidecar(), [face.detection for face in faces])
        packet.remove_regions()
        remove_erased_names(db, packet, xmp.frame, photo.id, packet.texts())
    write_names(packet, xmp.frame, [FaceToWrite(face.detection, face.name, set()) for face in faces if face.named], [])
    return _with_packet(_Made(source, source.name, source.read_bytes() if is_jpeg else None), packet, photo)


def _with_packet(made: _Made, packet: Packet, photo: StoredPhoto) -> _Made:
    """Inside a JPEG, where Lightroom looks for it, and else beside the copy."""
    if photo.date:
        packet.set_date(str(photo.date))
    if made.content and (content := jpeg_with_xmp(made.content, packet.to_bytes())):
        return _Made(made.source, made.name, content)
    return _Made(made.source, made.name, made.content, packet.to_bytes())


def _put(made: _Made, folder: Path) -> Path:
    def is_there(target: Path) -> bool:
        return filecmp.cmp(made.source, target, False) if made.content is None else target.read_bytes() == made.content

    target = _free_name(folder / made.name, is_there)
    if not target.exists():
        with atomic_path(target) as scratch:
            if made.content is None:
                shutil.copy2(made.source, scratch)
            else:
                scratch.write_bytes(made.content)
    if made.sidecar and not any(each.exists() for each in possible_sidecars(target)):
        with atomic_path(sidecar_of(target)) as scratch:
            scratch.write_bytes(made.sidecar)
    return target


def _free_name(wanted: Path, is_there: Callable[[Path], bool]) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem} ({number})") for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not path.exists() or is_there(path))
