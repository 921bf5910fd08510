"""Features of faces, kept under the key of what made them."""

import json
from collections.abc import Mapping, Sequence
from sqlite3 import Connection

import numpy as np
import safetensors.numpy

from facelens.errors import LibraryError

Arrays = dict[str, np.ndarray]


def load_features(db: Connection, key: str, faces: Sequence[int]) -> dict[int, Arrays]:
    """The features that are kept for any of `faces`."""
    rows = db.execute(
        """SELECT face_id, safetensors FROM features
        WHERE face_id IN (SELECT value FROM json_each(?)) AND key_id = (SELECT id FROM feature_keys WHERE key = ?)""",
        (json.dumps(faces), key),
    )
    return {face: unpack_arrays(data) for face, data in rows}


def store_features(db: Connection, key: str, features: Mapping[int, Arrays]) -> None:
    """Faces that were erased meanwhile are passed over."""
    db.execute("INSERT OR IGNORE INTO feature_keys (key) VALUES (?)", (key,))
    db.executemany(
        """INSERT OR REPLACE INTO features
        SELECT faces.id, feature_keys.id, ? FROM faces, feature_keys WHERE faces.id = ? AND key = ?""",
        ((pack_arrays(arrays), face, key) for face, arrays in features.items()),
    )
    # Apart from the features too, so that portraits can be chosen without reading those.
    qualities = [(float(arrays["quality"]), face) for face, arrays in features.items() if "quality" in arrays]
    db.executemany("UPDATE faces SET quality = ? WHERE id = ?", qualities)


def pack_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    return safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in arrays.items()})


def unpack_arrays(data: bytes) -> Arrays:
    try:
        return safetensors.numpy.load(data)
    except safetensors.SafetensorError as error:
        raise LibraryError("Features or a trained model in the library are damaged. Restore a backup.") from error
