"""What a suggestion rests on, when its face alone would not be enough."""

from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any

import numpy as np

from facelens.ages import Age, age_at
from facelens.archive.evidence import take_snapshot
from facelens.archive.index import FeatureIndex
from facelens.archive.scenery import Snapshot
from facelens.dates import PartialDate, Precision
from facelens.library.people import birthdays, names_by_number
from facelens.library.photos import photos_with_ids
from facelens.library.suggestions import stored_suggestions, suggestion_for
from facelens.recognition.events import NO_EVENT
from facelens.recognition.suggestions import Basis

BASIS_NAMES = {Basis.LINK: "event", Basis.EVENT: "event", Basis.CHILDHOOD: "birthday"}
_NAMES_SAID = 4
_ONLY_SUGGESTED = "A name that rests on a date is only ever suggested."


@dataclass(frozen=True)
class Grounds:
    """Why a face that was `taken` then is suggested as `name`.

    Its event showed them surely in so many `photos`, and the `others` too. Or else they were a child of that `age`.
    """

    basis: Basis
    name: str
    taken: PartialDate
    photos: int = 0
    others: tuple[str, ...] = ()
    age: Age | None = None

    def in_words(self) -> str:
        if self.age:
            return (
                f"The face alone is not enough. But {self.name} was {self.age.in_prose()} at the time, and children "
                f"change quickly. No other person or group in the library is as like it. {_ONLY_SUGGESTED}"
            )
        day = self.taken._replace(precision=Precision.DAY) if self.taken.precision is Precision.SECOND else self.taken
        photos = "another photo" if self.photos == 1 else f"{self.photos:,} other photos"
        there = f"The face alone is not enough. But {self.name} is in {photos} of this event, from {day.in_words()}."
        if self.basis is Basis.LINK:
            return f"{there} This face follows on from theirs in those, or is very like them. {_ONLY_SUGGESTED}"
        others = ", ".join(self.others) if len(self.others) <= _NAMES_SAID else f"{len(self.others):,} others you know"
        rivals = f"{others} or anyone else who was there" if others else "anyone else who was there"
        return f"{there} It is more like {self.name} than like {rivals}. {_ONLY_SUGGESTED}"

    def as_json(self) -> dict[str, Any]:
        own: dict[str, Any] = {"basis": BASIS_NAMES[self.basis], "taken": str(self.taken)}
        return own | ({"age": list(self.age)} if self.age else {"photos": self.photos, "others": list(self.others)})


def short_reason(basis: Basis, name: str) -> str:
    if basis not in BASIS_NAMES:
        return ""
    return f"{name} was a child then" if basis == Basis.CHILDHOOD else f"{name} was at this event"


def grounds_for(index: FeatureIndex, face: int) -> Grounds | None:
    """None unless the face has a suggestion that rests on context, and that context is still as it was."""
    with index.library.read() as db:
        person, basis = suggestion_for(db, face) or (0, Basis.FACES)
    if basis == Basis.FACES:
        return None
    snapshot = take_snapshot(index)
    scenery = snapshot.scenery
    (rows,) = np.nonzero(scenery.places.faces == face)
    if not len(rows) or scenery.seen.events[rows[0]] == NO_EVENT:
        return None
    photo = int(scenery.places.photos[rows[0]])
    with index.library.read() as db:
        names = names_by_number(db)
        stored = photos_with_ids(db, [photo]).get(photo)
        born = birthdays(db).get(person)
        present = _present(db, snapshot, scenery.seen.events[rows[0]])
    if not stored or not stored.date or person not in names:
        return None
    taken = stored.date
    if basis == Basis.CHILDHOOD:
        age = age_at(born, taken)
        return Grounds(Basis.CHILDHOOD, names[person], taken, age=age) if age else None
    photos = len(set(scenery.places.photos[present == person].tolist()) - {photo})
    others = sorted(names[other] for other in set(present.tolist()) - {person} if other in names)
    return Grounds(Basis(basis), names[person], taken, photos, tuple(others)) if photos else None


def _present(db: Connection, snapshot: Snapshot, event: int) -> np.ndarray:
    """For each face of the event, whom it surely shows. Any other has 0."""
    suggestions = stored_suggestions(db)
    people = snapshot.people * (snapshot.enrolled | snapshot.tagged)
    _, rows, stored = np.intersect1d(snapshot.scenery.places.faces, suggestions.faces, return_indices=True)
    recognised = snapshot.unnamed[rows] & (suggestions.sure[stored] > 0) & (suggestions.basis[stored] == Basis.FACES)
    people[rows[recognised]] = suggestions.people[stored[recognised]]
    return people * (snapshot.scenery.seen.events == event)
