"""Photos, each of which was taken once, and their dates."""

import datetime as dt
import hashlib
import itertools
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection

from facelens.dates import DateSource, Dating, PartialDate
from facelens.library.history import Edit
from facelens.library.paths import real_path, stored_path
from facelens.library.photo_files import BEST_FILE_FIRST, PhotoRecord, add_content, content, file_stamp, link_file

MISSING = "The photo is no longer there, or has changed. Plug in its drive, or scan its folder again."
_TAKEN = "coalesce(dated, taken)"
_BY_DATE = f"ORDER BY {_TAKEN} IS NULL, {_TAKEN}, id, {BEST_FILE_FIRST}"
# A photo may have thousands of copies.
_FIRST_FILE = "LIMIT 1"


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
    files: tuple[tuple[bytes, str, str], ...]
    """Path, stamp and digest of each, the best first. Making a `Path` of each would take most of a long list's time."""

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
        return [real_path(path) for path, *_ in self.files]

    def present_paths(self) -> list[Path]:
        """The files that hold it now, the best first."""
        return [path for path, (_, *read) in zip(self.paths, self.files, strict=True) if self._is_in(path, *read)]

    def _is_in(self, path: Path, stamp: str, digest: str) -> bool:
        if (now := file_stamp(path)) == stamp:
            return True
        if self.duration is not None:
            # A copy from another computer has only another time. Reading gigabytes would take too long.
            return now.split()[0] == stamp.split()[0]
        try:
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
        except OSError:
            return False


def add_photo(db: Connection, record: PhotoRecord) -> int:
    """The number of the photo with this content, which is added if new. The file's path now leads to it."""
    if known := content(db, record.digest):
        photo = known[0]
        db.execute("UPDATE photos SET listed = 1 WHERE id = ? AND NOT listed", (photo,))
    else:
        insert = "INSERT INTO photos (digest, width, height, duration) VALUES (?, ?, ?, ?) RETURNING id"
        (photo,) = db.execute(insert, (record.digest, *record.size, record.duration)).fetchone()
        set_own_dating(db, photo, record.dating)
    add_content(db, record.digest, photo, record.size)
    if record.file:
        link_file(db, photo, record)
    return photo


def photo_size(db: Connection, photo: int) -> tuple[int, int]:
    """The size of the picture in whose pixels its faces are measured."""
    return db.execute("SELECT width, height FROM photos WHERE id = ?", (photo,)).fetchone()


def is_scanned(db: Connection, photo: int) -> bool:
    return bool(db.execute("SELECT scanned_by FROM photos WHERE id = ?", (photo,)).fetchone()[0])


def must_be_searched_again(db: Connection, photo: int) -> bool:
    """Whether an earlier FaceLens may have decoded it wrongly."""
    return db.execute("SELECT scanned_by = '' FROM photos WHERE id = ?", (photo,)).fetchone()[0] == 1


def original_dating(db: Connection, photo: int) -> list[Dating]:
    """What the metadata of the photo said that this one is an edit of, if it is one."""
    (family,) = db.execute("SELECT family FROM photos WHERE id = ?", (photo,)).fetchone()
    dating = own_dating(db, family) if family not in (None, photo) else None
    return [dating] if dating and dating.source is DateSource.METADATA else []


def own_dating(db: Connection, photo: int) -> Dating | None:
    """What its files say."""
    row = db.execute("SELECT taken, taken_source, rival, rival_source FROM photos WHERE id = ?", (photo,)).fetchone()
    if not row or not row[0]:
        return None
    rival = Dating(PartialDate.parse(row[2]), DateSource(row[3])) if row[2] else None
    return Dating(PartialDate.parse(row[0]), DateSource(row[1]), rival)


def disputed_datings(db: Connection) -> dict[int, Dating]:
    """By photo, where its files disagree and the user has given no date."""
    disputed = db.execute("SELECT id FROM photos WHERE rival NOT NULL AND dated IS NULL").fetchall()
    return {photo: dating for (photo,) in disputed if (dating := own_dating(db, photo))}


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
    return next(iter(_photos(db, "id = (SELECT photo_id FROM contents WHERE digest = ?)", [digest], _FIRST_FILE)), None)


def photo_at(db: Connection, path: Path) -> StoredPhoto | None:
    condition = "id = (SELECT photo_id FROM paths WHERE path = ?)"
    return next(iter(_photos(db, condition, [stored_path(db, path)], _FIRST_FILE)), None)


def photos_with_ids(db: Connection, photos: Sequence[int]) -> dict[int, StoredPhoto]:
    return {photo.id: photo for photo in _photos(db, "id IN (SELECT value FROM json_each(?))", [json.dumps(photos)])}


def note_own_sidecars(db: Connection, photo: int) -> None:
    """FaceLens has written the photo's sidecars, so an erasure may change them."""
    db.execute("UPDATE photos SET has_own_sidecars = 1 WHERE id = ?", (photo,))


def photos_with_own_sidecars(db: Connection) -> set[int]:
    return {photo for (photo,) in db.execute("SELECT id FROM photos WHERE has_own_sidecars")}


def has_own_sidecars(db: Connection, photo: int) -> bool:
    return db.execute("SELECT has_own_sidecars FROM photos WHERE id = ?", (photo,)).fetchone() == (1,)


def _photos(db: Connection, condition: str, values: Sequence[object], rest: str = _BY_DATE) -> list[StoredPhoto]:
    rows = db.execute(
        f"""SELECT id, photos.digest, width, height, {_TAKEN}, scanned_by, duration, missing, path, stamp, paths.digest
        FROM photos LEFT JOIN paths ON photo_id = id WHERE {condition} {rest}""",
        values,
    )
    found = []
    for _, own in itertools.groupby(rows, key=lambda row: row[0]):
        first, *others = own
        photo, digest, width, height, taken, scanned_by, duration, missing = first[:8]
        files = tuple(row[8:] for row in (first, *others) if row[8])
        date = taken and PartialDate.parse(taken)
        found.append(StoredPhoto(photo, digest, (width, height), date, scanned_by, files, duration, bool(missing)))
    return found
