"""Keeping the library's names and those in XMP in step.

The library remembers what each file's XMP last called each face. So it knows which side has changed since: that side
wins, and where both have, the user is asked.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from facelens.library.answers import name_faces
from facelens.library.faces import FaceRecord, Status, faces_in_photo
from facelens.library.history import Edit
from facelens.library.people import NAMED, all_names
from facelens.metadata.xmp.regions import Doubt, Region, pair_up

_LIBRARY_NAME = f"(SELECT name FROM people WHERE id = faces.person_id AND {NAMED})"
_WAITING = f"""xmp_names JOIN faces ON faces.id = face_id
WHERE NOT answered AND status != 'ignored' AND xmp_names.name IS NOT {_LIBRARY_NAME}"""


class Offer(NamedTuple):
    """XMP calls the face `name`, or has dropped its name, and the library calls it `current`."""

    face: int
    name: str | None
    current: str | None
    doubt: Doubt


class _Seen(NamedTuple):
    name: str | None
    doubt: str | None
    answered: bool


def offers(db: Connection, photo: int | None = None) -> list[Offer]:
    rows = db.execute(
        f"""SELECT face_id, xmp_names.name, {_LIBRARY_NAME}, min(doubt) FROM {_WAITING}
        {"AND photo_id = :photo" if photo else ""} GROUP BY 1, 2""",
        {"photo": photo},
    )
    return [Offer(face, name, current, Doubt(doubt or Doubt.UNDONE)) for face, name, current, doubt in rows]


def photos_with_xmp_names(db: Connection, names: Sequence[str]) -> list[int]:
    """Those whose XMP has any of `names`, or any name at all."""
    rows = db.execute("SELECT DISTINCT photo_id, name FROM xmp_names JOIN faces ON faces.id = face_id")
    return [photo for photo, name in rows if not names or name in names]


def regions_by_face(regions: Sequence[Region], faces: Sequence[FaceRecord]) -> dict[int, Region]:
    pairs = pair_up([region.box for region in regions], [face.box for face in faces])
    return {faces[face].id: regions[region] for region, face in pairs.items()}


def outdated_names(db: Connection, face: FaceRecord) -> set[str]:
    """The names that the user has taken off this face, or has changed for its person."""
    rows = db.execute(
        "SELECT person_id FROM rejections WHERE face_id = ?1 UNION SELECT person_id FROM faces WHERE id = ?1",
        (face.id,),
    ).fetchall()
    return {name for (person,) in rows for name in all_names(db, person)} - {face.current_name}


def overruled_names(db: Connection, face: FaceRecord) -> set[str]:
    """The names in the face's XMP against which the library's word stands."""
    rows = db.execute("SELECT name FROM xmp_names WHERE face_id = ? AND answered AND name NOT NULL", (face.id,))
    return ({name for (name,) in rows} | outdated_names(db, face)) - {face.current_name}


def read_names(
    edit: Edit,
    photo: int,
    path: Path,
    claims: Mapping[int, Region],
    complete: bool,
    only: Sequence[FaceRecord] | None = None,
) -> list[str]:
    """Take what is new in one file's regions, given by face, and return the names that were confirmed.

    If the regions are `complete`, a name that is not among them was taken off by another program.
    """
    db, faces, source = edit.db, faces_in_photo(edit.db, photo), _source(path)
    news = {}
    for face in faces if only is None else only:
        seen, region = _last_seen(db, face.id, source), claims.get(face.id)
        if region is None:
            if complete and seen and seen.name:
                removed = seen.name == face.current_name
                _put(db, face.id, source, _Seen(None, Doubt.REMOVED, False) if removed else None)
        elif fresh := _fresh_names(db, face, source, region, seen):
            news[face] = (fresh[0], _doubt(face, region, seen, fresh))

    wearers = Counter(news[face][0] if face in news else face.current_name for face in faces)
    confirmed = []
    for face, (name, doubt) in news.items():
        doubt = doubt or (Doubt.TWO_FACES if wearers[name] > 1 else None)
        _put(db, face.id, source, _Seen(name, doubt, False))
        if not doubt and face.status != Status.IGNORED:
            name_faces(edit, [face.id], name)
            confirmed.append(name)
    return confirmed


def note_written(db: Connection, path: Path, faces: Iterable[int], claims: Mapping[int, Region]) -> None:
    """The file's XMP now says what `claims` do, and the library has had its say on `faces`."""
    for face in faces:
        _put(db, face, _source(path), _Seen(claims[face].names[0], None, True) if face in claims else None)


def _fresh_names(db: Connection, face: FaceRecord, source: bytes, region: Region, seen: _Seen | None) -> list[str]:
    """The region's names that are news to the library. If there are none, that is noted."""
    # A file that was moved or copied brings no news with it.
    elsewhere = db.execute("SELECT name, doubt, answered FROM xmp_names WHERE face_id = ? ORDER BY id", (face.id,))
    known = {seen.name: seen} if seen else {row[0]: _Seen(*row) for row in elsewhere}
    outdated = outdated_names(db, face)
    fresh = [name for name in region.names if name not in {face.current_name, *known, *outdated}]
    if not fresh:
        name = next((name for name in region.names if name in known), region.names[0])
        _put(db, face.id, source, known.get(name, _Seen(name, None, True)))
    return fresh


def _doubt(face: FaceRecord, region: Region, seen: _Seen | None, fresh: Sequence[str]) -> Doubt | None:
    if len(fresh) > 1 or face.current_name in region.names:
        return Doubt.TWO_NAMES
    if not face.named:
        return region.doubt
    if region.shadowed or seen is None or seen.name != face.current_name:
        return Doubt.BOTH_CHANGED
    # A correction is bound to look like the person whose name it replaces.
    return None if region.doubt is Doubt.SOMEONE_ELSE else region.doubt


def _source(path: Path) -> bytes:
    """Not the path itself, which may spell a name."""
    return hashlib.sha256(os.fsencode(os.path.realpath(path))).digest()[:8]


def _last_seen(db: Connection, face: int, source: bytes) -> _Seen | None:
    query = "SELECT name, doubt, answered FROM xmp_names WHERE face_id = ? AND source = ?"
    row = db.execute(query, (face, source)).fetchone()
    return row and _Seen(*row)


def _put(db: Connection, face: int, source: bytes, seen: _Seen | None) -> None:
    """As a new row, so that undoing the answer to an earlier name leaves this one alone."""
    if seen != _last_seen(db, face, source):
        db.execute("DELETE FROM xmp_names WHERE face_id = ? AND source = ?", (face, source))
        if seen:
            db.execute(
                "INSERT INTO xmp_names SELECT NULL, id, ?2, ?3, ?4, ?5 FROM faces WHERE id = ?1", (face, source, *seen)
            )
