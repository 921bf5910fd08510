"""The groups of unnamed faces and the names that are suggested for them. All of it can be worked out again."""

import json
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from facelens.library.columns import read_integers
from facelens.library.people import NAMED

# Smaller faces are too blurred to tell apart, and would all fall into one group.
SMALLEST_GROUPED = 32
UNCLEAR = 0
"""The number that faces too poor to judge have in place of a group's."""
REGULAR_FACES = 5
"""Someone who is only ever in the background is a bystander, unless their group has this many faces."""
_IN_BACKGROUND = "max(faces.width, faces.height) < 0.05 * max(photos.width, photos.height)"
_UNNAMED = """faces_with_answers AS faces JOIN photos ON photos.id = photo_id
LEFT JOIN groups ON groups.face_id = faces.id LEFT JOIN valid_suggestions AS suggested ON suggested.face_id = faces.id
WHERE status = 'unnamed'"""


class UnnamedFace(NamedTuple):
    """`suggested` is the number of the person whom it may show."""

    id: int
    photo: int
    tiny: bool
    alone: bool
    group: int | None
    suggested: int | None
    score: float | None
    sure: bool | None
    automatic: bool | None
    from_context: bool | None
    in_background: bool


class StoredGroups(NamedTuple):
    """One row for each of `faces`, which rise. The schema explains the other columns."""

    faces: np.ndarray
    numbers: np.ndarray
    cores: np.ndarray
    event_marks: np.ndarray


class StoredSuggestions(NamedTuple):
    """One row for each of `faces`, which rise.

    `sure` is false for a near miss, and an `automatic` name needs no answer.
    """

    faces: np.ndarray
    people: np.ndarray
    thousandths: np.ndarray
    """Of the score."""
    sure: np.ndarray
    automatic: np.ndarray
    basis: np.ndarray


class GroupingState(NamedTuple):
    """The library's `epoch` and `activity`, and what the stored groups were worked out from.

    `grouped_key` names the models and the risk. `grouped_faces` is how many faces were last grouped from scratch,
    and `grouped_threshold` what two of them then had to score.
    """

    epoch: int
    activity: int
    grouped_key: str
    grouped_activity: int
    grouped_faces: int
    grouped_threshold: float

    @property
    def up_to_date(self) -> bool:
        return self.activity == self.grouped_activity

    @property
    def without_models(self) -> bool:
        """Whether the built-in detector and embedder made the groups, as at a first start with no network."""
        return " dense-" in self.grouped_key


def grouping_state(db: Connection) -> GroupingState:
    return GroupingState(*db.execute(f"SELECT {', '.join(GroupingState._fields)} FROM state").fetchone())


def unnamed_faces(db: Connection) -> list[UnnamedFace]:
    """Oldest first."""
    rows = db.execute(
        f"""SELECT faces.id, photo_id, max(faces.width, faces.height) < ?, alone, number,
        suggested.person_id, score, sure, automatic, sure AND basis, {_IN_BACKGROUND} FROM {_UNNAMED} ORDER BY 1""",
        (SMALLEST_GROUPED,),
    )
    return list(map(UnnamedFace._make, rows))


