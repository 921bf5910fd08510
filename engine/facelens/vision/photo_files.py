"""Finding the pictures under files and folders."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path

from facelens.errors import PhotoError
from facelens.names import natural_key
from facelens.vision.photos import open_image
from facelens.vision.raw import RAW_SUFFIXES, is_raw

PICTURE_SUFFIXES = RAW_SUFFIXES.union(
    ".jpg .jpeg .jpe .jfif .jxl .png .tif .tiff .webp .avif .heic .heif .bmp .gif .pgm .ppm .pnm".split()  # noqa: SIM905
)
VIDEO_SUFFIXES = frozenset(".3gp .avi .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ts .webm .wmv".split())  # noqa: SIM905
_LIVE_PHOTO_BYTES = 12 * 2**20
_SIDECAR_SUFFIXES = (".xmp", ".json", ".aae", ".ini", ".db")
# Bins, snapshots and previews, as file managers, network drives and photo programs leave them.
_CLUTTER = re.compile(
    r"\..*|__MACOSX|@eaDir|[#@$]recycle(\.bin)?|RECYCLER|[#@~]snapshots?|@Recently-Snapshot|@__thumb|@tmp|lost\+found"
    r"|System Volume Information|Network Trash Folder|.*\.(lrdata|lrcat-data|cosessiondb)|CaptureOne",
    re.IGNORECASE,
)
_APPLE_LIBRARIES = (".photoslibrary", ".photolibrary", ".aplibrary")
_APPLE_ORIGINALS = ("originals", "masters")
# Windows' attributes and macOS's flag for a file whose content is still in the cloud.
_OFFLINE_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000
_DATALESS = 0x40000000


class Found(StrEnum):
    """What a walk meets. The words are for a count of what was passed over."""

    PHOTO = "photos"
    VIDEO = "videos"
    FOLDER = "folders"
    CLUTTER = "bins, previews or hidden folders"
    EXCLUDED = "excluded folders"
    COMPANION = "RAW files or clips beside their photo"
    OFFLINE = "files not downloaded from the cloud"
    OTHER = "files of other kinds"


def as_paths(paths: str | Path | Iterable[str | Path]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def find_photos(paths: Iterable[str | Path]) -> Iterator[Path]:
    """Each path that is not a folder, and every picture under those that are, in natural order and once each.

    A folder that cannot be listed is yielded too, so that reading it reports the error.
    """
    return (path for path, kind in walk(paths) if kind is Found.PHOTO)


def walk(paths: Iterable[str | Path], excluded: Sequence[Path] = ()) -> Iterator[tuple[Path, Found]]:
    """As `find_photos`, but with all else that it meets."""
    seen: set[Path] = set()
    visited: set[str] = set()
    for path in map(Path, paths):
        inside = _walk(path, visited, excluded)
        for found, kind in inside if os.path.isdir(path) else [(path, Found.PHOTO)]:  # noqa: PTH112 (never raises)
            if found not in seen:
                seen.add(found)
                yield found, kind


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def pictures_beside(picture: Path) -> list[Path]:
    """The other pictures with its stem, such as the RAW file of the same shot."""
    base = os.path.splitext(picture)[0]  # noqa: PTH122 (a Path for each suffix would be slow)
    suffixes = sorted(PICTURE_SUFFIXES - {picture.suffix.lower()})
    found = (next(filter(os.path.lexists, (base + suffix, base + suffix.upper())), None) for suffix in suffixes)
    return [Path(name) for name in found if name]


def is_offline(path: Path) -> bool:
    """Whether opening the file would make a cloud drive download it."""
    try:
        status = path.lstat()
    except OSError:
        return False
    return bool(
        getattr(status, "st_file_attributes", 0) & _OFFLINE_ATTRIBUTES or getattr(status, "st_flags", 0) & _DATALESS
    )


def name_in_file(path: Path) -> str:
    """The person whom a roster's file is named after: “Bo_Lind.jpg” and “Bo Lind (2).jpg” are both Bo Lind."""
    return re.sub(r"(\s*\(\d+\)|[ -]+\d+)+$", "", path.stem.replace("_", " ")).strip()


def is_roster(paths: Sequence[Path]) -> bool:
    """Whether the files seem to be named after several people."""
    names = [name_in_file(path) for path in paths]
    likely = [name for name in names if re.fullmatch(r"[^\d]+ [^\d]+", name)]
    return len(set(likely)) > 1 and len(likely) >= 0.7 * len(names)


def find_labelled_photos(folder: Path) -> list[tuple[Path, str | None]]:
    """Every picture with the name of the sub-folder of `folder` that holds it, or None if it lies loose."""
    if not folder.is_dir():
        raise PhotoError(f"{folder} is not a folder.")
    depth = len(folder.parts)
    return [(path, path.parts[depth] if len(path.parts) > depth + 1 else None) for path in find_photos([folder])]


def _walk(folder: Path, visited: set[str], excluded: Sequence[Path]) -> Iterator[tuple[Path, Found]]:
    real = os.path.realpath(folder)
    if real in visited:
        return
    visited.add(real)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: (natural_key(entry.name), entry.name))
    except OSError:
        yield folder, Found.PHOTO
        return
    yield folder, Found.FOLDER
    paths = [folder / entry.name for entry in entries]
    developed = {path.stem.casefold() for path in paths if path.suffix.lower() in PICTURE_SUFFIXES and not is_raw(path)}
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112
            previews = folder.suffix.lower() in _APPLE_LIBRARIES and path.name.lower() not in _APPLE_ORIGINALS
            if _is_excluded(path, excluded):
                yield path, Found.EXCLUDED
            elif previews or _CLUTTER.fullmatch(path.name):
                yield path, Found.CLUTTER
            else:
                yield from _walk(path, visited, excluded)
        elif not (path.name.startswith(".") or path.suffix.lower() in _SIDECAR_SUFFIXES):
            yield path, _kind(path, path.stem.casefold() in developed)


def _is_excluded(folder: Path, excluded: Sequence[Path]) -> bool:
    """A link may lead into an excluded folder. One that the user has chosen to scan within it is not excluded."""
    if not excluded:
        return False
    real = Path(os.path.realpath(folder))
    return any(map(real.is_relative_to, excluded)) if folder.is_symlink() else real in excluded


def _kind(path: Path, beside_photo: bool) -> Found:
    # An iPhone keeps a few seconds of video beside each Live Photo, which Google Takeout calls an MP4.
    if beside_photo and (is_raw(path) or (path.suffix.lower() in (".mov", ".mp4") and _size(path) < _LIVE_PHOTO_BYTES)):
        return Found.COMPANION
    if path.suffix.lower() in PICTURE_SUFFIXES or is_video(path):
        return Found.VIDEO if is_video(path) else Found.PHOTO
    return Found.OFFLINE if is_offline(path) else Found.PHOTO if _holds_picture(path) else Found.OTHER


def _size(path: Path) -> int:
    return path.stat().st_size if os.path.isfile(path) else 0  # noqa: PTH113 (never raises)


def _holds_picture(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        open_image(path).close()
    except Exception:  # Anything but a picture, which is no error.
        return False
    return True
