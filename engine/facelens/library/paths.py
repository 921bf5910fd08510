"""Paths as the library stores them.

A file or folder whose name spells an erased person is stored as a salted hash, and found again by listing the folder
above it. So the name leaves the library, and other people's photos keep their files.
"""

import hashlib
import os
import re
import unicodedata
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection

from facelens.library.formats import library_identity

# No file's name holds it.
_HIDDEN = "\0"
_SALT_DIGITS = 16
_PATH_COLUMNS = (("paths", "path"), ("scanned_folders", "path"), ("models", "folder"), ("recordings", "path"))


def stored_path(db: Connection, path: Path) -> bytes:
    if not db.execute("SELECT 1 FROM hidden_path_parts").fetchone():
        return os.fsencode(path)
    salt = _salt(db)

    def stored(part: str) -> str:
        hashed = _hashed(part, salt)
        return (
            hashed
            if db.execute("SELECT 1 FROM hidden_path_parts WHERE hash = ?", (hashed.encode(),)).fetchone()
            else part
        )

    return os.fsencode(Path(*map(stored, path.parts)))


def real_path(stored: bytes) -> Path:
    """A hidden name that is not on the disk now reads "…"."""
    path = Path(os.fsdecode(stored))
    if _HIDDEN.encode() not in stored:
        return path
    found = Path()
    for part in path.parts:
        found /= _revealed(found, part) if part.startswith(_HIDDEN) else part
    return found


def path_key(stored: bytes) -> bytes:
    """`os.fsencode(real_path(stored))`, quickly."""
    return os.fsencode(real_path(stored)) if _HIDDEN.encode() in stored else stored


def hide_names(db: Connection, spelt: re.Pattern[str]) -> None:
    """In every stored path, now and from now on. The folders down to the user's home may not be listable, and stay."""
    salt = _salt(db)
    home = Path.home()
    for table, column, stored in _stored_paths(db):
        if not spelt.search(unicodedata.normalize("NFC", os.fsdecode(stored))):
            continue
        path = Path(os.fsdecode(stored))
        own = path.relative_to(home).parts if path.is_relative_to(home) else path.parts[1:]
        telling = [part for part in own if part[0] != _HIDDEN and spelt.search(unicodedata.normalize("NFC", part))]
        hashes = [(_hashed(part, salt).encode(),) for part in telling]
        db.executemany("INSERT OR IGNORE INTO hidden_path_parts VALUES (?)", hashes)
        _store_again(db, table, column, stored)


def hide_as_in(source: Connection, db: Connection) -> None:
    """Hide in a backup's paths the names that its library, the `source`, has hidden since."""
    hashes = source.execute("SELECT hash FROM hidden_path_parts")
    if db.executemany("INSERT OR IGNORE INTO hidden_path_parts VALUES (?)", hashes).rowcount > 0:
        for table, column, stored in _stored_paths(db):
            _store_again(db, table, column, stored)


def _stored_paths(db: Connection) -> list[tuple[str, str, bytes]]:
    """Each with its table and column."""
    return [
        (table, column, stored)
        for table, column in _PATH_COLUMNS
        for (stored,) in db.execute(f"SELECT {column} FROM {table} WHERE {column} NOT NULL")
    ]


def _store_again(db: Connection, table: str, column: str, stored: bytes) -> None:
    if (hidden := stored_path(db, Path(os.fsdecode(stored)))) != stored:
        db.execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", (hidden, stored))


def _salt(db: Connection) -> str:
    return f"{(library_identity(db) or 0) % 16**_SALT_DIGITS:0{_SALT_DIGITS}x}"


def _hashed(part: str, salt: str) -> str:
    return _HIDDEN + salt + hashlib.sha256(os.fsencode(salt + os.path.normcase(part))).hexdigest()[:32]


def _revealed(folder: Path, hashed: str) -> str:
    try:
        return _listing(folder, folder.stat().st_mtime_ns, hashed[1 : 1 + _SALT_DIGITS]).get(hashed, "…")
    except OSError:
        return "…"


@lru_cache(64)
def _listing(folder: Path, changed: int, salt: str) -> dict[str, str]:
    return {_hashed(entry.name, salt): entry.name for entry in folder.iterdir()}