def has_unnamed_faces(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM faces_with_answers WHERE status = 'unnamed'").fetchone() is not None


def automatic_people(db: Connection, photo: int) -> dict[int, int]:
    """The people who are named automatically in the photo, by face."""
    query = "SELECT id, person_id FROM valid_suggestions JOIN faces ON id = face_id WHERE automatic AND photo_id = ?"
    return dict(db.execute(query, (photo,)))


def automatic_among(db: Connection, faces: Sequence[int]) -> dict[int, int]:
    """The people whom any of `faces` are named as automatically."""
    chosen = "face_id IN (SELECT value FROM json_each(?))"
    query = f"SELECT face_id, person_id FROM valid_suggestions WHERE automatic AND {chosen}"
    return dict(db.execute(query, (json.dumps(faces),)))


def automatic_faces(db: Connection) -> dict[int, list[int]]:
    """The faces in stills that are named automatically, by person."""
    found: dict[int, list[int]] = {}
    query = "SELECT person_id, id FROM valid_suggestions JOIN faces ON id = face_id WHERE automatic AND moment IS NULL"
    for person, face in db.execute(query):
        found.setdefault(person, []).append(face)
    return found


def people_shown_in(db: Connection, photos: Sequence[int]) -> list[int]:
    """Those who are named in these photos, by hand or automatically, the most frequent first."""
    rows = db.execute(
        f"""SELECT iif({NAMED}, faces.person_id, suggested.person_id) AS person FROM faces_with_answers AS faces
        LEFT JOIN valid_suggestions AS suggested ON face_id = id AND automatic
        WHERE photo_id IN (SELECT value FROM json_each(?)) AND person NOT NULL
        GROUP BY person ORDER BY count(*) DESC""",
        (json.dumps(photos),),
    )
    return [person for (person,) in rows]


def suggested_faces(db: Connection, person: int) -> dict[int, bool]:
    """The faces that are surely the person's, each with whether it is named automatically."""
    query = "SELECT face_id, automatic FROM valid_suggestions WHERE person_id = ? AND sure ORDER BY 2 DESC, 1"
    return dict(db.execute(query, (person,)))


def pairs_in_photos(db: Connection, most: int) -> list[tuple[int, int]]:
    """Each face with the next in its photo, spread over the library."""
    rows = db.execute(
        """SELECT id, other FROM (SELECT id, lead(id) OVER (PARTITION BY photo_id ORDER BY id) AS other
        FROM faces_with_answers WHERE status IN ('enrolled', 'unnamed') AND moment IS NULL AND max(width, height) >= ?)
        WHERE other NOT NULL""",
        (SMALLEST_GROUPED,),
    ).fetchall()
    return rows[:: len(rows) // most + 1]


def stranger_scores(db: Connection, key: str) -> np.ndarray:
    row = db.execute("SELECT scores FROM stranger_scores WHERE key = ?", (key,)).fetchone()
    return np.frombuffer(row[0] if row else b"", "<f4")


def store_stranger_scores(db: Connection, key: str, scores: np.ndarray) -> None:
    if np.array_equal(stranger_scores(db, key), scores.astype("<f4")):
        return
    db.execute("INSERT OR REPLACE INTO stranger_scores VALUES (?, ?)", (key, scores.astype("<f4").tobytes()))
    db.execute("UPDATE state SET revision = random()")


def stored_groups(db: Connection) -> StoredGroups:
    return StoredGroups(*read_integers(db, "groups", "face_id", "number", "core", "event_mark"))


def stored_suggestions(db: Connection) -> StoredSuggestions:
    """Also those that an answer has overtaken."""
    columns = ("face_id", "person_id", "CAST(round(1000 * score) AS INTEGER)", "sure", "automatic", "basis")
    return StoredSuggestions(*read_integers(db, "suggestions", *columns))


def suggestion_for(db: Connection, face: int) -> tuple[int, int] | None:
    """The person whom the face is surely suggested as, and the basis."""
    return db.execute("SELECT person_id, basis FROM valid_suggestions WHERE face_id = ? AND sure", (face,)).fetchone()


def store_groups(db: Connection, state: GroupingState, groups: StoredGroups, suggestions: StoredSuggestions) -> None:
    """Replace the groups and suggestions with those worked out at `state`. Only what differs is written."""
    if grouping_state(db).epoch != state.epoch:
        return
    gone, changed = _differences(stored_groups(db), groups)
    db.executemany("DELETE FROM groups WHERE face_id = ?", gone)
    db.executemany("INSERT OR REPLACE INTO groups SELECT id, ?2, ?3, ?4 FROM faces WHERE id = ?1", changed)

    gone, changed = _differences(stored_suggestions(db), suggestions)
    # An ignored face keeps its suggestion, so that erasing the person still reaches it.
    ignored = "SELECT 1 FROM face_answers WHERE face_id = ?1 AND status = 'ignored'"
    db.executemany(f"DELETE FROM suggestions WHERE face_id = ?1 AND NOT EXISTS ({ignored})", gone)
    db.executemany(
        """INSERT OR REPLACE INTO suggestions SELECT faces.id, people.id, ?3 / 1000.0, ?4, ?5, ?6
        FROM faces, people WHERE faces.id = ?1 AND people.id = ?2""",
        changed,
    )
    db.execute(
        "UPDATE state SET grouped_key = ?, grouped_activity = ?, grouped_faces = ?, grouped_threshold = ?",
        (state.grouped_key, state.activity, state.grouped_faces, state.grouped_threshold),
    )


def _differences(stored: tuple[np.ndarray, ...], wanted: tuple[np.ndarray, ...]) -> tuple[list, list]:
    """The faces whose rows go, and the rows that are new or changed."""
    before, after = (np.column_stack(table).astype(np.int64) for table in (stored, wanted))
    _, old, new = np.intersect1d(before[:, 0], after[:, 0], assume_unique=True, return_indices=True)
    same = new[(before[old] == after[new]).all(axis=1)]
    return np.delete(before[:, :1], old, axis=0).tolist(), np.delete(after, same, axis=0).tolist()
