"""Opening the library's file safely, and the one way to read it and the one way to write it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote

from facelens.errors import DamagedLibrary, LibraryError
from facelens.files import atomic_path
from facelens.library.formats import APPLICATION_ID, FORMAT_VERSION, migrate
from facelens.library.scratch import remove_abandoned_copy, scratch_new_library
from facelens.progress import Progress, Step, silent

FILE_NAME = "library.sqlite3"
_WAIT_SECONDS = 60
_PAGE_BYTES = 4096
# A larger library is checked before its first change, so that opening it stays quick.
_CHECK_ON_OPEN_BYTES = 64 * 2**20
_UNWRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
_REASONS = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it is read-only or not yours",
    sqlite3.SQLITE_BUSY: "another program has kept it busy for a minute",
}


class LibraryState(NamedTuple):
    """How a program notices what another has done.

    With another `epoch`, numbers may mean other faces. `revision` changes with the enrolled faces and their people.
    """

    epoch: int
    revision: int
    erasures: int


class Library:
    """Threads and processes may share a library. One that does not exist yet reads as empty.

    It has a write-ahead log, so that readers and the writer do not wait for each other. Each transaction has its own
    connection, and SQLite removes the log when the last one closes, so a library at rest is a single file.
    """

    def __init__(self, folder: Path, file_name: str = FILE_NAME) -> None:
        self.folder = folder
        self.path = folder / file_name
        self._checked = False
        self._in_memory: tuple[int, sqlite3.Connection] | None = None

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """A consistent view."""
        with self._explained():
            if self.folder.is_file():
                raise LibraryError(f"{self.folder} is a file, but a library is a folder.")
            remove_abandoned_copy(self.folder)
            if not self.path.exists():
                with closing(empty_database()) as db:
                    yield db
                return
            with closing(self._connect_to_read()) as db:
                db.execute("BEGIN")
                if self._format(db, check=self.path.stat().st_size <= _CHECK_ON_OPEN_BYTES) == FORMAT_VERSION:
                    yield db
                    return
            with self._migrated() as db:
                yield db

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction: all of the block's changes are kept, or none."""
        with self._explained():
            self._create_file()
            with closing(self._connect()) as db:
                self._prepare(db)
                db.execute("BEGIN IMMEDIATE")
                # A restore may have put an earlier format there meanwhile.
                if self._format(db, check=False) != FORMAT_VERSION:
                    raise LibraryError("The library was being restored. Nothing was changed, so try again.")
                yield db
                db.execute("COMMIT")

    def state(self) -> LibraryState:
        with self.read() as db:
            return LibraryState(*db.execute("SELECT epoch, revision, erasures FROM state").fetchone())

    def verify(self) -> None:
        """Raise unless every page of the file is sound, however large it is."""
        self._checked = False
        with self.read() as db:
            if self.path.exists():
                self._format(db, check=True)

    def compact(self) -> None:
        """Rewrite the file and empty its log, so that no page keeps a stale copy of anything deleted."""
        if not self.path.exists():
            raise LibraryError(f"There is no library in {self.folder}.")
        with self.read() as db:
            self._format(db, check=True)
        with self._explained(), closing(self._connect()) as db:
            db.execute("VACUUM")
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise LibraryError(
                    f"The library in {self.folder} was not compacted: another program is still reading it."
                )

    def is_sound(self) -> bool:
        try:
            self.verify()
        except DamagedLibrary:
            return False
        return True

    def replace_with(self, source: sqlite3.Connection, progress: Progress) -> None:
        """Become a copy of `source`, in one transaction."""
        with self._explained():
            self._create_file()
            with closing(self._connect()) as db:
                _copy(source, db, "Restoring", progress)
        self._begin_epoch()

    def swap_for(self, file: Path) -> None:
        """A lost or damaged library can hold no transaction, so this `file` in its folder takes its place."""
        with self._explained(), atomic_path(self.path, file):
            for ending in ("journal", "wal", "shm"):
                self.path.with_name(f"{self.path.name}-{ending}").unlink(missing_ok=True)
        self._begin_epoch()

    def _begin_epoch(self) -> None:
        with self.write() as db:
            db.execute("UPDATE state SET epoch = random()")

    def _prepare(self, db: sqlite3.Connection) -> None:
        """Check the file, and bring it to the present format."""
        if self._format(db, check=True) < FORMAT_VERSION:
            upgrade(db)
        # Without the log the library works too, but readers wait. The next write tries again.
        with suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = WAL")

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
                with closing(self._connect_to_read()) as db:
                    db.backup(copy)
                upgrade(copy)
                self._in_memory = (self.path.stat().st_mtime_ns, copy)
        return nullcontext(self._in_memory[1])

    def _create_file(self) -> None:
        """It appears whole, so a file without tables can only be a damaged one."""
        if self.path.exists():
            return
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(empty_database()) as new, scratch_new_library(self.path) as scratch:
            new.execute("UPDATE state SET identity = random(), epoch = random()")
            copy_to_file(new, scratch, "", silent)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(os.fspath(self.path), timeout=_WAIT_SECONDS, isolation_level=None)
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA secure_delete = ON")
        return db

    def _connect_to_read(self) -> sqlite3.Connection:
        """Reading needs room for the log's index. Where there is none and no log, the file alone is the library."""
        db = self._connect()
        try:
            db.execute("PRAGMA user_version")
            return db
        except sqlite3.Error as error:
            db.close()
            logs = (self.path.with_name(f"{self.path.name}-{ending}") for ending in ("journal", "wal"))
            if _code(error) not in _UNWRITABLE or any(log.exists() and log.stat().st_size for log in logs):
                raise
        return sqlite3.connect(read_only_uri(self.path.absolute()), uri=True, isolation_level=None)

    def _format(self, db: sqlite3.Connection, check: bool) -> int:
        application, version = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
        # SQLite itself notices missing pages, but not a last page that is cut short.
        if self.path.stat().st_size % db.execute("PRAGMA page_size").fetchone()[0]:
            raise self._damaged()
        if not application and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise self._damaged()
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
        state = "damaged" if self.path.stat().st_size else "damaged: its file has been emptied"
        return DamagedLibrary(
            f"The library {self.path} is {state}. It was left as it is. "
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
            if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise self._damaged() from error
            reason = _REASONS.get(_code(error)) or getattr(error, "strerror", None) or str(error)
            raise LibraryError(f"The library in {self.folder} cannot be used: {reason}. Nothing was lost.") from error


def empty_database(version: int = FORMAT_VERSION) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", isolation_level=None)
    migrate(db, 0, version)
    db.execute("UPDATE state SET epoch = 0")
    return db


def upgrade(db: sqlite3.Connection) -> None:
    """Bring a library to the present format, in a transaction of its own."""
    db.execute("PRAGMA foreign_keys = OFF")
    # The migration's working copies hold names, which must not reach the system's temporary folder.
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute("BEGIN IMMEDIATE")
    migrate(db, db.execute("PRAGMA user_version").fetchone()[0])
    db.execute("COMMIT")
    db.execute("PRAGMA foreign_keys = ON")


def read_only_uri(path: PurePath) -> str:
    """With every slash escaped, since SQLite would take the server of a network share for a host, and refuse it."""
    return f"file:{quote(os.fsencode(path), safe='')}?immutable=1"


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


def _code(error: Exception) -> int:
    """SQLite's primary result code, or 0."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
