"""The library's formats. Each is the one before it and one migration, and a new library goes through them all."""

import sqlite3

from facelens.library.crops import paint_out_erased
from facelens.library.formats import format_1, format_2, format_3
from facelens.library.formats.scripts import run_script

APPLICATION_ID = int.from_bytes(b"FLNS")
FORMAT_VERSION = 3


def migrate(db: sqlite3.Connection, version: int, target: int = FORMAT_VERSION) -> None:
    """Bring a database of `version`, 0 if it is empty, up to `target`, within the caller's transaction.

    Foreign keys must be off, because tables are dropped and made again.
    """
    if version < 1 <= target:
        run_script(db, format_1.SCRIPT)
    if version < 2 <= target:
        run_script(db, format_2.SCRIPT)
    if version < 3 <= target:
        format_3.migrate(db)
    if version == 1:
        # Format 1 left erased people in their neighbours' crops.
        neighbours = db.execute("SELECT id FROM faces WHERE photo_id IN (SELECT photo_id FROM erased_boxes)")
        paint_out_erased(db, [face for (face,) in neighbours])
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {target}")


def library_identity(db: sqlite3.Connection) -> int | None:
    """What a library shares with its backups and no other library, in any format."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    row = db.execute(f"SELECT {'epoch' if version == 1 else 'identity'} FROM state").fetchone()
    return row[0] if row else None
