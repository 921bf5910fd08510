"""Noticing that a photo, or any file that speaks for it, has changed."""

import hashlib
import os
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from facelens.archive.scanning.absence import place_of
from facelens.library.photo_files import PhotoFile, file_stamp
from facelens.metadata.picasa import picasa_sources
from facelens.metadata.takeout import takeout_file
from facelens.vision.photo_files import PICTURE_SUFFIXES


class _Folder:
    """Listed once, since asking the disk for every name that a companion could have would take most of a rescan."""

    def __init__(self, path: Path) -> None:
        self.place = place_of(path)
        self.picasa = [file_stamp(source) for source in picasa_sources(path)]
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        self.takeout_files: set[str] = set()
        with suppress(OSError):
            for name in sorted(os.listdir(path)):  # noqa: PTH208 (only the names)
                self.by_stem[_stem(name)].append(name)
                if name.lower().endswith(".json"):
                    self.takeout_files.add(name.casefold())


class Stamper:
    """For one scan, which takes the files folder by folder. Threads may share it."""

    def __init__(self) -> None:
        self._folder = lru_cache(64)(_Folder)

    def __call__(self, path: Path) -> PhotoFile:
        folder = self._folder(path.parent)
        # The other files of that stem count by their names, which decide whose a sidecar is.
        namesakes = folder.by_stem.get(_stem(path.name), [])
        sidecars = [file_stamp(path.with_name(name)) for name in namesakes if name.lower().endswith(".xmp")]
        takeout = folder.takeout_files and takeout_file(path, lambda file: file.name.casefold() in folder.takeout_files)
        companions = (namesakes if sidecars else (), sidecars, file_stamp(takeout) if takeout else None, folder.picasa)
        # A hash, since the names may spell someone who is erased later.
        stamp = hashlib.sha256(ascii(companions).encode()).hexdigest()[:16]
        return PhotoFile(path, file_stamp(path), stamp, folder.place)

    def pictures_beside(self, path: Path) -> list[Path]:
        """As `vision.photo_files.pictures_beside`, without asking the disk."""
        names = self._folder(path.parent).by_stem.get(_stem(path.name), [])
        others = (path.with_name(name) for name in names if name != path.name)
        return [each for each in others if each.stem == path.stem and each.suffix.lower() in PICTURE_SUFFIXES]


def _stem(name: str) -> str:
    """Equal for a.jpg, a.CR2, a.xmp and a.jpg.xmp."""
    return name.partition(".")[0].casefold()
