"""The names that Picasa keeps in each folder's .picasa.ini. Its files are only read."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from lxml import etree

from facelens.errors import UsageError
from facelens.metadata.xmp.packet import Area
from facelens.names import clean_name

_INI_FILES = (".picasa.ini", "Picasa.ini", "picasa.ini")
_CONTACTS = "contacts.xml"
# Where Picasa itself keeps its contacts on Windows and on macOS, under the user's home.
_PICASA_FOLDERS = ("AppData/Local/Google/Picasa2/contacts", "Library/Application Support/Google/Picasa3/contacts")
_MAX_BYTES = 16 * 2**20
_FACE = re.compile(r"rect64\(([0-9a-f]{1,16})\),([0-9a-f]+)", re.IGNORECASE)
_NOBODY = 2**64 - 1


@dataclass(frozen=True)
class PicasaMarks:
    """The named `faces` of one photo. `problem` says what could not be read."""

    faces: list[tuple[str, Area]] = field(default_factory=list)
    problem: str | None = None


@dataclass(frozen=True)
class _Source:
    """One of Picasa's files: names by their contact's number, and the lines of faces by their photo's name."""

    contacts: dict[int, str] = field(default_factory=dict)
    faces: dict[str, str] = field(default_factory=dict)
    problem: str | None = None


def picasa_sources(folder: Path) -> list[Path]:
    """The folder's own file, then the others that may hold its contacts, nearest first. None if it has no file."""
    if not (own := _ini_in(folder)):
        return []
    above = filter(None, map(_ini_in, folder.parents))
    places = (folder, *folder.parents, *(Path.home() / each for each in _PICASA_FOLDERS))
    return [own, *above, *filter(os.path.isfile, (place / _CONTACTS for place in places))]


def picasa_marks(photo: Path) -> PicasaMarks:
    if not (own := _ini_in(photo.parent)):
        return PicasaMarks()
    marked = [
        (int(contact, 16), corners)
        for corners, contact in _FACE.findall(_read(own).faces.get(photo.name.casefold(), ""))
    ]
    marked = [(contact, corners) for contact, corners in marked if contact not in (0, _NOBODY)]
    sources = [_read(path) for path in picasa_sources(photo.parent)] if marked else [_read(own)]
    names = [
        next((each.contacts[contact] for each in sources if contact in each.contacts), None) for contact, _ in marked
    ]
    faces = [(name, _area(corners)) for name, (_, corners) in zip(names, marked, strict=True) if name]
    if len(faces) == len(marked):
        return PicasaMarks(faces, sources[0].problem)
    unnamed = f"Picasa marked a face whose name was not found. Copy Picasa’s {_CONTACTS} into the scanned folder."
    return PicasaMarks(faces, next((each.problem for each in sources if each.problem), unnamed))


def _ini_in(folder: Path) -> Path | None:
    return next(filter(os.path.isfile, (folder / name for name in _INI_FILES)), None)


def _read(path: Path) -> _Source:
    try:
        status = path.stat()
        if status.st_size > _MAX_BYTES:
            return _Source(problem=f"Picasa’s {path.name} is larger than the limit of {_MAX_BYTES >> 20} MB.")
        return _parsed(path, status.st_mtime_ns, status.st_size)
    except (OSError, etree.LxmlError) as error:
        return _Source(problem=f"Picasa’s {path.name} cannot be read: {getattr(error, 'strerror', None) or error}.")


@lru_cache(16)
def _parsed(path: Path, changed: int, size: int) -> _Source:
    if path.name == _CONTACTS:
        root = etree.fromstring(path.read_bytes(), etree.XMLParser(resolve_entities=False, no_network=True))
        return _Source(_contacts({each.get("id", ""): each.get("name", "") for each in root.iter("contact")}))
    # Line by line, since Picasa leaves stray lines at which configparser gives up.
    sections: dict[str, dict[str, str]] = defaultdict(dict)
    section = ""
    for line in map(str.strip, path.read_text("utf-8-sig", errors="replace").splitlines()):
        if line.startswith("[") and line.endswith("]"):
            section = line[1:-1].casefold()
        else:
            key, _, value = line.partition("=")
            sections[section][key.strip()] = value
    contacts = _contacts({contact: entry.partition(";")[0] for contact, entry in sections["contacts2"].items()})
    return _Source(contacts, {photo: entries["faces"] for photo, entries in sections.items() if "faces" in entries})


def _contacts(names: dict[str, str]) -> dict[int, str]:
    """By number, since Picasa leaves out leading zeros in some places and not in others."""
    contacts = {}
    for contact, name in names.items():
        with suppress(UsageError, ValueError):
            contacts[int(contact, 16)] = clean_name(name)
    return contacts


def _area(corners: str) -> Area:
    """Four 16-bit fractions of the picture, whose leading zeros Picasa leaves out."""
    left, top, right, bottom = (int(corners.zfill(16)[at : at + 4], 16) / 0xFFFF for at in range(0, 16, 4))
    return (left + right) / 2, (top + bottom) / 2, abs(right - left), abs(bottom - top)
