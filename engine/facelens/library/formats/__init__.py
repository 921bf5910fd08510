"""The library's formats. Each is the one before it and one migration, and a new library goes through them all."""

import sqlite3

from facelens.library.formats import format_1, format_2

APPLICATION_ID = int.from_bytes(b"FLNS")

# The SQL of each format, and what SQL cannot do.
_MIGRATIONS = ((format_1.SCRIPT, None), (format_2.SCRIPT, format_2.finish))
FORMAT_VERSION = len(_MIGRATIONS)


def migrate(db: sqlite3.Connection, version: int, target: int = FORMAT_VERSION) -> None:
    """Bring a database of `version`, 0 if it is empty, up to `target`, within the caller's transaction."""
    for number, (script, finish) in enumerate(_MIGRATIONS[version:target], version + 1):
        # `executescript` would commit first.
        statement = ""
        for line in script.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                db.execute(statement)
                statement = ""
        if finish:
            finish(db)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {number}")


def library_identity(db: sqlite3.Connection) -> int | None:
    """What a library shares with its backups and no other library, in any format."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    row = db.execute(f"SELECT {'epoch' if version == 1 else 'identity'} FROM state").fetchone()
    return row[0] if row else None
