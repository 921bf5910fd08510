"""Carrying out an erasure: in the library, in the files that FaceLens wrote, and in the library's unused pages."""

from dataclasses import dataclass

from facelens.archive.erasure.files import NameHolders, clear_files, marked_photos
from facelens.archive.erasure.plan import ErasurePlan
from facelens.archive.index import FeatureIndex
from facelens.errors import LibraryError
from facelens.library import erasure
from facelens.library.erasure_record import renew_erasure_record
from facelens.library.faces import faces_of_person
from facelens.library.people import all_names, require_person
from facelens.library.scratch import remove_scratch_files
from facelens.progress import Progress, Step


@dataclass(frozen=True)
class Erasure:
    """`faces` bore the name, and `unnamed` ones went with them.

    With a `problem`, the person is gone but the library's file may hold traces.
    """

    name: str
    faces: int
    unnamed: int
    holders: NameHolders
    problem: LibraryError | None = None


def erase(index: FeatureIndex, plan: ErasurePlan, stays: bool, progress: Progress) -> Erasure:
    """One who `stays` loses their faces alone, and is no longer recognised."""
    library = index.library
    progress(Step("Erasing"))
    try:
        with library.write() as db:
            if db.execute("SELECT epoch FROM state").fetchone() != (plan.epoch,):
                raise LibraryError("The library was restored meanwhile. Nobody was erased, so try again.")
            names = all_names(db, require_person(db, plan.person))
            named = sum(face.named for face in faces_of_person(db, plan.person))
            photos = marked_photos(db, [*erasure.their_faces(db, plan.person), *plan.unnamed])
            faces = erasure.erase_person(db, plan.person, plan.traces, stays)
    finally:
        index.clear()
    remove_scratch_files(library.folder)
    # From here on, cancelling would only leave traces.
    holders = clear_files(library, [] if stays else names, photos)
    problem = None
    try:
        renew_erasure_record(library)
        library.compact()
    except LibraryError:
        problem = LibraryError(
            f"{plan.name} was erased, but the library's file could not be rewritten, so unused parts of it may hold "
            "traces. Free as much disk space as the library takes, then run “facelens compact”."
        )
    return Erasure(plan.name, named, faces - named, holders, problem)
