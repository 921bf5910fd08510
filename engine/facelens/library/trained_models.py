"""Trained models, one for each method, as safetensors inside the library's own file.

So saving one is a transaction, a backup holds them, and erasing a person deletes every model that learnt from them.
"""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np
import safetensors.numpy

from facelens.errors import LibraryError
from facelens.library.features import pack_arrays

TABLES = """
-- `folder` is NULL for a model trained on the library.
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    method TEXT NOT NULL UNIQUE,
    recipe TEXT NOT NULL,
    folder BLOB,
    safetensors BLOB NOT NULL
);

-- A model's people, in the order of its scores: someone in the library, or else a sub-folder's name.
CREATE TABLE model_people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    name TEXT
);
CREATE INDEX model_people_by_person ON model_people (person_id);

-- The library faces that it learnt from, and whose they were then.
CREATE TABLE model_faces (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    face_id INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    PRIMARY KEY (model_id, face_id)
) WITHOUT ROWID;

CREATE VIEW models_by_person AS
SELECT model_id, people.id AS person_id FROM model_people
JOIN people ON people.id = person_id OR people.name = model_people.name
UNION SELECT model_id, faces.person_id FROM model_faces JOIN faces ON faces.id = face_id;

CREATE TRIGGER models_follow_erasure BEFORE DELETE ON people
BEGIN DELETE FROM models WHERE id IN (SELECT model_id FROM models_by_person WHERE person_id = old.id); END;
"""


@dataclass(frozen=True)
class StoredModel:
    """`recipe` is the trainer's own. A model is `stale` once the library's enrolled faces have changed.

    A name is empty if that person's enrolment was undone.
    """

    id: int
    method: str
    recipe: dict[str, Any]
    folder: Path | None
    names: list[str]
    stale: bool


def enrolment(db: Connection) -> dict[int, tuple[int, str]]:
    """The id and the name of each enrolled face's person, by the face's id."""
    rows = db.execute(
        "SELECT faces.id, people.id, name FROM faces JOIN people ON people.id = person_id WHERE status = 'enrolled'"
    )
    return {face: (person, name) for face, person, name in rows}


def save_model(
    db: Connection,
    method: str,
    recipe: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    people: Sequence[int | str],
    faces: Mapping[int, int],
    folder: Path | None,
) -> None:
    """Replace the method's model. `people` are ids or else names, and `faces` gives each library face's person."""
    delete_model(db, method)
    (model,) = db.execute(
        "INSERT INTO models (method, recipe, folder, safetensors) VALUES (?, ?, ?, ?) RETURNING id",
        (method, json.dumps(recipe), folder and os.fsencode(folder), pack_arrays(arrays)),
    ).fetchone()
    db.executemany(
        "INSERT INTO model_people (model_id, person_id, name) VALUES (?, ?, ?)",
        [(model, each, None) if isinstance(each, int) else (model, None, each) for each in people],
    )
    db.executemany("INSERT INTO model_faces VALUES (?, ?, ?)", [(model, *face) for face in faces.items()])


def delete_model(db: Connection, method: str) -> bool:
    return bool(db.execute("DELETE FROM models WHERE method = ?", (method,)).rowcount)


def model_id(db: Connection, method: str) -> int | None:
    """It changes whenever the method is trained again."""
    row = db.execute("SELECT id FROM models WHERE method = ?", (method,)).fetchone()
    return row[0] if row else None


def list_models(db: Connection) -> list[StoredModel]:
    rows = db.execute("SELECT id, method, recipe, folder FROM models ORDER BY method").fetchall()
    current = {face: person for face, (person, _) in enrolment(db).items()} if rows else {}
    models = []
    for model, method, recipe, folder in rows:
        names = db.execute(
            """SELECT coalesce(people.name, model_people.name, '') FROM model_people
            LEFT JOIN people ON people.id = person_id WHERE model_id = ? ORDER BY model_people.id""",
            (model,),
        )
        learnt = dict(db.execute("SELECT face_id, owner FROM model_faces WHERE model_id = ?", (model,)))
        source = folder and Path(os.fsdecode(folder))
        stale = not folder and learnt != current
        models.append(StoredModel(model, method, json.loads(recipe), source, [name for (name,) in names], stale))
    return models


def load_arrays(db: Connection, model: int) -> dict[str, np.ndarray]:
    (data,) = db.execute("SELECT safetensors FROM models WHERE id = ?", (model,)).fetchone()
    try:
        return safetensors.numpy.load(data)
    except safetensors.SafetensorError as error:
        raise LibraryError("A trained model in the library is damaged. Train it again.") from error


def methods_trained_on(db: Connection, person: int) -> list[str]:
    """The methods whose models go when this person is erased."""
    rows = db.execute(
        "SELECT method FROM models WHERE id IN (SELECT model_id FROM models_by_person WHERE person_id = ?) ORDER BY 1",
        (person,),
    )
    return [method for (method,) in rows]


def still_there(db: Connection, epoch: int, faces: Mapping[int, int]) -> bool:
    """Whether none of `faces`, nor their people, has been erased since they were read in `epoch`."""
    (missing,) = db.execute(
        """SELECT count(*) FROM json_each(?) WHERE CAST(key AS INTEGER) NOT IN (SELECT id FROM faces)
        OR value NOT IN (SELECT id FROM people)""",
        (json.dumps(faces),),
    ).fetchone()
    return not missing and db.execute("SELECT epoch FROM state").fetchone() == (epoch,)
