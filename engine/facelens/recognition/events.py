"""Where and when faces were photographed, and which photos make one event."""

from dataclasses import dataclass, fields

import numpy as np

NO_EVENT = -1
EVENT_GAP_SECONDS = 3 * 3600
YEAR_SECONDS = 365.2425 * 86400


@dataclass(frozen=True)
class Circumstances:
    """One row for each face.

    Its photo was taken between `earliest` and `latest`, in seconds on the camera's clock, which are NaN without a date.
    `places` are the middle and the side of the face, in longer sides of the photo.
    """

    photos: np.ndarray
    earliest: np.ndarray
    latest: np.ndarray
    events: np.ndarray
    places: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Circumstances":
        return Circumstances(*(getattr(self, each.name)[rows] for each in fields(self)))


def events_of(earliest: np.ndarray, latest: np.ndarray) -> np.ndarray:
    """Each photo's event, numbered from 0. An event ends at a pause of some hours.

    Photos that are dated only by their day, month or year make an event with those that bear the very same date.
    """
    events = np.full(len(earliest), NO_EVENT)
    dated = np.flatnonzero(np.isfinite(earliest))
    spans = np.maximum(latest - earliest, EVENT_GAP_SECONDS)
    order = dated[np.lexsort((earliest[dated], spans[dated]))]
    apart = (np.diff(earliest[order]) > EVENT_GAP_SECONDS) | (np.diff(spans[order]) != 0)
    events[order] = np.cumsum(np.append(False, apart))[: len(order)]
    return events


def rows_by_value(values: np.ndarray) -> dict[int, np.ndarray]:
    """The indices at which each value stands, in their order."""
    order = np.argsort(values, kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, starts[1:]), strict=False))
