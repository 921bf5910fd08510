"""The library as one file: a copy of its database, then a mark and the SHA-256 of that copy."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from facelens.errors import LibraryError, UsageError
from facelens.library.database import Library, copy_to_file, empty_database, read_only_uri
from facelens.library.formats import APPLICATION_ID, FORMAT_VERSION, library_identity
from facelens.library.scratch import scratch_copy
from facelens.progress import Progress, Step

_MARK = b"FaceLens backup\n"
_TRAILER_BYTES = len(_MARK) + hashlib.sha256().digest_size
_SQLITE_HEADER = b"SQLite format 3\0"
_CHUNK_BYTES = 4 * 2**20
_SCHEMA = "SELECT type, name, tbl_name, sql FROM sqlite_master ORDER BY name"


def write_backup(library: Library, target: Path, progress: Progress) -> None:
    """`target` may be an earlier backup of this library, but no other file."""
    if not library.path.exists():
        raise LibraryError(f"There is no library in {library.folder} to back up.")
    unwritten = f"The backup {target} could not be written"
    with _explained(unwritten):
        replacing = target.exists() and not _is_empty_file(target)
        if replacing and not _checksum_of(target, library):
            raise UsageError(f"{target} exists and is not a FaceLens backup. Choose another name.")
        # A damaged library must not replace the last good backup.
        progress(Step("Checking the library"))
        library.verify()
        if replacing:
            _require_same_library(library, target)
        # A link may lead to another drive, which is where the backup is wanted.
        with scratch_copy(library.folder, Path(os.path.realpath(target))) as scratch:
            # Explained here too, or the library would take a full disk under the backup for its own.
            with library.read() as db, _explained(unwritten):
                copy_to_file(db, scratch, "Backing up", progress)
            checksum = _checksum(scratch, scratch.stat().st_size, progress)
            with scratch.open("ab") as file:
                file.write(_MARK + checksum)
                file.flush()
                os.fsync(file.fileno())


@contextmanager
def checked_backup(library: Library, source: Path, progress: Progress) -> Iterator[sqlite3.Connection]:
    """The backup, opened to read, once the whole of it has proved sound."""
    damaged = f"The backup {source} is damaged"
    with _explained(f"The backup {source} cannot be read"):
        if not (checksum := _checksum_of(source, library)):
            raise LibraryError(f"{source} is cut off, or is not a FaceLens backup. Nothing was changed.")
        if checksum != _checksum(source, source.stat().st_size - _TRAILER_BYTES, progress):
            raise LibraryError(f"{damaged}. Nothing was changed.")
    progress(Step("Checking the backup"))
    with _explained(damaged), closing(_open_backup(source)) as db:
        application, version = (db.execute(f"PRAGMA {key}").fetchone()[0] for key in ("application_id", "user_version"))
        if application == APPLICATION_ID and version > FORMAT_VERSION:
            raise LibraryError(f"{source} was made by a newer FaceLens. Update FaceLens to restore it.")
        if application != APPLICATION_ID or version < 1 or not _is_sound(db, version):
            raise LibraryError(f"{damaged}. Nothing was changed.")
    with _explained("The backup could not be restored"), closing(_open_backup(source)) as db:
        yield db


def _open_backup(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(read_only_uri(path.absolute()), uri=True)
    db.execute("PRAGMA trusted_schema = OFF")
    return db


def _require_same_library(library: Library, backup: Path) -> None:
    with closing(_open_backup(backup)) as db:
        theirs = library_identity(db)
    with library.read() as db:
        if library_identity(db) != theirs:
            raise UsageError(f"{backup} is the backup of another library, and was left as it is. Choose another name.")


def _is_sound(db: sqlite3.Connection, version: int) -> bool:
    with closing(empty_database(version)) as model:
        return (
            db.execute(_SCHEMA).fetchall() == model.execute(_SCHEMA).fetchall()
            and db.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
            and not db.execute("PRAGMA foreign_key_check").fetchone()
            and db.execute("SELECT count(*) FROM state").fetchone() == (1,)
        )


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def _checksum_of(backup: Path, library: Library) -> bytes | None:
    """The checksum that the file states, or None if it is not shaped like a backup."""
    # Closing the library's file, even after a mere look, would release this process's locks on it.
    if library.path.exists() and backup.samefile(library.path):
        return None
    if backup.stat().st_size < _TRAILER_BYTES or not backup.is_file():
        return None
    with backup.open("rb") as file:
        header = file.read(len(_SQLITE_HEADER))
        file.seek(-_TRAILER_BYTES, os.SEEK_END)
        return file.read() if file.read(len(_MARK)) == _MARK and header == _SQLITE_HEADER else None


def _checksum(path: Path, size: int, progress: Progress) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for done in range(0, size, _CHUNK_BYTES):
            progress(Step("Checking the backup", done, size))
            digest.update(file.read(min(_CHUNK_BYTES, size - done)))
    return digest.digest()


@contextmanager
def _explained(problem: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise LibraryError(f"{problem} ({reason}). Nothing was changed.") from error
