"""Copying photos out of the library, as they are or with everybody else blurred."""

import filecmp
import itertools
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from facelens.errors import PhotoError
from facelens.files import atomic_path
from facelens.library.erasure import erased_boxes
from facelens.library.faces import SAME_FACE, faces_in_photo
from facelens.library.people import person_name
from facelens.library.photos import StoredPhoto, photos_with_ids
from facelens.library.suggestions import automatic_names
from facelens.progress import Progress, counted, silent
from facelens.vision.faces import overlap
from facelens.vision.photos import encode_jpeg, read_photo
from facelens.vision.redaction import blurred_but_for
from facelens.workflows.find import file_of
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class Copy:
    """`target` is None if the photo could not be copied."""

    source: Path | None
    target: Path | None = None
    error: str | None = None


def export_photos(
    workspace: Workspace,
    photos: Sequence[int],
    folder: str | Path,
    progress: Progress = silent,
    only: Sequence[str] | None = None,
) -> Iterator[Copy]:
    """Copy the files into `folder`, replacing nothing. A photo that is already there is not copied again.

    With `only`, everybody but those people is blurred, and the copies are JPEGs with no metadata.
    """
    with workspace.library.read() as db:
        stored = photos_with_ids(db, photos)
        shown = None if only is None else {person_name(db, name) for name in only}
    Path(folder).mkdir(parents=True, exist_ok=True)
    for photo in counted(photos, "Copying photos", len(photos), progress):
        try:
            source = file_of(stored.get(photo))
            blurred = None if shown is None else _blurred(workspace, stored[photo], source, shown)
        except PhotoError as error:
            yield Copy(stored[photo].path if photo in stored else None, error=str(error))
        else:
            yield Copy(source, _put(source, blurred, Path(folder)))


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


def _blurred(workspace: Workspace, photo: StoredPhoto, source: Path, shown: set[str]) -> bytes:
    if photo.duration is not None:
        raise PhotoError("Faces cannot be blurred in a video.")
    with workspace.library.read() as db:
        faces, erased = faces_in_photo(db, photo.id), erased_boxes(db, photo.id)
        automatic = automatic_names(db, photo.id)
    kept = [face.box for face in faces if (face.current_name or automatic.get(face.id)) in shown]
    # A photo that was enrolled and never scanned has faces that the library does not know.
    found = [face.in_photo.box for face in workspace.models.detector.find(read_photo(source))]
    others = [*(face.box for face in faces), *erased, *found]
    others = [box for box in others if all(overlap(box, own) <= SAME_FACE for own in kept)]
    return encode_jpeg(blurred_but_for(read_photo(source, None).pixels, others, kept))
