"""Reading whole columns as arrays, which is many times quicker than making an object of each row."""

from sqlite3 import Connection

import numpy as np


def read_integers(db: Connection, source: str, *columns: str) -> list[np.ndarray]:
    """Of the rows of `source`, in the order of the first column. No value may be NULL."""
    texts = db.execute(f"SELECT {', '.join(f'group_concat({column})' for column in columns)} FROM {source}").fetchone()
    arrays = [np.fromstring(text or "", np.int64, sep=",") for text in texts]
    order = np.argsort(arrays[0], kind="stable")
    return [array[order] for array in arrays]
