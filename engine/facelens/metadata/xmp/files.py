"""Where a photo's XMP is kept: inside it, and in a sidecar."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from facelens.metadata.xmp.packet import XmpError
from facelens.vision.photo_files import pictures_beside
from facelens.vision.raw import is_raw

MAX_BYTES = 16 * 2**20

_STATED_OWNER = re.compile(rb"(?:SidecarForExtension|RawFileName)\s*(?:=\s*[\"']|>)(?:[^<\"']*\.)?(\w+)")


def sidecar_of(photo: Path, beside: Sequence[Path] | None = None) -> Path:
    """The one to read: the newest that marks faces, or else the newest, or else the one that FaceLens would write.

    `beside` are the other pictures with the photo's stem, if the caller has listed its folder.
    """
    beside = pictures_beside(photo) if beside is None else beside
    existing = _existing_sidecars(photo, beside)
    if len(existing) > 1:
        return max(existing, key=lambda each: (_marks_faces(each), _changed(each)))
    return existing[0] if existing else _usual_sidecar(photo, beside)


def sidecars_to_write(photo: Path) -> list[Path]:
    """The photo's own, every other that speaks for it, and the one that Lightroom looks for beside a RAW file."""
    beside = pictures_beside(photo)
    existing = _existing_sidecars(photo, beside)
    long, short, _ = possible_sidecars(photo)
    if not any(map(is_raw, (photo, *beside))):
        return existing or [long]
    # A program that is shown only the JPEG does not look for the RAW file's sidecar.
    wanted = [] if is_raw(photo) else [long]
    has_short = any(each.stem == photo.stem for each in existing)
    if not has_short and not os.path.lexists(short) and _is_one_shot(photo, beside):
        wanted.append(short)
    return list(dict.fromkeys([*wanted, *existing])) or [long]


def existing_sidecars(photo: Path) -> list[Path]:
    return _existing_sidecars(photo, pictures_beside(photo))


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


def _existing_sidecars(photo: Path, beside: Sequence[Path]) -> list[Path]:
    """digiKam's photo.jpg.xmp, and Lightroom's photo.xmp if that is this shot's. Those of its RAW file count too."""
    long, *shorts = possible_sidecars(photo)
    raws = list(filter(is_raw, beside)) if _is_one_shot(photo, beside) and not is_raw(photo) else []
    found = list(filter(os.path.lexists, (long, *(possible_sidecars(raw)[0] for raw in raws))))
    if (short := next(filter(os.path.lexists, shorts), None)) is None:
        return found
    suffix = _stated_suffix(short)
    is_own = any(each.suffix.lower() == suffix for each in (photo, *raws)) if suffix else _is_one_shot(photo, beside)
    return [*found, short] if is_own else found


def _stated_suffix(sidecar: Path) -> str | None:
    """Adobe's programs say which file a sidecar is for."""
    with suppress(XmpError):
        if stated := _STATED_OWNER.search(read_sidecar(sidecar)):
            return f".{stated[1].decode().lower()}"
    return None


def _usual_sidecar(photo: Path, beside: Sequence[Path]) -> Path:
    long, short, _ = possible_sidecars(photo)
    return short if is_raw(photo) and _is_one_shot(photo, beside) and not os.path.lexists(short) else long


def _is_one_shot(photo: Path, beside: Sequence[Path]) -> bool:
    """Whether the pictures of this stem are one alone, or a RAW file and what the camera made of it."""
    return not beside or (len(beside) == 1 and is_raw(photo) != is_raw(beside[0]))


def _marks_faces(sidecar: Path) -> bool:
    with suppress(XmpError):
        return b"Regions" in read_sidecar(sidecar)
    return False


def _changed(sidecar: Path) -> int:
    with suppress(OSError):
        return sidecar.stat().st_mtime_ns
    return 0
