"""Removing every trace of a person from the library, in one transaction."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from facelens.library import erased
from facelens.library.crops import load_crops
from facelens.library.history import clear_history
from facelens.library.paths import hide_names
from facelens.library.people import NAMED, all_names, names_by_number
from facelens.library.recordings import drop_unused_recordings
from facelens.library.register import rewrite_notes
from facelens.names import blanker, spelling
from facelens.vision.faces import Face

_CHOSEN = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Traces:
    """What only recognition can tell is the person's.

    `bystanders` are the person as seen in other faces' crops, each with its photo, and `thumbnails` are sightings.
    """

    faces: Sequence[int] = ()
    bystanders: Sequence[tuple[int, Face]] = ()
    thumbnails: Sequence[int] = ()
    models: Sequence[int] = ()


class OpenFace(NamedTuple):
    """A face without a name. It may be in a `group`, and be surely `suggested` as somebody's."""

    id: int
    photo: int
    in_video: bool
    group: int | None
    suggested: int | None


def open_faces(db: Connection, person: int) -> list[OpenFace]:
    """All that could be the person's: unnamed, ignored or withdrawn, unless the user has said that they are not."""
    rows = db.execute(
        f"""SELECT id, photo_id, moment NOT NULL, nullif(number, 0), iif(sure, suggestions.person_id, NULL)
        FROM faces_with_answers AS faces LEFT JOIN groups ON groups.face_id = id
        LEFT JOIN suggestions ON suggestions.face_id = id
        WHERE NOT {NAMED} AND confidence > 0 AND faces.person_id IS NOT :person
        AND id NOT IN (SELECT face_id FROM rejections WHERE person_id = :person)""",
        {"person": person},
    )
    return list(map(OpenFace._make, rows))


def their_faces(db: Connection, person: int) -> list[int]:
    """Those that bear the person's name, or did until they were ignored."""
    return [face for (face,) in db.execute("SELECT face_id FROM face_answers WHERE person_id = ?", (person,))]


def others_first_faces(db: Connection, person: int, each: int) -> dict[int, int]:
    """So many enrolled faces of everybody else, each with its person."""
    rows = db.execute(
        """SELECT face_id, people.id FROM people, face_answers WHERE people.id != ? AND face_id IN (
            SELECT face_id FROM face_answers WHERE person_id = people.id AND status = 'enrolled' LIMIT ?
        )""",
        (person, each),
    )
    return dict(rows)


def crops_with_bystanders(db: Connection, person: int) -> dict[int, int]:
    """Other people's faces from videos and unscanned photos, whose other faces are unknown, each with its photo."""
    rows = db.execute(
        """SELECT faces.id, photo_id FROM photos CROSS JOIN faces_with_answers AS faces ON photos.id = photo_id
        WHERE (scanned_by IS NULL OR duration NOT NULL) AND person_id IS NOT ?""",
        (person,),
    )
    return dict(rows)


def erase_person(db: Connection, person: int, traces: Traces, stays: bool) -> int:
    """Return how many faces went. One who `stays` keeps their name, lists and attendance, and is not recognised."""
    names = all_names(db, person)
    if not stays:
        erased.remember_names(db, person, names)
    # Some may have been named since they were found.
    query = f"SELECT id FROM faces_with_answers WHERE id {_CHOSEN} AND NOT {NAMED}"
    faces = [*their_faces(db, person), *(face for (face,) in db.execute(query, [json.dumps(traces.faces)]))]
    photos = _note_places(db, faces, traces.bystanders)
    chosen = [json.dumps(faces)]
    db.execute(f"DELETE FROM models WHERE id {_CHOSEN}", [json.dumps(traces.models)])
    db.execute(f"DELETE FROM models WHERE id IN (SELECT model_id FROM model_faces WHERE face_id {_CHOSEN})", chosen)
    db.execute(f"DELETE FROM sighting_thumbnails WHERE sighting_id {_CHOSEN}", [json.dumps(traces.thumbnails)])
    db.execute("DELETE FROM sightings WHERE maybe_id = ? AND person_id IS NULL", (person,))
    db.execute("UPDATE state SET erasures = erasures + 1")
    db.execute(f"DELETE FROM faces WHERE id {_CHOSEN}", chosen)
    if stays:
        _stop_recognising(db, person)
    else:
        db.execute("DELETE FROM sightings WHERE person_id = ?", (person,))
        db.execute("DELETE FROM people WHERE id = ?", (person,))
        _remove_names(db, names)
    drop_unused_recordings(db)
    clear_history(db)
    for photo in photos:
        erased.paint_out(db, photo)
        erased.drop_paths_if_nobody_left(db, photo)
    return len(set(faces))


def _note_places(db: Connection, faces: Sequence[int], bystanders: Sequence[tuple[int, Face]]) -> set[int]:
    """Remember where the faces stood, so that no scan brings them back. Returns the photos."""
    query = f"SELECT id, photo_id, x, y, width, height FROM faces WHERE id {_CHOSEN}"
    rows = db.execute(query, [json.dumps(faces)]).fetchall()
    for face, photo, *box in rows:
        erased.note_erased(db, photo, tuple(box), load_crops(db, [face]).get(face))
    for photo, seen in bystanders:
        erased.note_erased(db, photo, seen.in_photo.box, seen)
    return {row[1] for row in rows} | {photo for photo, _ in bystanders}


def _stop_recognising(db: Connection, person: int) -> None:
    """A sighting's trail says where their face is in a recording."""
    theirs = "SELECT id FROM sightings WHERE person_id = ?"
    db.execute(f"DELETE FROM sighting_thumbnails WHERE sighting_id IN ({theirs})", (person,))
    db.execute("UPDATE sightings SET trail = NULL, face_id = NULL WHERE person_id = ?", (person,))
    db.execute("DELETE FROM suggestions WHERE person_id = ?", (person,))
    db.execute("UPDATE people SET recognised = 0, portrait = NULL WHERE id = ?", (person,))


def _remove_names(db: Connection, names: Sequence[str]) -> None:
    spelt = spelling(names)
    for table in ("file_names", "former_names"):
        others = f"SELECT DISTINCT name FROM {table} WHERE name NOT IN (SELECT name FROM people)"
        gone = [(name,) for (name,) in db.execute(others) if name and spelt.fullmatch(name)]
        db.executemany(f"DELETE FROM {table} WHERE name = ?", gone)
    hide_names(db, spelt)
    rewrite_notes(db, blanker(spelt, names_by_number(db).values()))
