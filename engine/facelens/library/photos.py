"""Photos, known by their content, and the files that hold them."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from sqlite3 import Connection

from facelens.library.paths import path_key, real_path, stored_path
from facelens.library.people import NAMED
from facelens.vision.photos import Photo

MISSING = "The photo is no longer there, or has changed. Plug in its drive, or scan its folder again."
_BY_DATE = "ORDER BY taken IS NULL, taken, id"
# A scan looks up each file, and only asks whether its photo has copies. There may be thousands.
_TWO_FILES = "LIMIT 2"


@dataclass(frozen=True)
class PhotoFile:
    """`stamp` is the file's when it was read. `sidecar_stamp` is None until a scan has read the names beside it."""

    path: Path
    stamp: str
    sidecar_stamp: str | None = None


@dataclass(frozen=True)
class PhotoRecord:
    digest: str
    size: tuple[int, int]
    taken: datetime | None
    file: PhotoFile | None

    @classmethod
    def of(cls, photo: Photo, path: Path | None) -> "PhotoRecord":
        file = PhotoFile(Path(os.path.abspath(path)), file_stamp(path)) if path else None  # noqa: PTH100 (keeps links)
        return cls(photo.digest, photo.size, photo.taken, file)


@dataclass(frozen=True)
class StoredPhoto:
    id: int
    digest: str
    size: tuple[int, int]
    taken: datetime | None
    scanned_by: str | None
    files: tuple[tuple[bytes, str], ...]
    """Paths and their stamps, as stored: making a `Path` of each would take most of a long list's time."""

    @property
    def paths(self) -> list[Path]:
        """Where it was last seen."""
        return [real_path(path) for path, _ in self.files]

    def present_paths(self) -> list[Path]:
        """The files that hold it now."""
        stamps = (stamp for _, stamp in self.files)
        return [p for p, stamp in zip(self.paths, stamps, strict=True) if file_stamp(p) == stamp or self._is_in(p)]

    def _is_in(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.digest
        except OSError:
            return False


def file_stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


def add_photo(db: Connection, photo: PhotoRecord) -> int:
    """The id of the photo with this content, which is added if new. Its path now leads to it."""
    taken = photo.taken.isoformat() if photo.taken else None
    db.execute(
        "INSERT OR IGNORE INTO photos (digest, width, height, taken) VALUES (?, ?, ?, ?)",
        (photo.digest, *photo.size, taken),
    )
    (photo_id,) = db.execute("SELECT id FROM photos WHERE digest = ?", (photo.digest,)).fetchone()
    if file := photo.file:
        values = (stored_path(db, file.path), photo_id, file.stamp, file.sidecar_stamp)
        db.execute("INSERT OR REPLACE INTO paths VALUES (?, ?, ?, ?)", values)
    return photo_id


def replace_content(db: Connection, photo: int, new: PhotoRecord) -> None:
    """The photo's one file was edited, and its faces stay."""
    taken = new.taken.isoformat() if new.taken else None
    db.execute("UPDATE OR IGNORE photos SET digest = ?, taken = ? WHERE id = ?", (new.digest, taken, photo))


def mark_scanned(db: Connection, photo: int, detector: str) -> None:
    db.execute("UPDATE photos SET scanned_by = ? WHERE id = ?", (detector, photo))


def photo_with_digest(db: Connection, digest: str) -> StoredPhoto | None:
    return next(iter(_photos(db, "digest = ?", [digest], _TWO_FILES)), None)


def photo_at(db: Connection, path: Path) -> StoredPhoto | None:
    condition = "id = (SELECT photo_id FROM paths WHERE path = ?)"
    return next(iter(_photos(db, condition, [stored_path(db, path)], _TWO_FILES)), None)


def photos_with_ids(db: Connection, photos: Sequence[int]) -> dict[int, StoredPhoto]:
    return {photo.id: photo for photo in _photos(db, "id IN (SELECT value FROM json_each(?))", [json.dumps(photos)])}


def photos_showing(
    db: Connection, people: Sequence[int], since: date | None = None, until: date | None = None
) -> list[StoredPhoto]:
    """Those with all of `people`, oldest first and undated last. With no people, every photo."""
    conditions: list[tuple[str, object]] = [
        (f"id IN (SELECT photo_id FROM faces WHERE person_id = ? AND {NAMED})", person) for person in people
    ]
    conditions += [(f"date(taken) {sign} ?", day.isoformat()) for sign, day in ((">=", since), ("<=", until)) if day]
    always = "id IN (SELECT photo_id FROM faces WHERE status != 'blank') OR (scanned_by NOT NULL AND path NOT NULL)"
    where = " AND ".join(["1" if people else f"({always})", *(condition for condition, _ in conditions)])
    return _photos(db, where, [value for _, value in conditions])


def file_stamps(db: Connection, detector: str) -> dict[bytes, tuple[str, str | None]]:
    """Every path with its two stamps. The second is None unless `detector` has scanned the photo."""
    rows = db.execute(
        "SELECT path, stamp, iif(scanned_by = ?, sidecar_stamp, NULL) FROM paths JOIN photos ON id = photo_id",
        (detector,),
    )
    return {path_key(path): (stamp, sidecar_stamp) for path, stamp, sidecar_stamp in rows}


def digests(db: Connection) -> set[str]:
    return {digest for (digest,) in db.execute("SELECT digest FROM photos")}


def drop_paths(db: Connection, photo: int, gone: Callable[[Path], bool]) -> None:
    stored = db.execute("SELECT path FROM paths WHERE photo_id = ?", (photo,)).fetchall()
    db.executemany("DELETE FROM paths WHERE path = ?", [row for row in stored if gone(real_path(row[0]))])


def drop_overwritten(db: Connection, photos: Iterable[int]) -> None:
    """Of those photos that no file holds any more, keep only the faces that the user has dealt with."""
    for photo in photos:
        if not db.execute("SELECT 1 FROM paths WHERE photo_id = ?", (photo,)).fetchone():
            db.execute("UPDATE photos SET scanned_by = NULL WHERE id = ?", (photo,))
            db.execute(
                """DELETE FROM faces WHERE photo_id = ? AND status IN ('unnamed', 'marked')
                AND NOT EXISTS (SELECT 1 FROM changes WHERE place = 'faces.status' AND row = faces.id)""",
                (photo,),
            )


def scanned_folders(db: Connection) -> list[Path]:
    return [real_path(path) for (path,) in db.execute("SELECT path FROM scanned_folders")]


def remember_folders(db: Connection, folders: Iterable[Path]) -> None:
    db.executemany("INSERT OR IGNORE INTO scanned_folders VALUES (?)", [(stored_path(db, path),) for path in folders])


def _photos(db: Connection, condition: str, values: Sequence[object], rest: str = _BY_DATE) -> list[StoredPhoto]:
    rows = db.execute(
        f"""SELECT id, digest, width, height, taken, scanned_by, path, stamp FROM photos
        LEFT JOIN paths ON photo_id = id WHERE {condition} {rest}""",
        values,
    )
    files: dict[tuple, list[tuple[bytes, str]]] = {}
    for row in rows:
        files.setdefault(row[:6], []).extend([row[6:]] if row[6] else [])
    return [
        StoredPhoto(photo, digest, (width, height), taken and datetime.fromisoformat(taken), scanned_by, tuple(own))
        for (photo, digest, width, height, taken, scanned_by), own in files.items()
    ]
