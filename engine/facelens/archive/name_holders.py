"""Which files still hold a person's name in their XMP."""

import html
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from facelens.errors import PhotoError
from facelens.library.photos import StoredPhoto
from facelens.metadata.xmp.files import embedded_xmp, possible_sidecars, read_sidecar
from facelens.metadata.xmp.packet import Packet, XmpError
from facelens.metadata.xmp.regions import SCHEMAS, Frame, coincides
from facelens.names import spelling
from facelens.progress import Progress, counted
from facelens.vision.faces import Box
from facelens.vision.photos import file_header


@dataclass(frozen=True)
class NameHolders:
    """`files` are the sidecars and photos that hold a name, and `unreachable` the photos that could not be read."""

    files: list[Path] = field(default_factory=list)
    unreachable: list[Path] = field(default_factory=list)


def files_naming(
    names: Sequence[str], photos: Sequence[tuple[StoredPhoto, Sequence[Box]]], progress: Progress
) -> NameHolders:
    """Among the person's photos and their sidecars, those that spell one of `names`, or name the face in a box."""
    holders, spelt = NameHolders(), spelling(names)
    for photo, boxes in counted(photos, "Looking for the name in sidecars", len(photos), progress):
        for path in photo.paths:
            try:
                with file_header(path) as image:
                    frame, packets = Frame.of(image, photo.size), {path: embedded_xmp(image)}
                packets |= {sidecar: read_sidecar(sidecar) for sidecar in possible_sidecars(path)}
                holders.files.extend(file for file, data in packets.items() if _holds(data, spelt, frame, boxes))
            except (OSError, PhotoError, XmpError):
                holders.unreachable.append(path)
    return NameHolders(list(dict.fromkeys(holders.files)), holders.unreachable)


def _holds(data: bytes, spelt: re.Pattern[str], frame: Frame, boxes: Sequence[Box]) -> bool:
    """Keywords and captions count too."""
    if spelt.search(unicodedata.normalize("NFC", html.unescape(data.decode(errors="replace")))):
        return True
    packet = Packet(data)
    return any(mark.name and coincides(frame.box(mark.area), boxes) for each in SCHEMAS for mark in packet.marks(each))
