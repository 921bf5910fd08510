"""Features of faces, kept under the key of what made them."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from sqlite3 import Connection

import numpy as np
import safetensors.numpy

from facelens.errors import LibraryError

Arrays = dict[str, np.ndarray]

_LENGTH_BYTES = 8


def load_features(db: Connection, key: str, faces: Sequence[int]) -> dict[int, Arrays]:
    """The features that are kept for any of `faces`."""
    rows = db.execute(
        """SELECT face_id, safetensors FROM features
        WHERE face_id IN (SELECT value FROM json_each(?)) AND key_id = (SELECT id FROM feature_keys WHERE key = ?)""",
        (json.dumps(faces), key),
    )
    # A safetensors file starts with the length of its header. Those with one header are read as one array.
    layouts: dict[tuple[bytes, int], dict[int, bytes]] = defaultdict(dict)
    for face, data in rows:
        layouts[data[: _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], "little")], len(data)][face] = data
    found: dict[int, Arrays] = {}
    for (header, _), files in layouts.items():
        found.update(zip(files, _unpack_alike(header, list(files.values())), strict=True))
    return found


def _unpack_alike(header: bytes, files: list[bytes]) -> list[Arrays]:
    first = unpack_arrays(files[0])
    if len(files) == 1 or not first:
        return [first] * len(files)
    table = np.frombuffer(b"".join(files), np.uint8).reshape(len(files), -1)[:, len(header) :]
    places = json.loads(header[_LENGTH_BYTES:])
    columns = []
    for name, like in first.items():
        column = table[:, slice(*places[name]["data_offsets"])].copy().view(like.dtype).reshape(len(files), *like.shape)
        columns.append(list(column) if like.ndim else [column[row, ...] for row in range(len(files))])
    return [dict(zip(first, arrays, strict=True)) for arrays in zip(*columns, strict=True)]


def has_features_of_other_models(db: Connection, embedder: str) -> bool:
    """Whether the default method has described faces with an embedder other than the one of this identity."""
    family = embedder.partition("-")[0]
    query = "SELECT 1 FROM feature_keys WHERE key LIKE 'embedding/%' AND NOT instr(key, ?)"
    return db.execute(query, (f" {family}-",)).fetchone() is not None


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
