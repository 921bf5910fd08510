"""Photos, known by their content, and the files that hold them."""

import datetime as dt
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from facelens.dates import DateSource, Dating, PartialDate
from facelens.errors import PhotoError
from facelens.library.history import Edit
from facelens.library.paths import path_key, real_path, stored_path

MISSING = "The photo is no longer there, or has changed. Plug in its drive, or scan its folder again."
_TAKEN = "coalesce(dated, taken)"
_BY_DATE = f"ORDER BY {_TAKEN} IS NULL, {_TAKEN}, id"
_HASHED_BYTES = 2**20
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
    dating: Dating | None
    file: PhotoFile | None
    duration: float | None = None


@dataclass(frozen=True)
class StoredPhoto:
    """A video has a `duration` in seconds. A photo is `missing` if a scan found its only file deleted.

    Found by its people, it is `confirmed` unless one was named automatically, and a video shows them from `moment` on.
    """

    id: int
    digest: str
    size: tuple[int, int]
    date: PartialDate | None
    scanned_by: str | None
    files: tuple[tuple[bytes, str], ...]
    """Paths and their stamps, as stored: making a `Path` of each would take most of a long list's time."""

    duration: float | None = None
    missing: bool = False
    confirmed: bool = True
    moment: float | None = None

    @property
    def taken(self) -> dt.datetime | None:
        """The first moment of its `date`."""
        return self.date.start if self.date else None

    @property
    def path(self) -> Path | None:
        """A file that is there, or else where it was last seen."""
        paths = self.paths
        return next((path for path in paths if len(paths) == 1 or os.path.lexists(path)), next(iter(paths), None))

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
            if self.duration is not None:
                return video_digest(path) == self.digest
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.digest
        except (OSError, PhotoError):
            return False


def video_digest(path: Path) -> str:
    """Of its size and its two ends, since reading gigabytes would take longer than looking at them."""
    try:
        with path.open("rb") as file:
            start, size = file.read(_HASHED_BYTES), file.seek(0, 2)
            file.seek(max(0, size - _HASHED_BYTES))
            return hashlib.sha256(b"%d %b%b" % (size, start, file.read())).hexdigest()
    except OSError as error:
        raise PhotoError(f"The file cannot be read: {error.strerror}.") from error


