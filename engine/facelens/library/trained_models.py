"""Trained models, one for each method and preset, as safetensors inside the library's own file.

So saving one is a transaction, a backup holds them, and erasing a person deletes every model that learnt from them.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np

from facelens.library.faces import enrolled_faces
from facelens.library.features import pack_arrays, unpack_arrays
from facelens.library.paths import real_path, stored_path


@dataclass(frozen=True)
class StoredModel:
    """`recipe` is the trainer's own. A model is `stale` once the library's enrolled faces have changed.

    `people` are the library's numbers for the `names`. A name is empty if that person's enrolment was undone.
    """

    id: int
    method: str
    preset: str
    recipe: dict[str, Any]
    folder: Path | None
    names: list[str]
    people: list[int | None]
    stale: bool


def save_model(
    db: Connection,
    method: str,
    recipe: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray],
    people: Sequence[int | str],
    faces: Mapping[int, int],
    folder: Path | None,
) -> int:
    """Replace the method's model of the recipe's preset.

    `people` are ids or else names, and `faces` gives each library face's person.
    """
    preset = recipe["preset"] or "default"
    delete_models(db, method, preset)
    (model,) = db.execute(
        "INSERT INTO models (method, preset, recipe, folder, safetensors) VALUES (?, ?, ?, ?, ?) RETURNING id",
        (
            method,
            preset,
            json.dumps(recipe),
            folder and stored_path(db, folder),
            pack_arrays(arrays),
        ),
    ).fetchone()
    db.executemany(
        "INSERT INTO model_people (model_id, person_id, name) VALUES (?, ?, ?)",
        [(model, each, None) if isinstance(each, int) else (model, None, each) for each in people],
    )
    db.executemany("INSERT INTO model_faces VALUES (?, ?, ?)", [(model, *face) for face in faces.items()])
    return model


def save_samples(db: Connection, model: int, key: str, vectors: np.ndarray) -> None:
    """The vectors of the faces that a model learnt from folders."""
    db.execute("INSERT INTO model_samples VALUES (?, ?, ?)", (model, key, pack_arrays({"vectors": vectors})))


def load_samples(db: Connection, model: int, key: str) -> np.ndarray | None:
    query = "SELECT safetensors FROM model_samples WHERE model_id = ? AND key = ?"
    row = db.execute(query, (model, key)).fetchone()
    return unpack_arrays(row[0])["vectors"] if row else None


def delete_models(db: Connection, method: str, preset: str | None = None) -> None:
    """Without a preset, all of the method's."""
    db.execute("DELETE FROM models WHERE method = ? AND preset = coalesce(?, preset)", (method, preset))


def model_id(db: Connection, method: str, preset: str | None = None) -> int | None:
    """It changes whenever the model is trained again. Without a preset: the default one's, or else the newest."""
    query = (
        "SELECT id FROM models WHERE method = ? AND preset = coalesce(?, preset) ORDER BY preset != 'default', id DESC"
    )
    row = db.execute(query, (method, preset)).fetchone()
    return row[0] if row else None


def model_presets(db: Connection) -> list[tuple[str, str]]:
    """The method and the preset of each model."""
    return db.execute("SELECT method, preset FROM models ORDER BY preset != 'default', preset").fetchall()


def list_models(db: Connection) -> list[StoredModel]:
    rows = db.execute(
        "SELECT id, method, preset, recipe, folder FROM models ORDER BY method, preset != 'default'"
    ).fetchall()
    current = {face.id: face.person for face in enrolled_faces(db)} if rows else {}
    models = []
    for model, method, preset, recipe, folder in rows:
        learnt_people = db.execute(
            """SELECT coalesce(people.name, model_people.name, ''), person_id FROM model_people
            LEFT JOIN people ON people.id = person_id WHERE model_id = ? ORDER BY model_people.id""",
            (model,),
        ).fetchall()
        names = [name for name, _ in learnt_people]
        people = [person for _, person in learnt_people]
        learnt = dict(db.execute("SELECT face_id, owner FROM model_faces WHERE model_id = ?", (model,)))
        source = folder and real_path(folder)
        stale = not folder and learnt != current
        models.append(StoredModel(model, method, preset, json.loads(recipe), source, names, people, stale))
    return models


def load_arrays(db: Connection, model: int) -> dict[str, np.ndarray]:
    (data,) = db.execute("SELECT safetensors FROM models WHERE id = ?", (model,)).fetchone()
    return unpack_arrays(data)


def models_trained_on(db: Connection, person: int) -> set[int]:
    """Those that name the person, or learnt one of their faces in the library."""
    rows = db.execute(
        """SELECT model_id FROM model_people WHERE person_id = ?1
        UNION SELECT model_id FROM model_faces JOIN face_answers USING (face_id) WHERE person_id = ?1""",
        (person,),
    )
    return {model for (model,) in rows}


def still_there(db: Connection, epoch: int, faces: Mapping[int, int]) -> bool:
    """Whether none of `faces`, nor their people, has been erased since they were read in `epoch`."""
    (missing,) = db.execute(
        """SELECT count(*) FROM json_each(?) WHERE CAST(key AS INTEGER) NOT IN (SELECT id FROM faces)
        OR value NOT IN (SELECT id FROM people)""",
        (json.dumps(faces),),
    ).fetchone()
    return not missing and db.execute("SELECT epoch FROM state").fetchone() == (epoch,)
