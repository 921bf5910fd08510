"""Removing every trace of a person, and keeping a scan from bringing them back."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library.crops import StoredCrop, load_crops, paint_out_erased
from facelens.library.database import Library
from facelens.library.history import clear_history
from facelens.library.paths import hide_names
from facelens.library.people import NAMED, all_names, find_person, require_person
from facelens.library.recordings import drop_unused_recordings
from facelens.library.register import hide_names_in_notes
from facelens.library.signatures import blank_erased_heads
from facelens.names import clean_name, name_key, near_key, spelling
from facelens.vision.faces import Box, Face, overlap
from facelens.vision.redaction import fingerprint, same_picture

_CHOSEN = "IN (SELECT value FROM json_each(?))"
_SAME_PLACE = 0.6
_SAME_HEAD = 0.25


class ErasedName(Enum):
    LAST = auto()
    FORMER = auto()
    """It may have been a mistake, so a file that has it may well show somebody else."""


@dataclass(frozen=True)
class Traces:
    """What only recognition can tell is the person's.

    `bystanders` are the person as seen in other faces' crops, each with its photo, and `thumbnails` are sightings.
    """

    faces: list[int] = field(default_factory=list)
    bystanders: list[tuple[int, Face]] = field(default_factory=list)
    thumbnails: list[int] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)


def their_faces(db: Connection, person: int) -> list[int]:
    """The faces named as the person, removed from them, or suggested as theirs, even if ignored since."""
    rows = db.execute(
        """SELECT face_id FROM face_answers WHERE person_id = :person UNION
        SELECT face_id FROM suggestions JOIN faces_with_answers AS faces ON id = face_id
        WHERE suggestions.person_id = :person AND sure AND faces.person_id IS NULL
        AND id NOT IN (SELECT face_id FROM rejections WHERE person_id = :person)""",
        {"person": person},
    )
    return [face for (face,) in rows]


def unsuggested_faces(db: Connection, person: int) -> list[int]:
    """Faces that could be the person's and yet get no suggestion: those set aside, and others in their photos."""
    rows = db.execute(
        f"""SELECT id FROM faces_with_answers WHERE NOT {NAMED} AND confidence > 0
        AND (status != 'unnamed' OR photo_id IN (SELECT photo_id FROM faces_with_answers WHERE person_id = :person))
        AND id NOT IN (SELECT face_id FROM rejections WHERE person_id = :person)""",
        {"person": person},
    )
    return [face for (face,) in rows]


def crops_with_bystanders(db: Connection, person: int) -> list[tuple[int, int]]:
    """(face, photo) for other people's faces from videos and unscanned photos, whose other faces are unknown."""
    return db.execute(
        """SELECT faces.id, photo_id FROM faces_with_answers AS faces JOIN photos ON photos.id = photo_id
        WHERE (scanned_by IS NULL OR duration NOT NULL) AND person_id IS NOT ?""",
        (person,),
    ).fetchall()


def erase_person(library: Library, name: str, traces: Traces) -> int:
    """Erase the person for good, and return how many faces bore the name. Other tables follow by cascade."""
    with library.write() as db:
        person = require_person(db, name)
        names = all_names(db, person)
        _remember_names(db, person, names)
        (count,) = db.execute(
            f"SELECT count(*) FROM face_answers WHERE person_id = ? AND {NAMED}", (person,)
        ).fetchone()
        faces = [json.dumps([*their_faces(db, person), *traces.faces])]
        theirs = dict(db.execute(f"SELECT id, photo_id FROM faces WHERE id {_CHOSEN}", faces))
        for face, photo in theirs.items():
            box = db.execute("SELECT x, y, width, height FROM faces WHERE id = ?", (face,)).fetchone()
            note_erased(db, photo, box, load_crops(db, [face]).get(face))
        for photo, seen in traces.bystanders:
            note_erased(db, photo, seen.in_photo.box, seen)
        db.execute(f"DELETE FROM models WHERE method {_CHOSEN}", [json.dumps(traces.methods)])
        db.execute(f"DELETE FROM models WHERE id IN (SELECT model_id FROM model_faces WHERE face_id {_CHOSEN})", faces)
        db.execute(f"DELETE FROM sighting_thumbnails WHERE sighting_id {_CHOSEN}", [json.dumps(traces.thumbnails)])
        db.execute("DELETE FROM sightings WHERE ?1 IN (person_id, maybe_id)", (person,))
        db.execute("UPDATE state SET erasures = erasures + 1")
        db.execute("DELETE FROM people WHERE id = ?", (person,))
        db.execute(f"DELETE FROM faces WHERE id {_CHOSEN}", faces)
        drop_unused_recordings(db)
        _remove_names(db, names)
        clear_history(db)
        for photo in {*theirs.values(), *(photo for photo, _ in traces.bystanders)}:
            blank_photo(db, photo)
            drop_paths_if_nobody_left(db, photo)
    # A restore that was killed half way leaves its copy behind.
    for scratch in library.folder.glob(f".*.part{library.path.suffix}"):
        scratch.unlink()
    return count


def erased_boxes(db: Connection, photo: int) -> list[Box]:
    return db.execute("SELECT x, y, width, height FROM erased_boxes WHERE photo_id = ?", (photo,)).fetchall()


