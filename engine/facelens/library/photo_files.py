"""The files that hold the photos. One photo may be in several: copies of its bytes, and smaller or retagged ones."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from facelens.dates import DateSource, Dating, PartialDate
from facelens.errors import PhotoError
from facelens.library.paths import path_key, stored_path

BEST_FILE_FIRST = "missing, pixels DESC, CAST(stamp AS INTEGER) DESC, path"
"""An SQL order for `paths`. A stamp starts with the file's size."""
_HASHED_BYTES = 2**20


@dataclass(frozen=True)
class PhotoFile:
    """`stamp` is the file's when it was read. `companions` is that of its sidecars, once a scan has read them.

    `place` is what `archive.scanning.absence` needs to tell a deleted file from one on an unplugged drive.
    """

    path: Path
    stamp: str
    companions: str | None = None
    place: str | None = None


@dataclass(frozen=True)
class PhotoRecord:
    """What one file holds. A pasted picture or a camera's frame has no `file`."""

    digest: str
    size: tuple[int, int]
    dating: Dating | None
    file: PhotoFile | None
    duration: float | None = None


class KnownFile(NamedTuple):
    """A file as it was last read. `stored` is its path as the library holds it."""

    stored: bytes
    photo: int
    digest: str
    stamp: str
    companions: str | None
    place: str | None
    missing: bool
    scanned_by: str | None
    has_signature: bool


def file_stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


def video_digest(path: Path) -> str:
    """Of its size and its two ends, since reading gigabytes would take longer than looking at them."""
    try:
        with path.open("rb") as file:
            start = file.read(_HASHED_BYTES)
            size = file.seek(0, 2)
            file.seek(max(0, size - _HASHED_BYTES))
            return hashlib.sha256(b"%d %b%b" % (size, start, file.read())).hexdigest()
    except OSError as error:
        raise PhotoError(f"The file cannot be read: {error.strerror}.") from error


def known_files(db: Connection) -> dict[bytes, KnownFile]:
    """By `os.fsencode` of the path."""
    rows = db.execute(
        """SELECT path, id, paths.digest, stamp, sidecar_stamp, place, missing, scanned_by,
        duration NOT NULL OR id IN (SELECT photo_id FROM signatures) FROM paths JOIN photos ON id = photo_id"""
    )
    return {path_key(row[0]): KnownFile._make(row) for row in rows}


def known_digests(db: Connection) -> set[str]:
    return {digest for (digest,) in db.execute("SELECT digest FROM contents")}


def content(db: Connection, digest: str) -> tuple[int, tuple[int, int]] | None:
    """The photo that a file with this digest shows, and the size at which it does."""
    row = db.execute("SELECT photo_id, width, height FROM contents WHERE digest = ?", (digest,)).fetchone()
    return row and (row[0], row[1:])


def add_content(db: Connection, digest: str, photo: int, size: tuple[int, int]) -> None:
    db.execute("INSERT OR REPLACE INTO contents VALUES (?, ?, ?, ?)", (digest, photo, *size))


def link_file(db: Connection, photo: int, record: PhotoRecord) -> None:
    """Its path now leads to `photo`, whatever it led to before."""
    assert record.file
    file = record.file
    db.execute(
        """INSERT OR REPLACE INTO paths (path, photo_id, stamp, sidecar_stamp, place, digest, pixels, dating)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            stored_path(db, file.path),
            photo,
            file.stamp,
            file.companions,
            file.place,
            record.digest,
            record.size[0] * record.size[1],
            record.dating and json.dumps(_as_lists(record.dating)),
        ),
    )


def best_file(db: Connection, photo: int) -> tuple[bytes, tuple[int, int]] | None:
    """Its path as stored, and the size of its picture."""
    row = db.execute(
        f"""SELECT path, width, height FROM paths JOIN contents USING (digest) WHERE paths.photo_id = ?
        ORDER BY {BEST_FILE_FIRST}""",
        (photo,),
    ).fetchone()
    return row and (row[0], row[1:])


def file_datings(db: Connection, photo: int) -> list[Dating]:
    """What each of the photo's files says, without repeats."""
    rows = db.execute("SELECT DISTINCT dating FROM paths WHERE photo_id = ? AND dating NOT NULL", (photo,))
    return [_from_lists(json.loads(text)) for (text,) in rows]


def mark_missing(db: Connection, files: Iterable[bytes], missing: bool) -> None:
    db.executemany("UPDATE paths SET missing = ? WHERE path = ?", [(missing, stored) for stored in files])


def unlink_files(db: Connection, files: Iterable[bytes]) -> set[int]:
    """Returns the photos that they held."""
    deleted = (
        db.execute("DELETE FROM paths WHERE path = ? RETURNING photo_id", (stored,)).fetchone() for stored in files
    )
    return {row[0] for row in deleted if row}


def superseded_files(db: Connection) -> list[bytes]:
    """The missing files of photos that are still in another, as after a move."""
    rows = db.execute(
        """SELECT path FROM paths WHERE missing
        AND EXISTS (SELECT 1 FROM paths AS other WHERE other.photo_id = paths.photo_id AND NOT other.missing)"""
    )
    return [stored for (stored,) in rows]


def _as_lists(dating: Dating) -> list:
    return [str(dating.date), dating.source, dating.rival and _as_lists(dating.rival)]


def _from_lists(lists: list) -> Dating:
    return Dating(PartialDate.parse(lists[0]), DateSource(lists[1]), lists[2] and _from_lists(lists[2]))
