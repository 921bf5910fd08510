"""The whole library as one file, and back."""

from contextlib import suppress
from pathlib import Path

from facelens.archive.erasure import restoring
from facelens.errors import DamagedLibrary, LibraryError
from facelens.library.backup import write_backup
from facelens.library.erasure_record import renew_erasure_record
from facelens.progress import Progress, silent
from facelens.workflows.workspace import Workspace

SUFFIX = ".facelens"


def backup(workspace: Workspace, file: str | Path, progress: Progress = silent) -> None:
    write_backup(workspace.library, Path(file), progress)
    # A read-only library can still be backed up.
    with suppress(LibraryError):
        renew_erasure_record(workspace.library)


def would_replace_work(workspace: Workspace) -> bool:
    """False only where there is no library yet, or one that is too damaged to open."""
    try:
        workspace.library.state()
    except DamagedLibrary:
        return False
    return workspace.library.path.exists()


def restore(
    workspace: Workspace, file: str | Path, progress: Progress = silent, with_erased: bool = False
) -> list[str]:
    """Replace the library, even a damaged one, with the backup. A bad backup changes nothing.

    People who were erased after it was made are erased again, unless `with_erased`. Returns their names.
    """
    try:
        return restoring.restore(workspace.index, Path(file), with_erased, progress)
    finally:
        workspace.index.clear()


def compact(workspace: Workspace) -> Path:
    """Rewrite the library's file without its unused parts, and return its path."""
    workspace.library.compact()
    renew_erasure_record(workspace.library)
    return workspace.library.path
