"""The names that Picasa keeps in each folder's .picasa.ini. The file is only read."""

import configparser
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from facelens.errors import UsageError
from facelens.metadata.xmp.packet import Area
from facelens.names import clean_name

_FILES = (".picasa.ini", "Picasa.ini", "picasa.ini")
_MAX_BYTES = 16 * 2**20
_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\),([0-9a-f]+)", re.IGNORECASE)


def picasa_file(photo: Path) -> Path | None:
    return next(filter(Path.is_file, map(photo.with_name, _FILES)), None)


def picasa_marks(photo: Path) -> list[tuple[str, Area]]:
    """Each named face of the photo."""
    with suppress(OSError, configparser.Error):
        if (file := picasa_file(photo)) and (status := file.stat()).st_size <= _MAX_BYTES:
            return _marks_by_photo(file, status.st_mtime_ns).get(photo.name.casefold(), [])
    return []


@lru_cache(4)
def _marks_by_photo(file: Path, changed: int) -> dict[str, list[tuple[str, Area]]]:
    sections = configparser.ConfigParser(strict=False, interpolation=None, delimiters="=", allow_no_value=True)
    sections.read_string(file.read_text("utf-8-sig", errors="replace"))
    names = {}
    for contact, entry in sections.items("Contacts2") if "Contacts2" in sections else ():
        with suppress(UsageError):
            names[contact] = clean_name((entry or "").partition(";")[0])
    return {
        photo.casefold(): [
            (names[contact.lower()], _area(corners))
            for corners, contact in _FACE.findall(section.get("faces") or "")
            if contact.lower() in names
        ]
        for photo, section in sections.items()
    }


def _area(corners: str) -> Area:
    """Four 16-bit fractions of the picture, whose leading zeros Picasa leaves out."""
    left, top, right, bottom = (int(corners.zfill(16)[at : at + 4], 16) / 0xFFFF for at in range(0, 16, 4))
    return (left + right) / 2, (top + bottom) / 2, abs(right - left), abs(bottom - top)
