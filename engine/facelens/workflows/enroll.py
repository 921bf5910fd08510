"""Adding people's faces to the library."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from facelens.archive import enrolment
from facelens.archive.enrolment import Clash, Enrolment
from facelens.errors import UsageError
from facelens.library.history import editing
from facelens.library.people import ensure_person, person_name
from facelens.names import clean_name
from facelens.progress import Progress, silent
from facelens.vision.faces import Face
from facelens.vision.photo_files import as_paths, find_labelled_photos, find_photos, name_in_file
from facelens.vision.photos import Photo
from facelens.workflows.workspace import Workspace


def enroll(
    workspace: Workspace,
    paths: str | Path | Iterable[str | Path],
    name: str | None = None,
    progress: Progress = silent,
    sure: bool = False,
    names_from_files: bool = False,
) -> list[Enrolment]:
    """Enrol the pictures at or under `paths` as `name`. Without a name, each path is a folder of people's folders.

    With `names_from_files`, each file is named after its person. Unless the caller is `sure`, photos that seem to
    show somebody else are held back.
    """
    photos = label_photos(paths, name, names_from_files)
    return list(enroll_each(workspace, photos, progress, sure, typed=name is not None))


def enroll_each(
    workspace: Workspace,
    photos: Sequence[tuple[Path, str | None]],
    progress: Progress = silent,
    sure: bool = False,
    typed: bool = False,
) -> Iterator[Enrolment]:
    """Enrol each (path, name), giving its outcome once it is safely stored.

    A name that the user has `typed` means the person who has it. One from a file or a folder may be a namesake's.
    """
    vouched = {name for _, name in photos if name and sure}
    return enrolment.enrol_each(workspace.index, photos, progress, vouched, namesakes=not typed)


def enroll_faces(workspace: Workspace, name: str, shots: Sequence[tuple[Photo, Face]], path: Path | None = None) -> str:
    """Enrol faces that the user has pointed out and named. One that was enrolled as someone else is corrected."""
    packed = workspace.index.pack([face for _, face in shots])
    with editing(workspace.library, "") as edit:
        person = ensure_person(edit, name, new=True)
        edit.title = f"Add {person_name(edit.db, person)}"
        enrolment.store_shots(edit, person, list(zip((photo for photo, _ in shots), packed, strict=True)), path)
    return edit.title


def find_clash(workspace: Workspace, name: str, faces: Sequence[Face]) -> Clash:
    """`name` may still be empty."""
    return enrolment.find_clash(workspace.index, name, faces)


def label_photos(
    paths: str | Path | Iterable[str | Path], name: str | None, from_files: bool = False
) -> list[tuple[Path, str | None]]:
    if from_files:
        if name is not None:
            raise UsageError("Give one name, or take the names from the files, but not both.")
        return [(path, name_in_file(path)) for path in find_photos(as_paths(paths))]
    if name is not None:
        name = clean_name(name)
        return [(path, name) for path in find_photos(as_paths(paths))]
    folders = as_paths(paths)
    for path in folders:
        if path.is_file():
            raise UsageError(f"{path} is a file. Give the person's name, or a folder with a sub-folder per person.")
    return [labelled for folder in folders for labelled in find_labelled_photos(folder)]
