"""Where and when each of the library's faces was seen, and what the user has said of it."""

from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Connection

import numpy as np

from facelens.library import scenes
from facelens.library.faces import Status
from facelens.library.people import birthdays
from facelens.recognition.events import NO_EVENT, Circumstances, events_of

EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Scenery:
    """What no answer about a face changes. It holds while the library's `mark` is the same."""

    mark: int
    places: scenes.Places
    seen: Circumstances

    @classmethod
    def read(cls, db: Connection) -> "Scenery":
        places = scenes.face_places(db)
        photos, earliest, latest = scenes.photo_dates(db)
        # The last entry is for a photo without a date.
        rows = np.where(np.isin(places.photos, photos), np.searchsorted(photos, places.photos), -1)
        events = np.append(events_of(earliest, latest), NO_EVENT)[rows]
        first, last = (np.append(seconds, np.nan)[rows] for seconds in (earliest, latest))
        return cls(scenes.scenery_mark(db), places, Circumstances(places.photos, first, last, events, places.boxes))

    def rows(self, faces: np.ndarray | list[int]) -> np.ndarray:
        return np.searchsorted(self.places.faces, faces)


@dataclass(frozen=True)
class Snapshot:
    """The library at one moment, with one row for each face of the `scenery`. `people` is 0 for nobody.

    `rejected` is (row, person), and `births` are in seconds by person.
    """

    scenery: Scenery
    people: np.ndarray
    enrolled: np.ndarray
    tagged: np.ndarray
    unnamed: np.ndarray
    ignored: np.ndarray
    alone: np.ndarray
    rejected: np.ndarray
    births: dict[int, float]

    @classmethod
    def read(cls, db: Connection, scenery: Scenery) -> "Snapshot":
        places = scenery.places
        answers = scenes.face_answers(db)
        answered = scenery.rows(answers.faces)

        def spread(values: np.ndarray, otherwise: np.ndarray | int) -> np.ndarray:
            everybody = np.full(len(places.faces), otherwise, values.dtype)
            everybody[answered] = values
            return everybody

        faces, people = scenes.rejections(db)
        return cls(
            scenery,
            spread(answers.people, 0),
            spread(answers.having(Status.ENROLLED), False),
            spread(answers.having(Status.TAGGED), False),
            spread(answers.having(Status.UNNAMED), places.scanned),
            spread(answers.having(Status.IGNORED), False),
            spread(answers.ungrouped, False) | places.in_video,
            np.column_stack([scenery.rows(faces), people]),
            {person: (born.start - EPOCH).total_seconds() for person, born in birthdays(db).items()},
        )