def boxes_without_fingerprint(db: Connection, photo: int) -> list[Box]:
    query = "SELECT x, y, width, height FROM erased_boxes WHERE photo_id = ? AND fingerprint IS NULL"
    return db.execute(query, (photo,)).fetchall()


def erased_name(db: Connection, name: str) -> ErasedName | None:
    """Whether the name was an erased person's, and the user has given it to nobody since."""
    # Formats 1 and 2 hashed the name in lower case.
    keys = {name_key(name), clean_name(name).casefold()}
    rows = db.execute("SELECT salt, hash, former FROM erased_names")
    formers = [former for salt, known, former in rows if any(_hashed(key, salt) == known for key in keys)]
    if not formers or find_person(db, name):
        return None
    return ErasedName.FORMER if all(formers) else ErasedName.LAST


def note_erased(db: Connection, photo: int, box: Box, shown: Face | StoredCrop | None) -> None:
    """An erased person stands at `box`, as `shown` in a crop."""
    mark = None
    with suppress(LibraryError):
        mark = shown and fingerprint(shown.unpack() if isinstance(shown, StoredCrop) else shown, box)
    place = (photo, *map(float, box))
    db.execute("DELETE FROM erased_boxes WHERE (photo_id, x, y, width, height) = (?, ?, ?, ?, ?)", place)
    db.execute("INSERT INTO erased_boxes SELECT id, ?2, ?3, ?4, ?5, ?6 FROM photos WHERE id = ?1", (*place, mark))


def remove_erased(db: Connection, photo: int) -> None:
    """Delete the photo's faces that stand where someone was erased, and paint those people out of what stays."""
    if not (boxes := erased_boxes(db, photo)):
        return
    query = """SELECT id, x, y, width, height FROM faces WHERE photo_id = ? AND moment IS NULL
    AND id NOT IN (SELECT face_id FROM face_answers)"""
    for face, *place in db.execute(query, (photo,)).fetchall():
        if any(overlap(tuple(place), box) > _SAME_HEAD for box in boxes):
            db.execute("DELETE FROM faces WHERE id = ?", (face,))
    blank_photo(db, photo)


def blank_photo(db: Connection, photo: int) -> None:
    blank_erased_heads(db, photo)
    paint_out_erased(db, [face for (face,) in db.execute("SELECT id FROM faces WHERE photo_id = ?", (photo,))])


def drop_paths_if_nobody_left(db: Connection, photo: int) -> None:
    """A photo of none but erased people keeps no path."""
    db.execute(
        """DELETE FROM paths WHERE photo_id = :photo AND EXISTS (SELECT 1 FROM erased_boxes WHERE photo_id = :photo)
        AND NOT EXISTS (SELECT 1 FROM faces_with_answers WHERE photo_id = :photo AND status != 'withdrawn')""",
        {"photo": photo},
    )


class ErasedPictures:
    """Knows an erased face in a file with other bytes: retagged, saved again or resized."""

    def __init__(self, db: Connection) -> None:
        rows = db.execute(
            """SELECT x / photos.width, y / photos.height, 1.0 * erased.width / photos.width,
            1.0 * erased.height / photos.height, fingerprint FROM erased_boxes AS erased
            JOIN photos ON id = photo_id WHERE fingerprint NOT NULL"""
        )
        self._marks: list[tuple[Box, bytes]] = [(row[:4], row[4]) for row in rows]

    def shown_by(self, face: Face, size: Sequence[int]) -> bool:
        boxes = (((x * size[0], y * size[1], w * size[0], h * size[1]), mark) for (x, y, w, h), mark in self._marks)
        return any(
            overlap(box, face.in_photo.box) > _SAME_PLACE and same_picture(fingerprint(face, box), mark)
            for box, mark in boxes
        )


def _remember_names(db: Connection, person: int, names: Sequence[str]) -> None:
    """A former name is kept only if it resembles the last one, or if a file gave it to one of their faces.

    Any other was most likely a mistake, and is somebody else's.
    """
    query = (
        "SELECT DISTINCT name FROM file_names JOIN face_answers USING (face_id) WHERE person_id = ? AND name NOT NULL"
    )
    in_files = {name_key(name) for (name,) in db.execute(query, (person,))}
    for name in names:
        if name_key(name) in in_files or _resemble(name, names[0]):
            salt = secrets.token_bytes(16)
            row = (salt, _hashed(name_key(name), salt), person, name != names[0])
            db.execute("INSERT INTO erased_names VALUES (?, ?, ?, ?)", row)


def _resemble(first: str, second: str) -> bool:
    """Whether a word of one starts as a word of the other does, as with a nickname or a maiden name."""
    starts = [{near_key(word)[:3] for word in name_key(name).split()} for name in (first, second)]
    return not starts[0].isdisjoint(starts[1])


def _remove_names(db: Connection, names: Sequence[str]) -> None:
    spelt = spelling(names)
    for table in ("file_names", "former_names"):
        others = f"SELECT DISTINCT name FROM {table} WHERE name NOT IN (SELECT name FROM people)"
        gone = [(name,) for (name,) in db.execute(others) if name and spelt.fullmatch(name)]
        db.executemany(f"DELETE FROM {table} WHERE name = ?", gone)
    hide_names(db, spelt)
    hide_names_in_notes(db, spelt)


def _hashed(key: str, salt: bytes) -> bytes:
    return hashlib.sha256(salt + key.encode()).digest()
