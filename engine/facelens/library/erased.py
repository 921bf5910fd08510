"""What the library remembers of erased people, so that no scan, import or restore brings them back."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from sqlite3 import Connection

from facelens.errors import LibraryError
from facelens.library.crops import StoredCrop, paint_out_erased
from facelens.library.signatures import blank_erased_heads
from facelens.names import MAX_NAME_LENGTH, name_key, near_key
from facelens.vision.faces import Box, Face, overlap
from facelens.vision.redaction import fingerprint, same_picture

_WORD = re.compile(r"[^\W_](?:[\w\u0300-\u036f]|['’-](?!s\b)(?=\w))*")
_MOST_WORDS = 8
SAME_PLACE = 0.6
_SAME_HEAD = 0.25


class ErasedName(Enum):
    LAST = auto()
    FORMER = auto()
    """It may have been a mistake, so a file that has it may well show somebody else."""


def remember_names(db: Connection, person: int, names: Sequence[str]) -> None:
    """A former name is kept only if it resembles the last one, or if a file gave it to one of their faces.

    Any other was most likely a mistake, and is somebody else's.
    """
    query = "SELECT name FROM file_names JOIN face_answers USING (face_id) WHERE person_id = ? AND name NOT NULL"
    in_files = {name_key(name) for (name,) in db.execute(query, (person,))}
    for name in names:
        if name_key(name) in in_files or _resemble(name, names[0]):
            salt = secrets.token_bytes(16)
            db.execute(
                "INSERT INTO erased_names VALUES (?, ?, ?)", (salt, _hashed(name_key(name), salt), name != names[0])
            )


def erased_name(db: Connection, name: str) -> ErasedName | None:
    """Whether the name was an erased person's, and the user has given it to nobody since."""
    formers = _matching(db.execute("SELECT salt, hash, former FROM erased_names"), name)
    if not formers or db.execute("SELECT 1 FROM people WHERE name_key = ?", (name_key(name),)).fetchone():
        return None
    return ErasedName.FORMER if all(formers) else ErasedName.LAST


def is_barred(db: Connection, name: str) -> bool:
    """Whether no face may be stored under this name: its person was erased, or is not to be recognised."""
    unrecognised = db.execute(
        "SELECT 1 FROM people WHERE name_key = ? AND NOT recognised", (name_key(name),)
    ).fetchone()
    return bool(unrecognised) or erased_name(db, name) is ErasedName.LAST


def erased_names_in(db: Connection, texts: Iterable[str]) -> set[str]:
    """The names of erased people that these texts hold, as they spell them. Only hashes are kept, so it tries each."""
    if not (hashes := db.execute("SELECT salt, hash, former FROM erased_names WHERE NOT former").fetchall()):
        return set()
    phrases = {phrase for text in texts for phrase in _phrases(text) if len(phrase) <= MAX_NAME_LENGTH}
    return {each for each in phrases if _matching(hashes, each) and erased_name(db, each)}


def erased_boxes(db: Connection, photo: int) -> list[Box]:
    return db.execute("SELECT x, y, width, height FROM erased_boxes WHERE photo_id = ?", (photo,)).fetchall()


def boxes_without_fingerprint(db: Connection, photo: int) -> list[Box]:
    query = "SELECT x, y, width, height FROM erased_boxes WHERE photo_id = ? AND fingerprint IS NULL"
    return db.execute(query, (photo,)).fetchall()


def note_erased(db: Connection, photo: int, box: Box, shown: Face | StoredCrop | None) -> None:
    """An erased person stands at `box`, as `shown` in a crop."""
    mark = None
    with suppress(LibraryError):
        if shown:
            mark = fingerprint(shown.unpack() if isinstance(shown, StoredCrop) else shown, box)
    put_erased_box(db, photo, box, mark)


def remove_erased(db: Connection, photo: int) -> None:
    """Delete the photo's unanswered faces that stand where someone was erased, and paint them out of what stays."""
    if not (boxes := erased_boxes(db, photo)):
        return
    query = """SELECT id, moment, x, y, width, height FROM faces
    WHERE photo_id = ? AND id NOT IN (SELECT face_id FROM face_answers)"""
    for face, moment, *place in db.execute(query, (photo,)).fetchall():
        # In a video, somebody else may stand at that place at another moment.
        if moment is None and any(overlap(tuple(place), box) > _SAME_HEAD for box in boxes):
            db.execute("DELETE FROM faces WHERE id = ?", (face,))
    paint_out(db, photo)


def paint_out(db: Connection, photo: int) -> None:
    """Take the photo's erased people out of its signature and out of other people's crops."""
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
            overlap(box, face.in_photo.box) > SAME_PLACE and same_picture(fingerprint(face, box), mark)
            for box, mark in boxes
        )


def put_erased_box(db: Connection, photo: int, box: Box, mark: bytes | None) -> None:
    delete_erased_box(db, photo, box)
    row = (photo, *map(float, box), mark)
    db.execute("INSERT INTO erased_boxes SELECT id, ?2, ?3, ?4, ?5, ?6 FROM photos WHERE id = ?1", row)


def delete_erased_box(db: Connection, photo: int, box: Box) -> None:
    place = (photo, *map(float, box))
    db.execute("DELETE FROM erased_boxes WHERE (photo_id, x, y, width, height) = (?, ?, ?, ?, ?)", place)


def _resemble(first: str, second: str) -> bool:
    """Whether a word of one starts as a word of the other does, as with a nickname or a maiden name."""
    starts = [{near_key(word)[:3] for word in name_key(name).split()} for name in (first, second)]
    return not starts[0].isdisjoint(starts[1])


def _hashed(key: str, salt: bytes) -> bytes:
    return hashlib.sha256(salt + key.encode()).digest()


def _matching(hashes: Iterable[tuple[bytes, bytes, bool]], name: str) -> list[bool]:
    """For each row of `erased_names` that is of this name, whether it was a former one."""
    # Formats 1 and 2 hashed the name in lower case.
    keys = {name_key(name), " ".join(name.split()).casefold()}
    return [former for salt, known, former in hashes if any(_hashed(key, salt) == known for key in keys)]


def _phrases(text: str) -> Iterator[str]:
    """Whatever may be a name: the whole text, and each run of words, also with the sign that ends "Jr." or "(Blue)"."""
    if any(map(str.isalpha, text)):
        yield text.strip()
    words = list(_WORD.finditer(text))
    for index, first in enumerate(words):
        # No coordinate, date or serial number is tried.
        if first[0][0].isdigit():
            continue
        for last in words[index : index + _MOST_WORDS]:
            yield text[first.start() : last.end()]
            if text[last.end() : last.end() + 1].strip():
                yield text[first.start() : last.end() + 1]
