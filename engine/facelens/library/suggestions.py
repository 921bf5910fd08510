"""Where the groups and suggestions for unnamed faces are kept."""

from collections.abc import Mapping
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np

from facelens.library.people import NAMED

# Smaller faces are too blurred to tell apart, and would all fall into one group.
SMALLEST_CLUSTERED = 32
UNCLEAR = 0
"""The number that faces too poor to judge have in place of a group's."""
REGULAR = 5
"""Someone who is only ever in the background is a bystander, unless they are there so many times."""
_MINOR = "max(faces.width, faces.height) < 0.05 * max(photos.width, photos.height)"
_REJECTIONS = "SELECT face_id, name FROM rejections JOIN people ON people.id = person_id AND name IS NOT NULL"


class UnnamedFace(NamedTuple):
    id: int
    photo: int
    tiny: bool
    alone: bool
    group: int | None
    suggestion: str | None
    score: float | None
    sure: bool | None
    automatic: bool | None
    minor: bool


class StoredSuggestion(NamedTuple):
    name: str
    score: float
    sure: bool
    automatic: bool = False


class ClusterState(NamedTuple):
    """`key` and `sorted_activity` are those of the last clustering. `afresh` counts the faces of the last full one."""

    epoch: int
    activity: int
    key: str
    sorted_activity: int
    afresh: int


def sorted_without_models(db: Connection) -> bool:
    """Whether the groups were made by a built-in detector and embedder, as at a first start with no network."""
    return " dense-" in (cluster_state(db).key or "")


def cluster_state(db: Connection) -> ClusterState:
    return ClusterState(
        *db.execute("SELECT epoch, activity, sorted_key, sorted_activity, sorted_afresh FROM state").fetchone()
    )


def unnamed_faces(db: Connection) -> list[UnnamedFace]:
    """Oldest first. A suggestion that the user has since rejected is left out."""
    rows = db.execute(
        f"""SELECT faces.id, photo_id, max(faces.width, faces.height) < ?, alone, number, name, score, sure, automatic,
        {_MINOR} FROM faces JOIN photos ON photos.id = photo_id
        LEFT JOIN groups ON groups.face_id = faces.id
        LEFT JOIN suggestions ON suggestions.face_id = faces.id AND NOT EXISTS (
            SELECT 1 FROM rejections WHERE face_id = faces.id AND rejections.person_id = suggestions.person_id)
        LEFT JOIN people ON people.id = suggestions.person_id
        WHERE faces.person_id IS NULL AND status = 'unnamed' ORDER BY 1""",
        (SMALLEST_CLUSTERED,),
    )
    return list(map(UnnamedFace._make, rows))


def pairs_in_photos(db: Connection, most: int) -> list[tuple[int, int]]:
    """Each face with the next in its photo, spread over the library."""
    rows = db.execute(
        """SELECT id, other FROM (SELECT id, lead(id) OVER (PARTITION BY photo_id ORDER BY id) AS other FROM faces
        WHERE status IN ('enrolled', 'unnamed') AND moment IS NULL AND max(width, height) >= ?) WHERE other NOT NULL""",
        (SMALLEST_CLUSTERED,),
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


def count_unnamed(db: Connection) -> int:
    return db.execute("SELECT count(*) FROM faces WHERE person_id IS NULL AND status = 'unnamed'").fetchone()[0]


def count_questions(db: Connection) -> int:
    """The people who have suggestions waiting, and the groups that are not bystanders."""
    return db.execute(
        f"""SELECT count(*) FROM (SELECT 1 FROM faces JOIN photos ON photos.id = photo_id
        LEFT JOIN groups ON groups.face_id = faces.id
        LEFT JOIN suggestions ON suggestions.face_id = faces.id AND NOT EXISTS (
            SELECT 1 FROM rejections WHERE face_id = faces.id AND rejections.person_id = suggestions.person_id)
        WHERE faces.person_id IS NULL AND status = 'unnamed' AND automatic IS NOT 1 AND (sure OR (number AND NOT alone))
        GROUP BY iif(sure, 0, number), suggestions.person_id
        HAVING max(sure) OR count(*) >= ? OR (NOT min({_MINOR}) AND (count(*) > 1 OR max(sure) NOT NULL)))""",
        (REGULAR,),
    ).fetchone()[0]


def automatic_names(db: Connection, photo: int) -> dict[int, str]:
    """By face."""
    query = (
        "SELECT faces.id, name FROM automatic_faces AS faces JOIN people ON people.id = person_id WHERE photo_id = ?"
    )
    return {face: name for face, name in db.execute(query, (photo,)) if name}


def suggested_faces(db: Connection, person: int) -> dict[int, bool]:
    """Whether each is automatic."""
    return dict(
        db.execute(
            """SELECT face_id, automatic FROM suggestions JOIN faces ON id = face_id
            WHERE suggestions.person_id = ?1 AND sure AND status = 'unnamed'
            AND id NOT IN (SELECT face_id FROM rejections WHERE person_id = ?1) ORDER BY automatic DESC, id""",
            (person,),
        )
    )


def ignored_faces(db: Connection) -> list[int]:
    return [face for (face,) in db.execute("SELECT id FROM faces WHERE status = 'ignored' ORDER BY id")]


def rejected_names(db: Connection) -> set[tuple[int, str]]:
    """(face, name) for every rejection."""
    return set(db.execute(_REJECTIONS))


def names_in_photos(db: Connection) -> set[tuple[int, str]]:
    """(photo, name) for everyone who is named in a photo that also has an unnamed face."""
    return set(
        db.execute(
            f"""SELECT photo_id, name FROM faces JOIN people ON people.id = person_id WHERE {NAMED}
            AND photo_id IN (SELECT photo_id FROM faces WHERE person_id IS NULL AND status = 'unnamed')"""
        )
    )


def store_clusters(
    db: Connection, state: ClusterState, groups: Mapping[int, int], suggestions: Mapping[int, StoredSuggestion]
) -> None:
    """Replace the groups and suggestions, by face, with those worked out at `state`. Only what differs is written."""
    if cluster_state(db).epoch != state.epoch:
        return
    people = dict(db.execute("SELECT name, id FROM people"))
    suggested = {face: (people[name], *rest) for face, (name, *rest) in suggestions.items() if name in people}
    # An ignored face keeps its suggestion, so that erasing the person still reaches it.
    ignored = "SELECT suggestions.* FROM suggestions JOIN faces ON id = face_id WHERE status = 'ignored'"
    suggested |= {row[0]: row[1:] for row in db.execute(ignored)}
    for table, columns, rows in (
        ("groups", "?", {face: (number,) for face, number in groups.items()}),
        ("suggestions", "?, ?, ?, ?", suggested),
    ):
        stored = {row[0]: row[1:] for row in db.execute(f"SELECT * FROM {table}")}
        db.executemany(f"DELETE FROM {table} WHERE face_id = ?", [(face,) for face in stored.keys() - rows.keys()])
        db.executemany(
            f"INSERT OR REPLACE INTO {table} SELECT id, {columns} FROM faces WHERE id = ?",
            [(*values, face) for face, values in rows.items() if stored.get(face) != values],
        )
    db.execute(
        "UPDATE state SET sorted_key = ?, sorted_activity = ?, sorted_afresh = ?",
        (state.key, state.activity, state.afresh),
    )
