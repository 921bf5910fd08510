"""Restoring a backup without the people who have been erased since."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from facelens.archive.erasure.plan import plan_erasure
from facelens.archive.index import FeatureIndex
from facelens.errors import CannotSearch, LibraryError
from facelens.library.backup import checked_backup
from facelens.library.database import Library, copy_to_file
from facelens.library.erased_since import ErasedSince, carry_over, erased_since
from facelens.library.erasure import erase_person
from facelens.library.erasure_record import erasure_record, renew_erasure_record
from facelens.library.formats import library_identity
from facelens.library.scratch import scratch_file
from facelens.progress import Progress


def restore(index: FeatureIndex, file: Path, with_erased: bool, progress: Progress) -> list[str]:
    """Returns the names of those who were erased again. That is done on a copy, so a crash never brings them back."""
    library = index.library
    with checked_backup(library, file, progress) as backup:
        sound = library.is_sound()
        witness = library if sound and library.path.exists() else erasure_record(library)
        erasing = not with_erased and witness.is_sound() and witness.state().erasures > 0
        if sound and not erasing:
            library.replace_with(backup, progress)
            erased = []
        else:
            with scratch_file(library.folder, library.path) as scratch:
                copy_to_file(backup, scratch, "Restoring", progress)
                staged = FeatureIndex(Library(library.folder, scratch.name), lambda: index.models, index.risk)
                erased = _erase_again(witness, staged, backup, progress) if erasing else []
                if witness is library:
                    with staged.library.read() as db:
                        library.replace_with(db, progress)
                else:
                    library.swap_for(scratch)
    with suppress(LibraryError):
        renew_erasure_record(library)
    return [each.name for each in erased]


def _erase_again(witness: Library, staged: FeatureIndex, backup: Connection, progress: Progress) -> list[ErasedSince]:
    with witness.read() as now, staged.library.read() as db:
        erased = erased_since(now, db, library_identity(backup) == library_identity(now))
    for person, _, stays in erased:
        try:
            traces = plan_erasure(staged, person, True, progress).traces
        except CannotSearch:
            traces = plan_erasure(staged, person, False, progress).traces
        # Which unnamed faces are theirs was settled when they were erased, and those are carried over below.
        with staged.library.write() as db:
            erase_person(db, person, replace(traces, faces=()), stays)
    with witness.read() as now, staged.library.write() as db:
        carry_over(now, db)
    staged.library.compact()
    return erased
