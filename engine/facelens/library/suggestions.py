"""The groups of unnamed faces and the names that are suggested for them. All of it can be worked out again."""

from collections.abc import Mapping
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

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
    in_background: bool


class StoredSuggestion(NamedTuple):
    """The person whom a face may show. `sure` is false for a near miss, and an `automatic` name needs no answer."""

    person: int
    score: float
    sure: bool
    automatic: bool = False


class GroupingState(NamedTuple):
    """The library's `epoch` and `activity`, and what the stored groups were worked out from.

    `grouped_key` names the models and the risk. `grouped_faces` is how many faces were last grouped from scratch.
    """

    epoch: int
    activity: int
    grouped_key: str
    grouped_activity: int
    grouped_faces: int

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
        suggested.person_id, score, sure, automatic, {_IN_BACKGROUND} FROM {_UNNAMED} ORDER BY 1""",
        (SMALLEST_GROUPED,),
    )
    return list(map(UnnamedFace._make, rows))


def has_unnamed_faces(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM faces_with_answers WHERE status = 'unnamed'").fetchone() is not None


def count_questions(db: Connection) -> int:
    """The people who have suggestions waiting, and the groups that are not bystanders."""
    return db.execute(
        f"""SELECT count(*) FROM (SELECT 1 FROM {_UNNAMED} AND automatic IS NOT 1 AND (sure OR (number AND NOT alone))
        GROUP BY iif(sure, 0, number), suggested.person_id
        HAVING max(sure) OR count(*) >= ? OR (NOT min({_IN_BACKGROUND}) AND (count(*) > 1 OR max(sure) NOT NULL)))""",
        (REGULAR_FACES,),
    ).fetchone()[0]


def automatic_people(db: Connection, photo: int) -> dict[int, int]:
    """The people who are named automatically in the photo, by face."""
    query = "SELECT id, person_id FROM valid_suggestions JOIN faces ON id = face_id WHERE automatic AND photo_id = ?"
    return dict(db.execute(query, (photo,)))


def suggested_faces(db: Connection, person: int) -> dict[int, bool]:
    """The faces that are surely the person's, each with whether it is named automatically."""
    query = "SELECT face_id, automatic FROM valid_suggestions WHERE person_id = ? AND sure ORDER BY 2 DESC, 1"
    return dict(db.execute(query, (person,)))


def rejections(db: Connection) -> set[tuple[int, int]]:
    """(face, person) for each."""
    return set(db.execute("SELECT face_id, person_id FROM rejections"))


def people_in_photos(db: Connection) -> set[tuple[int, int]]:
    """(photo, person) for every named face."""
    return set(db.execute(f"SELECT photo_id, person_id FROM face_answers JOIN faces ON id = face_id WHERE {NAMED}"))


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


def store_groups(
    db: Connection, state: GroupingState, groups: Mapping[int, int], suggestions: Mapping[int, StoredSuggestion]
) -> None:
    """Replace the groups and suggestions, by face, with those worked out at `state`. Only what differs is written."""
    if grouping_state(db).epoch != state.epoch:
        return
    people = {person for (person,) in db.execute("SELECT id FROM people")}
    suggested: dict[int, tuple] = {face: each for face, each in suggestions.items() if each.person in people}
    # An ignored face keeps its suggestion, so that erasing the person still reaches it.
    ignored = "SELECT suggestions.* FROM face_answers JOIN suggestions USING (face_id) WHERE status = 'ignored'"
    suggested |= {row[0]: row[1:] for row in db.execute(ignored)}
    _replace_rows(db, "groups", "?", {face: (number,) for face, number in groups.items()})
    _replace_rows(db, "suggestions", "?, ?, ?, ?", suggested)
    db.execute(
        "UPDATE state SET grouped_key = ?, grouped_activity = ?, grouped_faces = ?",
        (state.grouped_key, state.activity, state.grouped_faces),
    )


def _replace_rows(db: Connection, table: str, columns: str, rows: Mapping[int, tuple]) -> None:
    stored = {row[0]: row[1:] for row in db.execute(f"SELECT * FROM {table}")}
    db.executemany(f"DELETE FROM {table} WHERE face_id = ?", [(face,) for face in stored.keys() - rows.keys()])
    db.executemany(
        f"INSERT OR REPLACE INTO {table} SELECT id, {columns} FROM faces WHERE id = ?",
        [(*values, face) for face, values in rows.items() if stored.get(face) != values],
    )
