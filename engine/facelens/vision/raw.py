"""Camera RAW files, through LibRaw."""

import io
import struct
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

RAW_SUFFIXES = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .raw .rw2 .rwl .sr2 "  # noqa: SIM905
    ".srf .srw .x3f".split()
)
_ORIENTATIONS = {3: 3, 5: 8, 6: 6}


def is_raw(path: Path) -> bool:
    """By its name, since many open as TIFF and then give only their thumbnail."""
    return path.suffix.lower() in RAW_SUFFIXES


def develop(data: bytes, side: int | None) -> tuple[np.ndarray, tuple[int, int]]:
    """Upright RGB with at least `side` pixels on the long side, and the whole picture's size as it is stored."""
    with _opened(data) as raw:
        size = raw.sizes.width, raw.sizes.height
        return raw.postprocess(half_size=bool(side and max(size) >= 2 * side), use_camera_wb=True), size


def raw_header(data: bytes) -> Image.Image:
    """A blank picture with the file's orientation and capture date as its EXIF, and with its XMP."""
    header = Image.new("L", (1, 1))
    with _opened(data) as raw:
        header.getexif()[ExifTags.Base.Orientation] = _ORIENTATIONS.get(raw.sizes.flip, 1)
        taken: datetime = raw.other.timestamp
    header.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = str(taken)
    # Most RAW formats are built like TIFF. The others hold no XMP that FaceLens can reach.
    with suppress(SyntaxError, ValueError, OSError, struct.error):
        tags = Image.Exif()
        tags.load_from_fp(io.BytesIO(data))
        header.info["xmp"] = tags.get(ExifTags.Base.XMLPacket)
    return header


def _opened(data: bytes) -> Any:
    import rawpy  # Most runs need not load it.

    return rawpy.imread(io.BytesIO(data))
