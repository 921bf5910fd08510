"""What a backup still holds of the people who have been erased since it was made."""

from collections.abc import Iterator
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple

from facelens.errors import LibraryError
from facelens.library import erased
from facelens.library.crops import load_crops
from facelens.library.faces import FaceRecord, faces_in_photo, faces_of_person
from facelens.library.paths import hide_as_in
from facelens.library.photos import photo_size
from facelens.names import name_key
from facelens.vision.faces import Box, overlap, scaled_box
from facelens.vision.redaction import fingerprint, same_picture


class ErasedSince(NamedTuple):
    """A `person` of the backup. One who `stays` a member has only lost their faces."""

    person: int
    name: str
    stays: bool


def erased_since(now: Connection, backup: Connection, same_library: bool) -> list[ErasedSince]:
    """Their faces tell, since names change. Where those are silent, the name does, if the library is the same one."""
    theirs = {face.person for photo in _erased_photos(now) for face in _erased_faces(now, backup, photo)}
    members = dict(now.execute("SELECT name_key, recognised FROM people"))
    query = "SELECT former_names.name, recognised FROM former_names JOIN people ON people.id = person_id"
    members = {name_key(name): recognised for name, recognised in now.execute(query)} | members
    found = []
    for person, name, recognised in backup.execute("SELECT id, name, recognised FROM people").fetchall():
        if name_key(name) in members:
            if recognised and not members[name_key(name)] and (same_library or person in theirs):
                found.append(ErasedSince(person, name, stays=True))
            continue
        by_name = same_library and erased.erased_name(now, name) is erased.ErasedName.LAST
        if by_name or person in theirs:
            votes = sum(_vote(now, backup, face) for face in faces_of_person(backup, person))
            if votes > 0 or (by_name and votes == 0):
                found.append(ErasedSince(person, name, stays=False))
    return found


def carry_over(now: Connection, backup: Connection) -> None:
    """Give a backup what the library remembers of erased people, and delete the pictures that it still has of them."""
    known = {salt for (salt,) in backup.execute("SELECT salt FROM erased_names")}
    names = [row for row in now.execute("SELECT * FROM erased_names") if row[0] not in known]
    backup.executemany("INSERT INTO erased_names VALUES (?, ?, ?)", names)
    hide_as_in(now, backup)
    backup.execute("UPDATE state SET erasures = erasures + 1")
    for photo in _erased_photos(now):
        backup.executemany("DELETE FROM faces WHERE id = ?", [(face.id,) for face in _erased_faces(now, backup, photo)])
        own = _same_photo(now, backup, photo) or _add_photo(now, backup, photo)
        for box, mark in _marks(now, backup, photo, own):
            erased.put_erased_box(backup, own, box, mark)
        erased.remove_erased(backup, own)
        erased.drop_paths_if_nobody_left(backup, own)


def drop_boxes_named_again(now: Connection, other: Connection) -> None:
    """Take from the `other` library's erased boxes those in which the present one has a named face again."""
    for photo in _erased_photos(now):
        named = [face.box for face in faces_in_photo(now, photo) if face.named]
        if named and (own := _same_photo(now, other, photo)):
            for box in erased.erased_boxes(other, own):
                if any(overlap(box, each) > erased.SAME_PLACE for each in named):
                    erased.delete_erased_box(other, own, box)


def _erased_photos(db: Connection) -> list[int]:
    return [photo for (photo,) in db.execute("SELECT DISTINCT photo_id FROM erased_boxes")]


def _marks(now: Connection, backup: Connection, photo: int, own: int) -> list[tuple[Box, bytes | None]]:
    """The erased boxes of `photo` with their fingerprints, in pixels of the backup's `own` photo."""
    scale = max(photo_size(backup, own)) / max(photo_size(now, photo))
    rows = now.execute("SELECT x, y, width, height, fingerprint FROM erased_boxes WHERE photo_id = ?", (photo,))
    return [(scaled_box(row[:4], scale), row[4]) for row in rows]


def _erased_faces(now: Connection, backup: Connection, photo: int) -> Iterator[FaceRecord]:
    """The backup's faces that were erased from the library's `photo`, and have not been enrolled again."""
    if own := _same_photo(now, backup, photo):
        marks = _marks(now, backup, photo, own)
        for face in faces_in_photo(backup, own):
            if any(_shows(backup, face, *each) for each in marks) and not _is_named(now, backup, face):
                yield face


def _shows(db: Connection, face: FaceRecord, box: Box, mark: bytes | None) -> bool:
    """In a video, somebody else may stand at that place at another moment."""
    if overlap(face.box, box) <= erased.SAME_PLACE:
        return False
    if face.moment is not None and mark:
        with suppress(LibraryError):
            return same_picture(fingerprint(load_crops(db, [face.id])[face.id].unpack(), box), mark)
    return True


def _vote(now: Connection, backup: Connection, face: FaceRecord) -> int:
    """1 if the library has erased this face of the backup, -1 if it has a name for it, and else 0."""
    if _is_named(now, backup, face):
        return -1
    photo = _same_photo(backup, now, face.photo)
    return int(
        photo is not None and any(_shows(backup, face, *each) for each in _marks(now, backup, photo, face.photo))
    )


def _is_named(now: Connection, backup: Connection, face: FaceRecord) -> bool:
    if not (photo := _same_photo(backup, now, face.photo)):
        return False
    box = scaled_box(face.box, max(photo_size(now, photo)) / max(photo_size(backup, face.photo)))
    at_that_moment = (each for each in faces_in_photo(now, photo) if each.named and each.moment == face.moment)
    return any(overlap(each.box, box) > erased.SAME_PLACE for each in at_that_moment)


def _same_photo(source: Connection, other: Connection, photo: int) -> int | None:
    for digest in source.execute("SELECT digest FROM contents WHERE photo_id = ?", (photo,)):
        if found := other.execute("SELECT photo_id FROM contents WHERE digest = ?", digest).fetchone():
            return found[0]
    return None


def _add_photo(now: Connection, backup: Connection, photo: int) -> int:
    """One that was scanned after the backup was made, and will be scanned again."""
    row = now.execute("SELECT digest, width, height, duration FROM photos WHERE id = ?", (photo,)).fetchone()
    insert = "INSERT INTO photos (digest, width, height, duration, listed) VALUES (?, ?, ?, ?, 0) RETURNING id"
    (own,) = backup.execute(insert, row).fetchone()
    contents = now.execute("SELECT digest, ?, width, height FROM contents WHERE photo_id = ?", (own, photo))
    backup.executemany("INSERT INTO contents VALUES (?, ?, ?, ?)", contents)
    return own
