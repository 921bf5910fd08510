"""Which heads in a photo are blurred before it is shared."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from facelens.archive.index import FeatureIndex
from facelens.archive.places import file_of
from facelens.errors import ModelError, PhotoError
from facelens.library.erased import erased_boxes
from facelens.library.faces import faces_in_photo
from facelens.library.people import person_name
from facelens.library.photos import StoredPhoto
from facelens.library.suggestions import automatic_people
from facelens.vision.detection.possible import possible_faces
from facelens.vision.detection.search import distinct
from facelens.vision.faces import Box, Detection, detection_from_box
from facelens.vision.photos import Photo, read_photo
from facelens.vision.redaction import HEAD_RADIUS, blurred_but_for


@dataclass(frozen=True)
class Head:
    """It is the `person` of that `name`, if FaceLens knows. A `guess` may be no face at all."""

    place: Detection
    person: int | None = None
    name: str | None = None
    guess: bool = False
    blurred: bool = True


@dataclass(frozen=True)
class Blurring:
    """The heads of the library's `photo`, in pixels of a picture of this `size`. With an `error`, it is not shared."""

    photo: int
    size: tuple[int, int] = (1, 1)
    heads: tuple[Head, ...] = ()
    error: str | None = None

    def sparing(self, people: Collection[int], spared: bool = True) -> "Blurring":
        """With these people's heads sharp, or with them blurred again."""
        heads = (replace(head, blurred=not spared) if head.person in people else head for head in self.heads)
        return replace(self, heads=tuple(heads))

    def toggled(self, index: int) -> "Blurring":
        """With one head cleared, or blurred."""
        head = replace(self.heads[index], blurred=not self.heads[index].blurred)
        return replace(self, heads=(*self.heads[:index], head, *self.heads[index + 1 :]))

    def with_head(self, box: Box) -> "Blurring":
        """With one more place blurred, which the search has missed."""
        return replace(self, heads=(*self.heads, Head(detection_from_box(box))))

    def applied_to(self, photo: Photo) -> np.ndarray:
        """The pixels of the photo, at any size."""
        scale = max(photo.pixels.shape[:2]) / max(self.size)
        sharp = [head.place for head in self.heads if not head.blurred and not head.guess]
        blurred = [head.place for head in self.heads if head.blurred and not _is_part_of(head, sharp)]
        return blurred_but_for(photo.pixels, *([each.moved(scale) for each in places] for places in (blurred, sharp)))


def require_detector(index: FeatureIndex) -> None:
    if index.models.built_in:
        raise ModelError("Blurring needs the face models, because FaceLens misses too many faces without them.")


def find_heads(index: FeatureIndex, photo: StoredPhoto) -> Blurring:
    """Every head that the library knows of or that a new search finds, all of them blurred."""
    try:
        if photo.duration is not None:
            raise PhotoError("Faces cannot be blurred in a video.")
        picture = read_photo(file_of(photo), None)
    except PhotoError as error:
        return Blurring(photo.id, error=str(error))
    scale = max(picture.size) / max(photo.size)
    with index.library.read() as db:
        automatic = automatic_people(db, photo.id)
        heads = []
        for face in faces_in_photo(db, photo.id):
            person = face.person if face.named else automatic.get(face.id)
            heads.append(Head(face.scaled(scale).detection, person, person_name(db, person) if person else None))
        known = [head.place for head in heads]
        erased = [detection_from_box(box).moved(scale) for box in erased_boxes(db, photo.id)]
    detector = index.models.detector
    # A photo that was enrolled and never scanned has faces that the library does not know.
    heads += map(Head, distinct([*(face.in_photo for face in detector.find(picture)), *erased], known))
    guesses = possible_faces(detector, picture, [head.place for head in heads])
    return Blurring(photo.id, picture.size, (*heads, *(Head(place, guess=True) for place in guesses)))


def _is_part_of(head: Head, sharp: list[Detection]) -> bool:
    """A guess within a head that stays sharp is an ear or an eye of it."""
    return head.guess and any(
        abs(head.place.middle - face.middle) + head.place.side / 2 < HEAD_RADIUS * face.side for face in sharp
    )
