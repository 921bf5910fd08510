"""Erased names in files: taken out of those that FaceLens writes, and listed where other programs put them."""

import html
import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection

from facelens.errors import PhotoError
from facelens.files import remove_scratch_sidecars, rewrite_file
from facelens.library.database import Library
from facelens.library.erased import erased_boxes, erased_names_in, is_barred
from facelens.library.faces import faces_in_photo, faces_with_ids
from facelens.library.people import names_by_number
from facelens.library.photos import StoredPhoto, has_own_sidecars, photos_with_ids, photos_with_own_sidecars
from facelens.metadata.picasa import picasa_sources
from facelens.metadata.xmp.files import embedded_xmp, existing_sidecars, possible_sidecars, read_sidecar
from facelens.metadata.xmp.packet import Packet, XmpError
from facelens.metadata.xmp.regions import SCHEMAS, Frame, coincides
from facelens.names import blanker, spelling
from facelens.vision.photos import file_header


@dataclass(frozen=True)
class NameHolders:
    """`files` still hold the name, and FaceLens did not write them. `unreachable` photos could not be read."""

    files: list[Path] = field(default_factory=list)
    unreachable: list[Path] = field(default_factory=list)


def marked_photos(db: Connection, faces: Sequence[int]) -> list[StoredPhoto]:
    """The photos whose files may name these faces."""
    photos = photos_with_ids(db, list({face.photo for face in faces_with_ids(db, faces)}))
    return [photo for photo in photos.values() if photo.duration is None]


def remove_erased_names(db: Connection, packet: Packet, frame: Frame, photo: int, copied: Collection[str]) -> None:
    """Their regions and keywords go. A caption loses the name only if it was `copied`, so the photo keeps it."""
    boxes = erased_boxes(db, photo)
    others = [face.box for face in faces_in_photo(db, photo)]
    for mark in (mark for schema in SCHEMAS for mark in packet.marks(schema) if mark.name):
        assert mark.name
        box = frame.box(mark.area)
        if is_barred(db, mark.name) or (coincides(box, boxes) and not coincides(box, others)):
            packet.remove(mark)
            if all(other.name != mark.name for schema in SCHEMAS for other in packet.marks(schema)):
                packet.replace_keyword(mark.name, None)
    names = erased_names_in(db, packet.texts())
    for name in names:
        packet.replace_keyword(name, None)
    # "will" is a word, and "Will" a name.
    if proper_names := [name for name in names if not name.islower() or " " in name or "_" in name]:
        marked = (mark.name for schema in SCHEMAS for mark in packet.marks(schema) if mark.name)
        blanked = blanker(spelling(proper_names), [*names_by_number(db).values(), *marked])
        packet.rewrite_texts({text: blanked(text) for text in copied})


def clear_files(library: Library, names: Sequence[str], photos: Sequence[StoredPhoto]) -> NameHolders:
    """Take the erased out of FaceLens's own sidecars, and list the other files that hold `names` or mark them."""
    holders = NameHolders()
    spelt = spelling(names) if names else None
    with library.read() as db:
        photos = [*photos, *_mentioning(db, spelt, {photo.id for photo in photos})]
        for photo in photos:
            for path in photo.paths:
                try:
                    holders.files.extend(_cleared(db, photo, path, spelt))
                except (OSError, PhotoError, XmpError):
                    holders.unreachable.append(path)
    for folder in {path.parent for photo in photos for path in photo.paths}:
        remove_scratch_sidecars(folder)
        for source in picasa_sources(folder):
            with suppress(OSError):
                if _spells(source.read_bytes(), spelt):
                    holders.files.append(source)
    return NameHolders(list(dict.fromkeys(holders.files)), holders.unreachable)


def _mentioning(db: Connection, spelt: re.Pattern[str] | None, known: set[int]) -> list[StoredPhoto]:
    """The other photos that have the name in a sidecar which FaceLens wrote, as in a caption."""

    def mentions(sidecar: Path) -> bool:
        with suppress(XmpError):
            return _spells(read_sidecar(sidecar), spelt)
        return False

    others = photos_with_ids(db, list(photos_with_own_sidecars(db) - known)).values() if spelt else ()
    return [each for each in others if any(mentions(file) for path in each.paths for file in possible_sidecars(path))]


def _cleared(db: Connection, photo: StoredPhoto, path: Path, spelt: re.Pattern[str] | None) -> list[Path]:
    """The files that hold the name afterwards."""
    with file_header(path) as image:
        frame = Frame.of(image, photo.size)
        packets = {path: embedded_xmp(image)}
    for sidecar in existing_sidecars(path):
        packets[sidecar] = read_sidecar(sidecar)
        if has_own_sidecars(db, photo.id):
            packet = Packet(packets[sidecar])
            before = packet.to_bytes()
            remove_erased_names(db, packet, frame, photo.id, Packet(packets[path]).texts())
            # A sidecar that cannot be changed is listed.
            with suppress(OSError):
                if (after := packet.to_bytes()) != before:
                    rewrite_file(sidecar, after)
                    packets[sidecar] = after
    boxes = erased_boxes(db, photo.id)

    def holds(packet: Packet) -> bool:
        marks = (mark for schema in SCHEMAS for mark in packet.marks(schema))
        marked = any(mark.name and coincides(frame.box(mark.area), boxes) for mark in marks)
        return marked or any(_spells(text.encode(), spelt) for text in packet.texts())

    return [file for file, data in packets.items() if holds(Packet(data))]


def _spells(data: bytes, spelt: re.Pattern[str] | None) -> bool:
    return bool(spelt and spelt.search(unicodedata.normalize("NFC", html.unescape(data.decode(errors="replace")))))
