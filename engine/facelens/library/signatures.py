"""A small picture of each scanned photo, by which its copies are found."""

from sqlite3 import Connection
from typing import NamedTuple

from facelens.vision.sameness import QUARTER_TOLERANCE, Signature


class StoredSignature(NamedTuple):
    """Of a photo's best file, which has this `size` and so many `file_bytes`, and says that it was `captured` then."""

    signature: Signature
    size: tuple[int, int]
    file_bytes: int
    captured: str | None


def store_signature(db: Connection, photo: int, stored: StoredSignature) -> None:
    values = (
        photo,
        *stored.signature.quarters,
        *stored.size,
        stored.file_bytes,
        stored.captured,
        bytes(stored.signature),
    )
    db.execute("INSERT OR IGNORE INTO signatures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)


def signature_of(db: Connection, photo: int) -> StoredSignature | None:
    query = "SELECT cells, width, height, file_bytes, captured FROM signatures WHERE photo_id = ?"
    row = db.execute(query, (photo,)).fetchone()
    return row and StoredSignature(Signature.from_bytes(row[0]), row[1:3], *row[3:])


def photos_as_bright_as(db: Connection, photo: int) -> list[int]:
    """The others that are about as bright in each quarter, oldest first."""
    near = " AND ".join(f"other.quarter_{n} BETWEEN own.quarter_{n} - ?2 AND own.quarter_{n} + ?2" for n in range(1, 5))
    rows = db.execute(
        f"""SELECT other.photo_id FROM signatures AS own JOIN signatures AS other ON {near}
        WHERE own.photo_id = ?1 AND other.photo_id != ?1""",
        (photo, QUARTER_TOLERANCE),
    )
    return sorted(other for (other,) in rows)


def blank_erased_heads(db: Connection, photo: int) -> None:
    heads = db.execute("SELECT x, y, width, height FROM erased_boxes WHERE photo_id = ?", (photo,)).fetchall()
    if heads and (stored := signature_of(db, photo)):
        size = db.execute("SELECT width, height FROM photos WHERE id = ?", (photo,)).fetchone()
        blanked = stored.signature.without(heads, size)
        db.execute("UPDATE signatures SET cells = ? WHERE photo_id = ?", (bytes(blanked), photo))
