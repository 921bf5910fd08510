"""A person's best face of each year, lined up by the eyes."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from facelens.ages import Age, age_at
from facelens.archive.places import file_of
from facelens.dates import PartialDate
from facelens.errors import LibraryError, PhotoError
from facelens.library.crops import load_crops
from facelens.library.finding import photos_of_hidden
from facelens.library.lives import DatedFace, dated_faces, landmarks_of
from facelens.library.people import birthdays
from facelens.library.photos import photos_with_ids
from facelens.vision.faces import Detection, Face
from facelens.vision.photos import read_photo
from facelens.vision.portraits import portrait_by_the_eyes
from facelens.vision.quality import pose

# So many of a year's clearest faces are compared for how straight they look at the camera.
_SHORTLIST = 8
_LARGEST_READ = 4000


@dataclass(frozen=True)
class Year:
    """The face that stands for a year of a person's life, or for a calendar year if their `age` is not known."""

    face: int
    photo: int
    date: PartialDate
    age: Age | None

    @property
    def caption(self) -> str:
        return str(self.age or self.date.start.year)


def years_of(db: Connection, person: int) -> list[Year]:
    """Youngest first. A confirmed face goes before an automatic one."""
    born = birthdays(db).get(person)
    by_year = defaultdict(list)
    for face in _faces_to_show(db, person):
        if not born:
            by_year[face.date.start.year].append(face)
        elif age := age_at(born, face.date):
            by_year[age.oldest].append(face)
    shortlists = [
        sorted(by_year[year], key=lambda face: (face.confirmed, face.clarity), reverse=True)[:_SHORTLIST]
        for year in sorted(by_year)
    ]
    landmarks = landmarks_of(db, [face.face for own in shortlists for face in own])
    best = (max(own, key=lambda face: (face.confirmed, _merit(face, landmarks[face.face]))) for own in shortlists)
    return [Year(face.face, face.photo, face.date, age_at(born, face.date)) for face in best]


def nearest_year(db: Connection, person: int, when: PartialDate, other_than: int) -> Year | None:
    """How the person looked at about that time, in a photo other than the one with the id `other_than`."""
    faces = [face for face in _faces_to_show(db, person) if face.confirmed and face.photo != other_than]
    if not faces:
        return None
    # A clear face is worth a year or two more than a poor one.
    best = min(faces, key=lambda face: abs((face.date.start - when.start).days) / 365 - 3 * face.clarity)
    return Year(best.face, best.photo, best.date, age_at(birthdays(db).get(person), best.date))


def large_picture(db: Connection, year: Year, side: int) -> np.ndarray:
    """Cut from the photo itself where that is within reach, since the library keeps only a small crop."""
    if not (crop := load_crops(db, [year.face]).get(year.face)):
        raise LibraryError("This face is no longer in the library.")
    face = crop.unpack()
    stored = photos_with_ids(db, [year.photo])[year.photo]
    if stored.duration is None:
        needed = max(stored.size) * side / (2 * face.in_photo.side)
        with suppress(PhotoError):
            photo = read_photo(file_of(stored), round(min(needed, _LARGEST_READ)))
            face = Face(photo.pixels, face.in_photo.moved(photo.scale))
    return portrait_by_the_eyes(face, side)


def _faces_to_show(db: Connection, person: int) -> list[DatedFace]:
    hidden = photos_of_hidden(db, but=[person])
    return [face for face in dated_faces(db, person) if face.photo not in hidden]


def _merit(face: DatedFace, landmarks: np.ndarray) -> float:
    turn, _ = pose(Detection((0, 0, 0, 0), landmarks))
    return face.clarity - abs(turn)
