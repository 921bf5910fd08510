"""The folders that are scanned, and what has become of the files in them."""

import json
import os
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from sqlite3 import Connection

from facelens.library.paths import path_key, real_path, stored_path
from facelens.library.photos import drop_overwritten

_CHOSEN = "IN (SELECT value FROM json_each(?))"


def scanned_folders(db: Connection, excluded: bool = False) -> list[Path]:
    """Or those that are `excluded`."""
    return [
        real_path(path) for (path,) in db.execute("SELECT path FROM scanned_folders WHERE excluded = ?", [excluded])
    ]


def remember_folders(db: Connection, folders: Iterable[Path], excluded: bool = False) -> None:
    rows = [(stored_path(db, path), excluded) for path in folders]
    db.executemany("INSERT OR REPLACE INTO scanned_folders VALUES (?, ?)", rows)


def forget_folders(db: Connection, folder: Path) -> None:
    """It and those within it are neither scanned nor excluded any more."""
    db.executemany(
        "DELETE FROM scanned_folders WHERE path = ?", [row[:1] for row in _under(db, "scanned_folders", folder)]
    )


def files_under(db: Connection, folder: Path) -> list[Path]:
    return [path for _, path in _under(db, "paths", folder)]


def drop_files(db: Connection, folder: Path, kept: Sequence[Path] = ()) -> None:
    """Those in `folder`, but for any in the `kept` folders."""
    rows = _under(db, "paths", folder)
    _drop(db, [stored for stored, path in rows if not any(path.is_relative_to(other) for other in kept)])


def move_folder(db: Connection, old: Path, new: Path) -> None:
    for table in ("paths", "scanned_folders"):
        rows = [(stored_path(db, new / path.relative_to(old)), stored) for stored, path in _under(db, table, old)]
        db.executemany(f"UPDATE OR REPLACE {table} SET path = ? WHERE path = ?", rows)


def is_unplugged(folder: Path) -> bool:
    """A drive that is not there leaves no folder, or an empty one."""
    try:
        return not any(folder.iterdir())
    except OSError:
        return True


def note_missing(db: Connection, folders: Sequence[Path], seen: Container[bytes]) -> None:
    """Mark the deleted files of `folders`, of which those `seen` are there. One that has only moved is dropped."""
    starts = tuple(os.fsencode(folder / "_")[:-1] for folder in folders if not is_unplugged(folder))
    marks = []
    for stored, missing in db.execute("SELECT path, missing FROM paths").fetchall():
        if (path := path_key(stored)).startswith(starts):
            gone = path not in seen and _was_deleted(real_path(stored))
            marks += [(gone, stored)] if gone != missing else []
    db.executemany("UPDATE paths SET missing = ? WHERE path = ?", marks)
    db.execute(
        """DELETE FROM paths WHERE missing
        AND EXISTS (SELECT 1 FROM paths AS other WHERE other.photo_id = paths.photo_id AND NOT other.missing)"""
    )


def missing_files(db: Connection) -> list[Path]:
    return [real_path(path) for (path,) in db.execute("SELECT path FROM paths WHERE missing")]


def drop_missing(db: Connection) -> None:
    _drop(db, [path for (path,) in db.execute("SELECT path FROM paths WHERE missing") if _was_deleted(real_path(path))])


def _was_deleted(path: Path) -> bool:
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        # A folder that is left of its way may be where a drive is mounted.
        return path.parent.is_dir() or not is_unplugged(next(filter(Path.is_dir, path.parents), path))
    except OSError:
        pass
    return False


def _drop(db: Connection, paths: Sequence[bytes]) -> None:
    """Named faces stay, since they recognise their people, but their photos are no longer listed."""
    photos = {db.execute("DELETE FROM paths WHERE path = ? RETURNING photo_id", [path]).fetchone()[0] for path in paths}
    drop_overwritten(db, photos)
    db.execute(
        f"UPDATE photos SET listed = 0 WHERE id {_CHOSEN} AND id NOT IN (SELECT photo_id FROM paths)",
        [json.dumps(list(photos))],
    )


def _under(db: Connection, table: str, folder: Path) -> list[tuple[bytes, Path]]:
    whole = os.fsencode(folder)
    start = os.fsencode(folder / "_")[:-1]
    keys = ((stored, path_key(stored)) for (stored,) in db.execute(f"SELECT path FROM {table}"))
    return [(stored, Path(os.fsdecode(key))) for stored, key in keys if key == whole or key.startswith(start)]
