"""Copying photos out of the library, as they are or with everybody else blurred."""

import filecmp
import itertools
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from facelens.archive.index import FeatureIndex
from facelens.archive.places import file_of
from facelens.errors import PhotoError
from facelens.files import atomic_path
from facelens.library.erasure import erased_boxes
from facelens.library.faces import SAME_FACE, faces_in_photo
from facelens.library.people import Who, require_person
from facelens.library.photos import StoredPhoto, photos_with_ids
from facelens.library.suggestions import automatic_people
from facelens.progress import Progress, counted
from facelens.vision.faces import overlap
from facelens.vision.photos import encode_jpeg, read_photo
from facelens.vision.redaction import blurred_but_for


@dataclass(frozen=True)
class Copy:
    """`target` is None if the photo could not be copied."""

    source: Path | None
    target: Path | None = None
    error: str | None = None


def export_photos(
    index: FeatureIndex, photos: Sequence[int], folder: Path, progress: Progress, only: Sequence[Who] | None
) -> Iterator[Copy]:
    with index.library.read() as db:
        stored = photos_with_ids(db, photos)
        shown = None if only is None else {require_person(db, who) for who in only}
    folder.mkdir(parents=True, exist_ok=True)
    for photo in counted(photos, "Copying photos", len(photos), progress):
        try:
            source = file_of(stored.get(photo))
            blurred = None if shown is None else _blurred(index, stored[photo], source, shown)
        except PhotoError as error:
            yield Copy(stored[photo].path if photo in stored else None, error=str(error))
        else:
            yield Copy(source, _put(source, blurred, folder))


def _put(source: Path, content: bytes | None, folder: Path) -> Path:
    def is_there(target: Path) -> bool:
        return filecmp.cmp(source, target, False) if content is None else target.read_bytes() == content

    target = _free_name(folder / (source.name if content is None else f"{source.stem}.jpg"), is_there)
    if not target.exists():
        with atomic_path(target) as scratch:
            if content is None:
                shutil.copy2(source, scratch)
            else:
                scratch.write_bytes(content)
    return target


def _free_name(wanted: Path, is_there: Callable[[Path], bool]) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem} ({number})") for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not path.exists() or is_there(path))


def _blurred(index: FeatureIndex, photo: StoredPhoto, source: Path, shown: set[int]) -> bytes:
    if photo.duration is not None:
        raise PhotoError("Faces cannot be blurred in a video.")
    with index.library.read() as db:
        faces, erased = faces_in_photo(db, photo.id), erased_boxes(db, photo.id)
        automatic = automatic_people(db, photo.id)
    kept = [face.box for face in faces if (face.person if face.named else automatic.get(face.id)) in shown]
    # A photo that was enrolled and never scanned has faces that the library does not know.
    found = [face.in_photo.box for face in index.models.detector.find(read_photo(source))]
    others = [*(face.box for face in faces), *erased, *found]
    others = [box for box in others if all(overlap(box, own) <= SAME_FACE for own in kept)]
    return encode_jpeg(blurred_but_for(read_photo(source, None).pixels, others, kept))
