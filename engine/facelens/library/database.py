"""Opening the library's file safely, and the one way to read it and the one way to write it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from facelens.errors import LibraryError
from facelens.library.formats import APPLICATION_ID, FORMAT_VERSION, migrate
from facelens.library.scratch import remove_abandoned_copy, scratch_copy
from facelens.progress import Progress, Step

FILE_NAME = "library.sqlite3"
_WAIT_SECONDS = 60
_PAGE_BYTES = 4096
# A larger library is checked before its first change, so that opening it stays quick.
_CHECK_ON_OPEN_BYTES = 64 * 2**20


class DamagedLibrary(LibraryError):
    """The file is cut off or scrambled."""


class Library:
    """Threads and processes may share a library. One that does not exist yet reads as empty.

    Each transaction has its own connection, and the journal is SQLite's rollback journal: between transactions there
    is a single file, with nothing left in a write-ahead log for an erasure to miss.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / FILE_NAME
        self._checked = False
        self._in_memory: tuple[int, sqlite3.Connection] | None = None

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """A consistent view. Writers wait for it, so keep it short."""
        with self._explained():
            if self.folder.is_file():
                raise LibraryError(f"{self.folder} is a file, but a library is a folder.")
            remove_abandoned_copy(self.folder)
            version = 0
            if self.path.exists():
                with closing(self._connect()) as db:
                    db.execute("BEGIN")
                    version = self._format(db, check=self.path.stat().st_size <= _CHECK_ON_OPEN_BYTES)
                    if version == FORMAT_VERSION:
                        yield db
                        return
            with self._migrated() if version else closing(empty_database()) as db:
                yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction: all of the block's changes are kept, or none."""
        with self._explained():
            self._create_file()
            with closing(self._connect()) as db:
                db.execute("BEGIN IMMEDIATE")
                migrate(db, self._format(db, check=True))
                yield db
                db.execute("COMMIT")

    def state(self) -> tuple[int, int]:
        """The epoch, and a revision that differs whenever the enrolled faces or their names do."""
        with self.read() as db:
            return db.execute("SELECT epoch, revision FROM state").fetchone()

    def verify(self) -> None:
        """Raise unless every page of the file is sound, however large it is."""
        self._checked = False
        with self.read() as db:
            if self.path.exists():
                self._format(db, check=True)

    def compact(self) -> None:
        """Rewrite the file, so that no page keeps a stale copy of anything deleted."""
        if not self.path.exists():
            raise LibraryError(f"There is no library in {self.folder}.")
        self.verify()
        with self._explained(), closing(self._connect()) as db:
            db.execute("VACUUM")

    def replace_with(self, source: sqlite3.Connection, progress: Progress) -> None:
        """Become a copy of `source`, in one transaction. A damaged file can hold none, and is swapped whole."""
        try:
            self.verify()
        except DamagedLibrary:
            with self._explained(), scratch_copy(self.folder, self.path) as scratch:
                copy_to_file(source, scratch, "Restoring", progress)
                self.path.with_name(f"{FILE_NAME}-journal").unlink(missing_ok=True)
        else:
            with self._explained():
                self._create_file()
                with closing(self._connect()) as db:
                    _copy(source, db, "Restoring", progress)
        with self.write() as db:
            db.execute("UPDATE state SET epoch = random()")

    def _migrated(self) -> AbstractContextManager[sqlite3.Connection]:
        """A view of a file in an earlier format. One that cannot be changed is migrated in memory."""
        stamp = self.path.stat().st_mtime_ns
        if self._in_memory is None or self._in_memory[0] != stamp:
            try:
                with self.write():
                    self._in_memory = None
                return self.read()
            except DamagedLibrary:
                raise
            except LibraryError:
                copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
                with closing(self._connect()) as db:
                    db.backup(copy)
                migrate(copy, copy.execute("PRAGMA user_version").fetchone()[0])
                self._in_memory = (self.path.stat().st_mtime_ns, copy)
        return nullcontext(self._in_memory[1])

    def _create_file(self) -> None:
        if not self.path.exists():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(os.fspath(self.path), timeout=_WAIT_SECONDS, isolation_level=None)
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA secure_delete = ON")
        return db

    def _format(self, db: sqlite3.Connection, check: bool) -> int:
        """0 for a file that has no tables yet."""
        application, version = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        # SQLite itself notices missing pages, but not a last page that is cut short.
        if self.path.stat().st_size % db.execute("PRAGMA page_size").fetchone()[0]:
            raise self._damaged()
        if not application and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return 0
        if application != APPLICATION_ID:
            raise LibraryError(f"{self.path} is not a FaceLens library. It was left as it is.")
        if version > FORMAT_VERSION:
            raise LibraryError(f"{self.path} was made by a newer FaceLens. Update FaceLens to open it.")
        if version < 1:
            raise self._damaged()
        if check and not self._checked:
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise self._damaged()
            self._checked = True
        return version

    def _damaged(self) -> DamagedLibrary:
        return DamagedLibrary(
            f"The library {self.path} is damaged, and was left as it is. "
            "Restore a backup with “facelens restore FILE” or from the File menu, or choose another library folder."
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except UnicodeDecodeError as error:
            # SQLite's own message quotes the scrambled part.
            raise self._damaged() from error
        except (sqlite3.Error, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged() from error
            reason = _REASONS.get(code) or getattr(error, "strerror", None) or str(error)
            raise LibraryError(f"The library in {self.folder} cannot be used: {reason}. Nothing was lost.") from error


_REASONS = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it is read-only or not yours",
    sqlite3.SQLITE_BUSY: "another program has kept it busy for a minute",
}


def empty_database(version: int = FORMAT_VERSION) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    migrate(db, 0, version)
    db.execute("UPDATE state SET epoch = 0")
    return db


def copy_to_file(source: sqlite3.Connection, scratch: Path, stage: str, progress: Progress) -> None:
    """Into a new file that only its owner can read. It needs no journal, because nobody uses it until it is whole."""
    scratch.touch(mode=0o600)
    with closing(sqlite3.connect(scratch)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        _copy(source, db, stage, progress)


def _copy(source: sqlite3.Connection, target: sqlite3.Connection, stage: str, progress: Progress) -> None:
    def report(status: int, left: int, total: int) -> None:
        # The last step has committed, so it is too late to cancel.
        if status != sqlite3.SQLITE_DONE:
            progress(Step(stage, (total - left) * _PAGE_BYTES, total * _PAGE_BYTES))

    source.backup(target, pages=256, progress=report)
