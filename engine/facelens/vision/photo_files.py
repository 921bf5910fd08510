"""Finding the pictures under files and folders."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from facelens.errors import PhotoError
from facelens.vision.photos import open_image

PICTURE_SUFFIXES = frozenset(
    ".jpg .jpeg .jpe .jfif .png .tif .tiff .webp .avif .heic .heif .bmp .gif .pgm .ppm .pnm".split()  # noqa: SIM905
)
# Many camera raw files open as TIFF, but give only their thumbnail.
RAW_SUFFIXES = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .raw .rw2 .rwl .sr2 "  # noqa: SIM905
    ".srf .srw .x3f".split()
)
# What file managers and network drives leave among photos.
_CLUTTER = re.compile(r"\..*|__MACOSX|@eaDir|\$RECYCLE\.BIN")


def as_paths(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def find_photos(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Each path that is not a folder, and every picture under those that are, in natural order and once each.

    A folder that cannot be listed is yielded too, so that reading it reports the error.
    """
    seen: set[Path] = set()
    visited: set[str] = set()
    for path in map(Path, paths):
        for found in _walk(path, visited) if os.path.isdir(path) else [path]:  # noqa: PTH112 (never raises)
            if found not in seen:
                seen.add(found)
                yield found


def find_labelled_photos(folder: Path) -> list[tuple[Path, str | None]]:
    """Every picture with the name of the sub-folder of `folder` that holds it, or None if it lies loose."""
    if not folder.is_dir():
        raise PhotoError(f"{folder} is not a folder.")
    depth = len(folder.parts)
    return [(path, path.parts[depth] if len(path.parts) > depth + 1 else None) for path in find_photos([folder])]


def natural_key(text: str) -> list[str | int]:
    """Sorts "s2" before "s10"."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", text.casefold()))]


def _walk(folder: Path, visited: set[str]) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in visited:
        return
    visited.add(real)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: (natural_key(entry.name), entry.name))
    except OSError:
        yield folder
        return
    for entry in entries:
        path = folder / entry.name
        if _CLUTTER.fullmatch(entry.name):
            continue
        if os.path.isdir(path):  # noqa: PTH112
            yield from _walk(path, visited)
        elif path.suffix.lower() in PICTURE_SUFFIXES or _holds_picture(path):
            yield path


def _holds_picture(path: Path) -> bool:
    try:
        if path.suffix.lower() in RAW_SUFFIXES or not path.is_file():
            return False
        open_image(path).close()
    except Exception:  # Anything but a picture, which is no error.
        return False
    return True
