"""Where a photo's XMP is kept: inside it, and in a sidecar."""

import os
import re
from contextlib import suppress
from pathlib import Path

from PIL import Image

from facelens.metadata.xmp.packet import XmpError
from facelens.vision.photo_files import PICTURE_SUFFIXES

MAX_BYTES = 16 * 2**20

_STATED_OWNER = re.compile(rb"(?:SidecarForExtension|RawFileName)\s*(?:=\s*[\"']|>)(?:[^<\"']*\.)?(\w+)")


def sidecar_of(photo: Path) -> Path:
    """digiKam's photo.jpg.xmp, unless there is only Lightroom's photo.xmp and that is this file's."""
    long, *shorts = possible_sidecars(photo)
    short = next(filter(os.path.lexists, shorts), None)
    return short if short and not os.path.lexists(long) and _owns(photo, short) else long


def possible_sidecars(photo: Path) -> list[Path]:
    return [photo.with_name(f"{photo.name}.xmp"), photo.with_suffix(".xmp"), photo.with_suffix(".XMP")]


def embedded_xmp(image: Image.Image) -> bytes:
    packet = image.info.get("xmp") or b""
    return packet.encode() if isinstance(packet, str) else bytes(packet)


def read_sidecar(sidecar: Path) -> bytes:
    """Empty if there is none."""
    try:
        if not sidecar.exists():
            return b""
        if not sidecar.is_file():
            raise XmpError(f"{sidecar.name} is not a file.")
        if sidecar.stat().st_size > MAX_BYTES:
            raise XmpError(f"{sidecar.name} is larger than the limit of {MAX_BYTES >> 20} MB.")
        return sidecar.read_bytes()
    except OSError as error:
        raise XmpError(f"{sidecar.name} cannot be read: {error.strerror}.") from error


def _owns(photo: Path, short: Path) -> bool:
    """Adobe's programs say which file a sidecar is for. Otherwise no other picture may have the same stem."""
    with suppress(XmpError):
        if stated := _STATED_OWNER.search(read_sidecar(short)):
            return stated[1].decode().lower() == photo.suffix[1:].lower()
    suffixes = (case for suffix in PICTURE_SUFFIXES for case in (suffix, suffix.upper()))
    return not any(rival.exists() and not rival.samefile(photo) for rival in map(photo.with_suffix, suffixes))
