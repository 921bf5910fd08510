"""A small file beside the library that says who was erased, for a restore when the library itself can no longer.

It is a library of its own, with what the real one remembers of erased people and with the names of everybody else.
It has no faces.
"""

from contextlib import closing
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library.database import Library, copy_to_file, empty_database
from facelens.library.erased_since import carry_over, drop_boxes_named_again
from facelens.library.formats import library_identity
from facelens.library.scratch import scratch_copy
from facelens.progress import silent

_FILE_NAME = "erasures.sqlite3"


def erasure_record(library: Library) -> Library:
    """It reads as empty where nobody has been erased."""
    return Library(library.folder, _FILE_NAME)


def renew_erasure_record(library: Library) -> None:
    """After each erasure, backup and restore, so that no backup knows more than the record does."""
    path = erasure_record(library).path
    try:
        # It may hold the name of someone who has just been erased, so it goes even if no new one can be written.
        path.unlink(missing_ok=True)
        if library.state().erasures:
            with library.read() as now, closing(empty_database()) as record:
                _fill(record, now)
                with scratch_copy(library.folder, path) as scratch:
                    copy_to_file(record, scratch, "Noting who was erased", silent)
    except OSError as error:
        raise LibraryError(f"{path} could not be written: {error.strerror}.") from error


def _fill(record: Connection, now: Connection) -> None:
    record.execute("UPDATE state SET identity = ?", (library_identity(now),))
    for table, columns in (("people", "id, name, name_key, near_key, recognised"), ("former_names", "person_id, name")):
        slots = ", ".join("?" for _ in columns.split(","))
        rows = now.execute(f"SELECT {columns} FROM {table}")
        record.executemany(f"INSERT INTO {table} ({columns}) VALUES ({slots})", rows)
    carry_over(now, record)
    drop_boxes_named_again(now, record)
