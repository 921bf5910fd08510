"""What a photo takes from its files, and looking after the folders that hold them. No file is ever changed."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from facelens.archive.scanning.absence import is_empty
from facelens.dates import DateSource
from facelens.errors import UsageError
from facelens.library import folders as stored
from facelens.library import photo_files, photos
from facelens.library.photo_changes import rescale_photo, retire_photos
from facelens.metadata.dates import best_of_copies


@dataclass(frozen=True)
class Folder:
    """One that is not `present` may be on an unplugged drive, so nothing of it is dropped."""

    path: Path
    files: int
    present: bool
    excluded: bool = False

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.path)}


def follow_files(db: Connection, changed: Iterable[int]) -> None:
    """These photos have gained or lost a file. Each takes the size of its best one, and the best date of any."""
    for photo in changed:
        if best := photo_files.best_file(db, photo):
            rescale_photo(db, photo, best[1])
            datings = photo_files.file_datings(db, photo)
            # An editor may have dropped the date.
            if all(each.source is not DateSource.METADATA for each in datings):
                datings += photos.original_dating(db, photo)
            photos.set_own_dating(db, photo, best_of_copies(datings))


def list_folders(db: Connection) -> list[Folder]:
    counts = {path: len(stored.files_under(db, path)) for path in stored.scanned_folders(db)}
    found = [Folder(path, files, not is_empty(path) if files else path.is_dir()) for path, files in counts.items()]
    found += [Folder(path, 0, path.is_dir(), True) for path in stored.scanned_folders(db, excluded=True)]
    return sorted(found, key=lambda each: each.path)


def lost_folders(db: Connection) -> list[Folder]:
    """The scanned folders that are not there, and the folder of any enrolled photos that are all gone."""
    scanned = [folder for folder in list_folders(db) if not folder.excluded]
    lost = [folder for folder in scanned if folder.files and not folder.present]
    within = {key for folder in scanned for key in stored.files_under(db, folder.path)}
    absent = [
        stored.as_written(path) for key, path in stored.all_files(db).items() if key not in within and not path.exists()
    ]
    if absent:
        shared = (folder for folder in absent[0].parents if all(path.is_relative_to(folder) for path in absent))
        if (common := next(shared, None)) and is_empty(Path(common)):
            lost.append(Folder(Path(common), len(absent), False))
    return lost


def remove_folder(db: Connection, folder: Path) -> None:
    if folder not in stored.scanned_folders(db) + stored.scanned_folders(db, excluded=True):
        raise UsageError(f"{folder} is not one of the scanned folders.")
    stored.drop_folders(db, folder)
    kept = {key for other in stored.scanned_folders(db) for key in stored.files_under(db, other)}
    _drop_files(db, stored.files_under(db, folder).keys() - kept)


def exclude_folder(db: Connection, folder: Path) -> None:
    """`folder` is a real path, and its photos may have been scanned through a link to it."""
    stored.drop_folders(db, folder)
    stored.remember_folders(db, [folder], excluded=True)
    is_within = cache(lambda parent: Path(os.path.realpath(parent)).is_relative_to(folder))
    _drop_files(db, [key for key, path in stored.all_files(db).items() if is_within(path.parent)])


def move_folder(db: Connection, old: Path, new: Path) -> None:
    files = [stored.moved(path, old, new) for path in stored.files_under(db, old).values()]
    if not files and old not in stored.scanned_folders(db):
        raise UsageError(f"{old} is not one of the scanned folders.")
    if files and not any(map(os.path.lexists, files)):
        raise UsageError(f"{new} holds none of the photos that {old} held. Choose the folder that took its place.")
    stored.move_folder(db, old, new)


def clear_missing(db: Connection) -> int:
    """Returns how many files were cleared out. One that is back as it was, since the last scan, stays."""
    known = {file.stored: file for file in photo_files.known_files(db).values()}
    gone = [key for key, path in stored.missing_files(db).items() if photo_files.file_stamp(path) != known[key].stamp]
    _drop_files(db, gone)
    return len(gone)


def _drop_files(db: Connection, files: Iterable[bytes]) -> None:
    """Named faces stay, since they recognise their people, but their photos are no longer listed."""
    changed = photo_files.unlink_files(db, files)
    follow_files(db, changed)
    retire_photos(db, changed)