def file_stamp(path: Path) -> str:
    """Changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns}"


def add_photo(db: Connection, photo: PhotoRecord) -> int:
    """The id of the photo with this content, which is added if new. Its path now leads to it."""
    (photo_id,) = db.execute(
        """INSERT INTO photos (digest, width, height, duration) VALUES (?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET listed = 1 RETURNING id""",
        (photo.digest, *photo.size, photo.duration),
    ).fetchone()
    # Of several copies, only one may have a sidecar or a name that dates it.
    query = "SELECT 1 FROM paths WHERE photo_id = ? AND path IS NOT ?"
    has_copies = db.execute(query, (photo_id, photo.file and stored_path(db, photo.file.path))).fetchone()
    known = own_dating(db, photo_id)
    if photo.dating and not (has_copies and known and known.date.start <= photo.dating.date.start):
        set_own_dating(db, photo_id, photo.dating)
    if file := photo.file:
        values = (stored_path(db, file.path), photo_id, file.stamp, file.sidecar_stamp)
        db.execute("INSERT OR REPLACE INTO paths VALUES (?, ?, ?, ?, 0)", values)
    return photo_id


def replace_content(db: Connection, photo: int, new: PhotoRecord) -> None:
    """The photo's one file was edited, and its faces stay."""
    db.execute("UPDATE OR IGNORE photos SET digest = ? WHERE id = ?", (new.digest, photo))
    set_own_dating(db, photo, new.dating)


def own_dating(db: Connection, photo: int) -> Dating | None:
    """What its files say."""
    row = db.execute("SELECT taken, taken_source, rival, rival_source FROM photos WHERE id = ?", (photo,)).fetchone()
    if not row or not row[0]:
        return None
    rival = Dating(PartialDate.parse(row[2]), DateSource(row[3])) if row[2] else None
    return Dating(PartialDate.parse(row[0]), DateSource(row[1]), rival)


def dating_of(db: Connection, photo: int) -> Dating | None:
    """What the user says, or else its files."""
    row = db.execute("SELECT dated FROM photos WHERE id = ?", (photo,)).fetchone()
    return Dating(PartialDate.parse(row[0]), DateSource.USER) if row and row[0] else own_dating(db, photo)


def set_own_dating(db: Connection, photo: int, dating: Dating | None) -> None:
    if dating == own_dating(db, photo):
        return
    own, rival = ((str(each.date), each.source) if each else (None, None) for each in (dating, dating and dating.rival))
    query = "UPDATE photos SET (taken, taken_source, rival, rival_source) = (?, ?, ?, ?) WHERE id = ?"
    db.execute(query, (*own, *rival, photo))
    db.execute("UPDATE state SET activity = random()")


def set_dates(edit: Edit, photos: Sequence[int], date: PartialDate | None) -> None:
    """The user's word. None goes back to what the files say."""
    query = "UPDATE photos SET dated = ? WHERE id IN (SELECT value FROM json_each(?))"
    edit.db.execute(query, (date and str(date), json.dumps(photos)))


def mark_scanned(db: Connection, photo: int, detector: str) -> None:
    db.execute("UPDATE photos SET scanned_by = ? WHERE id = ?", (detector, photo))


def photo_with_digest(db: Connection, digest: str) -> StoredPhoto | None:
    return next(iter(_photos(db, "digest = ?", [digest], _TWO_FILES)), None)


def photo_at(db: Connection, path: Path) -> StoredPhoto | None:
    condition = "id = (SELECT photo_id FROM paths WHERE path = ?)"
    return next(iter(_photos(db, condition, [stored_path(db, path)], _TWO_FILES)), None)


def photos_with_ids(db: Connection, photos: Sequence[int]) -> dict[int, StoredPhoto]:
    return {photo.id: photo for photo in _photos(db, "id IN (SELECT value FROM json_each(?))", [json.dumps(photos)])}


def unlist(db: Connection, photo: int) -> None:
    db.execute("UPDATE photos SET listed = 0 WHERE id = ?", (photo,))


def inherit_date(db: Connection, photo: int, earlier: int) -> None:
    """An editor may have dropped the date, and the user may have set one."""
    known = [dating for dating in (own_dating(db, photo), own_dating(db, earlier)) if dating]
    set_own_dating(db, photo, min(known, key=lambda each: each.date.start, default=None))
    db.execute("UPDATE photos SET dated = (SELECT dated FROM photos WHERE id = ?) WHERE id = ?", (earlier, photo))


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
                """DELETE FROM faces WHERE photo_id = ?
                AND NOT EXISTS (SELECT 1 FROM face_answers WHERE face_id = faces.id AND status != 'unnamed')
                AND NOT EXISTS (SELECT 1 FROM changes WHERE face_id = faces.id AND table_name = 'face_answers')""",
                (photo,),
            )


def _photos(db: Connection, condition: str, values: Sequence[object], rest: str = _BY_DATE) -> list[StoredPhoto]:
    rows = db.execute(
        f"""SELECT id, digest, width, height, {_TAKEN}, scanned_by, duration, path, stamp, missing FROM photos
        LEFT JOIN paths ON photo_id = id WHERE {condition} {rest}""",
        values,
    )
    files: dict[tuple, list[tuple[bytes, str]]] = {}
    missing = set()
    for row in rows:
        files.setdefault(row[:7], []).extend([row[7:9]] if row[7] else [])
        if row[9]:
            missing.add(row[0])
    return [
        StoredPhoto(
            photo,
            digest,
            (width, height),
            taken and PartialDate.parse(taken),
            by,
            tuple(own),
            length,
            photo in missing,
        )
        for (photo, digest, width, height, taken, by, length), own in files.items()
    ]
