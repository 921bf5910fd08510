"""Restoring a backup without the people who have been erased since."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from facelens.archive.erasure.plan import plan_erasure
from facelens.archive.index import FeatureIndex
from facelens.errors import CannotSearch, DamagedLibrary
from facelens.library.backup import checked_backup
from facelens.library.database import Library, copy_to_file
from facelens.library.erased_since import ErasedSince, carry_over, erased_since
from facelens.library.erasure import erase_person
from facelens.library.formats import library_identity
from facelens.library.scratch import scratch_file
from facelens.progress import Progress


def restore(index: FeatureIndex, file: Path, with_erased: bool, progress: Progress) -> list[str]:
    """Returns the names of those who were erased again. That is done on a copy, so a crash never brings them back."""
    library = index.library
    with checked_backup(library, file, progress) as backup:
        if with_erased or not _has_erased(library):
            library.replace_with(backup, progress)
            return []
        with scratch_file(library.folder, library.path) as scratch:
            copy_to_file(backup, scratch, "Restoring", progress)
            staged = FeatureIndex(Library(library.folder, scratch.name), lambda: index.models, index.risk)
            erased = _erase_again(library, staged, backup, progress)
            staged.library.compact()
            with staged.library.read() as db:
                library.replace_with(db, progress)
    return [each.name for each in erased]


def _has_erased(library: Library) -> bool:
    """A damaged library cannot say."""
    with suppress(DamagedLibrary):
        library.verify()
        return library.state().erasures > 0
    return False


def _erase_again(library: Library, staged: FeatureIndex, backup: Connection, progress: Progress) -> list[ErasedSince]:
    with library.read() as now, staged.library.read() as db:
        erased = erased_since(now, db, library_identity(backup) == library_identity(now))
    for person, _, stays in erased:
        try:
            traces = plan_erasure(staged, person, True, progress).traces
        except CannotSearch:
            traces = plan_erasure(staged, person, False, progress).traces
        # Which unnamed faces are theirs was settled when they were erased, and those are carried over below.
        with staged.library.write() as db:
            erase_person(db, person, replace(traces, faces=()), stays)
    with library.read() as now, staged.library.write() as db:
        carry_over(now, db)
    return erased
