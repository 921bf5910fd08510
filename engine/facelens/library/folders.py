"""The folders that are scanned or excluded, and the files in them."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from sqlite3 import Connection

from facelens.library.paths import path_key, real_path, stored_path


def scanned_folders(db: Connection, excluded: bool = False) -> list[Path]:
    """Or those that are `excluded`."""
    rows = db.execute("SELECT path FROM scanned_folders WHERE excluded = ?", [excluded])
    return [real_path(path) for (path,) in rows]


def remember_folders(db: Connection, folders: Iterable[Path], excluded: bool = False) -> None:
    rows = [(stored_path(db, path), excluded) for path in folders]
    db.executemany("INSERT OR REPLACE INTO scanned_folders VALUES (?, ?)", rows)


def drop_folders(db: Connection, folder: Path) -> None:
    """It and those within it are neither scanned nor excluded any more."""
    db.executemany("DELETE FROM scanned_folders WHERE path = ?", zip(_under(db, "scanned_folders", folder)))


def files_under(db: Connection, folder: Path) -> dict[bytes, Path]:
    """By their paths as stored."""
    return _under(db, "paths", folder)


def all_files(db: Connection) -> dict[bytes, Path]:
    return {stored: real_path(stored) for (stored,) in db.execute("SELECT path FROM paths")}


def missing_files(db: Connection) -> dict[bytes, Path]:
    return {stored: real_path(stored) for (stored,) in db.execute("SELECT path FROM paths WHERE missing")}


def move_folder(db: Connection, old: Path, new: Path) -> None:
    for table in ("paths", "scanned_folders"):
        rows = [(stored_path(db, moved(path, old, new)), stored) for stored, path in _under(db, table, old).items()]
        db.executemany(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", rows)


def moved(path: Path, old: Path, new: Path) -> Path:
    return new.joinpath(*as_written(path).parts[len(as_written(old).parts) :])


def as_written(path: Path) -> PurePath:
    """A backup may come from another system, whose paths this one would not take apart."""
    windows = PureWindowsPath(path)
    return windows if windows.drive else PurePosixPath(path.as_posix())


def _under(db: Connection, table: str, folder: Path) -> dict[bytes, Path]:
    written = as_written(folder)
    whole = os.fsencode(written)
    start = os.fsencode(written / "_")[:-1]
    keys = ((stored, path_key(stored)) for (stored,) in db.execute(f"SELECT path FROM {table}"))
    return {stored: Path(os.fsdecode(key)) for stored, key in keys if key == whole or key.startswith(start)}
