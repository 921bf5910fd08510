"""Telling a file that was deleted from one whose drive is unplugged."""

import os
from contextlib import suppress
from pathlib import Path


def place_of(folder: Path) -> str | None:
    """The folder's inode, and how many parts of its path lead to where its drive is mounted."""
    with suppress(OSError):
        mount = next(filter(os.path.ismount, (folder, *folder.parents)), Path(folder.anchor))
        return f"{folder.stat().st_ino} {len(mount.parts)}"
    return None


def was_deleted(path: Path, place: str | None) -> bool:
    """`place` is what `place_of` said of its folder while the file was there. In doubt, it was not deleted."""
    try:
        path.lstat()
        return False
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError:
        return False
    inode, mount_depth = map(int, place.split()) if place else (None, 1)
    if mount_depth > 1 and not os.path.ismount(Path(*path.parts[:mount_depth])):
        return False
    nearest = next(filter(os.path.lexists, path.parents), None)
    if nearest is None:
        return False
    # A drive leaves another, empty folder or a link that leads nowhere. A folder that was emptied keeps its inode.
    return not is_empty(nearest) or (nearest == path.parent and _inode(nearest) == inode is not None)


def is_empty(folder: Path) -> bool:
    """Or cannot be listed."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is None
    except NotADirectoryError:
        return False
    except OSError:
        return True


def _inode(folder: Path) -> int | None:
    with suppress(OSError):
        return folder.stat().st_ino
    return None
