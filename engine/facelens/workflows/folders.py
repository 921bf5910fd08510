"""Looking after the scanned folders. No file in them is ever changed."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelens.errors import UsageError
from facelens.library import folders as stored
from facelens.vision.photo_files import Found, walk
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class Folder:
    """One that is not `present` may be on an unplugged drive, so nothing of it is dropped."""

    path: Path
    files: int
    present: bool
    excluded: bool = False

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.path)}


def folders(workspace: Workspace) -> list[Folder]:
    """The scanned and the excluded ones."""
    with workspace.library.read() as db:
        counts = {path: len(stored.files_under(db, path)) for path in stored.scanned_folders(db)}
        excluded = stored.scanned_folders(db, excluded=True)
    found = [Folder(path, n, not stored.is_unplugged(path) if n else path.is_dir()) for path, n in counts.items()]
    return sorted(found + [Folder(path, 0, path.is_dir(), True) for path in excluded], key=lambda each: each.path)


def watched_folders(workspace: Workspace) -> list[Path]:
    """Every folder that a rescan looks into."""
    with workspace.library.read() as db:
        roots, excluded = stored.scanned_folders(db), stored.scanned_folders(db, excluded=True)
    found = walk([root for root in roots if root.is_dir()], [*excluded, workspace.library.folder], folders_only=True)
    return [path for path, kind in found if kind is Found.FOLDER]


def remove_folder(workspace: Workspace, folder: str | Path) -> None:
    """Stop scanning a folder, or stop excluding one. Its photos leave the library, but named faces stay."""
    folder = _listed(workspace, folder)
    with workspace.library.write() as db:
        stored.forget_folders(db, folder)
        stored.drop_files(db, folder, kept=stored.scanned_folders(db))


def exclude_folder(workspace: Workspace, folder: str | Path) -> None:
    """Scans pass it over from now on. Its photos leave the library, but named faces stay."""
    folder = _real(folder)
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    with workspace.library.write() as db:
        stored.forget_folders(db, folder)
        stored.remember_folders(db, [folder], excluded=True)
        stored.drop_files(db, folder)


def move_folder(workspace: Workspace, old: str | Path, new: str | Path) -> None:
    """Say that a scanned folder is now somewhere else."""
    old, new = _listed(workspace, old), _real(new)
    if not new.is_dir():
        raise UsageError(f"{new} is not a folder.")
    with workspace.library.write() as db:
        files = [new / path.relative_to(old) for path in stored.files_under(db, old)]
        if files and not any(map(os.path.lexists, files)):
            raise UsageError(f"{new} holds none of the photos that {old} held. Choose the folder that took its place.")
        stored.move_folder(db, old, new)


def missing(workspace: Workspace) -> list[Path]:
    """The files that the last scan of their folder found deleted."""
    with workspace.library.read() as db:
        return stored.missing_files(db)


def clear_missing(workspace: Workspace) -> int:
    """Take those photos out of the library, and return how many they were. Their named faces stay."""
    with workspace.library.write() as db:
        before = len(stored.missing_files(db))
        stored.drop_missing(db)
        return before - len(stored.missing_files(db))


def _real(folder: str | Path) -> Path:
    return Path(os.path.realpath(Path(folder).expanduser()))


def _listed(workspace: Workspace, folder: str | Path) -> Path:
    with workspace.library.read() as db:
        if _real(folder) not in stored.scanned_folders(db) + stored.scanned_folders(db, excluded=True):
            raise UsageError(f"{folder} is not one of the scanned folders.")
    return _real(folder)
