"""Looking after the scanned folders. No file in them is ever changed."""

import os
from pathlib import Path

from facelens.archive import upkeep
from facelens.archive.upkeep import Folder
from facelens.errors import UsageError
from facelens.library import folders as stored
from facelens.workflows.workspace import Workspace


def folders(workspace: Workspace) -> list[Folder]:
    """The scanned and the excluded ones."""
    with workspace.library.read() as db:
        return upkeep.list_folders(db)


def scanned_roots(workspace: Workspace) -> list[Path]:
    """The scanned folders, without counting their files."""
    with workspace.library.read() as db:
        return stored.scanned_folders(db)


def lost_folders(workspace: Workspace) -> list[Folder]:
    """Those whose photos are not where the library has them, as after a restore on another computer."""
    with workspace.library.read() as db:
        return upkeep.lost_folders(db)


def remove_folder(workspace: Workspace, folder: str | Path) -> None:
    """Stop scanning a folder, or stop excluding one. Its photos leave the library, but named faces stay."""
    with workspace.library.write() as db:
        upkeep.remove_folder(db, _real(folder))


def exclude_folder(workspace: Workspace, folder: str | Path) -> None:
    """Scans pass it over from now on. Its photos leave the library, but named faces stay."""
    folder = _existing(folder)
    with workspace.library.write() as db:
        upkeep.exclude_folder(db, folder)


def move_folder(workspace: Workspace, old: str | Path, new: str | Path) -> None:
    """Say that a folder of the library's photos is now somewhere else."""
    new = _existing(new)
    with workspace.library.write() as db:
        upkeep.move_folder(db, _real(old), new)


def missing(workspace: Workspace) -> list[Path]:
    """The files that the last scan of their folder found deleted."""
    with workspace.library.read() as db:
        return list(stored.missing_files(db).values())


def clear_missing(workspace: Workspace) -> int:
    """Take those photos out of the library, and return how many they were. Their named faces stay."""
    with workspace.library.write() as db:
        return upkeep.clear_missing(db)


def _real(folder: str | Path) -> Path:
    """A path of another system's is left as it is."""
    path = Path(folder).expanduser()
    foreign = stored.as_written(path).is_absolute() and not path.is_absolute()
    return path if foreign else Path(os.path.realpath(path))


def _existing(folder: str | Path) -> Path:
    if not _real(folder).is_dir():
        raise UsageError(f"{folder} is not a folder.")
    return _real(folder)
